//! The MSAA resolve and front-to-back blending, for the pixels that have more than one fragment.
//!
//! Colours are summed in fixed point, so that the order in which fragments arrive cannot change a bit.

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};
use stenope_shade::Rgba;

use crate::layout::{STAMPS_PER_TILE, SUBPIXELS, Samples, StampValues};

/// The fixed-point value of one.
const FIXED_ONE: f32 = (1 << 20) as f32;

/// The pixel and the coverage mask of the fragment in each lane.
///
/// ```text
/// bits  27..24      23..20         19..18    17..16    15..0
///     | stamp row | stamp column | pixel y | pixel x | one bit for each sample |
/// ```
///
/// Bits 27 to 16 together are the pixel's index in the tile, `stamp * LANES + lane`.
#[derive(Clone, Copy)]
pub(crate) struct Coverage<S: Simd>(pub(crate) I<S>);

/// Splits one lane of a [`Coverage`] into the pixel's index in the tile and the sample mask.
#[inline(always)]
pub(crate) fn unpack_coverage(word: i32) -> (usize, u32) {
    debug_assert!((0..(STAMPS_PER_TILE * LANES) as i32).contains(&(word >> 16)));
    ((word >> 16) as usize, word as u32 & 0xffff)
}

impl<S: Simd> Coverage<S> {
    /// The pixel bits of a stamp's lanes, with no sample set.
    #[inline(always)]
    pub(crate) fn pixel_bits(simd: S, stamp: usize) -> I<S> {
        debug_assert!(stamp < STAMPS_PER_TILE);
        (lane_indices(simd) + (stamp * LANES) as i32) << 16
    }

    /// A lane mask: −1 where the fragment covers this sample, otherwise 0.
    #[inline(always)]
    pub(crate) fn sample_mask(self, sample: usize) -> I<S> {
        debug_assert!(sample < 16);
        self.0 << (31 - sample as u32) >> 31
    }

    /// Centroid sampling: the mean position of each fragment's samples, which is on its triangle, and their count.
    #[inline(always)]
    pub(crate) fn centroid(self, samples: Samples, origin: [f32; 2]) -> ([F<S>; 2], F<S>) {
        debug_assert!(self.0.as_slice().iter().all(|&word| unpack_coverage(word).1 >> samples.offsets().len() == 0));
        // Three sums share a lane: count << 24 | y << 12 | x. Sixteen offsets below 256 fit 12 bits.
        let mut packed = I::splat(self.0.simd, 0);
        for (sample, [x, y]) in samples.offsets().iter().enumerate() {
            packed += self.sample_mask(sample) & (1 << 24 | y << 12 | x);
        }
        let count: F<S> = (packed >> 24).to_float();
        let scale = 1.0 / (count * SUBPIXELS as f32).at_least(1.0);
        // Each coordinate is four times the stamp's, plus the pixel's within the stamp.
        let pixel = [(self.0 >> 18) & 60 | (self.0 >> 16) & 3, (self.0 >> 22) & 60 | (self.0 >> 18) & 3];
        let position = unroll!(axis in [0, 1] => {
            let within = ((packed >> (12 * axis as u32)) & 0xfff).to_float::<F<S>>() * scale;
            pixel[axis].to_float::<F<S>>() + origin[axis] + within
        });
        (position, count)
    }
}

/// How the fragments of a packet are arranged in the tile.
#[derive(Clone, Copy)]
pub(crate) enum PacketLayout {
    /// The fragments cover every sample of this stamp.
    FullStamp(usize),
    /// Each fragment stands for the whole of its lane's pixel of this stamp, though it covers only some samples.
    MergedStamp(usize),
    /// Each fragment is on its lane's pixel of this stamp. Idle lanes have no samples.
    PartialStamp(usize),
    /// This many lanes hold fragments, from anywhere in the tile.
    Scattered(usize),
}

/// The colour of a tile's pixels so far, and how much of what lies behind still shows through.
#[derive(Default)]
pub(crate) struct Accumulator {
    /// Premultiplied red, green, blue and alpha, for each stamp.
    colors: Vec<[StampValues<i32>; 4]>,
    /// The transmittance of each sample, in the order of the visibility buffer. It is empty if the tile blends nothing.
    transmittance: Vec<f32>,
    samples: usize,
    /// The weight of one sample, in fixed point.
    sample_weight: f32,
}

