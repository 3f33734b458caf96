//! Cluster binning: the list of primitives that each tile must rasterize, as in a sort-middle renderer (Molnar et al.,
//! "A Sorting Classification of Parallel Rendering", 1994).
//!
//! Each cluster's bounding box is frustum-culled. If the box touches few tiles, the whole cluster goes to each of them
//! and no vertex is read. Any other cluster is projected here, and each tile gets only the primitives that touch it.

mod binner;
mod entry;

use stenope_core::budget::{Reservation, checkpoint};
use stenope_core::parallel;
use stenope_core::simd::*;

use self::binner::Binner;
pub(crate) use self::entry::BinEntry;
use crate::draw::Draw;
use crate::layout::{Rect, TILE_SIZE};
use crate::view::View;

const PRIMITIVES_PER_TASK: i32 = 8192;

/// The entries of all tiles.
#[derive(Default)]
pub(crate) struct Bins {
    /// The output of each binning task. It is kept between frames for its capacity.
    task_entries: Vec<Vec<BinEntry>>,
    /// All entries, grouped by tile.
    entries: Vec<BinEntry>,
    /// Where each tile's entries end.
    ends: Vec<usize>,
    columns: i32,
    /// The memory of `task_entries`, and as much again for `entries`.
    memory: Reservation,
}

impl Bins {
    /// Bins the view's primitives, in place of the last pass's.
    pub(crate) fn fill(&mut self, level: Level, view: &View) {
        let tiles = view.pixels.cells(TILE_SIZE);
        self.columns = tiles.max[0] + 1;
        let total = view.scene.instances().len().checked_sub(1).map_or(0, |last| Draw::new(view, last).ids.end);
        self.task_entries.resize_with((total as usize).div_ceil(PRIMITIVES_PER_TASK as usize), Vec::new);
        let memory = &self.memory;
        parallel::update(&mut self.task_entries, 1, |task, entries| {
            entries.clear();
            let start = task as i32 * PRIMITIVES_PER_TASK;
            let mut binner = Binner::new(view, entries, memory);
            dispatch!(level, simd => binner.add_clusters(simd, start..start + PRIMITIVES_PER_TASK));
        });

        // A counting sort by tile.
        self.ends.clear();
        self.ends.resize(tiles.area() as usize, 0);
        self.task_entries.iter().flatten().for_each(|entry| self.ends[entry.tile as usize] += 1);
        let total = self.ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        self.entries.reserve_exact(total.saturating_sub(self.entries.len()));
        self.entries.resize(total, BinEntry::default());
        for entry in self.task_entries.iter().inspect(|_| checkpoint()).flatten() {
            let end = &mut self.ends[entry.tile as usize];
            self.entries[*end] = *entry;
            *end += 1;
        }
    }

    /// The tiles that have any entry.
    pub(crate) fn used_tiles(&self) -> impl Iterator<Item = Rect> {
        let starts = [0].iter().chain(&self.ends);
        let used = (0..).zip(starts.zip(&self.ends)).filter(|(_, (start, end))| start < end);
        used.map(|(index, _)| Rect::tile([index % self.columns, index / self.columns]))
    }

    /// Replaces `entries` with the entries of a tile in drawing order: opaque before blended, and then front to back.
    pub(crate) fn sorted_entries(&self, tile: Rect, entries: &mut Vec<BinEntry>) {
        let index = (tile.min[1] / TILE_SIZE * self.columns + tile.min[0] / TILE_SIZE) as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        let own = &self.entries[start..self.ends[index]];
        if own.is_sorted_by_key(|entry| (entry.blended, !entry.nearest)) {
            return own.clone_into(entries);
        }
        // Integer keys sort several times as fast as entries do.
        let mut keys = Vec::from_iter(own.iter().zip(0..).map(|(entry, index)| entry.sort_key(index)));
        keys.sort_unstable();
        entries.clear();
        entries.extend(keys.iter().map(|&key| own[key as u32 as usize]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::debug::reference;
    use crate::layout::{STAMP_SIZE, Samples};
    use crate::tests::{PERSPECTIVE, SIZE, camera, mesh_scene, random_mesh};
    use stenope_core::glam::DAffine3;

    #[test]
    fn keys_put_opaque_before_blended_and_then_near_before_far() {
        let in_order = [(false, 1.0), (false, 0.5), (false, 0.5), (false, 0.0), (true, f32::INFINITY), (true, 1e-30)];
        let keys = in_order.iter().zip(0..).map(|(&(blended, depth), index)| {
            let key = BinEntry { blended, nearest: f32::to_bits(depth) as i32, ..BinEntry::default() }.sort_key(index);
            assert_eq!(u64::from(key as u32), index);
            key
        });
        assert!(keys.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn each_visible_sample_is_within_the_bounds_of_exactly_one_entry() {
        // At the smaller size the clusters are binned whole, and at the larger they are split.
        for size in [[100, 50], SIZE] {
            let fixture = mesh_scene(random_mesh(150, 9.0), true, &[DAffine3::IDENTITY]);
            let view = fixture.view(&camera(PERSPECTIVE), size, Samples::One);
            let mut bins = Bins::default();
            bins.fill(Level::new(), &view);
            let mut entries = Vec::new();
            let hits = reference::rasterize(&view);
            assert!(hits.iter().flatten().count() > 1000);
            for (index, hit) in (0..).zip(hits) {
                let Some(hit) = hit else { continue };
                let pixel = [index % size[0] as i32, index / size[0] as i32];
                bins.sorted_entries(Rect::tile(pixel.map(|at| at / TILE_SIZE)), &mut entries);
                assert!(entries.is_sorted_by_key(|entry| -entry.nearest));
                entries.retain(|it| set_bits(it.primitive_mask).any(|bit| it.first as i32 + bit as i32 == hit.id));
                let [entry] = entries[..] else { panic!("{} entries hold {hit:?}", entries.len()) };
                let [left, top, right, bottom] = entry.stamps;
                let [x, y] = pixel.map(|at| (at % TILE_SIZE / STAMP_SIZE) as u8);
                assert!((left..=right).contains(&x) && (top..=bottom).contains(&y));
                assert!(f64::from(f32::from_bits(entry.nearest as u32)) >= hit.depth * (1.0 - 1e-6));
            }
        }
    }
}
