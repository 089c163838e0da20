//! The C of a few broad kernels, for each kind of target, so that a change to the compiler shows in review.
//!
//! `UPDATE_EXPECT=1 cargo test -p ambidex-snapshots` records it anew. Explain each difference in its commit.

mod kernels;

use ambidex::Dialect;
use ambidex_language::{Features, Target, Translation};

fn check(file: &str, target: Target) {
    let section = |kernel: ambidex::Kernel| {
        let emitted = Translation::new(kernel, false).expect("it is a valid kernel").emit(&target);
        format!("// ==== {}: {} bytes of shared memory\n{}", kernel.name(), emitted.shared_bytes, emitted.text)
    };
    let expected = expect_test::expect_file![format!("{}/expected/{file}", env!("CARGO_MANIFEST_DIR"))];
    expected.assert_eq(&kernels::all().map(section).join("\n"));
}

#[test]
fn cuda_on_hopper() {
    check(
        "hopper.cu",
        Target {
            dialect: Dialect::Cuda,
            features: Features::of_nvidia(90) | Features::EXACT_F32 | Features::RECORD_IN_HEADER,
        },
    );
}

#[test]
fn cuda_on_pascal() {
    check("pascal.cu", Target { dialect: Dialect::Cuda, features: Features::of_nvidia(61) | Features::EXACT_F32 });
}

#[test]
fn opencl_on_ampere() {
    check(
        "ampere.cl",
        Target {
            dialect: Dialect::OpenCl,
            features: Features::of_nvidia(80) | Features::EXACT_F32 | Features::RECORD_IN_HEADER,
        },
    );
}

#[test]
fn opencl_on_any_device() {
    check("portable.cl", Target::common(Dialect::OpenCl));
}

#[test]
fn opencl_with_emulated_floats() {
    check("emulated.cl", Target { dialect: Dialect::OpenCl, features: Features::empty() });
}
