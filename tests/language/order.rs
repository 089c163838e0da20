//! Evaluation order and short-circuits, which C leaves open or settles otherwise.

use ambidex::prelude::*;
use std::ops::AddAssign;

cases_like_rust![left_to_right, a_value_is_read_when_its_turn_comes, assignments, short_circuits];

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Pair {
    first: i32,
    second: i32,
}

#[device]
impl AddAssign<i32> for Pair {
    fn add_assign(&mut self, amount: i32) {
        self.first += amount;
    }
}

#[device]
impl Pair {
    fn weigh(self, weight: i32) -> i32 {
        self.first * weight + self.second
    }
}

#[device]
fn next(counter: &mut i32) -> i32 {
    *counter += 1;
    *counter
}

#[device]
fn next_index(counter: &mut i32) -> usize {
    next(counter).rem_euclid(4) as usize
}

#[device]
fn digits(hundreds: i32, tens: i32, ones: i32) -> i32 {
    hundreds * 100 + tens * 10 + ones
}

#[device]
fn left_to_right(mut n: i32) -> [i32; 10] {
    let n = &mut n;
    let backwards = Pair { second: next(n), first: next(n) };
    let tuple = (next(n), next(n));
    let repeated = [next(n); 3];
    let mut walked = 0;
    for i in next(n)..next(n) + 2 {
        walked += i;
    }
    [
        next(n) - next(n) * next(n),
        digits(next(n), next(n), next(n)),
        backwards.weigh(1000),
        tuple.0 - tuple.1,
        repeated[0] + repeated[2],
        walked,
        Pair { first: next(n), second: 0 }.weigh(next(n) * 2),
        next(n).abs_diff(next(n) * 2) as i32,
        [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]][next_index(n)][next_index(n)],
        next(n).clamp(next(n) - 3, next(n)),
    ]
}

#[device]
fn a_value_is_read_when_its_turn_comes(mut n: i32) -> [i32; 7] {
    let (mut cells, mut pair) = ([n, 1, 2, 3], Pair { first: n, second: 1 });
    [
        n + next(&mut n) * n,
        digits(
            n,
            {
                n *= 2;
                n
            },
            n,
        ),
        cells[0] - next(&mut cells[0]) * 2,
        pair.weigh(next(&mut pair.first)),
        (cells, next(&mut cells[1])).0[1],
        Pair { first: next(&mut pair.second), ..pair }.second,
        i32::from(n < next(&mut n)),
    ]
}

/// The value comes before the place, except where the operator is a method.
#[device]
fn assignments(mut n: i32) -> [i32; 14] {
    let (mut cells, mut pairs) = ([0; 4], [Pair { first: 0, second: 0 }; 4]);
    cells[next_index(&mut n)] = next(&mut n);
    let [a, b, c, d] = cells;
    cells[next_index(&mut n)] += next(&mut n) * 10;
    pairs[next_index(&mut n)] += next(&mut n);
    n += next(&mut n);
    let mut at = 0;
    cells[at] += 1;
    cells[at] -= {
        at = 2;
        1000
    };
    let [e, f, g, h] = cells;
    [a, b, c, d, e, f, g, h, pairs[0].first, pairs[1].first, pairs[2].first, pairs[3].first, n, at as i32]
}

#[device]
fn short_circuits(n: i32) -> [i32; 8] {
    let (mut calls, cells) = (0, [1, 2, 3]);
    [
        (n > 2 && next(&mut calls) > 0).into(),
        (n > 4 || next(&mut calls) > 1 && next(&mut calls) > 0).into(),
        ((n > 2) & (next(&mut calls) > 0)).into(),
        (n != 0 && 100 / n > 10).into(),
        (n as usize >= cells.len() || cells[n as usize] == 2).into(),
        if n == 0 { 0 } else { 100 % n },
        n.checked_div(n).unwrap_or(next(&mut calls)),
        calls,
    ]
}
