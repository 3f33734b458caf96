//! Shades what is visible in one tile: once for each triangle in each pixel, weighted by the samples that it holds.
//!
//! A stamp that mostly shows one instance is shaded where it lies. All else waits in a queue for its instance,
//! so that edges and specks fill whole vectors too.

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{Limit, unroll};
use stenope_shade::{Fragments, Rgba, Shader};

use crate::canvas::Canvas;
use crate::grid::{PIXEL, STAMP, STAMPS, STAMPS_ACROSS, Stamp, centres};
use crate::interpolate::{Patch, Source};
use crate::view::View;
use crate::visibility::{EMPTY, Plane, Visibility};

/// With this many lanes in use, shading in place beats queueing.
const ENOUGH_LANES: u32 = 12;
/// How many instances can have a queue at once.
const QUEUES: usize = 16;

/// The premultiplied colour so far of each stamp that is shaded in pieces.
pub(crate) struct Sums(Vec<[Stamp<f32>; 4]>);

impl Default for Sums {
    fn default() -> Self {
        Self(vec![[Stamp([0.0; LANES]); 4]; STAMPS])
    }
}

/// Fragments of one instance that wait to be shaded.
struct Queue<'a> {
    source: Source<'a>,
    ids: [i32; 2 * LANES],
    /// The pixel's index in the tile, above sixteen bits that say which of its samples the fragment holds.
    spots: [i32; 2 * LANES],
    length: usize,
}

struct Painter<'a, S: Simd> {
    view: &'a View<'a>,
    shader: &'a Shader<'a>,
    /// The tile's top left corner, in pixels from the picture's centre.
    origin: [f32; 2],
    sums: &'a mut Sums,
    patch: Patch<S>,
    fragments: Fragments<S>,
    queues: Vec<Queue<'a>>,
    /// The queue of the last stamp that one instance filled, and most likely of the next.
    latest: usize,
    evictions: usize,
}

#[simd]
pub(crate) fn tile<S: Simd>(
    simd: S,
    view: &View,
    shader: &Shader,
    visibility: &Visibility,
    sums: &mut Sums,
    canvas: &mut Canvas,
) {
    let origin = view.origin_of(canvas.tile);
    let (patch, fragments) = (Patch::new(simd), Fragments::new(simd));
    let mut painter = Painter {
        view,
        shader,
        origin,
        sums,
        patch,
        fragments,
        queues: Vec::with_capacity(QUEUES),
        latest: 0,
        evictions: 0,
    };
    let samples = view.samples.offsets().len();
    let mut unfinished = Vec::with_capacity(STAMPS);
    let last = canvas.tile.relative_to(canvas.tile.min).cells(STAMP).max;
    for row in 0..last[1] as usize + 1 {
        for stamp in row * STAMPS_ACROSS..row * STAMPS_ACROSS + last[0] as usize + 1 {
            let planes = &visibility.planes[stamp * samples..][..samples];
            if !painter.paint_whole(simd, stamp, planes, canvas) {
                painter.paint_in_pieces(simd, stamp, planes);
                unfinished.push(stamp);
            }
        }
    }
    for queue in 0..painter.queues.len() {
        painter.flush(simd, queue);
    }
    for stamp in unfinished {
        let sum = unroll!(channel in [0, 1, 2, 3] => F::simd_from(simd, painter.sums.0[stamp][channel].0));
        canvas.blend(stamp, &Rgba { rgb: V3::truncate(sum), alpha: sum[3] });
    }
}

