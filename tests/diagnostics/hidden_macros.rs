use ambidex::prelude::*;

macro_rules! debug_assert {
    ($condition:expr) => {
        _ = $condition
    };
}

mod approximate {
    macro_rules! close {
        ($a:expr, $b:expr) => {
            ($a - $b).abs() < 0.5
        };
    }
    pub(crate) use close as matches;
}

#[device]
fn checked(x: f32) {
    debug_assert!(x > 0.0);
}

#[device]
fn near(x: f32) -> bool {
    approximate::matches!(x, 1.0)
}

fn main() {}
