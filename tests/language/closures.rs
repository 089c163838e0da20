//! Closures, as plain Rust runs them.

use ambidex::prelude::*;

cases_like_rust![capture_by_reference, capture_by_value, as_parameters, nested, returns_and_patterns, named_functions];

#[device]
struct Counter(i32);

#[device]
impl Counter {
    fn next(&mut self) -> i32 {
        self.0 += 3;
        self.0
    }

    fn twice<F: FnMut(i32) -> i32>(&mut self, mut function: F) -> i32 {
        function(self.next()) - function(self.next())
    }
}

#[device]
fn capture_by_reference(n: i32) -> [i32; 6] {
    let (mut total, mut cells, mut counter) = (n, [1, 2, 3, 4], Counter(n));
    let mut add = |x: i32| {
        total += x;
        cells[(x & 3) as usize] += total;
        total
    };
    let (first, second) = (add(n), add(7));
    let mut draw = || counter.next();
    let drawn = draw() * 100 + draw();
    let scaled = |at: usize| cells[at] * total;
    [first, second, drawn, scaled(3), scaled(n as usize & 3), counter.0]
}

#[device]
fn capture_by_value(n: i32) -> [i32; 7] {
    let mut count = n;
    let frozen = move |x: i32| x + count;
    let mut tick = move || {
        count += 2;
        count
    };
    let first = tick();
    let mut copy = tick;
    count -= 50;
    let mut counter = Counter(n);
    let mut once = move || counter.next() + counter.next();
    [frozen(1), first, tick(), tick(), copy(), count, once()]
}

#[device]
fn apply(function: impl Fn(i32) -> i32, x: i32) -> i32 {
    function(function(x))
}

#[device]
fn repeat<F>(times: i32, function: &mut F)
where
    F: FnMut(i32),
{
    for round in 0..times {
        function(round);
    }
}

#[device]
fn of_a_slice(cells: &[i32], digest: impl FnOnce(&[i32]) -> i32) -> i32 {
    digest(&cells[1..])
}

#[device]
#[allow(clippy::needless_borrows_for_generic_args, reason = "that form is under test")]
fn as_parameters(n: i32) -> [i32; 6] {
    let (mut total, shift) = (0, |x| x + n);
    repeat(n & 7, &mut |round| total += round * n);
    let mut calls = 0;
    let mut counted = |_| calls += 1;
    repeat(2, &mut counted);
    let difference = Counter(n).twice(|x| x * x);
    [apply(shift, 1), apply(&shift, 2), total, calls, difference, of_a_slice(&[n, 5, n], |rest| rest[0] * rest[1])]
}

#[device]
#[allow(clippy::redundant_closure_call, reason = "that form is under test")]
fn nested(n: i32) -> [i32; 4] {
    let adder = |a: i32| move |b: i32| a * 10 + b;
    let (three, own) = (adder(3), adder(n));
    let mut total = 0;
    for round in 0..3 {
        let local = [round, n];
        total += apply(|x| apply(|y| y + x + local[0], local[1]), 1);
    }
    [three(n), own(4), total, (|| n + 1)()]
}

#[device]
fn returns_and_patterns(n: i32) -> [i32; 5] {
    let clamp = |x: i32| -> i32 {
        if x < 0 {
            return 0;
        }
        x.min(5)
    };
    let halved = |x: Option<i32>| Some(x?.checked_div(n)? + 1);
    let (cells, add) = ([n, 2, 3], |(a, b): (i32, i32), &[c, _]: &[i32; 2]| a + b * c);
    let tail = |at: usize| -> &[i32] { &cells[at..] };
    [clamp(n), halved(Some(60)).unwrap_or(-1), halved(None).unwrap_or(-2), add((n, 2), &[3, 4]), tail(1)[1]]
}

#[device]
fn square(x: i32) -> i32 {
    x * x
}

#[device]
#[allow(clippy::unnecessary_map_on_constructor, reason = "that form is under test")]
fn named_functions(n: i32) -> [i32; 4] {
    [
        apply(i32::abs, n),
        (0..4).map(square).fold(n, i32::max),
        Some(n).map(square).map_or(0, i32::signum),
        [n, 1].map(Some)[0].unwrap_or(9),
    ]
}
