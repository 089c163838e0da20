//! Iterators and ranges, as plain Rust runs them.

use ambidex::prelude::*;

cases_like_rust![
    totals,
    searches,
    extremes,
    filters_and_maps,
    adaptors_over_closures,
    from_the_back,
    pieces,
    in_variables,
    open_ranges,
    ranges_as_values,
    effects_in_order,
    zip_takes_one_more_from_a_filter,
    over_literals,
    as_parameters,
];

#[device]
fn cells(n: i32) -> [i32; 8] {
    std::array::from_fn(|at| (n + 5 * at as i32) % 7)
}

#[device]
fn digest(items: impl Iterator<Item = i32>) -> i32 {
    items.fold(1, |total, item| total.wrapping_mul(31).wrapping_add(item))
}

#[device]
fn totals(n: i32) -> [i32; 9] {
    let (cells, len) = (cells(n), n as usize & 7);
    let halves: f32 = cells[..len].iter().map(|&cell| cell as f32 * 0.1).sum();
    let narrow = cells.iter().map(|&cell| f16::from_f32(cell as f32 * 300.7)).sum::<f16>();
    let mut visited = 0;
    cells.iter().enumerate().for_each(|(at, cell)| visited += at as i32 * cell);
    [
        cells.iter().sum(),
        (1..=len as i32).product(),
        halves.to_bits() as i32,
        narrow.to_bits().into(),
        (0..n).count() as i32,
        cells[..len].iter().copied().reduce(|a, b| a * 2 - b).unwrap_or(-1),
        cells[..len].iter().last().map_or(-1, |&last| last),
        visited,
        (0..3).map(|row| (0..row).map(|column| cells[row + column]).sum::<i32>()).sum(),
    ]
}

#[device]
fn searches(n: i32) -> [i32; 6] {
    let cells = cells(n);
    [
        cells.iter().any(|&cell| cell > 5).into(),
        cells.into_iter().all(|cell| cell >= 0).into(),
        *cells.iter().find(|cell| **cell > 3).unwrap_or(&-1),
        cells.iter().position(|&cell| cell == 2).map_or(-1, |at| at as i32),
        (0..n).find_map(|x| (x * x > 20).then_some(x + 100)).unwrap_or(-1),
        cells.iter().filter(|cell| **cell != 0).position(|&cell| cell == 1).map_or(-1, |at| at as i32),
    ]
}

#[device]
fn extremes(n: i32) -> [i32; 7] {
    let (cells, len) = (cells(n), n as usize & 7);
    let numbered = || cells.iter().enumerate();
    [
        cells[..len].iter().min().map_or(-9, |&least| least),
        (0..n).max().unwrap_or(-9),
        numbered().min_by_key(|(_, cell)| **cell / 2).map_or(-1, |(at, _)| at as i32),
        numbered().max_by_key(|(_, cell)| **cell / 2).map_or(-1, |(at, _)| at as i32),
        numbered().min_by(|a, b| (*a.1 as f32 / 4.0).floor().total_cmp(&(*b.1 as f32 / 4.0).floor())).unwrap().0 as i32,
        numbered().max_by(|a, b| (a.1 / 3).cmp(&(b.1 / 3))).unwrap().0 as i32,
        numbered().map(|(at, &cell)| (cell / 2, -(at as i32))).min().unwrap().1,
    ]
}

#[device]
fn filters_and_maps(n: i32) -> [i32; 6] {
    let (cells, mut total) = (cells(n), 0);
    for cell in cells.iter().map(|&cell| cell * 3).filter(|cell| cell % 2 == 0) {
        if cell == 6 {
            continue;
        }
        if cell == 18 {
            break;
        }
        total = total * 2 + cell;
    }
    [
        total,
        digest(cells.iter().filter_map(|&cell| 60_i32.checked_div(cell))),
        digest(cells.into_iter().take_while(|&cell| cell != 4)),
        digest(cells.into_iter().skip_while(|&cell| cell != 4)),
        cells.iter().zip(&cells[2..]).map(|(a, b)| a * b).sum(),
        digest(cells.iter().filter(|&&cell| cell > 1).cloned()),
    ]
}

#[device]
fn adaptors_over_closures(n: i32) -> [i32; 6] {
    let (cells, count) = (cells(n), n as usize & 3);
    let odd = || cells.into_iter().filter(|cell| cell % 2 != 0);
    [
        digest(odd().skip(count)),
        digest(odd().take(count)),
        digest(odd().step_by(count + 1)),
        digest(odd().enumerate().map(|(at, cell)| at as i32 * 10 + cell)),
        digest(odd().zip((0..n).map(|x| x * x)).map(|(a, b)| a - b)),
        digest((0..9).zip(odd().skip(1)).map(|(a, b)| a * b)),
    ]
}

#[device]
fn from_the_back(n: i32) -> [i32; 7] {
    let (cells, count) = (cells(n), n as usize & 7);
    let doubled = || cells.iter().map(|cell| cell * 2);
    [
        digest(doubled().rev()),
        digest(doubled().filter(|&cell| cell > 2).rev()),
        digest(doubled().skip(count).rev()),
        digest(doubled().take(count).rev()),
        digest(doubled().step_by(count + 1).rev()),
        digest(doubled().enumerate().rev().map(|(at, cell)| at as i32 - cell)),
        digest(doubled().zip(0..count as i32).rev().map(|(a, b)| a * 8 + b)),
    ]
}

