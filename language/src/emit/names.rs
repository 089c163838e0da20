//! Turns the user's names into C names.

use std::collections::HashMap;

/// Every name ends in an underscore, as no keyword, built-in or name of the emitter's own does.
#[derive(Default)]
pub struct Names {
    uses: HashMap<String, usize>,
}

impl Names {
    pub fn fresh(&mut self, name: &str) -> String {
        let stem = stem(name);
        let mut candidate = format!("{stem}_");
        while self.uses.contains_key(&candidate) {
            let uses = self.uses.entry(format!("{stem}_")).or_default();
            *uses += 1;
            candidate = format!("{stem}_{}_", *uses + 1);
        }
        self.uses.insert(candidate.clone(), 0);
        candidate
    }
}

/// ASCII that starts with a letter and has no two underscores in a row, which C++ keeps for itself.
fn stem(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_");
    if stem.starts_with(|letter: char| letter.is_ascii_alphabetic()) { stem } else { format!("n{stem}") }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_are_distinct_and_never_reserved() {
        let mut names = Names::default();
        let given = ["x", "x", "x_2", "x", "int", "__x__", "0", "größe", "π"].map(|name| names.fresh(name));
        assert_eq!(given, ["x_", "x_2_", "x_2_2_", "x_3_", "int_", "x_4_", "n0_", "gr_e_", "n_"]);
    }
}
