//! Programs that are written and then given to rustc, for what no one build of a test can show. They run on the host.

mod rustc;
mod shadowing;

use anyhow::Result;

#[test]
fn a_name_means_what_it_does_in_rust_or_is_refused() -> Result<()> {
    shadowing::check()
}

#[test]
fn a_kernel_follows_overflow_checks_whatever_the_debug_assertions() -> Result<()> {
    const PROGRAM: &str = r#"
        use ambidex::prelude::*;
        #[device] fn add(a: u8) -> u8 { a + a }
        #[kernel] fn twice(out: &mut [u8], a: u8) { out[0] = add(a); }
        fn main() -> ambidex::Result<()> {
            let stream = Device::open("host")?.stream()?;
            let mut out = stream.device().zeros(1)?;
            stream.launch(1, twice(&mut out, 200))?;
            let checks = twice::kernel().source(Dialect::OpenCl)?.contains("overflows");
            let rust = std::panic::catch_unwind(|| vec![add(std::hint::black_box(200))]);
            print!("{:?} {:?} {checks}", stream.download(&out).ok(), rust.ok());
            Ok(())
        }"#;
    for (flags, expected) in [
        (["-Cdebug-assertions=off", "-Coverflow-checks=on"], "None None true"),
        (["-Cdebug-assertions=on", "-Coverflow-checks=off"], "Some([144]) Some([144]) false"),
    ] {
        assert_eq!(rustc::Build::new(PROGRAM, &flags)?.run()?, expected, "{flags:?}");
    }
    Ok(())
}
