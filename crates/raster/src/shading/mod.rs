//! Deferred shading of one tile's visibility buffer. As in MSAA, each primitive is shaded once in each pixel, and
//! weighted by the samples that it covers. On a smooth surface, `merge` lets one triangle stand for a whole pixel.
//!
//! A stamp that mostly shows one instance is shaded in place. All other fragments wait in a queue for their instance.
//! Transparent layers are shaded first, front to back.

mod merge;
pub(crate) mod observer;
mod queue;
pub(crate) mod resolve;
mod stamps;

use fearless_simd_macros::simd;
use stenope_core::budget::checkpoint;
use stenope_core::simd::*;
use stenope_shade::{AttributeMask, Opacity, Quantity, Rgba, SceneQueries, Shader};

use self::observer::PixelObserver;
use self::queue::{FragmentQueue, PACKETS_IN_FLIGHT};
use self::resolve::TileResolver;
use crate::attributes::cache::TriangleCache;
use crate::attributes::fetch::InstanceContext;
use crate::attributes::interpolate::Interpolator;
use crate::draw::Draw;
use crate::framebuffer::accumulator::{Accumulator, Coverage, PacketLayout};
use crate::framebuffer::oit::OitBuffer;
use crate::framebuffer::sample_block::SampleBlock;
use crate::layout::{STAMPS_ACROSS, TILE_SIZE, pixel_centres};
use crate::view::View;
use crate::visibility::VisibilityBuffer;

/// How many instances can have a queue at once.
const MAX_QUEUES: usize = 16;

/// The memory that a thread's tile shader reuses from frame to frame.
#[derive(Default)]
pub(crate) struct ShadingScratch {
    accumulator: Accumulator,
    cache: TriangleCache,
}

/// Shades one thread's tiles of one pass. `Q` answers queries for shadows, occlusion and transmission, and `W` observes
/// the values.
pub(crate) struct TileShader<'a, 'p, S: Simd, Q, W> {
    observer: &'a W,
    view: &'a View<'a>,
    shader: &'a Shader<'a>,
    queries: &'a Q,
    accumulator: &'a mut Accumulator,
    cache: &'a mut TriangleCache,
    pub(crate) resolver: TileResolver<'a, 'p>,
    /// The tile's top left corner, in pixels from the image's centre.
    origin: [f32; 2],
    /// The primitives that may be visible in the tile, or none if they are too many to cache.
    cacheable: Vec<i32>,
    /// The stamps whose colours are summed in the accumulator, and resolved at the end of the tile.
    accumulated: Vec<usize>,
    interpolator: Interpolator<S, PACKETS_IN_FLIGHT>,
    colors: [Rgba<S>; PACKETS_IN_FLIGHT],
    queues: Vec<FragmentQueue<'a, S>>,
    /// The queue that was used last, which is the likeliest to be used next.
    latest: usize,
    /// The number of queues that this tile has opened. It restarts for each tile, because which fragments share a
    /// packet must not depend on earlier tiles.
    opened: usize,
}

impl<'a, 'p, S: Simd, Q: SceneQueries, W: PixelObserver> TileShader<'a, 'p, S, Q, W> {
    #[inline(always)]
    pub(crate) fn new(
        simd: S,
        resolver: TileResolver<'a, 'p>,
        queries: &'a Q,
        scratch: &'a mut ShadingScratch,
        observer: &'a W,
    ) -> Self {
        let zero = F::splat(simd, 0.0);
        Self {
            observer,
            view: resolver.view,
            shader: resolver.shader,
            queries,
            accumulator: &mut scratch.accumulator,
            cache: &mut scratch.cache,
            resolver,
            origin: [0.0; 2],
            cacheable: Vec::new(),
            accumulated: Vec::new(),
            interpolator: Interpolator::new(simd),
            colors: [Rgba { rgb: V3::broadcast(zero), alpha: zero }; PACKETS_IN_FLIGHT],
            queues: Vec::with_capacity(MAX_QUEUES),
            latest: 0,
            opened: 0,
        }
    }

