//! What a kernel's host entry point is given.

use crate::base::abi::{ArgumentBlock, Header};
use crate::base::{Element, FaultCell};
use crate::frontend::api::{Geometry, Thread};
use crate::frontend::twin::SliceView;
use crate::frontend::twin::scheduler::{self, Pause};
use std::sync::Arc;

/// One launch of a kernel on the host.
pub struct Invocation {
    pub block: ArgumentBlock,
    /// The start of each slice's buffer.
    pub buffers: Vec<*mut u8>,
    pub geometry: Geometry,
    pub faults: Arc<FaultCell>,
}

impl Invocation {
    pub fn arguments(&self) -> ArgumentReader<'_> {
        ArgumentReader { block: self.block.bytes(), end: size_of::<Header>(), buffers: self.buffers.iter() }
    }
}

/// Reads a launch's arguments back in parameter order.
pub struct ArgumentReader<'a> {
    block: &'a [u8],
    end: usize,
    buffers: std::slice::Iter<'a, *mut u8>,
}

impl ArgumentReader<'_> {
    /// # Safety
    ///
    /// The next argument is a `T`.
    #[inline(always)]
    pub unsafe fn value<T: Element>(&mut self) -> T {
        let start = self.end.next_multiple_of(align_of::<T>());
        self.end = start + size_of::<T>();
        // SAFETY: these bytes were packed from a `T`.
        unsafe { self.block[start..self.end].as_ptr().cast::<T>().read_unaligned() }
    }

    /// # Safety
    ///
    /// The next argument is a slice of `T`, and is used only while the launch runs, and written only if the launch may.
    #[inline(always)]
    pub unsafe fn slice<'a, T>(&mut self) -> &'a mut SliceView<T> {
        // SAFETY: a slice is its offset and its length.
        let [offset, len] = unsafe { self.value::<[usize; 2]>() };
        let buffer = self.buffers.next().expect("each slice has a buffer");
        let start = if len == 0 { std::ptr::dangling_mut() } else { buffer.wrapping_add(offset).cast() };
        // SAFETY: the launch keeps the buffer alive.
        unsafe { SliceView::new(std::ptr::slice_from_raw_parts_mut(start, len)) }
    }
}

/// The threads that one call of a kernel's entry point runs, one after another.
///
/// The loop over them is in the entry point, because the CPU mispredicts the return of a call that has waited at a barrier.
pub struct Threads<'a> {
    pub(crate) rows: &'a mut dyn Iterator<Item = Row>,
    /// If so, each row is one thread of the next group, and starts once the whole of the last group has ended.
    pub(crate) cooperate: bool,
}

impl Threads<'_> {
    #[inline(always)]
    pub fn for_each(self, mut run: impl FnMut(Thread)) {
        for row in self.rows {
            for step in 0..row.len {
                run(row.thread(step));
            }
            if self.cooperate {
                scheduler::pause(Pause::ENDED);
            }
        }
    }
}

/// Threads of one group that stand side by side along x.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    first: Thread,
    len: usize,
}

impl Row {
    /// The rows of a group, cut off at the grid's edge.
    pub(crate) fn all_of(group: usize, geometry: &Geometry) -> impl Iterator<Item = Row> {
        let Geometry { extent, group_size, group_count: [across, down, _] } = *geometry;
        let group = [group % across, group / across % down, group / across / down];
        let corner: [usize; 3] = std::array::from_fn(|axis| group[axis] * group_size[axis]);
        let [len, height, depth] = std::array::from_fn(|axis| group_size[axis].min(extent[axis] - corner[axis]));
        (0..depth).flat_map(move |z| (0..height).map(move |y| [0, y, z])).map(move |local| {
            let global = [corner[0], corner[1] + local[1], corner[2] + local[2]];
            let index = global[0] + extent[0] * (global[1] + extent[1] * global[2]);
            Row { first: Thread { index, global, local, group, geometry }, len }
        })
    }

    /// Each of its threads as a row.
    pub(crate) fn singles(self) -> impl Iterator<Item = Row> {
        (0..self.len).map(move |step| Row { first: self.thread(step), len: 1 })
    }

    #[inline(always)]
    fn thread(&self, step: usize) -> Thread {
        let mut thread = self.first;
        thread.index += step;
        thread.global[0] += step;
        thread.local[0] += step;
        thread
    }
}
