//! `let`, assignment, patterns and references.

use ambidex::prelude::*;

cases_like_rust![destructuring, deferred_and_else, destructuring_assignment, references, binding_modes];

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Meters(i32, u8);

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Segment {
    length: Meters,
    ends: [i32; 2],
}

#[device]
fn segment(n: i32) -> Segment {
    Segment { length: Meters(n * 3, 4), ends: [n, n + 1] }
}

#[device]
fn width(Segment { ends: [from, to], .. }: Segment, (scale, _): (i32, bool), &offset: &i32) -> i32 {
    (to - from) * scale + offset
}

#[device]
fn destructuring(n: i32) -> [i32; 9] {
    let Segment { length: Meters(length, unit), ends: [_, mut end] } = segment(n);
    end += 10;
    let (first, .., (inner, last)) = (n, 1, 2, (3, n * 2));
    let [head, second, .., tail] = [n, 5, 6, 7, -n];
    let whole @ Meters(part, _) = Meters(n, 9);
    let n = {
        let n = n + 1;
        n * n
    };
    [
        length,
        unit.into(),
        end,
        first + inner + last,
        head * second + tail,
        part,
        whole.1.into(),
        n,
        width(segment(n), (3, true), &n),
    ]
}

#[device]
fn deferred_and_else(n: i32) -> [i32; 4] {
    let (sign, size);
    if n < 0 {
        sign = -1;
        size = -n;
    } else {
        size = n;
        sign = 1;
    }
    let Some(smaller) = (size as u32).checked_sub(2) else { return [sign, size, -1, -1] };
    let mut total = 0;
    for pair in [(0, n), (1, 10), (n, 100)] {
        let (0..=4, value) = pair else { continue };
        total += value;
    }
    [sign, size, smaller as i32, total]
}

#[device]
fn destructuring_assignment(n: i32) -> [i32; 8] {
    let (mut a, mut b, mut c) = (n, 1, 2);
    (a, b) = (b, a + b);
    [b, c] = [c, b];
    let mut line = segment(n);
    (line.ends[1], (line.length.0, _)) = (line.length.0, (line.ends[1], 0));
    let (mut at, mut cells) = (0, [0; 2]);
    (at, cells[at]) = (at + 1, 9);
    (cells[cells[0] as usize % 2], cells[0]) = (4, 5);
    Meters(c, _) = Meters(c + 1, 0);
    Segment { ends: [_, b], .. } = segment(b);
    std::mem::swap(&mut a, &mut line.ends[0]);
    [a, b, c, line.ends[0], line.ends[1], line.length.0, cells[0], cells[1]]
}

#[device]
fn larger<'a>(left: &'a mut i32, right: &'a mut i32) -> &'a mut i32 {
    if *left > *right { left } else { right }
}

#[device]
fn references(n: i32) -> [i32; 8] {
    let (mut a, mut b, mut line) = (n, 4, segment(n));
    *larger(&mut a, &mut b) += 100;
    let mut target = &mut a;
    *target += 1;
    target = &mut line.ends[1];
    *target *= 2;
    let mut at = 0;
    let element = &mut line.ends[at];
    at += 1;
    *element -= at as i32;
    let whole = &mut line;
    let field = &mut whole.length;
    field.0 += 7;
    let twice = &&b;
    let temporary = &segment(n + 1).ends;
    let pair = (&a, &line);
    [a, **twice, line.ends[0], line.ends[1], line.length.0, temporary[1], pair.0 + pair.1.length.0, twice.pow(2)]
}

#[device]
fn binding_modes(n: i32) -> [i32; 6] {
    let mut line = segment(n);
    let Segment { length: Meters(length, _), ends: [from, to] } = &mut line;
    *length += *from;
    *to = 50;
    let mut pair = (n, 2);
    let (ref mut changed, copied) = pair;
    *changed += copied;
    let (left, right) = &pair;
    let &Meters(value, _) = &line.length;
    let (mut snapshot, _) = pair;
    snapshot += 1;
    [value, line.ends[1], left * right, pair.0, snapshot, -left]
}
