//! The visibility buffer of one tile: the depth and the ID of the nearest primitive at each sample (Burns and Hunt,
//! "The Visibility Buffer: A Cache-Friendly Approach to Deferred Shading", 2013).
//!
//! Clusters arrive front to back, and each is occlusion-culled against the full-resolution depths before it is
//! projected.

mod alpha_test;
mod close_calls;

use fearless_simd_macros::simd;
use stenope_core::budget::checkpoint_every;
use stenope_core::simd::*;
use stenope_core::{CLUSTER_SIZE, Mesh, MinMax, unroll};
use stenope_shade::Opacity;

use crate::binning::BinEntry;
use crate::coverage;
use crate::draw::Draw;
use crate::framebuffer::oit::OitBuffer;
use crate::framebuffer::sample_block::{DeferredSamples, DepthTestOnlySink, OpaqueSink, SampleBlock, SampleWrites};
use crate::geometry::coplanar::FaceCache;
use crate::layout::{Rect, STAMPS_ACROSS, STAMPS_PER_TILE};
use crate::view::View;

/// With more primitives than this in a tile, each covers too few stamps for the triangle cache to pay.
const MAX_CACHEABLE: usize = 4 * STAMPS_PER_TILE;

/// One thread's visibility buffer, which it reuses from tile to tile.
#[derive(Default)]
pub(crate) struct VisibilityBuffer {
    pub(crate) blocks: Vec<SampleBlock>,
    /// The far depth, if all blocks are already cleared to it.
    pub(crate) cleared_to: Option<f32>,
    pub(crate) oit: OitBuffer,
    /// The primitives that may be visible. The list stops growing once it is longer than `MAX_CACHEABLE`.
    primitive_ids: Vec<i32>,
    deferred: Vec<DeferredSamples>,
    micro_writes: SampleWrites,
    faces: FaceCache,
    /// The number of packets drawn so far, which paces the checkpoints.
    packets: usize,
}

impl VisibilityBuffer {
    /// Clears the buffer, and rasterizes a tile's entries into it.
    #[simd]
    pub(crate) fn draw<S: Simd>(&mut self, simd: S, view: &View, tile: Rect, entries: &[BinEntry]) {
        let samples = view.samples.offsets().len();
        if self.cleared_to.take() != Some(view.far_depth) || self.blocks.len() != STAMPS_PER_TILE * samples {
            self.blocks.clear();
            self.blocks.resize(STAMPS_PER_TILE * samples, SampleBlock::empty(view));
        }
        self.oit.clear(self.blocks.len());
        self.primitive_ids.clear();
        self.faces.clear();
        let tolerance = view.depth_tolerance();

        // Entries of one instance share packets, so that sparse entries still fill the lanes.
        for group in entries.chunk_by(|a, b| a.instance == b.instance) {
            let mut draw = None;
            let mut triangles = [0; LANES];
            let mut count = 0;
            for (index, entry) in group.iter().enumerate() {
                if self.is_occluded(simd, entry, samples, tolerance) {
                    continue;
                }
                let draw = draw.get_or_insert_with(|| Draw::new(view, entry.instance as usize));
                // A cluster that was split among many tiles has too few triangles here to be worth fetching whole.
                if let Some(next) = group.get(index + 1..index + 3)
                    && next[0].primitive_mask.count_ones() as usize >= LANES
                {
                    prefetch_clusters(view, draw.mesh, [next[0].first, next[1].first]);
                }
                if entry.primitive_mask == u64::MAX {
                    for first in (entry.first as i32..).step_by(LANES).take(CLUSTER_SIZE / LANES) {
                        self.draw_packet(lane_indices(simd) + first, LANES, view, draw, tile);
                    }
                    continue;
                }
                for offset in set_bits(entry.primitive_mask) {
                    triangles[count] = entry.first as i32 + offset as i32;
                    count += 1;
                    if count == LANES {
                        self.draw_packet(I::simd_from(simd, triangles), std::mem::take(&mut count), view, draw, tile);
                    }
                }
            }
            if let Some(draw) = draw.filter(|_| count > 0) {
                self.draw_packet(I::simd_from(simd, triangles), count, view, &draw, tile);
            }
        }
        if self.oit.is_used {
            self.oit.sort(simd, view);
        }
    }

    /// The primitives that may be visible, if they are so few that each is likely to cover several stamps.
    #[inline]
    pub(crate) fn cacheable_primitives(&self) -> Option<&[i32]> {
        Some(&self.primitive_ids[..]).filter(|primitive_ids| primitive_ids.len() <= MAX_CACHEABLE)
    }

