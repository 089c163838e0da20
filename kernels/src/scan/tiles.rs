//! Each thread scans a run of elements, each group its threads' totals, and decoupled look-back joins the groups.

use super::look_back::{Announced, Pass, Post, Stored, may_wait, run_passes};
use super::ungrouped;
use crate::check;
use crate::fallback::on_a_gpu;
use crate::prelude::*;
use crate::reduce::group::{group_scan, is_small};
use crate::reduce::operator::{Convert, Operator, Same, ScanCall};
use crate::reduce::summand::Cast;

/// A thread's run has this many pieces. With an odd number, neighbours' runs start in different banks.
const PIECES: usize = 7;

/// Sets `y[i]` to the elements of `x` up to and including `x[i]`, combined with an operator.
pub fn inclusive_scan<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    operator.enqueue_scan(ScanCall { name: "inclusive_scan", stream, x, y, is_inclusive: true })
}

/// Sets `y[i]` to the elements of `x` before `x[i]`, combined with an operator. `y[0]` is its identity.
pub fn exclusive_scan<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    operator.enqueue_scan(ScanCall { name: "exclusive_scan", stream, x, y, is_inclusive: false })
}

pub(crate) fn plain_scan<T: Element>(call: ScanCall<T, T>, op: impl Operator<T>) -> Result<()> {
    run::<T, T, T, _, Same, Same, Unchecked, Announced>(call, op)
}

/// Reads the input's `T` as the output's `U`.
#[device]
pub trait Input<T: Element, U: Element>: 'static {
    fn piece<const PIECE: usize>(x: &[T], at: usize) -> [U; PIECE];

    /// As [`move_tile`], to shared memory.
    fn tile<const GROUP: usize, const PIECE: usize>(thread: Thread, from: &[T], to: &mut [U], len: usize);
}

#[device]
impl<T: Element> Input<T, T> for Same {
    fn piece<const PIECE: usize>(x: &[T], at: usize) -> [T; PIECE] {
        x.load_wide(at)
    }

    fn tile<const GROUP: usize, const PIECE: usize>(thread: Thread, from: &[T], to: &mut [T], len: usize) {
        move_tile::<T, GROUP, PIECE>(thread, from, to, len);
    }
}

#[device]
impl<T: Scalar, U: Scalar> Input<T, U> for Cast {
    fn piece<const PIECE: usize>(x: &[T], at: usize) -> [U; PIECE] {
        let (narrow, mut wide) = (x.load_wide::<PIECE>(at), [U::ZERO; PIECE]);
        #[unroll]
        for item in 0..PIECE {
            wide[item] = narrow[item].cast();
        }
        wide
    }

    fn tile<const GROUP: usize, const PIECE: usize>(thread: Thread, from: &[T], to: &mut [U], len: usize) {
        if len == GROUP * PIECES * PIECE {
            let from = &from[..GROUP * PIECES * PIECE];
            #[unroll]
            for round in 0..PIECES {
                let at = (round * GROUP + thread.local_index()) * PIECE;
                to.store_wide(at, <Self as Input<T, U>>::piece::<PIECE>(from, at));
            }
        } else {
            #[unroll(1)]
            for at in (thread.local_index()..len.next_multiple_of(PIECE)).step_by(GROUP) {
                to[at] = from[at.min(len - 1)].cast();
            }
        }
    }
}

/// A test of each step that makes an output.
#[device]
pub trait StepCheck<S: Element>: 'static {
    const IS_ON: bool;

    fn fails(before: S, element: S, after: S) -> bool;
    fn report();
}

pub struct Unchecked;

#[device]
impl<S: Element> StepCheck<S> for Unchecked {
    const IS_ON: bool = false;

    fn fails(_: S, _: S, _: S) -> bool {
        false
    }

    fn report() {}
}

/// It keeps totals in `S`. `P` is used only if the device lets groups wait.
pub(crate) fn run<
    T: Element,
    U: Element,
    S: Element,
    Op: Operator<S>,
    In: Input<T, U>,
    C: Convert<U, S> + Convert<S, U>,
    K: StepCheck<S>,
    P: Post<S>,
>(
    call: ScanCall<T, U>,
    op: Op,
) -> Result<()> {
    check::length(call.name, "y", call.y.len(), call.x.len())?;
    if may_wait(call.stream) {
        run_with::<T, U, S, Op, In, C, K, P>(call, op)
    } else {
        run_with::<T, U, S, Op, In, C, K, Stored>(call, op)
    }
}

fn run_with<
    T: Element,
    U: Element,
    S: Element,
    Op: Operator<S>,
    In: Input<T, U>,
    C: Convert<U, S> + Convert<S, U>,
    K: StepCheck<S>,
    P: Post<S>,
>(
    call: ScanCall<T, U>,
    op: Op,
) -> Result<()> {
    let ScanCall { stream, x, is_inclusive, .. } = call;
    macro_rules! in_tiles_of {
        ($group:literal, $piece:literal, $is_staged:literal) => {{
            const TILE: usize = $group * PIECES * $piece;
            let kernel = scan_tiles::<T, U, S, Op, In, C, K, P, $group, $piece, { if $is_staged { TILE } else { 1 } }>;
            let in_tiles = on_a_gpu(stream, || {
                run_passes::<S, P>(stream, x.len().div_ceil(TILE), $group, |threads, pass, values, words| {
                    stream.launch(threads, kernel(x, call.y, op, is_inclusive, pass, values, words))
                })
            });
            let sizes =
                if Op::IS_EXACT { (1, ungrouped::long_run(stream)) } else { (usize::isqrt($group), PIECES * $piece) };
            in_tiles.unwrap_or_else(|| ungrouped::run::<T, U, S, Op, In, C, K>(call, op, sizes))
        }};
    }
    if const { size_of::<U>() <= 4 } {
        in_tiles_of!(256, 4, true)
    } else if const { size_of::<U>() <= 8 } {
        in_tiles_of!(256, 2, true)
    } else if const { is_small::<S>() } {
        in_tiles_of!(256, 1, false)
    } else {
        in_tiles_of!(16, 1, false)
    }
}

