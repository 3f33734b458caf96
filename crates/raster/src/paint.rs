//! Shades what is visible in one tile: once for each triangle in each pixel, weighted by the samples that it holds.
//!
//! A stamp that mostly shows one instance is shaded where it lies. All else waits in a queue for its instance,
//! so that edges and specks fill whole vectors too. Blended layers go first, from the nearest back.

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{Limit, unroll};
use stenope_shade::{Needs, Opacity, Rgba, Shader};

use crate::canvas::Canvas;
use crate::effects::Effects;
use crate::grid::{PIXEL, STAMPS, STAMPS_ACROSS, Samples, centres};
use crate::interpolate::{Interpolator, Sites};
use crate::layers::Layers;
use crate::patch::Source;
use crate::record::Witness;
use crate::shelf::Shelf;
use crate::sums::{Lie, Spots, Sums};
use crate::view::View;
use crate::visibility::{EMPTY, Plane, Visibility};

/// With this many lanes in use, shading in place beats queueing.
const ENOUGH_LANES: u32 = 12;
/// How many instances can have a queue at once.
const QUEUES: usize = 16;
/// How many vectors are shaded together, step by step.
const ABREAST: usize = 4;

/// Fragments of one instance that wait to be shaded.
struct Queue<'a, S: Simd> {
    source: Source<'a>,
    /// Those that do not fill a vector yet.
    ids: [i32; 2 * LANES],
    spots: [i32; 2 * LANES],
    length: usize,
    /// The first `vectors` of these are ready.
    sites: [Sites<S>; ABREAST],
    goals: [Goal<S>; ABREAST],
    vectors: usize,
    /// Its triangles in this tile are on the shelf.
    is_stocked: bool,
}

/// Where a vector's colours go.
#[derive(Clone, Copy)]
struct Goal<S: Simd> {
    spots: Spots<S>,
    lie: Lie,
}

/// The memory of a painter that later frames use again.
#[derive(Default)]
pub(crate) struct Tools {
    sums: Sums,
    shelf: Shelf,
}

/// One thread's share of one frame.
pub(crate) struct Painter<'a, 'p, S: Simd, W> {
    witness: &'a W,
    view: &'a View<'a>,
    shader: &'a Shader<'a>,
    effects: &'a Effects,
    sums: &'a mut Sums,
    shelf: &'a mut Shelf,
    pub(crate) canvas: Canvas<'a, 'p>,
    /// The tile's top left corner, in pixels from the picture's centre.
    origin: [f32; 2],
    /// The primitives that may show in it, or none if they are too many for the shelf.
    few: Vec<i32>,
    interpolator: Interpolator<S, ABREAST>,
    colors: [Rgba<S>; ABREAST],
    queues: Vec<Queue<'a, S>>,
    /// The queue that was used last, and most likely is next.
    latest: usize,
    evictions: usize,
}

impl<'a, 'p, S: Simd, W: Witness> Painter<'a, 'p, S, W> {
    #[inline(always)]
    pub(crate) fn new(
        simd: S,
        canvas: Canvas<'a, 'p>,
        effects: &'a Effects,
        tools: &'a mut Tools,
        witness: &'a W,
    ) -> Self {
        let zero = F::splat(simd, 0.0);
        Self {
            witness,
            view: canvas.view,
            shader: canvas.shader,
            effects,
            sums: &mut tools.sums,
            shelf: &mut tools.shelf,
            canvas,
            origin: [0.0; 2],
            few: Vec::new(),
            interpolator: Interpolator::new(simd),
            colors: [Rgba { rgb: V3::grey(zero), alpha: zero }; ABREAST],
            queues: Vec::with_capacity(QUEUES),
            latest: 0,
            evictions: 0,
        }
    }

