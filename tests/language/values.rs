//! Literals, constants, aggregates, `Option` and `Result`.

use ambidex::prelude::*;

cases_like_rust![literals, constants, aggregates_are_copied, options, results, equality_and_order];

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Span {
    start: i32,
    len: u8,
}

impl Span {
    const UNIT: Self = Self { start: 0, len: 1 };
}

impl Default for Span {
    fn default() -> Self {
        Self { start: -4, len: "hello".len() as u8 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
#[repr(i8)]
enum Turn {
    Right = 1,
    Ahead = 0,
    Left = -1,
}

#[device]
#[allow(clippy::excessive_precision, reason = "the last digits decide the rounding")]
fn literals(n: i32) -> [i32; 14] {
    let (typed_late, mut typed_later) = (200, 1 << 40);
    let byte: u8 = typed_late;
    typed_later += i64::from(n);
    let single = 16_777_217.0;
    let narrow: f32 = single;
    [
        byte.wrapping_add(typed_late).into(),
        (typed_later >> 20) as i32,
        narrow as i32,
        -2_147_483_648,
        (-128_i8).into(),
        (-9_223_372_036_854_775_808_i64 >> 60) as i32,
        (18_446_744_073_709_551_615_u64 >> 60) as i32,
        0b1010 + 0o17 + 0xff + i32::from(b'a'),
        (!0_u8).into(),
        (!0_usize).count_ones() as i32,
        (0.1_f32 + 0.2).to_bits() as i32,
        // Rounds the other way if it is read as an `f64` first.
        1.000_000_059_604_644_775_4_f32.to_bits() as i32,
        (2.5e3_f32 * n as f32) as i32,
        n - -1,
    ]
}

const fn factorial(n: i32) -> i32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

const SQUARES: [i32; 4] = [0, 1, 4, 9];
const SPANS: &[Span] = &[Span::UNIT, Span { start: factorial(5), len: 3 }];
const MAYBE: (Option<u8>, Turn) = (Some(7), Turn::Left);
static NESTED: [[i16; 2]; 2] = [[1, -2], [3, -4]];

#[device]
fn constants(n: i32) -> [i32; 13] {
    const INNER: usize = 3;
    let at = n.rem_euclid(2) as usize;
    let mut copy = SQUARES;
    copy[at] = 50;
    let borrowed = &SQUARES[1..];
    [
        SQUARES[at + 2],
        copy[0] + copy[1] + SQUARES[0],
        borrowed[at],
        SPANS[at].start + SPANS.len() as i32,
        i32::from(MAYBE.0.unwrap_or(0)) + MAYBE.1 as i32,
        NESTED[at][1 - at].into(),
        [n; INNER + 1][INNER],
        const { factorial(6) },
        (size_of::<Span>() + std::mem::size_of::<usize>()) as i32,
        i32::from(cfg!(debug_assertions)),
        Span::default().start + i32::from(Span::default().len + Span::UNIT.len) + i32::default(),
        (std::f32::consts::PI * 1000.0) as i32,
        i32::from(i8::MIN) + u64::BITS as i32,
    ]
}

#[device]
fn aggregates_are_copied(n: i32) -> [i32; 10] {
    let mut grid = [[0; 4]; 3];
    let at = n.rem_euclid(3) as usize;
    grid[at][at + 1] = n;
    let before = grid;
    grid[at] = [1, 2, 3, 4];
    let mut span = Span { len: 2, start: n };
    let updated = Span { len: 9, ..span };
    span = Span { start: span.len.into(), len: span.start as u8 };
    let mut nested = (n, (span, [n, 5]), ());
    nested.1.1 = [nested.1.1[1], nested.1.1[0]];
    let dozen = (1_u8, 2, 3_i64, 4, 5, 6, true, 8, 9.0_f32, 10, 11, n);
    let empty: [i32; 0] = [];
    [
        before[at][at + 1],
        before[at][0],
        grid[at][3],
        updated.start + i32::from(updated.len),
        span.start,
        span.len.into(),
        nested.1.1[0] * 1000 + nested.1.1[1],
        nested.1.0.start + nested.0,
        dozen.11 + dozen.2 as i32,
        empty.len() as i32,
    ]
}

#[device]
fn halve(n: i32) -> Option<i32> {
    if n % 2 == 0 { Some(n / 2) } else { None }
}

#[device]
fn quarter(n: i32) -> Option<(i32, Span)> {
    Some((halve(halve(n)?)?, Span::UNIT))
}

#[device]
fn options(n: i32) -> [i32; 10] {
    let mut best = None;
    for candidate in [3, n, 8] {
        if let Some(half) = halve(candidate) {
            best = best.or(Some(half));
        }
    }
    let mut slot = halve(n);
    if let Some(value) = &mut slot {
        *value += 100;
    }
    let nested = if n > 2 { Some(halve(n)) } else { None };
    [
        halve(n).is_some().into(),
        halve(n).is_none().into(),
        halve(n).unwrap_or(-1),
        halve(n * 2).unwrap(),
        halve(n * 4).expect("it is even"),
        halve(n).or(halve(n + 1)).unwrap(),
        quarter(n).unwrap_or((-9, Span::UNIT)).0,
        best.unwrap(),
        slot.unwrap_or(0),
        match nested {
            Some(Some(half)) => half,
            Some(None) => -1,
            None => -2,
        },
    ]
}

#[device]
fn narrow(n: i32) -> Result<u8, Turn> {
    if n < 0 {
        return Err(Turn::Left);
    }
    if n > 9 { Err(Turn::Right) } else { Ok(n as u8) }
}

#[device]
fn results(n: i32) -> [i32; 6] {
    [
        narrow(n).is_ok().into(),
        narrow(n).is_err().into(),
        narrow(n).ok().is_some().into(),
        narrow(n).unwrap_or(77).into(),
        narrow(n.rem_euclid(10)).unwrap().into(),
        match narrow(n) {
            Ok(0) | Err(Turn::Ahead) => 0,
            Ok(byte) => byte.into(),
            Err(turn) => turn as i32 * 100,
        },
    ]
}

#[device]
fn equality_and_order(n: i32) -> [i32; 12] {
    let turn = [Turn::Left, Turn::Ahead, Turn::Right][n.rem_euclid(3) as usize];
    let (zero, nan) = (n as f32 * 0.0, n as f32 * f32::NAN);
    let (small, even) = (n < 3, n % 2 == 0);
    [
        (turn == Turn::Ahead).into(),
        (turn < Turn::Ahead).into(),
        (turn >= Turn::Right).into(),
        ((n, turn) == (3, Turn::Left)).into(),
        ([n, 2] != [2, n]).into(),
        (halve(n) == Some(2)).into(),
        (halve(n) == halve(n + 2)).into(),
        ([(zero, 1)] == [(0.0, 1)]).into(),
        (Some(nan) == Some(nan)).into(),
        (small <= even).into(),
        (small ^ even | small & !even).into(),
        (small == even).into(),
    ]
}
