//! What only rustc's command line tells of the crate that is being compiled.
//!
//! Rust does not promise that a macro runs inside rustc, and stable Rust has no other way to learn either fact. If that
//! changes, `a_kernel_follows_overflow_checks_whatever_the_debug_assertions` and `the_name_of_a_crate` fail.

/// With each `@file` replaced by its lines, as rustc does.
fn arguments() -> impl Iterator<Item = String> {
    std::env::args_os().flat_map(|argument| {
        let argument = argument.to_string_lossy().into_owned();
        match argument.strip_prefix('@').and_then(|path| std::fs::read_to_string(path).ok()) {
            Some(lines) => lines.lines().map(str::to_owned).collect(),
            None => vec![argument],
        }
    })
}

/// Whether it knows another crate by this name, which a `use` of the name would find too.
pub fn knows_crate(name: &str) -> bool {
    let dependency = format!("{name}=");
    name == "std"
        || name == "core"
        || arguments().any(|argument| argument.trim_start_matches("--extern=").starts_with(&dependency))
}

/// Whether integer overflow panics in it, if a flag says. Otherwise that follows its debug assertions.
pub fn checks_overflow() -> Option<bool> {
    overflow_flag(arguments())
}

fn overflow_flag(arguments: impl Iterator<Item = String>) -> Option<bool> {
    let setting = |argument: String| {
        let option = argument.trim_start_matches("--codegen=").trim_start_matches("-C").replace('_', "-");
        match option.strip_prefix("overflow-checks")? {
            "" | "=y" | "=yes" | "=on" | "=true" => Some(true),
            "=n" | "=no" | "=off" | "=false" => Some(false),
            _ => None,
        }
    };
    arguments.filter_map(setting).last()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_overflow_flag_counts_however_it_is_spelled() {
        let flag = |line: &str| super::overflow_flag(line.split(' ').map(str::to_owned));
        assert_eq!(flag("rustc -C opt-level=3 overflow-checks.rs"), None);
        assert_eq!(flag("rustc -C overflow-checks=on"), Some(true));
        assert_eq!(flag("rustc -C overflow-checks=on -Coverflow_checks=no"), Some(false));
        assert_eq!(flag("rustc -C overflow-checks=off --codegen=overflow-checks"), Some(true));
    }
}
