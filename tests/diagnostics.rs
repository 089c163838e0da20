//! Each mistake is a rustc error at the user's own line, once, in words that say what to do.
//!
//! `TRYBUILD=overwrite` records the errors anew. Read them as a user would before keeping them.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("tests/diagnostics/*.rs");
}