#[device]
fn pieces(n: i32) -> [i32; 5] {
    let (mut cells, size) = (cells(n), 1 + (n as usize & 15) % 10);
    for piece in cells.chunks_exact_mut(size) {
        piece[0] += piece.len() as i32;
    }
    cells.chunks_mut(3).for_each(|piece| piece.reverse());
    cells.iter_mut().step_by(3).for_each(|cell| *cell += 1);
    [
        digest(cells.chunks_exact(size).map(|piece| piece.iter().sum())),
        digest(cells.chunks(size).rev().map(|piece| piece[piece.len() - 1] + 10 * piece.len() as i32)),
        digest(cells.windows(size).map(|window| window[0] - window[size - 1])),
        cells.windows(2).all(|pair| pair[0] <= pair[1] + 4).into(),
        cells.windows(size).len() as i32,
    ]
}

#[device]
fn in_variables(n: i32) -> [i32; 9] {
    let cells = cells(n);
    let mut items = cells.iter().map(|cell| cell + 1);
    let (first, last) = (items.next(), items.next_back());
    let is_found = items.any(|cell| cell == 3);
    let (left, two) = (items.len(), digest(items.by_ref().take(2)));
    let (mut plain, mut total) = (cells.iter(), 0);
    plain.next();
    while let (Some(a), Some(b)) = (plain.next(), plain.next()) {
        total += a * b;
    }
    let mut rest = cells.iter();
    rest.find(|cell| **cell == 1);
    let numbered = digest(rest.enumerate().rev().map(|(at, cell)| at as i32 + cell));
    [
        first.unwrap(),
        last.unwrap(),
        is_found.into(),
        left as i32,
        two,
        digest(items),
        total,
        numbered,
        plain.len() as i32,
    ]
}

#[device]
fn open_ranges(n: i32) -> [i32; 4] {
    let mut root = 0;
    for guess in 0.. {
        if guess * guess >= n {
            root = guess;
            break;
        }
    }
    [
        root,
        (n..).find(|x| x % 5 == 0).unwrap(),
        digest((n..).step_by(1000).take_while(|&x| x < 3500)),
        digest((1..).zip(cells(n)).skip(2).map(|(weight, cell)| weight * cell)),
    ]
}

#[device]
fn middle(range: std::ops::Range<usize>) -> std::ops::Range<usize> {
    range.start + 1..range.end
}

#[device]
fn ranges_as_values(n: i32) -> [i32; 10] {
    let (cells, span) = (cells(n), n as usize & 3..6);
    let (mut closed, mut open) = (0..=n.clamp(-1, 2), 0..n);
    let taken = [closed.next(), closed.next_back(), closed.next(), open.next_back(), open.next()];
    let mut whole = 1..=1;
    whole.next();
    [
        digest(cells[span.clone()].iter().copied()),
        digest(middle(span.clone()).map(|at| cells[at])),
        span.len() as i32,
        span.contains(&2).into(),
        (0.5..=3.0).contains(&(n as f32)).into(),
        (..n).contains(&3).into(),
        digest(taken.into_iter().map(|item| item.unwrap_or(-7))),
        closed.is_empty().into(),
        open.end - open.start,
        cells[whole].len() as i32,
    ]
}

#[device]
#[allow(clippy::manual_inspect, reason = "that form is under test")]
fn effects_in_order(n: i32) -> [i32; 3] {
    let (mut log, mut calls) = (0_i32, 0);
    let noted = (0..6).map(|x| {
        log = log.wrapping_mul(7).wrapping_add(x + 1);
        x
    });
    let total = noted.skip(n as usize & 1).step_by(2).take(2).sum::<i32>();
    let mut state = n;
    let running = (0..5).map(move |x| {
        (state, calls) = (state + x, calls + 1);
        state * calls
    });
    [log, total, digest(running.filter(|x| x % 3 != 0).skip(1))]
}

#[device]
fn zip_takes_one_more_from_a_filter(n: i32) -> [i32; 4] {
    let (cells, mut tests, mut calls) = (cells(n), 0, 0);
    let passed = cells.iter().filter(|&&cell| {
        tests += 1;
        cell != 3
    });
    let pairs = passed.zip(0..n & 3).count();
    let counted = cells.iter().map(|cell| {
        calls += 1;
        cell + calls
    });
    let total = digest((0..n & 7).zip(counted).skip(2).step_by(2).map(|(a, b)| a * b));
    [pairs as i32, tests, total, calls]
}

#[device]
fn over_literals(n: i32) -> [i32; 2] {
    let (weights, cells) = ([3, -1, 4].iter(), cells(n));
    let found = cells.get(n as usize).unwrap_or(&-9);
    [weights.map(|weight| weight * n).sum(), *found]
}

#[device]
fn second<I: IntoIterator<Item = i32>>(items: I) -> i32 {
    let mut items = items.into_iter();
    items.next();
    items.next().unwrap_or(-1)
}

#[device]
fn drop_one(items: &mut impl Iterator<Item = i32>) {
    items.next();
}

#[device]
fn as_parameters(n: i32) -> [i32; 3] {
    let mut range = 0..n;
    drop_one(&mut range);
    [second(cells(n)), second((0..n).rev()), digest(range)]
}
