//! The standard macros that kernels have, for a twin to import by a glob beside a use of one.
//!
//! A macro of the user's with the same name, wherever it comes from, then makes that use ambiguous.

macro_rules! standard {
    ($($name:ident)*) => { pastey::paste! {
        /// Each also has a name for what a path through `std` or `core` is imported as.
        pub mod standard_macros {
            pub use std::{$($name, $name as [<std_ $name>]),*};
            pub use std::{print, print as std_print, println, println as std_println};
            pub use std::{dbg, dbg as std_dbg, eprint, eprint as std_eprint, eprintln, eprintln as std_eprintln};
            pub use core::prelude::v1::{Clone, PartialEq};
            pub use core::{$($name as [<core_ $name>]),*};
        }
    }};
}

standard! {
    assert assert_eq assert_ne cfg debug_assert debug_assert_eq debug_assert_ne line matches panic todo unimplemented
    unreachable
}
