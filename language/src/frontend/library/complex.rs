//! `num_complex::Complex`, with each operation in the order that its crate has.

use super::components::{Assemble as _, Assembled, Components, EachOperators, assigning, operator};
use crate::base::{Describe, Element, Field, Sampler, Shape, Site, Struct, Value};
use crate::frontend::api::{Float, Scalar};
use crate::frontend::methods::Total;
use crate::frontend::twin::Structural;
use ambidex_macros::stand_ins;
use num_complex::Complex;
use std::borrow::Borrow;
use std::ops::{self, Neg};

// SAFETY: it is `#[repr(C)]`, with those fields.
unsafe impl<T: Describe> Describe for Complex<T> {
    const SHAPE: &'static Shape = &Shape::Struct(&Struct {
        name: "Complex",
        id: typeid::of::<Self>,
        module: "num_complex",
        is_element: true,
        size: size_of::<Self>(),
        align: align_of::<Self>(),
        fields: &[
            Field { name: "re", offset: 0, shape: T::SHAPE.of_a_number(), visible_in: None },
            Field { name: "im", offset: size_of::<T>(), shape: T::SHAPE, visible_in: None },
        ],
        derefs: [None; 2],
    });
    const HAS_INVALID_BITS: bool = T::HAS_INVALID_BITS;

    fn described_value(&self) -> Value {
        Value::Parts(vec![self.re.described_value(), self.im.described_value()])
    }
}

// SAFETY: it is two elements side by side.
unsafe impl<T: Element> Element for Complex<T> {
    #[inline]
    fn pack(&self, bytes: &mut [u8]) {
        [self.re, self.im].pack(bytes);
    }

    fn element_sample(sampler: &mut Sampler) -> Self {
        Self::new(T::element_sample(sampler), T::element_sample(sampler))
    }
}

// SAFETY: its `PartialEq` is derived.
unsafe impl<T: Scalar> Structural for Complex<T> {}

impl<T: Scalar, Item: Borrow<Complex<T>>> Total<Item> for Complex<T> {
    #[inline]
    fn twin_sum(items: impl Iterator<Item = Item>, site: Site) -> Self {
        let add =
            |total: Self, item: &Self| Self::new(total.re.twin_add(item.re, site), total.im.twin_add(item.im, site));
        items.fold(Self::new(T::ZERO, T::ZERO), |total, item| add(total, item.borrow()))
    }
}

impl<T: Scalar> Components<T, 2> for Complex<T> {
    #[inline(always)]
    fn split(self) -> [T; 2] {
        [self.re, self.im]
    }
}

impl<T: Scalar> Assembled<T, 2> for Complex<T> {
    #[inline(always)]
    fn assemble([re, im]: [T; 2]) -> Self {
        Self::new(re, im)
    }
}

impl<T: Scalar> Components<T, 2> for &Complex<T> {
    #[inline(always)]
    fn split(self) -> [T; 2] {
        [self.re, self.im]
    }
}

#[stand_ins]
pub trait ComplexMethods<T: Scalar>: Assembled<T, 2> {
    fn new(re: T, im: T) -> Self {
        [re, im].assembled()
    }

    fn i() -> Self {
        [T::ZERO, T::ONE].assembled()
    }

    fn norm_sqr(&self) -> T {
        let [re, im] = (*self).components();
        re * re + im * im
    }

    fn scale(&self, factor: T) -> Self {
        (*self).components().map(|part| part * factor).assembled()
    }

    fn unscale(&self, divisor: T) -> Self {
        (*self).components().map(|part| part / divisor).assembled()
    }
}

impl<T: Scalar> ComplexMethods<T> for Complex<T> {}

#[stand_ins]
pub trait FloatComplexMethods<T: Float + Neg<Output = T>>: ComplexMethods<T> {
    fn conj(&self) -> Self {
        let [re, im] = (*self).components();
        [re, -im].assembled()
    }

    fn inv(&self) -> Self {
        self.conj().unscale(self.norm_sqr())
    }

    fn l1_norm(&self) -> T {
        let [re, im] = (*self).components();
        re.abs() + im.abs()
    }

    fn norm(self) -> T {
        let [re, im] = self.components();
        re.hypot(im)
    }

