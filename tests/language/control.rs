//! Branches and loops.

use ambidex::prelude::*;

cases_like_rust![
    branches,
    matches,
    a_guard_runs_for_each_alternative,
    jumps_out_of_a_match,
    loops,
    labels,
    jumps_inside_expressions,
    ranges,
    ranges_at_the_ends_of_a_type,
    adapters,
    unrolled_loops,
];

/// Depends on every value and on their order.
#[device]
fn note(log: &mut i32, value: i32) {
    *log = log.wrapping_mul(31).wrapping_add(value).wrapping_add(1);
}

#[device]
fn branches(n: i32) -> [i32; 4] {
    let class = if n < 0 {
        -1
    } else if n < 5 {
        0
    } else {
        1
    };
    let chained = if n != 3
        && let Some(less) = (n as u8).checked_sub(2)
        && less < 9
        && let (1, odd) = (less % 2, less)
    {
        odd.into()
    } else if let 0 | 1 = n {
        -1
    } else {
        -2
    };
    let pair = if n % 2 == 0 { (n, [1, 2]) } else { (-n, [3, 4]) };
    [class, chained, pair.0 + pair.1[1], matches!(n, 1..=4 | 9 if n != 2).into()]
}

const DOZEN: i32 = 12;

#[device]
fn matches(n: i32) -> [i32; 5] {
    let ranged = match n {
        i32::MIN..-7 => 1,
        -7 | -2..=-1 => 2,
        DOZEN => 3,
        small @ 0..5 if small % 2 == 1 => small * 10,
        picked @ (2 | 5 | 6) => picked * 100,
        31.. => 4,
        _ => 5,
    };
    let tupled = match (n > 2, n % 3, [n, 1]) {
        (true, 0, _) | (false, 1, _) => 1,
        (_, _, [4 | 7, one]) => one + 1,
        (false, rest, _) if rest < 0 => rest,
        _ => 9,
    };
    let byte = match n as u8 {
        0..=b'\t' => 1,
        b'd' => 2,
        128..=u8::MAX => 3,
        _ => 4,
    };
    let float = match n as f32 * -0.5 {
        0.0 => 1,
        ..-2.0 => 2,
        0.5..=1.0 => 3,
        _ => 4,
    };
    let mut guards = 0;
    match n {
        _ if {
            guards += 1;
            n < 0
        } =>
        {
            guards += 10
        }
        3..9 if {
            guards += 2;
            n < 5
        } =>
        {
            guards += 20
        }
        _ => {}
    }
    [ranged, tupled, byte, float, guards]
}

/// In C, `break` would leave only the `switch`.
#[device]
#[allow(unreachable_patterns, clippy::manual_range_patterns, reason = "the alternatives overlap on purpose")]
fn a_guard_runs_for_each_alternative(n: i32) -> [i32; 4] {
    let mut tries = [0; 3];
    let mut passes_at = |at: usize, last: i32| {
        tries[at] += 1;
        tries[at] == last
    };
    let never = matches!(n, 0..=7 | 2 | 1..4 if passes_at(0, 9));
    let second = match Some(n) {
        Some(bound @ (0..=7 | 2..5 | 4)) if passes_at(1, 2) => bound,
        _ => -1,
    };
    let both = matches!((n, [n + 1]), (0..4 | 2..6, [1..5 | 3..9 | 4]) | (3, _) if passes_at(2, 6));
    [tries[0], tries[1], tries[2], second + 100 * i32::from(never) + 1000 * i32::from(both)]
}

#[device]
fn jumps_out_of_a_match(n: i32) -> [i32; 2] {
    let mut log = 0;
    for turn in 0..20 {
        match turn + n {
            3 | 5 => continue,
            8 => break,
            33 => return [log, turn],
            other => note(&mut log, other),
        }
        note(&mut log, -1);
    }
    [log, -1]
}

#[device]
fn loops(n: i32) -> [i32; 5] {
    let mut root = 0;
    let found = loop {
        root += 1;
        if root * root > n {
            break (root, root * root);
        }
    };
    let (mut left, mut log) = (n, 0);
    while {
        left -= 1;
        left > 0
    } {
        if left % 3 == 0 {
            continue;
        }
        note(&mut log, left);
    }
    let (mut stock, mut rounds) = (n.unsigned_abs(), 0);
    while let Some(rest) = stock.checked_sub(3)
        && rounds < 20
    {
        (stock, rounds) = (rest, rounds + 1);
    }
    let mut fresh = 0;
    for turn in 0..3 {
        let mut cells = [0; 3];
        cells[turn] += n;
        note(&mut fresh, cells[0] + cells[1] + cells[2]);
    }
    [found.0, found.1, log, stock as i32 * 100 + rounds, fresh]
}

#[device]
fn labels(n: i32) -> [i32; 3] {
    let mut log = 0;
    'rows: for row in 0..6 {
        let mut column = 0;
        'columns: while column < 6 {
            column += 1;
            for depth in 0..3 {
                match (row * 7 + column + depth + n).rem_euclid(23) {
                    0 => break 'rows,
                    5 | 6 => continue 'rows,
                    9 => break 'columns,
                    12 | 17 => continue 'columns,
                    _ => note(&mut log, depth),
                }
            }
        }
        note(&mut log, row);
    }
    let block = 'found: {
        for divisor in 2..n {
            if n % divisor == 0 {
                break 'found divisor;
            }
        }
        -1
    };
    let mut tries = 0;
    let value = 'search: loop {
        tries += 1;
        for step in 0..tries {
            if step * tries > n {
                break 'search step * 100 + tries;
            }
        }
    };
    [log, block, value]
}

