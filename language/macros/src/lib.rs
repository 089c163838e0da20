//! The procedural macros of Ambidex. Use them through the `ambidex` crate.
//!
//! The user's function is kept as written, so rustc and clippy judge it as ordinary Rust. Beside it goes its *twin*,
//! which `ambidex_language::frontend::twin` explains. The output names only `::ambidex::__private`.

mod body;
mod compiler;
mod device;
mod element;
mod kernel;
mod marker;
mod opaque;
mod shape;
mod signature;
mod tokens;

use proc_macro::TokenStream;
use syn::parse_macro_input;
use tokens::with_visible_groups;

/// Syntax is walked by recursion, and a sum of thousands of terms is that deep. Pages that stay unused cost nothing.
const STACK_BYTES: usize = 256 << 20;

fn on_a_deep_stack(expand: impl FnOnce() -> TokenStream) -> TokenStream {
    corosensei::on_stack(corosensei::stack::DefaultStack::new(STACK_BYTES).expect("no memory for a stack"), expand)
}

/// Marks a kernel: a function that each thread of a launch runs.
///
/// Calling it makes a `Launch`, with the `Thread` parameter left out: `&[T]` takes a `&Slice<T>`, `&mut [T]` and
/// `&[Atomic<T>]` take a `&mut Slice<T>`, and any other `Element` goes by value. `name::kernel()` is the kernel alone.
///
/// | Option | Meaning |
/// |---|---|
/// | `group = 256`, `group = [16, 16]` | The group's size. A grid that it does not divide is an error |
/// | `fast_math` | Floats may be fused and approximated, so their bits may differ between devices |
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    on_a_deep_stack(|| {
        let item = with_visible_groups(item.into()).into();
        kernel::expand(with_visible_groups(options.into()), parse_macro_input!(item)).into()
    })
}

/// Marks a function, a trait or an `impl` block that kernels may call, or a struct or an enum that they may hold. Host
/// code can still use it.
///
/// Derives of `Clone`, `Default`, `PartialEq` and `Debug` below the attribute work in kernels.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(options as syn::parse::Nothing);
    on_a_deep_stack(|| {
        let item = with_visible_groups(item.into()).into();
        device::expand(parse_macro_input!(item)).into()
    })
}

/// Lets buffers and kernels hold a `#[repr(C)]` struct of elements, a fieldless enum with an integer `repr`, or a
/// `#[repr(C, u32)]` enum with data. The type must be `Copy`, and an enum must have a variant that is zero.
#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    element::expand(&parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}
