//! The types that buffers hold.

use super::{Describe, ScalarKind, Shape, Value};

/// A type that buffers can hold and kernels can take by value. Derive it with `#[derive(Element)]`.
///
/// # Safety
///
/// All-zero bytes must be a valid value, and the type's description must give its true layout. The derive macro sees
/// to both.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in device memory",
    label = "not an `Element`",
    note = "use an integer, a float, `bool`, an array of elements, or a type with `#[derive(Element)]`"
)]
pub unsafe trait Element: Describe + Copy + Send + Sync + 'static {
    /// The same as `Describe::SHAPE`. Asking for it here makes a bad field one error, not two.
    #[doc(hidden)]
    const ELEMENT_SHAPE: &'static Shape = Self::SHAPE;
    /// Likewise.
    #[doc(hidden)]
    const ELEMENT_HAS_INVALID_BITS: bool = Self::HAS_INVALID_BITS;

    /// Likewise.
    #[doc(hidden)]
    fn element_value(&self) -> Value {
        self.described_value()
    }

    /// Writes the value over the start of `bytes` and leaves its padding as it was, so that padding is never read.
    #[doc(hidden)]
    fn pack(&self, bytes: &mut [u8]);

    /// Some value, to try its `Clone` on.
    #[doc(hidden)]
    fn element_sample(sampler: &mut Sampler) -> Self;
}

const _: () = assert!(
    usize::BITS == 64 && cfg!(target_endian = "little"),
    "Ambidex needs a 64-bit, little-endian host, whose structs are laid out as a GPU's are"
);

macro_rules! scalar_elements {
    ($($scalar:ty: $kind:ident, |$value:ident| $bits:expr, $from:expr;)*) => {$(
        // SAFETY: that is its shape.
        unsafe impl Describe for $scalar {
            const SHAPE: &'static Shape = &Shape::Scalar(ScalarKind::$kind);

            fn described_value(&self) -> Value {
                let $value = *self;
                Value::Bits($bits as u64 & ScalarKind::$kind.mask())
            }
        }

        // SAFETY: zero is a value of every number and of `bool`, and the kind has the type's width.
        unsafe impl Element for $scalar {
            #[inline]
            fn pack(&self, bytes: &mut [u8]) {
                let $value = *self;
                bytes[..size_of::<Self>()].copy_from_slice(&$bits.to_ne_bytes());
            }

            fn element_sample(sampler: &mut Sampler) -> Self {
                let $value = sampler.bits();
                $from
            }
        }
    )*};
}

scalar_elements! {
    bool: Bool, |x| u8::from(x), x % 2 == 1;
    u8: U8, |x| x, x as Self;
    u16: U16, |x| x, x as Self;
    u32: U32, |x| x, x as Self;
    u64: U64, |x| x, x as Self;
    usize: U64, |x| x, x as Self;
    i8: I8, |x| x, x as Self;
    i16: I16, |x| x, x as Self;
    i32: I32, |x| x, x as Self;
    i64: I64, |x| x, x as Self;
    isize: I64, |x| x, x as Self;
    half::f16: F16, |x| x.to_bits(), Self::from_f32(x as i16 as f32);
    half::bf16: BF16, |x| x.to_bits(), Self::from_f32(x as i16 as f32);
    f32: F32, |x| x.to_bits(), x as i32 as f32;
    f64: F64, |x| x.to_bits(), x as i64 as f64;
}

// SAFETY: that is its shape.
unsafe impl<T: Describe, const N: usize> Describe for [T; N] {
    const SHAPE: &'static Shape = &Shape::Array(T::SHAPE, N);
    const HAS_INVALID_BITS: bool = T::HAS_INVALID_BITS;

    fn described_value(&self) -> Value {
        Value::Parts(self.iter().map(T::described_value).collect())
    }

    fn clone_is_a_copy() -> bool {
        T::clone_is_a_copy()
    }
}

// SAFETY: an array is its elements side by side.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    #[inline]
    fn pack(&self, bytes: &mut [u8]) {
        const { assert!(size_of::<Self>() > 0, "an empty array cannot be an `Element`") };
        for (index, element) in self.iter().enumerate() {
            element.pack(&mut bytes[index * size_of::<T>()..]);
        }
    }

    fn element_sample(sampler: &mut Sampler) -> Self {
        std::array::from_fn(|_| T::element_sample(sampler))
    }
}

/// Each small number in every field at once, then the extremes, then noise.
const SMALL_NUMBERS: u64 = 1024;

/// The bits for each scalar of one sample.
pub struct Sampler {
    number: u64,
    drawn: u64,
}

impl Sampler {
    pub(crate) fn new(number: u64) -> Self {
        Self { number, drawn: 0 }
    }

    pub fn bits(&mut self) -> u64 {
        self.drawn += 1;
        match self.number {
            small @ ..SMALL_NUMBERS => small,
            number if number < SMALL_NUMBERS + 64 => u64::MAX >> (number - SMALL_NUMBERS),
            number => {
                let mixed = (number << 32 | self.drawn).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
            }
        }
    }
}