    fn arg(self) -> T {
        let [re, im] = self.components();
        im.atan2(re)
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn cis(phase: T) -> Self {
        [phase.cos(), phase.sin()].assembled()
    }

    fn from_polar(radius: T, phase: T) -> Self {
        [radius * phase.cos(), radius * phase.sin()].assembled()
    }

    fn exp(self) -> Self {
        let [re, im] = self.components();
        let radius = re.exp();
        // Where the formula would give NaN in both parts, C's `cexp` keeps what is known.
        if re == T::NEG_INFINITY && !im.is_finite() {
            [T::ZERO; 2].assembled()
        } else if re == T::INFINITY && !im.is_finite() {
            [re, T::NAN].assembled()
        } else if (re == T::INFINITY || re.is_nan()) && im == T::ZERO {
            self
        } else {
            [radius * im.cos(), radius * im.sin()].assembled()
        }
    }

    fn ln(self) -> Self {
        [self.norm().ln(), self.arg()].assembled()
    }

    fn is_nan(self) -> bool {
        let [re, im] = self.components();
        re.is_nan() || im.is_nan()
    }

    fn is_finite(self) -> bool {
        let [re, im] = self.components();
        re.is_finite() && im.is_finite()
    }
}

impl<T: Float> FloatComplexMethods<T> for Complex<T> {}

/// The operators that do not go part by part.
#[stand_ins]
trait ComplexOperators<T: Scalar>: Assembled<T, 2> {
    fn mul<L: Components<T, 2>, R: Components<T, 2>>(left: L, right: R) -> Self {
        let ([a, b], [c, d]) = (left.components(), right.components());
        [a * c - b * d, a * d + b * c].assembled()
    }

    fn div<L: Components<T, 2>, R: Components<T, 2>>(left: L, right: R) -> Self {
        let ([a, b], [c, d]) = (left.components(), right.components());
        let size = c * c + d * d;
        [(a * c + b * d) / size, (b * c - a * d) / size].assembled()
    }

    fn add_real<L: Components<T, 2>>(left: L, right: T) -> Self {
        let [re, im] = left.components();
        [re + right, im].assembled()
    }

    fn sub_real<L: Components<T, 2>>(left: L, right: T) -> Self {
        let [re, im] = left.components();
        [re - right, im].assembled()
    }

    fn real_add<R: Components<T, 2>>(left: T, right: R) -> Self {
        let [re, im] = right.components();
        [left + re, im].assembled()
    }

    fn real_sub<R: Components<T, 2>>(left: T, right: R) -> Self {
        let [re, im] = right.components();
        [left - re, T::ZERO - im].assembled()
    }

    fn real_div<R: Components<T, 2>>(left: T, right: R) -> Self {
        let [re, im] = right.components();
        let size = re * re + im * im;
        [left * re / size, T::ZERO - left * im / size].assembled()
    }
}

impl<T: Scalar> ComplexOperators<T> for Complex<T> {}

macro_rules! operators {
    ($($trait:ident $owner:ident $both:ident, $real_owner:ident $with_real:ident, $left_owner:ident $real_with:ident;)*) => { pastey::paste! {$(
        operators!(@binary $trait [T: Scalar] T, Complex<T>, Complex<T>, $owner $both);
        operators!(@binary $trait ['a, T: Scalar] T, Complex<T>, &'a Complex<T>, $owner $both);
        operators!(@binary $trait ['a, T: Scalar] T, &'a Complex<T>, Complex<T>, $owner $both);
        operators!(@binary $trait ['a, 'b, T: Scalar] T, &'a Complex<T>, &'b Complex<T>, $owner $both);
        operators!(@binary $trait [T: Scalar] T, Complex<T>, T, $real_owner $with_real);
        operators!(@binary $trait ['a, T: Scalar] T, &'a Complex<T>, T, $real_owner $with_real);
        operators!(@binary $trait [] f32, f32, Complex<f32>, $left_owner $real_with);
        operators!(@binary $trait [] f64, f64, Complex<f64>, $left_owner $real_with);
        assigning!([T: Scalar] $trait<Complex<T>> for Complex<T>);
        assigning!(['a, T: Scalar] $trait<&'a Complex<T>> for Complex<T>);
        assigning!([T: Scalar] $trait<T> for Complex<T>);
    )*}};
    (@binary $trait:ident [$($generics:tt)*] $part:ty, $left:ty, $right:ty, $owner:ident $method:ident) => { pastey::paste! {
        operator!([$($generics)*] [<Device $trait>]<$right> for $left, ($left, $right) -> Complex<$part>
            = operators!(@path $owner $part, [<$method _from_a_device_impl>]), where $left: ops::$trait<$right, Output = Complex<$part>>);
    }};
    (@path Each $part:ty, $body:ident) => { <Complex<$part> as EachOperators<$part, 2>>::$body };
    (@path Own $part:ty, $body:ident) => { <Complex<$part> as ComplexOperators<$part>>::$body };
}

operators! {
    Add Each add, Own add_real, Own real_add;
    Sub Each sub, Own sub_real, Own real_sub;
    Mul Own mul, Each mul, Each mul;
    Div Own div, Each div, Own real_div;
}

operator!([T: Float] DeviceNeg for Complex<T>, (Self) -> Self = <Self as EachOperators<T, 2>>::neg_from_a_device_impl,
    where Self: Neg<Output = Self>);