impl Accumulator {
    /// Begins a tile. Colours are cleared later, stamp by stamp.
    pub(crate) fn start(&mut self, samples: usize, blends: bool) {
        self.colors.resize(STAMPS_PER_TILE, [StampValues([0; LANES]); 4]);
        self.transmittance.clear();
        self.transmittance.resize(if blends { STAMPS_PER_TILE * samples * LANES } else { 0 }, 1.0);
        self.samples = samples;
        self.sample_weight = FIXED_ONE / samples as f32;
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self, stamp: usize) {
        self.colors[stamp] = [StampValues([0; LANES]); 4];
    }

    /// Whether anything farther can still change a stamp. The tile must be one that blends.
    #[inline(always)]
    pub(crate) fn can_contribute(&self, stamp: usize) -> bool {
        const NEGLIGIBLE: f32 = 1.0 / 4096.0;
        let length = self.samples * LANES;
        self.transmittance[stamp * length..][..length].iter().fold(false, |open, &value| open | (value > NEGLIGIBLE))
    }

    /// Adds fragments of `count` samples each, behind all that was added before. If `blended`, they let light through.
    /// Returns the weight of each fragment in its pixel.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(
        &mut self,
        color: &Rgba<S>,
        blended: bool,
        coverage: Coverage<S>,
        count: F<S>,
        layout: PacketLayout,
    ) -> F<S> {
        let visible =
            if self.transmittance.is_empty() { count } else { self.attenuate(color.alpha, blended, coverage, layout) };
        let weight = visible * self.sample_weight;
        let terms = unroll!(value in [color.rgb.x * weight, color.rgb.y * weight, color.rgb.z * weight, weight] => {
            round_to_int(value)
        });
        match layout {
            PacketLayout::FullStamp(stamp) | PacketLayout::MergedStamp(stamp) | PacketLayout::PartialStamp(stamp) => {
                for (sum, value) in self.colors[stamp].iter_mut().zip(terms) {
                    (value + I::simd_from(count.simd, sum.0)).store_array(&mut sum.0);
                }
            }
            PacketLayout::Scattered(length) => {
                for (lane, &word) in coverage.0.as_slice()[..length].iter().enumerate() {
                    let (pixel, _) = unpack_coverage(word);
                    for (sum, value) in self.colors[pixel / LANES].iter_mut().zip(&terms) {
                        sum.0[pixel % LANES] += value[lane];
                    }
                }
            }
        }
        weight * (1.0 / FIXED_ONE)
    }

    /// Returns how many samples' worth of each fragment is visible, and takes that much from the transmittance.
    #[simd]
    #[inline(never)]
    fn attenuate<S: Simd>(&mut self, alpha: F<S>, blended: bool, coverage: Coverage<S>, layout: PacketLayout) -> F<S> {
        let alpha = if blended { alpha } else { F::splat(alpha.simd, 1.0) };
        let mut visible = F::splat(alpha.simd, 0.0);
        match layout {
            PacketLayout::FullStamp(stamp) | PacketLayout::MergedStamp(stamp) | PacketLayout::PartialStamp(stamp) => {
                let per_sample =
                    &mut self.transmittance.as_chunks_mut::<LANES>().0[stamp * self.samples..][..self.samples];
                for (sample, transmittance) in per_sample.iter_mut().enumerate() {
                    let before = F::simd_from(alpha.simd, *transmittance);
                    let taken: F<S> = ((before * alpha).bitcast::<I<S>>() & coverage.sample_mask(sample)).bitcast();
                    (before - taken).store_array(transmittance);
                    visible += taken;
                }
            }
            PacketLayout::Scattered(length) => {
                for (lane, &word) in coverage.0.as_slice()[..length].iter().enumerate() {
                    let (pixel, mask) = unpack_coverage(word);
                    for sample in set_bits(mask.into()) {
                        let transmittance =
                            &mut self.transmittance[(pixel / LANES * self.samples + sample) * LANES + pixel % LANES];
                        let taken = *transmittance * alpha[lane];
                        *transmittance -= taken;
                        visible[lane] += taken;
                    }
                }
            }
        }
        visible
    }

    /// The premultiplied colour of a stamp.
    #[inline(always)]
    pub(crate) fn total<S: Simd>(&self, simd: S, stamp: usize) -> Rgba<S> {
        let sums = &self.colors[stamp];
        let sum = unroll!(i in [0, 1, 2, 3] => I::simd_from(simd, sums[i].0).to_float::<F<S>>() * (1.0 / FIXED_ONE));
        Rgba { rgb: V3::truncate(sum), alpha: sum[3] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey<S: Simd>(simd: S, level: f32, alpha: f32) -> Rgba<S> {
        Rgba { rgb: V3::broadcast(F::splat(simd, level)), alpha: F::splat(simd, alpha) }
    }

    #[test]
    fn the_centroid_is_the_mean_of_the_covered_samples() {
        let simd = narrowest();
        for samples in [Samples::One, Samples::Four, Samples::Sixteen] {
            let offsets = samples.offsets();
            let all = (1 << offsets.len()) - 1;
            for stamp in 0..STAMPS_PER_TILE {
                // The first lane has every sample, which makes the packed sums their largest.
                let masks = I::from_fn(simd, |lane| all - (lane * (stamp + 1) * 37) as i32 % all);
                let coverage = Coverage(Coverage::pixel_bits(simd, stamp) | masks);
                let (position, count) = coverage.centroid(samples, [-100.0, 7.0]);
                for lane in 0..LANES {
                    assert_eq!(unpack_coverage(coverage.0[lane]), (stamp * LANES + lane, masks[lane] as u32));
                    assert_eq!(count[lane], masks[lane].count_ones() as f32);
                    let pixel = [(stamp % 16 * 4 + lane % 4) as f32 - 100.0, (stamp / 16 * 4 + lane / 4) as f32 + 7.0];
                    for axis in 0..2 {
                        let sum: i32 = set_bits(masks[lane] as u64).map(|sample| offsets[sample][axis]).sum();
                        assert!((position[axis][lane] - pixel[axis] - sum as f32 / 256.0 / count[lane]).abs() < 1e-4);
                    }
                }
            }
        }
    }

    #[test]
    fn layers_blend_front_to_back_at_each_sample_in_either_layout() {
        let simd = narrowest();
        let stamp = 37;
        // Each layer's sample mask, grey level and alpha. The last is opaque.
        let layers = [(0b0011, 0.9, 0.5), (0b0110, 0.3, 0.25), (0b0111, 0.6, 1.0)];
        let over = |sample: usize| {
            let covering = layers.iter().rev().filter(|layer| layer.0 >> sample & 1 == 1);
            covering.fold(0.0, |behind, &(_, level, alpha)| level * alpha + behind * (1.0 - alpha))
        };
        let expected = (0..4).map(over).sum::<f32>() / 4.0;
        for layout in [PacketLayout::PartialStamp(stamp), PacketLayout::Scattered(LANES)] {
            let mut accumulator = Accumulator::default();
            accumulator.start(4, true);
            for (mask, level, alpha) in layers {
                let coverage = Coverage(Coverage::pixel_bits(simd, stamp) | mask);
                let count = F::splat(simd, i32::count_ones(mask) as f32);
                accumulator.add(&grey(simd, level, alpha), alpha < 1.0, coverage, count, layout);
            }
            let total = accumulator.total(simd, stamp);
            assert!((total.rgb.x - expected).abs().simd_lt(1e-5).all_true());
            assert!(total.alpha.simd_eq(0.75).all_true());

            assert!(accumulator.can_contribute(stamp));
            let last_sample = Coverage(Coverage::pixel_bits(simd, stamp) | 0b1000);
            accumulator.add(&grey(simd, 0.0, 1.0), false, last_sample, F::splat(simd, 1.0), layout);
            assert!(!accumulator.can_contribute(stamp));
        }
    }
}
