//! The tile scheduler: which tile of C, and which part of K, each piece of work is.

use super::Size;
use crate::prelude::*;

/// Groups go down this many tiles before they go across, so that those which run together share k-tiles in the cache.
const BAND: u32 = 8;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Schedule {
    pub size: Size,
    /// The number of tiles along M and along N.
    pub tiles: [u32; 2],
    pub splits: u32,
    pub k_tiles_per_split: u32,
    /// At least one, which for an empty K is of zeros.
    k_tiles: u32,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Work {
    pub batch: u32,
    /// Where the tile starts.
    pub m: u32,
    pub n: u32,
    pub split: u32,
    pub first_k_tile: u32,
    pub k_tiles: u32,
}

impl Schedule {
    /// Unless it covers K, `split_len` is whole k-tiles.
    pub fn new(size: Size, tile: [usize; 3], split_len: u32) -> Self {
        let [m, n, k] = tile.map(|side| side as u32);
        let (k_tiles, k_tiles_per_split) = (size.k.div_ceil(k).max(1), split_len.div_ceil(k).max(1));
        let tiles = [size.m.div_ceil(m), size.n.div_ceil(n)];
        Self { size, tiles, splits: k_tiles.div_ceil(k_tiles_per_split), k_tiles_per_split, k_tiles }
    }
}

#[device]
impl Schedule {
    pub fn tile_count(self) -> u32 {
        self.tiles[0] * self.tiles[1]
    }

    pub fn work_count(self) -> u32 {
        self.tile_count() * self.splits * self.size.batches
    }

    /// `tile_size` is along M and N.
    pub fn work(self, tile_size: [usize; 2], [tile, split, batch]: [u32; 3]) -> Work {
        // No divisor is zero, but `max` shows that, and spares a main loop the checks.
        let per_band = (BAND * self.tiles[1]).max(1);
        let (top, within) = (tile / per_band * BAND, tile % per_band);
        let height = BAND.min(self.tiles[0] - top).max(1);
        let (m, n) = ((top + within % height) * tile_size[0] as u32, within / height * tile_size[1] as u32);
        let first_k_tile = split * self.k_tiles_per_split;
        Work { batch, m, n, split, first_k_tile, k_tiles: self.k_tiles_per_split.min(self.k_tiles - first_k_tile) }
    }

    /// For a persistent group, which counts through all the work.
    pub fn work_at(self, tile_size: [usize; 2], index: u32) -> Work {
        let (tiles, splits) = (self.tile_count().max(1), self.splits.max(1));
        self.work(tile_size, [index % tiles, index / tiles % splits, index / tiles / splits])
    }
}