    /// Paints the canvas's tile.
    #[simd]
    pub(crate) fn paint(&mut self, simd: S, visibility: &Visibility) {
        let (tile, samples, layers) = (self.canvas.tile, self.view.samples.offsets().len(), &visibility.layers);
        self.origin = self.view.origin_of(tile);
        self.sums.start(samples, layers.is_used);
        self.shelf.clear();
        visibility.few().unwrap_or_default().clone_into(&mut self.few);
        self.queues.iter_mut().for_each(|queue| queue.is_stocked = false);
        if layers.is_used {
            self.paint_layers(simd, layers, tile.stamps().filter(|&stamp| layers.veil(stamp, samples)).collect());
        }
        let mut unfinished = Vec::with_capacity(STAMPS);
        let [right, bottom] = tile.last_stamp();
        for row in 0..bottom + 1 {
            self.canvas.expect(row);
            let first = row * STAMPS_ACROSS;
            let stamps = visibility.planes[first * samples..].chunks_exact(samples);
            for (stamp, planes) in (first..first + right + 1).zip(stamps) {
                if layers.veil(stamp, samples) {
                    if self.sums.is_open(stamp) {
                        self.paint_in_pieces(simd, stamp, planes);
                    }
                    unfinished.push(stamp);
                } else if !self.paint_whole(simd, stamp, planes) {
                    self.sums.clear(stamp);
                    self.paint_in_pieces(simd, stamp, planes);
                    unfinished.push(stamp);
                }
            }
        }
        self.flush_all(simd);
        for stamp in unfinished {
            let total = self.sums.total(simd, stamp);
            self.witness.total(stamp, &total);
            self.canvas.blend(simd, stamp, &total);
        }
        self.canvas.finish();
    }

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
    fn paint_whole(&mut self, simd: S, stamp: usize, planes: &[Plane]) -> bool {
        let ids = I::simd_from(simd, planes[0].id.0);
        let mut uniform = Mask::splat(simd, true);
        for plane in &planes[1..] {
            uniform &= ids.simd_eq(plane.id.0);
        }
        if !uniform.all_true() {
            return false;
        }
        if ids.simd_eq(EMPTY).all_true() {
            self.canvas.clear_stamp(simd, stamp);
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
        let spots = Spots((lane_numbers(simd) + (stamp * LANES) as i32) << 16 | all);
        self.push(self.latest, ids, spots, Lie::Whole(stamp));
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
                if self.queues.is_empty() || !(waiting & self.belongs(self.latest, ids)).any_true() {
                    self.latest = self.queue_for(simd, waiting.select(ids, I::splat(simd, EMPTY)).reduce_min());
                }
                let lanes = waiting & self.belongs(self.latest, ids);
                waiting ^= lanes;
                if lanes.to_bitmask().count_ones() < ENOUGH_LANES {
                    self.enqueue(self.latest, lanes, ids, pixels | held);
                } else {
                    self.push(
                        self.latest,
                        filled(lanes, ids),
                        Spots(pixels | held & lanes.to_vector()),
                        Lie::OnStamp(stamp),
                    );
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
            let zero = F::splat(simd, 0.0);
            let goal = Goal { spots: Spots(zero.bitcast()), lie: Lie::Scattered(0) };
            self.queues.push(Queue {
                source,
                ids: [0; 2 * LANES],
                spots: [0; 2 * LANES],
                length: 0,
                sites: [Sites { ids: I::splat(simd, 0), place: [zero; 2] }; ABREAST],
                goals: [goal; ABREAST],
                vectors: 0,
                is_stocked: false,
            });
            return self.queues.len() - 1;
        }
        let oldest = self.evictions % QUEUES;
        self.evictions += 1;
        self.flush(simd, oldest);
        (self.queues[oldest].source, self.queues[oldest].is_stocked) = (source, false);
        oldest
    }

    #[inline(always)]
    fn enqueue(&mut self, index: usize, lanes: Mask<S>, ids: I<S>, spots: I<S>) {
        let queue = &mut self.queues[index];
        ids.compress(lanes).store_slice(&mut queue.ids[queue.length..][..LANES]);
        spots.compress(lanes).store_slice(&mut queue.spots[queue.length..][..LANES]);
        queue.length += lanes.to_bitmask().count_ones() as usize;
        if queue.length >= LANES {
            self.take_vector(ids.simd, index);
        }
    }

    #[inline(always)]
    fn flush_all(&mut self, simd: S) {
        (0..self.queues.len()).for_each(|queue| self.flush(simd, queue));
    }

    /// Shades all that is in a queue.
    #[inline(always)]
    fn flush(&mut self, simd: S, index: usize) {
        self.take_vector(simd, index);
        if self.queues[index].vectors > 0 {
            self.shade(simd, index);
        }
    }

    /// Makes a vector of a queue's loose fragments, if it has any.
    #[simd]
    fn take_vector(&mut self, simd: S, index: usize) {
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
        queue.length -= count;
        self.push(index, filled(live, ids), Spots(spots), Lie::Scattered(count));
    }

    #[inline(always)]
    fn push(&mut self, index: usize, ids: I<S>, spots: Spots<S>, lie: Lie) {
        let queue = &mut self.queues[index];
        (queue.sites[queue.vectors].ids, queue.goals[queue.vectors]) = (ids, Goal { spots, lie });
        queue.vectors += 1;
        // A witness takes one vector's notes at a time.
        if queue.vectors == ABREAST || W::IS_WATCHING {
            self.witness.follow(ids, spots, if let Lie::Scattered(length) = lie { length } else { LANES });
            self.shade(ids.simd, index);
        }
    }

    /// Shades the vectors that are ready.
    #[simd]
    #[inline(never)]
    fn shade(&mut self, simd: S, index: usize) {
        let Queue { source, sites, goals, vectors, is_stocked, .. } = &mut self.queues[index];
        if !*is_stocked && *vectors == ABREAST && !self.few.is_empty() && !source.is_stroke() {
            self.interpolator.stock(self.shelf, &self.few, self.view, source);
            *is_stocked = true;
        }
        let mut counts = [F::splat(simd, 0.0); ABREAST];
        for ((site, goal), count) in sites.iter_mut().zip(&goals[..*vectors]).zip(&mut counts) {
            match goal.lie {
                Lie::Whole(stamp) => site.place = centres(simd, self.origin, stamp),
                _ => (site.place, *count) = amid(goal.spots, self.view.samples, self.origin),
            }
        }
        let shelf = Some(&*self.shelf).filter(|_| *is_stocked);
        let fragments = self.interpolator.at(&sites[..std::mem::take(vectors)], self.view, source, shelf, self.witness);
        self.witness.numbers("place", &sites[0].place);
        self.witness.vector("position", fragments[0].position);
        self.witness.vector("to_eye", fragments[0].to_eye);
        let colors = &mut self.colors[..fragments.len()];
        self.shader.shade(simd, source.draw.material_index, self.effects, fragments, colors, self.witness);
        let blended = source.draw.opacity == Opacity::Blended;
        for ((color, goal), count) in colors.iter().zip(goals).zip(&counts) {
            match goal.lie {
                Lie::Whole(stamp) => self.canvas.fill(stamp, color.rgb),
                lie => _ = self.witness.number("share", self.sums.add(color, blended, goal.spots, *count, lie)),
            }
        }
    }
}

/// Lanes that are not in use get the triangle of one that is.
#[inline(always)]
fn filled<S: Simd>(lanes: Mask<S>, ids: I<S>) -> I<S> {
    if lanes.all_true() {
        return ids;
    }
    lanes.select(ids, I::splat(ids.simd, lanes.select(ids, I::splat(ids.simd, EMPTY)).reduce_min()))
}

/// The middle of each fragment's samples, which is on its triangle, and how many they are.
#[inline(always)]
fn amid<S: Simd>(spots: Spots<S>, samples: Samples, origin: [f32; 2]) -> ([F<S>; 2], F<S>) {
    // A count of 5 bits and two sums of 12 bits share a lane.
    let mut packed = I::splat(spots.0.simd, 0);
    for (sample, [x, y]) in samples.offsets().iter().enumerate() {
        packed += spots.hold(sample) & (1 << 24 | y << 12 | x);
    }
    let count: F<S> = (packed >> 24).to_float();
    let scale = 1.0 / (count * PIXEL as f32).at_least(1.0);
    // A pixel's index is, from the top: 4 bits each for its stamp's row and column, and 2 each for its own.
    let pixel = [(spots.0 >> 18) & 60 | (spots.0 >> 16) & 3, (spots.0 >> 22) & 60 | (spots.0 >> 18) & 3];
    let place = unroll!(axis in [0, 1] => {
        let within = ((packed >> (12 * axis as u32)) & 0xfff).to_float::<F<S>>() * scale;
        pixel[axis].to_float::<F<S>>() + origin[axis] + within
    });
    (place, count)
}
