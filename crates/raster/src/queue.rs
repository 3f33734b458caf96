//! Fragments of one instance that wait to be shaded, so that edges and specks fill whole vectors too.

use stenope_core::simd::*;
use stenope_core::unroll;

use crate::interpolate::Sites;
use crate::patch::Source;
use crate::sums::{Lie, Spots};
use crate::visibility::EMPTY;

/// How many vectors are shaded together, step by step.
pub(crate) const ABREAST: usize = 4;
/// Room for that many, and for the most that one stamp adds at once.
const LOOSE: usize = (ABREAST + 3) * LANES;

pub(crate) struct Queue<'a, S: Simd> {
    pub(crate) source: Source<'a>,
    /// Its triangles in this tile are on the shelf.
    pub(crate) is_stocked: bool,
    /// How many are not in a vector yet.
    pub(crate) loose: usize,
    ids: [i32; LOOSE],
    spots: [i32; LOOSE],
    /// How many of the following are ready.
    pub(crate) vectors: usize,
    pub(crate) sites: [Sites<S>; ABREAST],
    /// Where their colours go.
    pub(crate) goals: [(Spots<S>, Lie); ABREAST],
}

impl<'a, S: Simd> Queue<'a, S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, source: Source<'a>) -> Self {
        let zero = I::splat(simd, 0);
        Self {
            source,
            is_stocked: false,
            loose: 0,
            ids: [0; LOOSE],
            spots: [0; LOOSE],
            vectors: 0,
            sites: [Sites { ids: zero, place: [zero.bitcast(); 2] }; ABREAST],
            goals: [(Spots(zero), Lie::Scattered(0)); ABREAST],
        }
    }

    /// Which of the primitives are its instance's.
    #[inline(always)]
    pub(crate) fn owns(&self, ids: I<S>) -> Mask<S> {
        ids.simd_gt(self.source.draw.ids.start - 1) & ids.simd_lt(self.source.draw.ids.end)
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, lanes: Mask<S>, ids: I<S>, spots: I<S>) {
        ids.compress(lanes).store_slice(&mut self.ids[self.loose..][..LANES]);
        spots.compress(lanes).store_slice(&mut self.spots[self.loose..][..LANES]);
        self.loose += lanes.to_bitmask().count_ones() as usize;
    }

    /// Up to a vector of the loose ones, from this one on.
    #[inline(always)]
    pub(crate) fn loose_vector(&self, simd: S, start: usize) -> (I<S>, Spots<S>, Lie) {
        let length = (self.loose - start).min(LANES);
        let [ids, spots] =
            unroll!(values in [&self.ids, &self.spots] => I::from_slice(simd, &values[start..][..LANES]));
        (filled(lane_numbers(simd).simd_lt(length as i32), ids), Spots(spots), Lie::Scattered(length))
    }

    /// Drops the first so many loose ones, which must leave less than a vector.
    #[inline(always)]
    pub(crate) fn forget(&mut self, count: usize) {
        self.loose -= count;
        if self.loose > 0 {
            unroll!(values in [&mut self.ids, &mut self.spots] => values.copy_within(count..count + LANES, 0));
        }
    }
}

/// Lanes that are not in use get the triangle of one that is.
#[inline(always)]
pub(crate) fn filled<S: Simd>(lanes: Mask<S>, ids: I<S>) -> I<S> {
    if lanes.all_true() {
        return ids;
    }
    lanes.select(ids, I::splat(ids.simd, lanes.select(ids, I::splat(ids.simd, EMPTY)).reduce_min()))
}