    /// Shades the resolver's current tile, and clears the visibility buffer's blocks.
    #[simd]
    pub(crate) fn shade_tile(&mut self, simd: S, visibility: &mut VisibilityBuffer) {
        let tile = self.resolver.tile;
        let samples = self.view.samples.offsets().len();
        let oit = &visibility.oit;
        self.origin = self.view.tile_origin(tile);
        self.accumulator.start(samples, oit.is_used);
        self.cache.clear();
        visibility.cacheable_primitives().unwrap_or_default().clone_into(&mut self.cacheable);
        self.opened = 0;
        if oit.is_used {
            self.shade_transparent(
                simd,
                oit,
                tile.stamps().filter(|&stamp| oit.has_transparency(stamp, samples)).collect(),
            );
        }
        let mut accumulated = std::mem::take(&mut self.accumulated);
        let [right, bottom] = tile.last_stamp();
        let empty = SampleBlock::empty(self.view);
        for row in 0..bottom + 1 {
            self.resolver.prefetch_row(row);
            let first = row * STAMPS_ACROSS;
            let stamps = visibility.blocks[first * samples..].chunks_exact_mut(samples);
            for (stamp, blocks) in (first..first + right + 1).zip(stamps) {
                if oit.has_transparency(stamp, samples) {
                    if self.accumulator.can_contribute(stamp) {
                        self.shade_edges(simd, stamp, blocks);
                    }
                    accumulated.push(stamp);
                } else if !self.shade_interior(simd, stamp, blocks) && !self.shade_merged(simd, stamp, blocks) {
                    self.accumulator.clear(stamp);
                    if !self.shade_msaa4(simd, stamp, blocks) {
                        self.shade_edges(simd, stamp, blocks);
                    }
                    accumulated.push(stamp);
                }
                // Clearing here hides the wait for memory behind the shading.
                blocks.iter_mut().for_each(|block| *block = empty);
            }
        }
        visibility.cleared_to = (tile.area() == TILE_SIZE * TILE_SIZE).then_some(self.view.far_depth);
        self.flush_all(simd);
        for stamp in accumulated.drain(..) {
            let total = self.accumulator.total(simd, stamp);
            self.observer.total(stamp, &total);
            self.resolver.blend(simd, stamp, &total, self.queries);
        }
        self.accumulated = accumulated;
        self.resolver.finish(simd);
    }

    /// Shades the transparent layers of these stamps, front to back, until they run out or become opaque.
    #[inline(never)]
    fn shade_transparent(&mut self, simd: S, oit: &OitBuffer, mut stamps: Vec<usize>) {
        stamps.iter().for_each(|&stamp| self.accumulator.clear(stamp));
        let samples = self.view.samples.offsets().len();
        let mut blocks = Vec::new();
        for layer in 0.. {
            checkpoint();
            stamps.retain(|&stamp| {
                let has_more =
                    oit.copy_layer(stamp, layer, samples, &mut blocks) && self.accumulator.can_contribute(stamp);
                if has_more {
                    self.shade_edges(simd, stamp, &blocks);
                }
                has_more
            });
            if stamps.is_empty() {
                break;
            }
            // The next layer is seen through this one.
            self.flush_all(simd);
        }
    }

    /// Makes the queue of the lowest of `ids` the latest, and returns whether they all belong in it.
    #[inline(always)]
    fn make_latest(&mut self, ids: I<S>) -> bool {
        self.in_latest(ids).all_true() || {
            // Indexing one lane would make the compiler take the vector apart.
            self.latest = self.queue_for(ids.simd, ids.reduce_min());
            self.in_latest(ids).all_true()
        }
    }

    /// The lanes that belong in the latest queue.
    #[inline(always)]
    fn in_latest(&self, ids: I<S>) -> Mask<S> {
        if self.opened == 0 { Mask::splat(ids.simd, false) } else { self.queues[self.latest].owns(ids) }
    }

    /// The queue of the instance that a triangle belongs to.
    #[inline(always)]
    fn queue_for(&mut self, simd: S, id: i32) -> usize {
        match self.queues.iter().take(self.opened).position(|queue| queue.context.draw.ids.contains(&id)) {
            Some(queue) => queue,
            None => self.open_queue(simd, id),
        }
    }

    #[inline(never)]
    fn open_queue(&mut self, simd: S, id: i32) -> usize {
        let index = self.opened % MAX_QUEUES;
        self.opened += 1;
        if let Some(queue) = self.queues.get_mut(index).filter(|queue| queue.context.draw.ids.contains(&id)) {
            // The queue is left from the last tile, and only the cache has changed.
            queue.is_cached = false;
            return index;
        }
        let draw = Draw::new(self.view, self.view.instance_of(id));
        let needs = self.shader.attributes(draw.material_index);
        let context = InstanceContext::new(
            draw,
            self.view,
            AttributeMask { position: needs.position || W::IS_RECORDING, ..needs },
        );
        if index == self.queues.len() {
            self.queues.push(FragmentQueue::new(simd, context));
        } else {
            self.flush(simd, index);
            self.queues[index].context = context;
            self.queues[index].is_cached = false;
        }
        index
    }

