//! The memory that a checked kernel reaches.

use crate::ir::{Role, Tile, Type};
use std::ops::Range;

/// A region's number above an offset in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer(pub u64);

const OFFSET_BITS: u32 = 48;
const OFFSETS: u64 = (1 << OFFSET_BITS) - 1;

/// The slice parameters come first among the watched regions, and then the tiles.
#[derive(Clone, Copy)]
pub(super) enum Area {
    Frame,
    Constants,
    Watched(usize),
}

impl Pointer {
    pub fn new(area: Area, offset: usize) -> Self {
        let region = match area {
            Area::Frame => 0,
            Area::Constants => 1,
            Area::Watched(number) => 2 + number as u64,
        };
        Self(region << OFFSET_BITS).plus(offset)
    }

    /// It stays in its region, as a pointer that is never followed may be anywhere.
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0 & !OFFSETS | self.0.wrapping_add(bytes as u64) & OFFSETS)
    }

    fn region(self) -> usize {
        (self.0 >> OFFSET_BITS) as usize
    }

    pub fn watched(self) -> usize {
        self.region() - 2
    }

    pub fn offset(self) -> usize {
        (self.0 & OFFSETS) as usize
    }
}

/// Each region's bytes, which outlive this.
pub(super) struct Regions(Vec<*mut [u8]>);

impl Regions {
    /// # Safety
    ///
    /// Every region given here or to [`set_frame`](Self::set_frame) stays valid, and is written only if it may be.
    pub unsafe fn new(frame: *mut [u8], constants: &[u8], watched: impl Iterator<Item = *mut [u8]>) -> Self {
        Self([frame, std::ptr::from_ref(constants).cast_mut()].into_iter().chain(watched).collect())
    }

    pub fn set_frame(&mut self, frame: *mut [u8]) {
        self.0[0] = frame;
    }

    fn address(&self, pointer: Pointer, size: usize) -> *mut u8 {
        let region = self.0[pointer.region()];
        assert!(pointer.offset() + size <= region.len(), "every index has been checked");
        region.cast::<u8>().wrapping_add(pointer.offset())
    }

    pub fn is_aligned(&self, pointer: Pointer, bytes: usize) -> bool {
        (self.0[pointer.region()].addr() + pointer.offset()).is_multiple_of(bytes)
    }

    pub fn load(&self, source: Pointer, size: usize) -> u64 {
        let mut bytes = [0; 8];
        // SAFETY: the source is inside its region, and a scalar has at most eight bytes.
        unsafe { self.address(source, size).copy_to_nonoverlapping(bytes[..size].as_mut_ptr(), size) };
        u64::from_le_bytes(bytes)
    }

    pub fn store(&mut self, destination: Pointer, size: usize, value: u64) {
        self.write(destination, &value.to_le_bytes()[..size]);
    }

    pub fn write(&mut self, destination: Pointer, bytes: &[u8]) {
        // SAFETY: the destination is inside its region, and the bytes are no region's.
        unsafe { self.address(destination, bytes.len()).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    pub fn copy(&mut self, source: Pointer, destination: Pointer, size: usize) {
        // SAFETY: both are inside their regions.
        unsafe { self.address(source, size).copy_to(self.address(destination, size), size) }
    }
}

/// What is known of a slice parameter or a tile before a launch.
pub(super) struct RegionPlan {
    pub origin: RegionKind,
    pub element_size: usize,
    /// Where each scalar starts in an element. Padding is not watched.
    scalars: Vec<usize>,
}

pub(super) enum RegionKind {
    Slice { name: String, is_written: bool },
    Tile { line: u32, is_zeroed: bool },
}

impl RegionPlan {
    pub fn slice(name: String, element: &Type, is_written: bool) -> Self {
        Self::new(RegionKind::Slice { name, is_written }, element)
    }

    pub fn tile(tile: &Tile) -> Self {
        Self::new(RegionKind::Tile { line: tile.site.line, is_zeroed: tile.zeroed }, &tile.element)
    }

    fn new(origin: RegionKind, element: &Type) -> Self {
        let mut scalars = Vec::new();
        find_scalars(element, 0, &mut scalars);
        Self { origin, element_size: element.size(), scalars }
    }

    /// The numbers of the scalars in these bytes, counted through the whole region.
    pub fn scalars_in(&self, bytes: Range<usize>) -> Range<usize> {
        let before = |offset: usize| {
            let within = self.scalars.partition_point(|&start| start < offset % self.element_size);
            offset / self.element_size * self.scalars.len() + within
        };
        before(bytes.start)..before(bytes.end)
    }
}

fn find_scalars(ty: &Type, start: usize, found: &mut Vec<usize>) {
    match ty {
        Type::Array(element, len) => (0..*len).for_each(|at| find_scalars(element, start + at * element.size(), found)),
        Type::Record(Role::Union, _) => found.extend(start..start + ty.size()),
        Type::Record(_, fields) => {
            ty.offsets().zip(&**fields).for_each(|(offset, field)| find_scalars(field, start + offset, found));
        }
        _ => found.push(start),
    }
}
