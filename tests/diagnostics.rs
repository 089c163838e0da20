//! Each mistake is a rustc error at the user's own line, once, in words that say what to do.
//!
//! `TRYBUILD=overwrite` records the errors anew. Read them as a user would before keeping them.
//!
//! A trait that refuses a closure needs a `label`. rustc's own names the closure by its file, and is moved to a note if that
//! path is long, so the text would depend on where the repository is.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("tests/diagnostics/*.rs");
}
