//! `#[device]` structs and enums, their derives and their marked impls, as plain Rust runs them.

use ambidex::prelude::*;
use std::cmp::Ordering;
use std::ops::{Deref, DerefMut, Index, IndexMut};

cases_like_rust![
    alternatives_that_bind,
    structs_of_slices,
    enums_with_data,
    generic_types,
    derives,
    indexing,
    dereferencing,
    ordering,
    a_borrow_within_a_compound_assignment
];

#[device]
fn a_borrow_within_a_compound_assignment(n: i32) -> [i32; 2] {
    #[device]
    struct Counter<'a>(&'a mut i32);
    #[device]
    impl Counter<'_> {
        fn next(&mut self) -> i32 {
            *self.0 += 1;
            *self.0
        }
    }
    let mut state = (n, 3);
    state.1 *= {
        let mut counter = Counter(&mut state.0);
        counter.next()
    };
    [state.0, state.1]
}

#[device]
struct Cursor<'a> {
    rest: &'a [i32],
    taken: usize,
}

#[device]
struct Sink<'a> {
    cells: &'a mut [i32],
    count: &'a mut i32,
}

#[device]
impl<'a> Cursor<'a> {
    fn new(rest: &'a [i32]) -> Self {
        Self { rest, taken: 0 }
    }

    fn pop(&mut self) -> Option<&'a i32> {
        let first = self.rest.first()?;
        (self.rest, self.taken) = (&self.rest[1..], self.taken + 1);
        Some(first)
    }
}

#[device]
impl Sink<'_> {
    fn push(&mut self, value: i32) {
        self.cells[*self.count as usize] = value;
        *self.count += 1;
    }
}

#[device]
fn structs_of_slices(n: i32) -> [i32; 4] {
    let (mut cells, mut count, mut taken) = ([0; 8], 0, 0);
    let mut sink = Sink { cells: &mut cells, count: &mut count };
    for round in 0..2 {
        let source = [n, round, 3];
        let mut cursor = Cursor::new(&source[round as usize..]);
        while let Some(value) = cursor.pop() {
            sink.push(value * 2);
        }
        let Cursor { taken: more, rest } = cursor;
        taken += more + rest.len();
    }
    [cells[0], cells[3] + cells[4], count, taken as i32]
}

#[device]
#[derive(Clone, Debug, PartialEq)]
enum Step<'a> {
    Halt,
    Add(i32),
    Scale { by: i32, then: Option<i32> },
    Sum(&'a [i32], u8),
}

#[device]
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left = -3,
    Middle,
    Right = 8,
}

#[device]
impl Step<'_> {
    fn on(&self, x: i32) -> i32 {
        match self {
            Self::Halt => x,
            Self::Add(0) => -1,
            Self::Add(more) => x + more,
            Step::Scale { by, then: Some(more) } if *by > 0 => x * by + more,
            Step::Scale { by, .. } => x * by,
            Step::Sum(cells, skip) => cells[*skip as usize..].iter().sum(),
        }
    }
}

#[device]
fn enums_with_data(n: i32) -> [i32; 7] {
    const START: Step = Step::Scale { by: 2, then: Some(1) };
    let cells = [n, 5, 6];
    let mut step = match n & 3 {
        0 => Step::Halt,
        1 => Step::Add(n / 4),
        2 => Step::Scale { by: n, then: (n > 3).then_some(4) },
        _ => Step::Sum(&cells, (n > 5).into()),
    };
    let (before, copy) = (step.on(7), step.clone());
    if let Step::Add(more) = &mut step {
        *more *= 2;
    }
    let side = if n < 0 {
        Side::Left
    } else if n < 5 {
        Side::Middle
    } else {
        Side::Right
    };
    let is_halt = matches!(step, Step::Halt);
    [before, step.on(7), (copy == step).into(), is_halt.into(), START.on(n), side as i32, (side != Side::Middle).into()]
}

#[device]
enum Either<A, B> {
    First(A),
    Second(B),
}

#[device]
struct Stack<T, const N: usize> {
    cells: [T; N],
    len: usize,
}

#[device]
impl<T: Scalar, const N: usize> Stack<T, N> {
    fn push(&mut self, value: T) {
        self.cells[self.len] = value;
        self.len += 1;
    }
}

#[device]
struct Nothing;

#[device]
fn generic_types(n: i32) -> [i32; 2] {
    let mut stack = Stack { cells: [0_i16; 4], len: 0 };
    (0..n & 3).for_each(|x| stack.push((x + n) as i16));
    let either = if n > 2 { Either::First(stack) } else { Either::Second((Nothing, n as f32)) };
    match either {
        Either::First(Stack { cells, len }) => [cells[1].into(), len as i32],
        Either::Second((Nothing, x)) => [x as i32, -1],
    }
}

#[device]
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
struct Point {
    x: f32,
    id: u8,
}

