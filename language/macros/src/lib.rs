//! The procedural macros of Ambidex. Use them through the `ambidex` crate.
//!
//! The user's function is kept as written, so rustc and clippy judge it as ordinary Rust. Beside it goes its *twin*,
//! which `ambidex_language::frontend::twin` explains. The output names only `::ambidex::__private`.

mod arguments;
mod body;
mod compiler;
mod device;
mod device_fn;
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
/// `&[Atomic<T>]` take a `&mut Slice<T>`, and an `Element` goes by value. `&T` takes a slice of one element, and a tuple or
/// a struct with [`Arguments`](macro@Arguments) takes what its fields do. `name::kernel()` is the kernel alone.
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

/// Makes a closure that the ready kernels can run, as in `device_fn!(|x: f32| x * scale)`.
///
/// Its parameters need their types, and its body is kernel code. It captures elements by value, and another value needs no
/// new compilation.
#[proc_macro]
pub fn device_fn(closure: TokenStream) -> TokenStream {
    on_a_deep_stack(|| {
        let closure = with_visible_groups(closure.into()).into();
        device_fn::expand(&parse_macro_input!(closure)).unwrap_or_else(syn::Error::into_compile_error).into()
    })
}

/// Lets buffers and kernels hold a `#[repr(C)]` struct of elements, a fieldless enum with an integer `repr`, or a
/// `#[repr(C, u32)]` enum with data. The type must be `Copy`, and an enum must have a variant that is zero.
#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    element::expand(&parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a struct be a kernel's parameter, with any fields that a parameter could be. Kernel code can hold it, as if it were
/// marked `#[device]`.
///
/// For `Cells`, a launch passes `CellsArgs`, which has the same fields as a launch takes them.
#[proc_macro_derive(Arguments, attributes(__described))]
pub fn derive_arguments(item: TokenStream) -> TokenStream {
    arguments::expand(&parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// For the language's own library: gives another crate's methods their twins. The trait keeps only those, so each of its
/// methods must have a body, and must be an inherent one of every type that implements the trait.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn stand_ins(_: TokenStream, item: TokenStream) -> TokenStream {
    on_a_deep_stack(|| {
        device::stand_ins(parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
    })
}