impl<S: Simd> Painter<'_, S> {
    /// Finishes the stamp if it is empty, or if one instance fills it with no edge inside a pixel.
    #[inline(always)]
    fn paint_whole(&mut self, simd: S, stamp: usize, planes: &[Plane], canvas: &mut Canvas) -> bool {
        let ids = I::simd_from(simd, planes[0].id.0);
        let mut uniform = Mask::splat(simd, true);
        for plane in &planes[1..] {
            uniform &= ids.simd_eq(plane.id.0);
        }
        if !uniform.all_true() {
            return false;
        }
        if ids.simd_eq(EMPTY).all_true() {
            canvas.clear_stamp(stamp);
            return true;
        }
        if self.queues.is_empty() || !self.belongs(self.latest, ids).all_true() {
            // Indexing one lane would make the compiler take the vector apart.
            self.latest = self.queue_for(simd, ids.reduce_min());
            if !self.belongs(self.latest, ids).all_true() {
                return false;
            }
        }
        canvas.fill(stamp, self.shade(self.latest, ids, &centres(simd, self.origin, stamp)));
        true
    }

    #[simd]
    fn paint_in_pieces(&mut self, simd: S, stamp: usize, planes: &[Plane]) {
        self.sums.0[stamp] = [Stamp([0.0; LANES]); 4];
        let pixels = (lane_numbers(simd) + (stamp * LANES) as i32) << 16;
        let mut seen = I::splat(simd, 0);
        for (sample, plane) in planes.iter().enumerate() {
            let ids = I::simd_from(simd, plane.id.0);
            let mut waiting = (seen & (1 << sample)).simd_eq(0) & ids.simd_lt(EMPTY);
            if !waiting.any_true() {
                continue;
            }
            let mut held = I::splat(simd, 1 << sample);
            for (later, plane) in planes.iter().enumerate().skip(sample + 1) {
                held |= ids.simd_eq(plane.id.0).to_vector() & (1 << later);
            }
            seen |= held;
            while waiting.any_true() {
                let lowest = waiting.select(ids, I::splat(simd, EMPTY)).reduce_min();
                let queue = self.queue_for(simd, lowest);
                let lanes = waiting & self.belongs(queue, ids);
                waiting ^= lanes;
                if lanes.to_bitmask().count_ones() < ENOUGH_LANES {
                    self.enqueue(queue, lanes, ids, pixels | held);
                    continue;
                }
                let color = self.shade_spots(queue, lanes.select(ids, I::splat(simd, lowest)), pixels | held);
                for (sum, color) in self.sums.0[stamp].iter_mut().zip(color) {
                    (lanes.select(color, F::splat(simd, 0.0)) + F::simd_from(simd, sum.0)).store_array(&mut sum.0);
                }
            }
        }
    }

    #[inline(always)]
    fn belongs(&self, queue: usize, ids: I<S>) -> Mask<S> {
        let range = &self.queues[queue].source.draw.ids;
        ids.simd_gt(range.start - 1) & ids.simd_lt(range.end)
    }

    /// The queue of the instance that a triangle belongs to.
    #[inline(always)]
    fn queue_for(&mut self, simd: S, id: i32) -> usize {
        match self.queues.iter().position(|queue| queue.source.draw.ids.contains(&id)) {
            Some(queue) => queue,
            None => self.open_queue(simd, id),
        }
    }

    #[inline(never)]
    fn open_queue(&mut self, simd: S, id: i32) -> usize {
        let draw = self.view.draw(self.view.instance_of(id));
        let needs = self.shader.needs(draw.material_index);
        let source = Source::new(draw, self.view, needs);
        if self.queues.len() < QUEUES {
            self.queues.push(Queue { source, ids: [0; 2 * LANES], spots: [0; 2 * LANES], length: 0 });
            return self.queues.len() - 1;
        }
        let oldest = self.evictions % QUEUES;
        self.evictions += 1;
        self.flush(simd, oldest);
        self.queues[oldest].source = source;
        oldest
    }

    #[inline(always)]
    fn enqueue(&mut self, index: usize, lanes: Mask<S>, ids: I<S>, spots: I<S>) {
        let queue = &mut self.queues[index];
        ids.compress(lanes).store_slice(&mut queue.ids[queue.length..][..LANES]);
        spots.compress(lanes).store_slice(&mut queue.spots[queue.length..][..LANES]);
        queue.length += lanes.to_bitmask().count_ones() as usize;
        if queue.length >= LANES {
            self.flush(ids.simd, index);
        }
    }

    /// Shades up to a vector of the fragments in a queue.
    #[simd]
    fn flush(&mut self, simd: S, index: usize) {
        let queue = &mut self.queues[index];
        let count = queue.length.min(LANES);
        if count == 0 {
            return;
        }
        let live = lane_numbers(simd).simd_lt(count as i32);
        let [ids, spots] = unroll!(values in [&mut queue.ids, &mut queue.spots] => {
            let first = I::from_slice(simd, &values[..LANES]);
            values.copy_within(LANES.., 0);
            first
        });
        let ids = live.select(ids, I::splat(simd, live.select(ids, I::splat(simd, EMPTY)).reduce_min()));
        queue.length -= count;
        let color = self.shade_spots(index, ids, spots);
        for (lane, spot) in spots.as_slice()[..count].iter().enumerate() {
            let pixel = (spot >> 16) as usize;
            for (sum, color) in self.sums.0[pixel / LANES].iter_mut().zip(&color) {
                sum.0[pixel % LANES] += color[lane];
            }
        }
    }

    /// Each fragment's share of its pixel's premultiplied colour. It is shaded amid its samples, which is on its triangle.
    #[inline(always)]
    fn shade_spots(&mut self, queue: usize, ids: I<S>, spots: I<S>) -> [F<S>; 4] {
        // A count of 5 bits and two sums of 12 bits share a lane.
        let offsets = self.view.samples.offsets();
        let mut packed = I::splat(ids.simd, 0);
        for (sample, [x, y]) in offsets.iter().enumerate() {
            packed += (spots << (31 - sample as u32) >> 31) & (1 << 24 | y << 12 | x);
        }
        let count: F<S> = (packed >> 24).to_float();
        let scale = 1.0 / (count * PIXEL as f32).at_least(1.0);
        // A pixel's index is, from the top: 4 bits each for its stamp's row and column, and 2 each for its own.
        let pixel = [(spots >> 18) & 60 | (spots >> 16) & 3, (spots >> 22) & 60 | (spots >> 18) & 3];
        let place = unroll!(axis in [0, 1] => {
            let within = ((packed >> (12 * axis as u32)) & 0xfff).to_float::<F<S>>() * scale;
            pixel[axis].to_float::<F<S>>() + self.origin[axis] + within
        });
        let weight = count * (1.0 / offsets.len() as f32);
        let color = self.shade(queue, ids, &place) * weight;
        [color.x, color.y, color.z, weight]
    }

    #[inline(always)]
    fn shade(&mut self, queue: usize, ids: I<S>, place: &[F<S>; 2]) -> V3<S> {
        let source = &self.queues[queue].source;
        self.patch.interpolate(ids, place, self.view, source, &mut self.fragments);
        self.shader.shade(ids.simd, source.draw.material_index, &mut self.fragments).rgb
    }
}