    #[inline(always)]
    fn drain_if_full(&mut self, simd: S, index: usize) {
        if self.queues[index].pending >= PACKETS_IN_FLIGHT * LANES {
            self.drain(simd, index, self.queues[index].pending / LANES * LANES);
        }
    }

    #[inline(always)]
    fn flush_all(&mut self, simd: S) {
        (0..self.queues.len()).for_each(|queue| self.flush(simd, queue));
    }

    /// Shades every fragment in a queue.
    #[inline(always)]
    fn flush(&mut self, simd: S, index: usize) {
        self.drain(simd, index, self.queues[index].pending);
        if self.queues[index].ready > 0 {
            self.shade_packets(simd, index);
        }
    }

    /// Makes packets of a queue's first `count` pending fragments.
    #[simd]
    #[inline(never)]
    fn drain(&mut self, simd: S, index: usize, count: usize) {
        for start in (0..count).step_by(LANES) {
            let (ids, coverage, layout) = self.queues[index].pending_packet(simd, start);
            self.push(index, ids, coverage, layout);
        }
        self.queues[index].discard(count);
    }

    #[inline(always)]
    fn push(&mut self, index: usize, ids: I<S>, coverage: Coverage<S>, layout: PacketLayout) {
        let queue = &mut self.queues[index];
        queue.push_packet(ids, coverage, layout);
        // A recording observer follows one packet at a time.
        if queue.ready == PACKETS_IN_FLIGHT || W::IS_RECORDING {
            self.observer.begin_packet(ids, coverage, layout);
            self.shade_packets(ids.simd, index);
        }
    }

    /// Interpolates and shades a queue's ready packets, and writes or accumulates their colours.
    #[simd]
    #[inline(never)]
    fn shade_packets(&mut self, simd: S, index: usize) {
        let FragmentQueue { context, points, destinations, ready, is_cached, .. } = &mut self.queues[index];
        if !*is_cached && *ready == PACKETS_IN_FLIGHT && !self.cacheable.is_empty() && !context.is_stroke() {
            self.interpolator.fill_cache(self.cache, &self.cacheable, self.view, context);
            *is_cached = true;
        }
        let mut counts = [F::splat(simd, 0.0); PACKETS_IN_FLIGHT];
        for ((point, &(coverage, layout)), count) in points.iter_mut().zip(&destinations[..*ready]).zip(&mut counts) {
            match layout {
                PacketLayout::FullStamp(stamp) => point.position = pixel_centres(simd, self.origin, stamp),
                _ => (point.position, *count) = coverage.centroid(self.view.samples, self.origin),
            }
        }
        let cache = Some(&*self.cache).filter(|_| *is_cached);
        let fragments =
            self.interpolator.interpolate(&points[..std::mem::take(ready)], self.view, context, cache, self.observer);
        for ((at, point), &(_, layout)) in fragments.iter_mut().zip(&*points).zip(&*destinations) {
            if let PacketLayout::MergedStamp(stamp) = layout {
                merge::centre_textures(at, point.position, pixel_centres(simd, self.origin, stamp), context);
            }
        }
        self.observer.numbers(Quantity::ScreenPosition, &points[0].position);
        self.observer.vector(Quantity::Position, fragments[0].position);
        self.observer.vector(Quantity::ToEye, fragments[0].to_eye);
        let colors = &mut self.colors[..fragments.len()];
        self.shader.shade(simd, context.draw.material_index, self.queries, fragments, colors, self.observer);
        let blended = context.draw.opacity == Opacity::Blended;
        for ((color, &(coverage, layout)), count) in colors.iter().zip(&*destinations).zip(&counts) {
            match layout {
                PacketLayout::FullStamp(stamp) | PacketLayout::MergedStamp(stamp) => {
                    self.resolver.fill(stamp, color.rgb)
                }
                _ => {
                    let weight = self.accumulator.add(color, blended, coverage, *count, layout);
                    self.observer.number(Quantity::PixelWeight, weight);
                }
            }
        }
    }
}