    /// Whether every sample that the entry might cover already has something nearer, by more than `tolerance`.
    #[inline(always)]
    fn is_occluded<S: Simd>(&self, simd: S, entry: &BinEntry, samples: usize, tolerance: i32) -> bool {
        let [left, top, right, bottom] = entry.stamps.map(usize::from);
        for row in (top..bottom + 1).map(|row| row * STAMPS_ACROSS) {
            let mut farthest = I::splat(simd, i32::MAX);
            for block in &self.blocks[(row + left) * samples..(row + right + 1) * samples] {
                farthest = farthest.at_most(block.depth.0);
            }
            if !farthest.simd_gt(entry.nearest.saturating_add(tolerance)).all_true() {
                return false;
            }
        }
        true
    }

    #[simd]
    fn draw_packet<S: Simd>(&mut self, primitives: I<S>, count: usize, view: &View, draw: &Draw, tile: Rect) {
        checkpoint_every(64, self.packets);
        self.packets = self.packets.wrapping_add(1);
        self.deferred.clear();
        let tolerance = draw.depth_tolerance(view);
        let mut has_close_calls = false;
        let mut lanes = 0;
        if draw.opacity == Opacity::Opaque {
            let Self { blocks, micro_writes, .. } = self;
            let mut sink = OpaqueSink { blocks, tolerance, has_close_calls: &mut has_close_calls, micro_writes };
            lanes = coverage::rasterize(primitives, count, view, draw, tile, &mut sink);
        }
        // Close calls are so rare that rasterizing their packet again costs less than collecting them would.
        if draw.opacity != Opacity::Opaque || has_close_calls {
            let mut sink = DepthTestOnlySink { blocks: &self.blocks, tolerance, passed: &mut self.deferred };
            lanes = coverage::rasterize(primitives, count, view, draw, tile, &mut sink);
        }
        if self.primitive_ids.len() <= MAX_CACHEABLE {
            let ids = primitives + draw.ids.start;
            let length = self.primitive_ids.len();
            self.primitive_ids.extend_from_slice(ids.compress(Mask::from_bitmask(ids.simd, lanes)).as_slice());
            self.primitive_ids.truncate(length + lanes.count_ones() as usize);
        }
        if !self.deferred.is_empty() {
            self.write_deferred(primitives.simd, view, draw, tile);
        }
    }

    #[simd]
    #[inline(never)]
    fn write_deferred<S: Simd>(&mut self, simd: S, view: &View, draw: &Draw, tile: Rect) {
        let Self { blocks, deferred, faces, oit, .. } = self;
        match draw.opacity {
            Opacity::Opaque => {}
            Opacity::Cutout(cutoff) => alpha_test::apply(simd, deferred, cutoff, view, draw, tile),
            Opacity::Blended => {
                deferred.retain_mut(
                    #[inline(always)]
                    |incoming| close_calls::keep_visible(simd, incoming, &blocks[incoming.block], view, faces),
                );
                return oit.add(simd, deferred);
            }
        }
        let tolerance = draw.depth_tolerance(view);
        for incoming in deferred {
            close_calls::write(simd, incoming, &mut blocks[incoming.block], tolerance, view, faces);
        }
    }
}

/// Prefetches the vertices of the next cluster, and the indices of the cluster after it. `firsts` holds the first
/// primitive of each.
#[inline(always)]
fn prefetch_clusters(view: &View, mesh: &Mesh, firsts: [u32; 2]) {
    const INDICES_PER_LINE: usize = 16;
    /// A mesh with at most this many vertices stays in the CPU's cache anyway.
    const FEW_VERTICES: usize = 1 << 16;
    let clusters = unroll!(first in [firsts[0], firsts[1]] => {
        mesh.indices[first as usize * mesh.topology.corners()..].first_chunk::<{ 3 * CLUSTER_SIZE }>()
    });
    if let [Some(next), Some(later)] = clusters
        && mesh.positions.len() > FEW_VERTICES
    {
        for (next, later) in next.as_chunks::<INDICES_PER_LINE>().0.iter().zip(later.as_chunks::<INDICES_PER_LINE>().0)
        {
            prefetch(later.first());
            for &index in &next[..3] {
                prefetch(mesh.positions.get(index as usize));
                prefetch(mesh.normals.get(index as usize).filter(|_| view.policy.prefetch_normals));
            }
        }
    }
}
