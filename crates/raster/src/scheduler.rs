//! The tile scheduler: it bins a pass, and distributes its tiles among the threads.

use std::ops::Range;
use std::sync::Mutex;

use stenope_core::budget::checkpoint;
use stenope_core::parallel;
use stenope_core::simd::Level;

use crate::binning::{BinEntry, Bins};
use crate::framebuffer::tile_view::{TileRow, TileView};
use crate::layout::{Rect, TILE_SIZE};
use crate::shading::ShadingScratch;
use crate::view::View;
use crate::visibility::VisibilityBuffer;

/// Runs passes, and keeps the memory that they reuse.
pub(crate) struct TileScheduler {
    pub(crate) level: Level,
    bins: Bins,
    workers: Vec<Worker>,
}

/// One thread's memory.
#[derive(Default)]
pub(crate) struct Worker {
    pub(crate) visibility: VisibilityBuffer,
    pub(crate) scratch: ShadingScratch,
}

/// Hands a thread the tiles that no other has taken. Threads start far apart, so that neighbouring tiles, which share
/// triangles, texels and cache lines, mostly go to the same thread.
pub(crate) struct TileQueue<'t, 'a, T> {
    bins: &'t Bins,
    rows: &'t [Mutex<TileRow<'a, T>>],
    /// The rows that may still have tiles. The indices wrap around past the last row.
    ahead: Range<usize>,
    entries: Vec<BinEntry>,
}

impl<'a, T> TileQueue<'_, 'a, T> {
    /// The next tile's pixels, and its entries in drawing order.
    pub(crate) fn take(&mut self) -> Option<(TileView<'a, T>, &[BinEntry])> {
        checkpoint();
        let tile_view = loop {
            if let Some(tile_view) = self.rows[self.ahead.clone().next()? % self.rows.len()].lock().ok()?.take() {
                break tile_view;
            }
            self.ahead.start += 1;
        };
        self.bins.sorted_entries(tile_view.tile, &mut self.entries);
        Some((tile_view, &self.entries))
    }
}

impl TileScheduler {
    pub(crate) fn new(level: Level) -> Self {
        Self { level, bins: Bins::default(), workers: Vec::new() }
    }

    /// The pixels of the tiles that the view may draw in, if there are any.
    pub(crate) fn bounds(&mut self, view: &View) -> Option<Rect> {
        self.bins.fill(self.level, view);
        Some(self.bins.used_tiles().reduce(Rect::union)?.intersect(view.pixels))
    }

    /// Bins the view, and runs `work` once on each thread to fill tiles of `pixels`. Returns whether any call returned
    /// true.
    pub(crate) fn for_each_tile<'a, T: Send>(
        &mut self,
        view: &View,
        pixels: &'a mut [T],
        work: impl Fn(&mut Worker, &mut TileQueue<'_, 'a, T>) -> bool + Sync,
    ) -> bool {
        self.bins.fill(self.level, view);
        self.workers.resize_with(
            rayon::current_num_threads().min(view.pixels.cells(TILE_SIZE).area() as usize),
            Worker::default,
        );
        let rows = Vec::from_iter(TileRow::all(pixels, view.pixels.max[0] as usize + 1).map(Mutex::new));
        let threads = self.workers.len();
        let results = parallel::map_items(self.workers.iter_mut().enumerate(), |(index, worker)| {
            let first = index * rows.len() / threads;
            let ahead = first..first + rows.len();
            work(worker, &mut TileQueue { bins: &self.bins, rows: &rows, ahead, entries: Vec::new() })
        });
        results.contains(&true)
    }
}
