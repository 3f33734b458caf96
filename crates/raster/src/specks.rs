//! Triangles that span only a few pixels. Each keeps its lane while its samples are tested, and the few that pass
//! are written one by one. A stamp for each would spend sixteen lanes on a sample or two.

use stenope_core::simd::*;
use stenope_core::{Limit, unroll};

use crate::grid::{STAMP, STAMPS_ACROSS};
use crate::visibility::Solid;

/// The places, depths and triangles of a batch's covered samples.
pub(crate) struct Hits([[i32; 17 * LANES]; 3]);

impl Default for Hits {
    fn default() -> Self {
        Self([[0; 17 * LANES]; 3])
    }
}

/// A triangle in each lane, as linear functions of a pixel's offset from the start of its first stamp.
pub(crate) struct Specks<'a, S: Simd, const N: usize> {
    pub(crate) steps: [[I<S>; 2]; 3],
    pub(crate) edges: &'a [[I<S>; 3]; N],
    pub(crate) slope: [F<S>; 2],
    pub(crate) depths: &'a [F<S>; N],
    pub(crate) limits: [I<S>; 2],
    pub(crate) ids: I<S>,
    pub(crate) first_stamp: I<S>,
    /// The first and the last pixel that it may cover.
    pub(crate) corners: [[I<S>; 2]; 2],
}

impl<S: Simd, const N: usize> Specks<'_, S, N> {
    /// The most pixels across and down at which this beats stamps.
    const SIDE: i32 = if N == 1 { 3 } else { 2 };
    /// With fewer specks than this in a batch, so do stamps.
    const FEWEST: u32 = 4;

    /// Draws those of the lanes that are specks, and returns the others.
    #[inline(always)]
    pub(crate) fn draw(&self, lanes: u64, Solid { planes, hits }: &mut Solid) -> u64 {
        let [first, last] = self.corners;
        let span = unroll!(i in [0, 1] => last[i] - first[i]);
        let specks = span[0].at_least(span[1]).simd_lt(Self::SIDE).to_bitmask() & lanes;
        if N > 4 || specks.count_ones() < Self::FEWEST {
            return lanes;
        }
        let (live, mut count) = (Mask::from_bitmask(self.ids.simd, specks), 0);
        let mut row = unroll!(i in [0, 1, 2] => self.steps[i][0] * first[0] + self.steps[i][1] * first[1]);
        for down in 0..Self::SIDE {
            let mut moved = row;
            for right in 0..Self::SIDE {
                let within = span[0].simd_ge(right) & span[1].simd_ge(down) & live;
                if within.any_true() {
                    count = self.test([first[0] + right, first[1] + down], moved, within, hits, count);
                }
                moved = unroll!(i in [0, 1, 2] => moved[i] + self.steps[i][0]);
            }
            row = unroll!(i in [0, 1, 2] => row[i] + self.steps[i][1]);
        }
        let [places, depths, ids] = &hits.0;
        for ((&place, &depth), &id) in places[..count].iter().zip(depths).zip(ids) {
            let (plane, lane) = (&mut planes[place as usize / LANES], place as usize % LANES);
            let old = (plane.depth.0[lane], plane.id.0[lane]);
            (plane.depth.0[lane], plane.id.0[lane]) =
                std::hint::select_unpredictable(depth > old.0 - i32::from(old.1 > id), (depth, id), old);
        }
        lanes ^ specks
    }

    /// Adds one pixel's covered samples to the hits. Depths are summed in the order that a stamp's are.
    #[inline(always)]
    fn test(&self, pixel: [I<S>; 2], moved: [I<S>; 3], within: Mask<S>, hits: &mut Hits, mut count: usize) -> usize {
        let [own, stamp] = unroll!(bits in [STAMP - 1, -STAMP] => [pixel[0] & bits, pixel[1] & bits]);
        let [ramp, sunk] = unroll!(at in [own, stamp] => at[0].to_float::<F<S>>() * self.slope[0] + at[1].to_float::<F<S>>() * self.slope[1]);
        let stamp = self.first_stamp + ((stamp[0] + (stamp[1] << STAMPS_ACROSS.ilog2())) >> STAMP.ilog2());
        let place = (stamp << (N * LANES).ilog2()) + (own[1] << STAMP.ilog2()) + own[0];
        for sample in 0..N {
            let [a, b, c] = unroll!(i in [0, 1, 2] => self.edges[sample][i] + moved[i]);
            let covered = (a | b | c).simd_gt(-1) & within;
            let depth = (ramp + (self.depths[sample] + sunk)).bitcast::<I<S>>().between(self.limits[0], self.limits[1]);
            let values = [place + (sample * LANES) as i32, depth, self.ids];
            unroll!(i in [0, 1, 2] => values[i].compress(covered).store_slice(&mut hits.0[i][count..][..LANES]));
            count += covered.to_bitmask().count_ones() as usize;
        }
        count
    }
}