/// Small elements pass through `STAGED` of shared memory, so that neighbours load and store neighbouring pieces.
#[kernel(group = GROUP)]
fn scan_tiles<
    T: Element,
    U: Element,
    S: Element,
    Op: Operator<S>,
    In: Input<T, U>,
    C: Convert<U, S> + Convert<S, U>,
    K: StepCheck<S>,
    P: Post<S>,
    const GROUP: usize,
    const PIECE: usize,
    const STAGED: usize,
>(
    thread: Thread,
    x: &[T],
    y: &mut [U],
    op: Op,
    is_inclusive: bool,
    pass: Pass,
    values: &mut [S],
    words: &[Atomic<u64>],
) {
    // SAFETY: `In::tile` fills every piece of the first that is read, and `group_scan` the second.
    let (mut staged, mut scratch) =
        unsafe { (thread.shared_uninit::<U, STAGED>(), thread.shared_uninit::<S, GROUP>()) };
    let (tile, local) = (pass.tile::<S, P>(thread, words), thread.local_index());
    let (start, own) = (tile * GROUP * PIECES * PIECE, local * PIECES * PIECE);
    let len = (x.len() - start).min(GROUP * PIECES * PIECE);
    if STAGED > 1 {
        In::tile::<GROUP, PIECE>(thread, &x[start..start + len], &mut staged, len);
        thread.barrier();
    }

    let (mut total, own_len) = (op.identity(), len.saturating_sub(own) as u32);
    for piece in 0..PIECES {
        let at = own + piece * PIECE;
        if at < len {
            let elements: [U; PIECE] = if STAGED > 1 { staged.load_wide(at) } else { In::piece(x, start + at) };
            #[unroll]
            for item in 0..PIECE {
                // The operator must not see what fills up the last piece.
                if ((piece * PIECE + item) as u32) < own_len {
                    total = op.combine(total, C::convert(elements[item]));
                }
            }
        }
    }
    let (in_tile, total) = group_scan::<S, Op, GROUP>(thread, &mut scratch, op, total);
    if !pass.post_total::<S, P>(thread, values, words, tile, total) {
        return;
    }
    let before = pass.look_back::<S, Op, P, GROUP>(thread, &mut scratch, (values, words), op, (tile, total));

    let mut total = op.combine(before, in_tile);
    // Whether any step but the thread's last has failed, and whether that has.
    let (mut has_failed, mut last_has_failed) = (false, false);
    for piece in 0..PIECES {
        let at = own + piece * PIECE;
        if at < len {
            let mut elements: [U; PIECE] = if STAGED > 1 { staged.load_wide(at) } else { In::piece(x, start + at) };
            #[unroll]
            for item in 0..PIECE {
                if ((piece * PIECE + item) as u32) < own_len {
                    let before = total;
                    total = op.combine(before, C::convert(elements[item]));
                    if K::IS_ON {
                        has_failed |= last_has_failed;
                        last_has_failed = K::fails(before, C::convert(elements[item]), total);
                    }
                    let chosen = if is_inclusive { total } else { before };
                    elements[item] = C::convert(chosen);
                }
            }
            if STAGED > 1 { staged.store_wide(at, elements) } else { y.store_wide(start + at, elements) }
        }
    }
    if STAGED > 1 {
        thread.barrier();
        move_tile::<U, GROUP, PIECE>(thread, &staged, &mut y[start..start + len], len);
    }
    if K::IS_ON {
        // The last step of an exclusive scan makes no output.
        let last_counts = is_inclusive || start + own + PIECES * PIECE < x.len();
        if has_failed || last_has_failed && last_counts {
            K::report();
        }
    }
}

/// Copies `len` elements, and repeats the last to fill up its piece as far as there is room.
#[device]
fn move_tile<T: Element, const GROUP: usize, const PIECE: usize>(thread: Thread, from: &[T], to: &mut [T], len: usize) {
    let own = thread.local_index() * PIECE;
    if len == GROUP * PIECES * PIECE {
        // All the loads start before the first is needed.
        let (from, to) = (&from[..GROUP * PIECES * PIECE], &mut to[..GROUP * PIECES * PIECE]);
        let mut pieces = [from.load_wide::<PIECE>(own); PIECES];
        #[unroll]
        for round in 1..PIECES {
            pieces[round] = from.load_wide(round * GROUP * PIECE + own);
        }
        #[unroll]
        for round in 0..PIECES {
            to.store_wide(round * GROUP * PIECE + own, pieces[round]);
        }
    } else {
        let end = len.next_multiple_of(PIECE).min(to.len());
        #[unroll(1)]
        for first in (thread.local_index()..end).step_by(PIECES * GROUP) {
            let elements: [T; PIECES] = std::array::from_fn(|round| from[(first + round * GROUP).min(len - 1)]);
            #[unroll]
            for round in 0..PIECES {
                if first + round * GROUP < end {
                    to[first + round * GROUP] = elements[round];
                }
            }
        }
    }
}
