//! The fragments of one stamp, from the commonest and cheapest case to the general one.

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};
use stenope_shade::SceneQueries;

use super::observer::PixelObserver;
use super::queue::fill_idle_lanes;
use super::{TileShader, merge};
use crate::framebuffer::accumulator::{Coverage, PacketLayout};
use crate::framebuffer::sample_block::{EMPTY, SampleBlock};

/// With this many lanes in use, shading in place beats queueing.
const MIN_LANES_IN_PLACE: u32 = 12;

impl<S: Simd, Q: SceneQueries, W: PixelObserver> TileShader<'_, '_, S, Q, W> {
    /// Handles a stamp that is empty, or that one instance fills with no edge inside a pixel. Returns false for any
    /// other.
    #[inline(always)]
    pub(super) fn shade_interior(&mut self, simd: S, stamp: usize, blocks: &[SampleBlock]) -> bool {
        let ids = I::simd_from(simd, blocks[0].id.0);
        let mut uniform = Mask::splat(simd, true);
        for block in &blocks[1..] {
            uniform &= ids.simd_eq(block.id.0);
        }
        if !uniform.all_true() {
            return false;
        }
        if ids.simd_eq(EMPTY).all_true() {
            self.resolver.clear_stamp(simd, stamp, self.queries);
            return true;
        }
        if !self.make_latest(ids) {
            return false;
        }
        let all = (1 << blocks.len()) - 1;
        let coverage = Coverage(Coverage::pixel_bits(simd, stamp) | all);
        self.push(self.latest, ids, coverage, PacketLayout::FullStamp(stamp));
        true
    }

    /// Handles a stamp of four samples that one smooth surface fills. Returns false for any other.
    #[inline(always)]
    pub(super) fn shade_merged(&mut self, simd: S, stamp: usize, blocks: &[SampleBlock]) -> bool {
        let [a, b, c, d] = blocks else { return false };
        let ids = unroll!(block in [a, b, c, d] => I::simd_from(simd, block.id.0));
        let [lowest, highest] = id_range(&ids);
        if !highest.simd_lt(EMPTY).all_true() || !self.make_latest(lowest) || !self.in_latest(highest).all_true() {
            return false;
        }
        let context = &self.queues[self.latest].context;
        // The sharp reflections of a polished surface would turn ragged.
        if !self.shader.has_broad_highlights(context.draw.material_index) {
            return false;
        }
        let Some(chosen) = merge::representatives(&ids, [a, b, c, d], self.view, context) else { return false };
        let coverage = Coverage(Coverage::pixel_bits(simd, stamp) | samples_of(chosen, &ids));
        self.push(self.latest, chosen, coverage, PacketLayout::MergedStamp(stamp));
        true
    }

    /// The usual case of `shade_edges`, without its branches: four samples, all of the latest queue's instance. Returns
    /// false for any other stamp.
    #[inline(always)]
    pub(super) fn shade_msaa4(&mut self, simd: S, stamp: usize, blocks: &[SampleBlock]) -> bool {
        let [a, b, c, d] = blocks else { return false };
        let ids = unroll!(block in [a, b, c, d] => I::simd_from(simd, block.id.0));
        let [lowest, highest] = id_range(&ids);
        if !(self.in_latest(lowest) & self.in_latest(highest)).all_true() {
            return false;
        }
        let pixels = Coverage::pixel_bits(simd, stamp);
        let coverage = unroll!(own in [0, 1, 2, 3] => pixels | samples_of(ids[own], &ids));
        unroll!(sample in [1, 2, 3] => {
            let is_first = (coverage[sample] & ((1 << sample) - 1)).simd_eq(0);
            self.queues[self.latest].add(is_first, ids[sample], coverage[sample])
        });
        self.push(self.latest, ids[0], Coverage(coverage[0]), PacketLayout::PartialStamp(stamp));
        self.drain_if_full(simd, self.latest);
        true
    }

    /// Handles any stamp: makes one fragment for each distinct primitive in each pixel.
    #[simd]
    pub(super) fn shade_edges(&mut self, simd: S, stamp: usize, blocks: &[SampleBlock]) {
        let pixels = Coverage::pixel_bits(simd, stamp);
        let mut seen = I::splat(simd, 0);
        for (sample, block) in blocks.iter().enumerate() {
            let ids = I::simd_from(simd, block.id.0);
            let mut waiting = (seen & (1 << sample)).simd_eq(0) & ids.simd_lt(EMPTY);
            if !waiting.any_true() {
                continue;
            }
            let mut sample_bits = I::splat(simd, 1 << sample);
            for (later, block) in blocks.iter().enumerate().skip(sample + 1) {
                sample_bits |= ids.simd_eq(block.id.0).to_vector() & (1 << later);
            }
            seen |= sample_bits;
            while waiting.any_true() {
                if !(waiting & self.in_latest(ids)).any_true() {
                    self.latest = self.queue_for(simd, waiting.select(ids, I::splat(simd, EMPTY)).reduce_min());
                }
                let lanes = waiting & self.in_latest(ids);
                waiting ^= lanes;
                if lanes.to_bitmask().count_ones() < MIN_LANES_IN_PLACE {
                    self.queues[self.latest].add(lanes, ids, pixels | sample_bits);
                    self.drain_if_full(simd, self.latest);
                } else {
                    let coverage = Coverage(pixels | sample_bits & lanes.to_vector());
                    self.push(self.latest, fill_idle_lanes(lanes, ids), coverage, PacketLayout::PartialStamp(stamp));
                }
            }
        }
    }
}

/// The lowest and the highest ID among each pixel's four samples.
#[inline(always)]
fn id_range<S: Simd>(&[a, b, c, d]: &[I<S>; 4]) -> [I<S>; 2] {
    [a.at_most(b).at_most(c.at_most(d)), a.at_least(b).at_least(c.at_least(d))]
}

/// A bit for each of a pixel's four samples that has the ID `own`.
#[inline(always)]
fn samples_of<S: Simd>(own: I<S>, ids: &[I<S>; 4]) -> I<S> {
    let [a, b, c, d] = unroll!(sample in [0, 1, 2, 3] => own.simd_eq(ids[sample]).to_vector() & (1 << sample));
    a | b | c | d
}