#[device]
#[derive(Clone, Default, PartialEq)]
struct Trail {
    points: [Point; 2],
    last: Option<Point>,
}

#[device]
fn derives(n: i32) -> [i32; 5] {
    let point = Point { x: if n == 5 { f32::NAN } else { 0.0 }, id: n as u8 & 1 };
    let mut trail = Trail { last: (n > 3).then_some(point), ..Default::default() };
    let copy = trail.clone();
    let is_same = trail == copy;
    trail.points[1] = point;
    let taken = std::mem::take(&mut trail);
    [
        is_same.into(),
        (taken == copy).into(),
        (trail == Trail::default()).into(),
        (point != Point::default()).into(),
        taken.points[1].id.into(),
    ]
}

/// Its two impls differ, to show which one runs.
#[device]
struct Table([i32; 6]);

#[device]
impl Index<(usize, usize)> for Table {
    type Output = i32;

    fn index(&self, (row, column): (usize, usize)) -> &i32 {
        &self.0[row * 3 + column]
    }
}

#[device]
impl IndexMut<(usize, usize)> for Table {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut i32 {
        &mut self.0[column * 2 + row]
    }
}

#[device]
impl Index<usize> for Table {
    type Output = [i32];

    fn index(&self, row: usize) -> &[i32] {
        &self.0[row * 3..][..3]
    }
}

#[device]
#[allow(clippy::swap_with_temporary, reason = "that form is under test")]
fn indexing(n: i32) -> [i32; 4] {
    let (mut table, column) = (Table([1, 2, 3, 4, 5, 6]), n as usize % 3);
    table[(1, column)] = n;
    table[(0, 1)] += table[(1, column)];
    std::mem::swap(&mut table[(0, 2)], &mut 70);
    let borrowed = &table;
    [table[(0, column)], borrowed[(1, 1)].abs(), table[1][column], table[0].iter().sum()]
}

/// Likewise.
#[device]
struct Buffers {
    front: [Point; 2],
    back: [Point; 2],
}

#[device]
impl Deref for Buffers {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.front
    }
}

#[device]
impl DerefMut for Buffers {
    fn deref_mut(&mut self) -> &mut [Point] {
        &mut self.back
    }
}

#[device]
struct Named(u8, Point);

#[device]
impl Deref for Named {
    type Target = Point;

    fn deref(&self) -> &Point {
        &self.1
    }
}

#[device]
impl Point {
    fn code(&self) -> i32 {
        self.x as i32 * 10 + i32::from(self.id)
    }
}

#[device]
fn dereferencing(n: i32) -> [i32; 7] {
    let point = |id| Point { x: n as f32, id };
    let mut buffers = Buffers { front: [point(1), point(2)], back: [point(3), point(4)] };
    buffers[0].id += 4;
    buffers.swap(0, 1);
    let named = Named(9, point(5));
    let id_of = |point: &Point| i32::from(point.id);
    let total = buffers.iter().map(|point| point.code()).sum();
    [
        buffers[1].code(),
        buffers.back[1].code(),
        total,
        named.code(),
        named.id.into(),
        Point::code(&named),
        id_of(&named) + i32::from(named.0),
    ]
}

#[device]
#[derive(PartialEq)]
struct Interval(i32, i32);

#[device]
impl PartialOrd for Interval {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.1 < other.0, self.0 > other.1) {
            (true, _) => Some(Ordering::Less),
            (_, true) => Some(Ordering::Greater),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}

#[device]
fn is_before<T: PartialOrd>(first: &T, second: &T) -> bool {
    first < second
}

#[device]
fn ordering(n: i32) -> [i32; 6] {
    let (a, b) = (Interval(n, n + 2), Interval(3, 5));
    [a < b, a <= b, a > b, a >= b, is_before(&b, &a), is_before(&n, &2)].map(i32::from)
}

#[device]
#[derive(Clone, Copy)]
enum Paint {
    Matt(i32),
    Gloss { shine: i32, colour: i32 },
}

#[device]
fn alternatives_that_bind(n: i32) -> [i32; 4] {
    let mut paint = if n % 2 == 0 { Paint::Matt(n) } else { Paint::Gloss { shine: n, colour: 7 } };
    let (Paint::Matt(colour) | Paint::Gloss { colour, .. }) = &mut paint;
    *colour += 1;
    let bright = match paint {
        Paint::Matt(level) | Paint::Gloss { shine: level, .. } if level > 4 => level,
        Paint::Matt(colour) | Paint::Gloss { colour, .. } => -colour,
    };
    let other = if let (0, other) | (other, 1 | 2) = (n % 3, n) { other } else { 99 };
    let (Ok(place) | Err(place)) = [1, 3, 5, 9].binary_search(&n);
    let [(0, a, b) | (b, a, _), _] = [(n & 1, 10, 20); 2];
    [bright, other, place as i32, a + b]
}
