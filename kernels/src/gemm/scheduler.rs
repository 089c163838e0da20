//! The tile scheduler: which tile of C, and which part of K, each piece of work is.

use super::Size;
use crate::divisor::Divisor;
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
    per_band: Divisor,
    last_band_height: Divisor,
    per_split: Divisor,
    per_batch: Divisor,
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
        let splits = k_tiles.div_ceil(k_tiles_per_split);
        let [down, across] = tiles.map(|count| count as usize);
        let [per_band, last_band_height, per_split, per_batch] =
            [BAND as usize * across, down % BAND as usize, down * across, down * across * splits as usize]
                .map(Divisor::new);
        Self { size, tiles, splits, k_tiles_per_split, k_tiles, per_band, last_band_height, per_split, per_batch }
    }

    /// Whether its work can be counted as [`work_at`](Self::work_at) does.
    pub fn is_countable(self) -> bool {
        [self.tiles[0], self.tiles[1], self.splits]
            .into_iter()
            .try_fold(self.size.batches, u32::checked_mul)
            .is_some_and(|count| count < 1 << 31)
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
        let (band, within) = self.per_band.split(tile);
        let is_whole = (band + 1) * BAND <= self.tiles[0];
        let (across, down) =
            if is_whole { (within / BAND, within % BAND) } else { self.last_band_height.split(within) };
        let (m, n) = ((band * BAND + down) * tile_size[0] as u32, across * tile_size[1] as u32);
        let first_k_tile = split * self.k_tiles_per_split;
        Work { batch, m, n, split, first_k_tile, k_tiles: self.k_tiles_per_split.min(self.k_tiles - first_k_tile) }
    }

    /// For a persistent group, which counts through all the work.
    pub fn work_at(self, tile_size: [usize; 2], index: u32) -> Work {
        let (batch, within) = self.per_batch.split(index);
        let (split, tile) = self.per_split.split(within);
        self.work(tile_size, [tile, split, batch])
    }
}