#[device]
#[allow(clippy::diverging_sub_expression, reason = "it is what is tested")]
fn jumps_inside_expressions(n: i32) -> [i32; 2] {
    let mut log = 0;
    for turn in 0..8 {
        let pair = (turn, if turn == n { continue } else { turn * 2 });
        note(&mut log, pair.1 + if turn + n == 13 { break } else { pair.0 });
        log ^= i32::from(turn > 3 && (n != -2 || return [log, -1]));
    }
    [log, if n == 100 { return [0, 0] } else { 1 }]
}

#[device]
#[allow(clippy::mut_range_bound, reason = "the loop must not see the change")]
fn ranges(n: i32) -> [i32; 8] {
    let mut logs = [0; 8];
    let step = n.unsigned_abs() as usize % 4 + 1;
    for i in -2..n {
        note(&mut logs[0], i);
    }
    for i in 1..=n {
        note(&mut logs[1], i);
    }
    for i in (n..5).rev() {
        note(&mut logs[2], i);
    }
    for i in (n..=9).step_by(step) {
        note(&mut logs[3], i);
    }
    for i in (0..=n).rev().step_by(3) {
        note(&mut logs[4], i);
    }
    for i in (0..n).step_by(3).rev() {
        note(&mut logs[5], i);
    }
    let mut end = n;
    for mut i in 0..end {
        end -= 1;
        i *= 2;
        note(&mut logs[6], i);
    }
    logs[7] = end;
    logs
}

#[device]
fn ranges_at_the_ends_of_a_type(n: i32) -> [i32; 8] {
    let mut logs = [0; 8];
    let (near, step) = (u64::from(n.unsigned_abs()), n.unsigned_abs() as usize * 3 + 1);
    for i in i8::MIN..=i8::MAX {
        note(&mut logs[0], i.into());
    }
    for i in (0..=u8::MAX).rev() {
        note(&mut logs[1], i.into());
    }
    for i in (i8::MIN..i8::MAX).step_by(step) {
        note(&mut logs[2], i.into());
    }
    for i in (n as u8..=u8::MAX).step_by(step) {
        note(&mut logs[3], i.into());
    }
    for i in u64::MAX - near..=u64::MAX {
        note(&mut logs[4], i as i32);
    }
    for i in (0..=u64::MAX).step_by(usize::MAX / 3) {
        note(&mut logs[5], (i >> 33) as i32);
    }
    for i in (i64::MIN..=i64::MAX).rev().take(3) {
        note(&mut logs[6], i as i32);
    }
    for i in (i32::MIN..i32::MAX).step_by(1 << 30) {
        note(&mut logs[7], i >> 20);
    }
    logs
}

#[device]
fn adapters(n: i32) -> [i32; 12] {
    let (mut logs, mut cells) = ([0; 12], [n, 3, 5, 7, 11, 13]);
    let count = n.unsigned_abs() as usize;
    for cell in cells {
        // The loop walks a copy.
        cells[5] += 1;
        note(&mut logs[0], cell);
    }
    for cell in &mut cells {
        *cell += 2;
    }
    for &cell in &cells[1..] {
        note(&mut logs[1], cell);
    }
    for (at, cell) in cells.iter_mut().rev().enumerate() {
        *cell += at as i32;
    }
    for (at, cell) in cells.iter().enumerate().rev() {
        note(&mut logs[2], cell * at as i32);
    }
    for cell in cells.iter().copied().skip(count) {
        note(&mut logs[3], cell);
    }
    for cell in cells.iter().take(count).rev() {
        note(&mut logs[4], *cell);
    }
    for (at, cell) in cells.iter().enumerate().skip(1).step_by(2) {
        note(&mut logs[5], cell + at as i32);
    }
    for (at, cell) in cells.iter().skip(count).step_by(2).enumerate() {
        note(&mut logs[6], cell + at as i32);
    }
    for (cell, i) in cells.iter().zip(0..n).rev() {
        note(&mut logs[7], cell * i);
    }
    for ((a, b), c) in cells.iter().zip(&cells[2..]).zip([1, 2, 3]) {
        note(&mut logs[8], a * b + c);
    }
    for (log, cell) in logs[9..].iter_mut().zip(cells.into_iter().rev()) {
        *log = cell;
    }
    logs
}

#[device]
fn unrolled_loops(n: i32) -> [i32; 3] {
    let mut logs = [0; 3];
    #[unroll]
    for i in 0..8 {
        if i == n {
            break;
        }
        note(&mut logs[0], i);
    }
    #[unroll(4)]
    for i in 0..n {
        if i % 5 == 1 {
            continue;
        }
        note(&mut logs[1], i);
    }
    #[unroll(2)]
    while logs[2] < n {
        logs[2] += 3;
    }
    logs
}
