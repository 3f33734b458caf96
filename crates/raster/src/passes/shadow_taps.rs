//! The tap patterns of the soft-shadow filters, with interleaved sampling (Keller and Heidrich, "Interleaved Sampling",
//! 2001).
//!
//! A *quad* is 2×2 pixels of a stamp. Where its points lie much closer together than a filter is wide, each takes a
//! quarter of the taps, and they pool their sums.

use stenope_core::glam::Vec2;
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};

use crate::layout::{StampValues, lane_pixels};

/// One tap for each lane.
pub(super) struct Tap {
    pub(super) offset: [StampValues<f32>; 2],
    /// The offset's length.
    pub(super) length: StampValues<f32>,
}

impl Tap {
    fn new(offset_of: impl Fn(usize) -> Vec2) -> Self {
        let lanes = |value: fn(Vec2) -> f32| StampValues(std::array::from_fn(|lane| value(offset_of(lane))));
        Self { offset: [lanes(|offset| offset.x), lanes(|offset| offset.y)], length: lanes(Vec2::length) }
    }
}

/// The same taps in two arrangements.
pub(super) struct TapPattern {
    /// Every lane takes every tap.
    whole: Vec<Tap>,
    /// The taps are dealt out among the lanes of each quad.
    interleaved: Vec<Tap>,
}

impl TapPattern {
    fn new(offsets: &[Vec2]) -> Self {
        let place_in_quad = |lane: usize| (lane & 1) | (lane >> 1 & 2);
        // Taps grow longer from first to last, so every other four is dealt backward to even that out.
        let deal = |(round, four): (usize, &[Vec2; 4])| Tap::new(|lane| four[place_in_quad(lane) ^ (round % 2 * 3)]);
        Self {
            whole: offsets.iter().map(|&offset| Tap::new(|_| offset)).collect(),
            interleaved: offsets.as_chunks().0.iter().enumerate().map(deal).collect(),
        }
    }

    /// A spiral in the unit disc at the golden angle of a half turn, denser toward the centre. Each tap stands for its
    /// opposite too.
    pub(super) fn half_disc(count: usize) -> Self {
        let tap = |i: usize| Vec2::from_angle(i as f32 * 1.199_981) * libm::powf((i as f32 + 0.5) / count as f32, 0.65);
        Self::new(&Vec::from_iter((0..count).map(tap)))
    }

    /// The taps of the blocker search, which lie a whole number of pixels from the shaded point.
    pub(super) fn blocker_search(radius: f32) -> Self {
        const COUNT: usize = 16;
        let tap = |i: usize| {
            // The first few look closer in, for the shadows of thin things.
            let reach = radius * libm::powf((i as f32 + 0.5) / COUNT as f32, 0.65) * (i as f32 / 4.0).at_most(1.0);
            (Vec2::from_angle(i as f32 * 2.399_963) * reach).round()
        };
        Self::new(&Vec::from_iter((0..COUNT).map(tap)))
    }

    #[inline(always)]
    pub(super) fn taps(&self, is_interleaved: bool) -> &[Tap] {
        if is_interleaved { &self.interleaved } else { &self.whole }
    }
}

/// Gives each lane the sum over its quad.
#[inline(always)]
pub(super) fn quad_sums<S: Simd>(values: F<S>) -> F<S> {
    let [x, y] = lane_pixels(values.simd);
    let [right, left] = [values.slide_within_blocks::<1>(values), values.slide_within_blocks::<3>(values)];
    let pairs = values + (x & 1).simd_eq(0).select(right, left);
    pairs + (y & 1).simd_eq(0).select(pairs.slide::<4>(pairs), pairs.slide::<12>(pairs))
}

/// Turns one value for each quad into a bilinear ramp through the four quads' centres, so that no blocks show.
#[inline(always)]
pub(super) fn smooth_quads<S: Simd>(values: F<S>) -> F<S> {
    let simd = values.simd;
    // An outer pixel lies a quarter of the way beyond its quad's centre, and an inner one as far toward the other's.
    let [x, y] = lane_pixels(simd);
    let [across, down] = unroll!(at in [x, y] => (at.to_float::<F<S>>() - 1.5).abs() * 0.5 - 0.5);
    let rows = values + (values - values.slide_within_blocks::<2>(values)) * across;
    rows + (rows - rows.slide::<8>(rows)) * down
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quad_takes_each_tap_once() {
        let pattern = TapPattern::half_disc(28);
        let sorted = |taps: &[Tap], lanes: &[usize]| {
            let mut lengths = Vec::from_iter(taps.iter().flat_map(|tap| lanes.iter().map(|&lane| tap.length.0[lane])));
            lengths.sort_by(f32::total_cmp);
            lengths
        };
        for first in [0, 2, 8, 10] {
            let quad = [first, first + 1, first + 4, first + 5];
            assert_eq!(sorted(pattern.taps(true), &quad), sorted(pattern.taps(false), &[first]));
        }
    }

    #[test]
    fn pooling_and_smoothing_keep_a_ramp() {
        let [x, y] = lane_pixels(narrowest()).map(|at| at.to_float::<F<_>>());
        let ramp = x * 3.0 - y * 7.0 + x * y;
        assert_eq!(smooth_quads(quad_sums(ramp) * 0.25).to_array(), ramp.to_array());
    }
}
