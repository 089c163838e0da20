//! Barriers in control flow that the whole group follows together, although no compiler can know it.
//!
//! Each walk passes values round its group as it goes. Plain Rust takes the same walk and only counts the passes, which
//! says whose value a thread must end up with.

use crate::support::{checks::ensure_same, output};
use ambidex::prelude::*;
use anyhow::Result;

cases![in_branches, in_loops_with_jumps, around_early_returns, between_loops_that_differ];

const GROUP: usize = 8;
const THREADS: usize = GROUP * 12;

#[device]
trait Pass {
    /// Gives the value of the next thread in the group.
    fn pass(&self, value: u32, tile: &mut [u32]) -> u32;
}

#[device]
impl Pass for Thread {
    fn pass(&self, value: u32, tile: &mut [u32]) -> u32 {
        tile[self.local_index()] = value;
        self.barrier();
        let next = tile[(self.local_index() + 1) % GROUP];
        self.barrier();
        next
    }
}

/// Stands in for a group whose values start as their threads' positions.
#[device]
impl Pass for () {
    fn pass(&self, value: u32, _tile: &mut [u32]) -> u32 {
        (value + 1) % GROUP as u32
    }
}

/// `key` is the same throughout a group, and `me` is not. The results are the value passed round and a private tally.
#[device]
trait Walk {
    fn walk<P: Pass>(group: &P, tile: &mut [u32], key: u32, me: u32) -> [u32; 2];
}

#[kernel(group = GROUP)]
fn walk<W: Walk>(thread: Thread, keys: &[u32], out: &mut [[u32; 2]]) {
    let mut tile = thread.shared::<u32, GROUP>();
    out[thread.index()] = W::walk(&thread, &mut tile, keys[thread.index()], thread.local_index() as u32);
}

fn check<W: Walk + 'static>(device: &Device) -> Result<()> {
    let keys: Vec<_> = (0..THREADS).map(|at| (at / GROUP) as u32).collect();
    let expected: Vec<_> = (0..THREADS).map(|at| W::walk(&(), &mut [], keys[at], (at % GROUP) as u32)).collect();
    let actual = output(device, THREADS, |stream, out| stream.launch(THREADS, walk::<W>(&stream.upload(&keys)?, out)))?;
    ensure_same(&actual, &expected)
}

fn in_branches(device: &Device) -> Result<()> {
    struct Branches;
    #[device]
    impl Walk for Branches {
        fn walk<P: Pass>(group: &P, tile: &mut [u32], key: u32, me: u32) -> [u32; 2] {
            let mut value = if key % 2 == 1 { group.pass(me, tile) } else { me };
            let tally = match key {
                0..3 => 1,
                3 | 7 => group.pass(value, tile) * 10,
                _ if key > 8 => {
                    value = group.pass(value, tile);
                    2
                }
                _ => 3,
            };
            let odd = key > 4 && group.pass(value, tile) % 2 == 1;
            [value, tally + u32::from(odd) * 100]
        }
    }
    check::<Branches>(device)
}

fn in_loops_with_jumps(device: &Device) -> Result<()> {
    struct Loops;
    #[device]
    impl Walk for Loops {
        fn walk<P: Pass>(group: &P, tile: &mut [u32], key: u32, me: u32) -> [u32; 2] {
            let (mut value, mut tally) = (me, 0);
            'rounds: for round in 0..key {
                let mut turn = 0;
                while turn < 3 {
                    turn += 1;
                    match (round + turn + key) % 13 {
                        1 | 5 => continue,
                        3 => break,
                        7 => continue 'rounds,
                        12 => break 'rounds,
                        _ => value = group.pass(value, tile),
                    }
                    tally += value;
                }
                tally += 100;
            }
            [value, tally]
        }
    }
    check::<Loops>(device)
}

fn around_early_returns(device: &Device) -> Result<()> {
    struct Returns;
    #[device]
    impl Walk for Returns {
        fn walk<P: Pass>(group: &P, tile: &mut [u32], key: u32, me: u32) -> [u32; 2] {
            let Some(mut left) = key.checked_sub(2) else { return [me, 0] };
            let mut value = me;
            let tally = loop {
                value = group.pass(value, tile);
                if left == 5 {
                    return [value, 1];
                }
                if left == 0 {
                    break value * 10;
                }
                left -= 1;
            };
            // No barrier follows, so the threads may part here.
            if me < 3 {
                return [value, 2];
            }
            [value, tally]
        }
    }
    check::<Returns>(device)
}

fn between_loops_that_differ(device: &Device) -> Result<()> {
    struct Uneven;
    #[device]
    impl Walk for Uneven {
        fn walk<P: Pass>(group: &P, tile: &mut [u32], key: u32, me: u32) -> [u32; 2] {
            let (mut value, mut tally) = (me, 0);
            for _ in 0..key {
                for step in 0..me {
                    if step == value {
                        break;
                    }
                    tally += step;
                }
                value = group.pass(value, tile);
                if value > 3 {
                    continue;
                }
                tally += 100;
            }
            [value, tally]
        }
    }
    check::<Uneven>(device)
}
