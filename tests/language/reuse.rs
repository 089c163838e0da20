//! `#[device]` functions, methods, traits, operators and generics.

use ambidex::prelude::*;
use std::ops::*;

cases_like_rust![
    paths_and_imports,
    methods,
    methods_named_like_rusts,
    traits,
    operators,
    conversions,
    generics,
    constants_of_generics
];

mod outer {
    pub mod inner {
        #[ambidex::device]
        pub fn scale(n: i32) -> i32 {
            super::scale(n) + 1
        }
    }

    #[ambidex::device]
    pub(super) fn scale(n: i32) -> i32 {
        n * 10
    }
}

use outer::inner::scale as renamed;

#[device]
fn paths_and_imports(n: i32) -> [i32; 5] {
    use outer::scale;

    #[device]
    fn nested(n: i32) -> i32 {
        n - 1
    }
    [outer::inner::scale(n), crate::reuse::outer::scale(n), renamed(renamed(n)), scale(n), nested(n)]
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Stack<const N: usize> {
    items: [i32; N],
    height: usize,
}

#[device]
impl<const N: usize> Stack<N> {
    const CAPACITY: usize = N;

    fn new() -> Self {
        Self { items: [0; N], height: 0 }
    }

    fn push(&mut self, item: i32) -> &mut Self {
        if self.height < Self::CAPACITY {
            self.items[self.height] = item;
            self.height += 1;
        }
        self
    }

    fn pop(&mut self) -> Option<i32> {
        self.height = self.height.checked_sub(1)?;
        Some(self.items[self.height])
    }

    fn with(mut self, item: i32) -> Self {
        self.push(item);
        self
    }

    fn items(&self) -> &[i32] {
        &self.items[..self.height]
    }

    fn len(&self) -> i32 {
        -(self.height as i32)
    }

    fn max(self, other: i32) -> i32 {
        self.items[0] + other
    }

    fn swap(&mut self) {
        self.items.swap(0, 1);
    }

    fn get(&self, at: usize) -> i32 {
        self.items[N - 1 - at]
    }
}

#[device]
fn methods(n: i32) -> [i32; 6] {
    let mut stack = Stack::<3>::new();
    stack.push(n).push(2);
    let copy = stack.with(3).with(4);
    Stack::push(&mut stack, 5);
    let top = stack.pop().unwrap();
    [
        top,
        stack.items().len() as i32,
        copy.items()[2],
        Stack::items(&copy)[0],
        stack.height as i32,
        Stack::<1>::new().pop().unwrap_or(-1),
    ]
}

#[device]
fn methods_named_like_rusts(n: i32) -> [i32; 3] {
    let mut stack = Stack::<2>::new().with(n).with(7);
    stack.swap();
    [stack.len(), stack.max(1), stack.get(0)]
}

#[device]
trait Shape {
    const CORNERS: i32;
    type Size: Scalar;

    fn size(&self) -> Self::Size;

    fn score(&self) -> i32 {
        self.size().cast::<i32>() * 10 + Self::CORNERS
    }
}

#[device]
impl Shape for i32 {
    const CORNERS: i32 = 1;
    type Size = u8;

    fn size(&self) -> u8 {
        *self as u8
    }
}

#[device]
impl Shape for Bits {
    const CORNERS: i32 = 2;
    type Size = f32;

    fn size(&self) -> f32 {
        self.0 as f32 / 2.0
    }

    fn score(&self) -> i32 {
        -self.0
    }
}

#[device]
impl<S: Shape, const N: usize> Shape for [S; N] {
    const CORNERS: i32 = S::CORNERS * N as i32;
    type Size = S::Size;

    fn size(&self) -> S::Size {
        self[N - 1].size()
    }
}

#[device]
fn score_of<S>(shape: &S) -> i32
where
    S: Shape,
{
    shape.score() + S::CORNERS
}

#[device]
fn traits(n: i32) -> [i32; 6] {
    [
        n.score(),
        Bits(n).score(),
        score_of(&[Bits(1), Bits(n)]),
        score_of(&[[n; 2]; 3]),
        Shape::score(&n),
        <Bits as Shape>::size(&Bits(n)) as i32,
    ]
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Bits(i32);

/// Each result is offset, so that the primitive operator in its place would show.
macro_rules! operators {
    ($($trait:ident $method:ident $assigning:ident $assign:ident $operator:tt;)*) => {$(
        #[device]
        impl $trait<i32> for Bits {
            type Output = Self;

            #[allow(clippy::suspicious_arithmetic_impl)]
            fn $method(self, other: i32) -> Self {
                Self((self.0 $operator other) + 1)
            }
        }

        #[device]
        impl $assigning<i32> for Bits {
            #[allow(clippy::suspicious_op_assign_impl)]
            fn $assign(&mut self, other: i32) {
                self.0 = (self.0 $operator other) + 2;
            }
        }
    )*};
}
operators! {
    Add add AddAssign add_assign +;
    Sub sub SubAssign sub_assign -;
    Mul mul MulAssign mul_assign *;
    Div div DivAssign div_assign /;
    Rem rem RemAssign rem_assign %;
    BitAnd bitand BitAndAssign bitand_assign &;
    BitOr bitor BitOrAssign bitor_assign |;
    BitXor bitxor BitXorAssign bitxor_assign ^;
    Shl shl ShlAssign shl_assign <<;
    Shr shr ShrAssign shr_assign >>;
}

#[device]
impl Neg for Bits {
    type Output = i32;

    fn neg(self) -> i32 {
        self.0 * -2
    }
}

#[device]
impl Not for Bits {
    type Output = bool;

    fn not(self) -> bool {
        self.0 > 3
    }
}

#[device]
impl Mul<Bits> for i32 {
    type Output = i32;

    fn mul(self, other: Bits) -> i32 {
        self * other.0 * 5
    }
}

#[device]
impl Sub for &Bits {
    type Output = i32;

    fn sub(self, other: Self) -> i32 {
        self.0 - other.0
    }
}

#[device]
impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

#[device]
fn operators(n: i32) -> [i32; 17] {
    let (x, mut y) = (Bits(n), Bits(n));
    y += 50;
    y *= 7;
    y -= 3;
    y /= 2;
    y <<= 3;
    y ^= 0x55;
    y |= 0x100;
    y &= 0x7f7;
    y >>= 1;
    y %= 1000;
    let (left, right) = (&x, &y);
    [
        (x + 3).0,
        (x - 3).0,
        (x * 3).0,
        (x / 3).0,
        (x % 3).0,
        (x & 3).0,
        (x | 3).0,
        (x ^ 3).0,
        (x << 3).0,
        (x >> 1).0,
        y.0,
        -x,
        (!x).into(),
        3 * x,
        left - right,
        (x == Bits(2)).into(),
        (x != Bits(2)).into(),
    ]
}

#[device]
impl From<u8> for Bits {
    fn from(byte: u8) -> Self {
        Self(i32::from(byte) + 1000)
    }
}

#[device]
impl From<Bits> for i32 {
    fn from(bits: Bits) -> Self {
        bits.0 * 2
    }
}

#[device]
fn conversions(n: i32) -> [i32; 3] {
    let bits: Bits = (n as u8).into();
    [Bits::from(n as u8).0, bits.into(), i32::from(Bits(n))]
}

#[device]
fn mean<T: Scalar, const N: usize>(values: [T; N]) -> T {
    let mut sum = T::default();
    for value in values {
        sum += value.clamp(T::MIN, T::MAX / N.cast());
    }
    sum / N.cast()
}

#[device]
fn length<T: Float>(x: T, y: T) -> T {
    (x * x + y * y).sqrt().max(T::ONE) * T::from_f32(100.0)
}

#[device]
fn either<T, const FIRST: bool>(first: T, second: T) -> T {
    if FIRST { first } else { second }
}

#[device]
fn bump<T: Add<i32, Output = T> + PartialEq + Copy>(value: T) -> T {
    if value + 1 == value { value } else { value + 5 }
}

#[device]
fn generics(n: i32) -> [i32; 9] {
    [
        mean([n, 5, 9]),
        mean([n as u8, 200]).into(),
        (mean::<f32, 2>([n as f32, 0.5]) * 100.0) as i32,
        length(n as f32, 3.0) as i32,
        length(n.cast::<f16>(), f16::ONE).cast(),
        either::<_, true>((n, 1), (2, 3)).0,
        *either::<_, false>(&1, &n),
        bump(n),
        bump(Bits(n)).0,
    ]
}

trait Table {
    const STEP: i32;
    const ROW: &'static [i32; 3];
}

impl Table for u8 {
    const STEP: i32 = 2;
    const ROW: &'static [i32; 3] = &[1, 2, 3];
}

impl Table for u16 {
    const STEP: i32 = 50;
    const ROW: &'static [i32; 3] = &[40, 50, 60];
}

#[device]
struct Cells<'a> {
    all: &'a [i32],
}

#[device]
fn from_tables<T: Table, U: Table, const N: i32>(n: i32) -> i32 {
    let (cells, [first, ..]) = (Cells { all: T::ROW }, *T::ROW);
    let row: &[i32; 3] = T::ROW;
    let stepped = |x: i32| x * T::STEP + N;
    stepped(n) + stepped(U::STEP) * <T>::STEP + cells.all[2] * N + first + row[1] * U::ROW[1] + T::STEP
}

#[device]
fn constants_of_generics(n: i32) -> [i32; 3] {
    [from_tables::<u8, u16, 7>(n), from_tables::<u16, u8, 7>(n), from_tables::<u8, u8, -1>(n)]
}
