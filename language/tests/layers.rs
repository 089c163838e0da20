//! No two modules of the language use each other.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those in the rows before its own.
const CRATE: &[&[&str]] =
    &[&["base"], &["ir"], &["frontend", "analysis"], &["emit", "check", "host"], &["translation"], &["launch"]];
const FRONTEND: &[&[&str]] = &[
    &["builtin"],
    &["twin"],
    &["api"],
    &["methods", "entry"],
    &["library"],
    &["device_fn", "argument", "kernel"],
    &["ambient"],
    &["lower"],
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

fn backward_uses(folder: &str, path: &str, rows: &[&[&str]]) -> Vec<String> {
    let mut found = Vec::new();
    for (row, module) in
        rows.iter().enumerate().flat_map(|(row, modules)| modules.iter().map(move |module| (row, module)))
    {
        for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let later = rows[row..]
                .concat()
                .into_iter()
                .filter(|other| other != module)
                .map(|other| format!("{path}::{other}"));
            found.extend(
                later
                    .filter(|other| code.iter().any(|line| line.contains(other)))
                    .map(|other| format!("{} uses {other}", file.display())),
            );
        }
    }
    found
}

#[test]
fn modules_use_only_those_before_them() {
    let found =
        [backward_uses("src", "crate", CRATE), backward_uses("src/frontend", "crate::frontend", FRONTEND)].concat();
    assert!(found.is_empty(), "{found:#?}");
}
