//! Shades what is visible in one tile: once for each triangle in each pixel, weighted by the samples that it holds.
//!
//! A stamp that mostly shows one instance is shaded where it lies. All else waits in a queue for its instance,
//! so that edges and specks fill whole vectors too. Blended layers go first, from the nearest back.

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{Limit, unroll};
use stenope_shade::{Fragments, Needs, Opacity, Rgba, Shader};

use crate::canvas::Canvas;
use crate::effects::Effects;
use crate::grid::{PIXEL, STAMPS, centres};
use crate::interpolate::{Patch, Source};
use crate::layers::Layers;
use crate::record::Witness;
use crate::sums::{Lie, Spots, Sums};
use crate::view::View;
use crate::visibility::{EMPTY, Plane, Visibility};

/// With this many lanes in use, shading in place beats queueing.
const ENOUGH_LANES: u32 = 12;
/// How many instances can have a queue at once.
const QUEUES: usize = 16;

/// Fragments of one instance that wait to be shaded.
struct Queue<'a> {
    source: Source<'a>,
    ids: [i32; 2 * LANES],
    spots: [i32; 2 * LANES],
    length: usize,
}

struct Painter<'a, S: Simd, W> {
    witness: &'a W,
    view: &'a View<'a>,
    shader: &'a Shader<'a>,
    effects: &'a Effects,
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
    effects: &Effects,
    (visibility, sums): (&Visibility, &mut Sums),
    canvas: &mut Canvas,
    witness: &impl Witness,
) {
    let (samples, layers) = (view.samples.offsets().len(), &visibility.layers);
    sums.start(samples, layers.is_used);
    let (origin, queues) = (view.origin_of(canvas.tile), Vec::with_capacity(QUEUES));
    let (patch, fragments) = (Patch::new(simd), Fragments::new(simd));
    let mut painter =
        Painter { witness, view, shader, effects, origin, sums, patch, fragments, queues, latest: 0, evictions: 0 };
    if layers.is_used {
        painter.paint_layers(simd, layers, canvas.tile.stamps().filter(|&stamp| layers.veil(stamp, samples)).collect());
    }
    let mut unfinished = Vec::with_capacity(STAMPS);
    for stamp in canvas.tile.stamps() {
        let planes = &visibility.planes[stamp * samples..][..samples];
        let is_veiled = layers.veil(stamp, samples);
        if !is_veiled {
            if painter.paint_whole(simd, stamp, planes, canvas) {
                continue;
            }
            painter.sums.clear(stamp);
        }
        if !is_veiled || painter.sums.is_open(stamp) {
            painter.paint_in_pieces(simd, stamp, planes);
        }
        unfinished.push(stamp);
    }
    painter.flush_all(simd);
    for stamp in unfinished {
        let total = painter.sums.total(simd, stamp);
        witness.total(stamp, &total);
        canvas.blend(simd, stamp, &total);
    }
}

impl<S: Simd, W: Witness> Painter<'_, S, W> {
    #[inline(never)]
    fn paint_layers(&mut self, simd: S, layers: &Layers, mut stamps: Vec<usize>) {
        stamps.iter().for_each(|&stamp| self.sums.clear(stamp));
        let (samples, mut planes) = (self.view.samples.offsets().len(), Vec::new());
        for layer in 0.. {
            stamps.retain(|&stamp| {
                let goes_on = layers.get(stamp, layer, samples, &mut planes) && self.sums.is_open(stamp);
                if goes_on {
                    self.paint_in_pieces(simd, stamp, &planes);
                }
                goes_on
            });
            if stamps.is_empty() {
                break;
            }
            // The next layer is seen through this one.
            self.flush_all(simd);
        }
    }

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
            canvas.clear_stamp(simd, stamp);
            return true;
        }
        if self.queues.is_empty() || !self.belongs(self.latest, ids).all_true() {
            // Indexing one lane would make the compiler take the vector apart.
            self.latest = self.queue_for(simd, ids.reduce_min());
            if !self.belongs(self.latest, ids).all_true() {
                return false;
            }
        }
        let all = (1 << planes.len()) - 1;
        self.witness.follow(ids, Spots((lane_numbers(simd) + (stamp * LANES) as i32) << 16 | all), LANES);
        canvas.fill(stamp, self.shade(self.latest, ids, &centres(simd, self.origin, stamp)).rgb);
        true
    }

    #[simd]
    fn paint_in_pieces(&mut self, simd: S, stamp: usize, planes: &[Plane]) {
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
                } else {
                    let spots = Spots(pixels | held & lanes.to_vector());
                    self.add(queue, lanes.select(ids, I::splat(simd, lowest)), spots, Lie::OnStamp(stamp));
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
        let needs = Needs { position: needs.position || W::IS_WATCHING, ..needs };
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

    #[inline(always)]
    fn flush_all(&mut self, simd: S) {
        (0..self.queues.len()).for_each(|queue| self.flush(simd, queue));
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
        self.add(index, ids, Spots(spots), Lie::Scattered(count));
    }

    /// Shades each fragment amid its samples, which is on its triangle, and adds it to its pixel.
    #[inline(always)]
    fn add(&mut self, queue: usize, ids: I<S>, spots: Spots<S>, lie: Lie) {
        // A count of 5 bits and two sums of 12 bits share a lane.
        let mut packed = I::splat(ids.simd, 0);
        for (sample, [x, y]) in self.view.samples.offsets().iter().enumerate() {
            packed += spots.hold(sample) & (1 << 24 | y << 12 | x);
        }
        let count: F<S> = (packed >> 24).to_float();
        let scale = 1.0 / (count * PIXEL as f32).at_least(1.0);
        // A pixel's index is, from the top: 4 bits each for its stamp's row and column, and 2 each for its own.
        let pixel = [(spots.0 >> 18) & 60 | (spots.0 >> 16) & 3, (spots.0 >> 22) & 60 | (spots.0 >> 18) & 3];
        let place = unroll!(axis in [0, 1] => {
            let within = ((packed >> (12 * axis as u32)) & 0xfff).to_float::<F<S>>() * scale;
            pixel[axis].to_float::<F<S>>() + self.origin[axis] + within
        });
        self.witness.follow(ids, spots, if let Lie::Scattered(length) = lie { length } else { LANES });
        let color = self.shade(queue, ids, &place);
        let blended = self.queues[queue].source.draw.opacity == Opacity::Blended;
        self.witness.number("share", self.sums.add(&color, blended, spots, count, lie));
    }

    #[inline(always)]
    fn shade(&mut self, queue: usize, ids: I<S>, place: &[F<S>; 2]) -> Rgba<S> {
        let source = &self.queues[queue].source;
        self.patch.interpolate(ids, place, self.view, source, &mut self.fragments, self.witness);
        self.witness.numbers("place", place);
        self.witness.vector("position", self.fragments.position);
        self.witness.vector("to_eye", self.fragments.to_eye);
        self.shader.shade(ids.simd, source.draw.material_index, self.effects, &mut self.fragments, self.witness)
    }
}
