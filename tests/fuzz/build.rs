//! Writes `AMBIDEX_FUZZ_COUNT` random programs, whose seeds count up from `AMBIDEX_FUZZ_SEED`.
//! Those in `AMBIDEX_FUZZ_SKIP` are not compiled, so that one that is refused does not hold up the rest.

mod generator;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (first, count) = (setting("AMBIDEX_FUZZ_SEED", 0)?, setting("AMBIDEX_FUZZ_COUNT", 40)?);
    let overflow_wraps = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    let folder = PathBuf::from(env::var("OUT_DIR")?).join("programs");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;

    let (mut modules, mut list) = (String::new(), String::new());
    println!("cargo::rerun-if-env-changed=AMBIDEX_FUZZ_SKIP");
    let skipped = env::var("AMBIDEX_FUZZ_SKIP").unwrap_or_default();
    for seed in first..first + count {
        let path = folder.join(format!("seed_{seed}.rs"));
        fs::write(&path, generator::program(seed, overflow_wraps))?;
        if skipped.split_whitespace().any(|word| word.parse() == Ok(seed)) {
            continue;
        }
        modules += &format!("#[path = {path:?}]\nmod seed_{seed};\n");
        list += &format!("    ({seed}, seed_{seed}::PROGRAM),\n");
    }
    let index = format!("{modules}\npub const ALL: &[(u64, &dyn crate::program::Program)] = &[\n{list}];\n");
    Ok(fs::write(folder.join("index.rs"), index)?)
}

fn setting(name: &str, default: u64) -> Result<u64, String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(Ok(default), |text| text.parse().map_err(|error| format!("{name}={text}: {error}")))
}
