//! Trilinear texture filtering (Williams, "Pyramidal Parametrics", 1983). Texels are decoded from sRGB before they are
//! blended, so filtering happens in linear light.

use std::sync::Arc;

use fearless_simd_macros::simd;
use stenope_core::glam::Affine2;
use stenope_core::simd::*;
use stenope_core::{Filter, MinMax, Sampler, Wrap, unroll};

use super::mips::MipChain;
use crate::fragments::{FilterState, Fragments, Uv};
use crate::observer::{Quantity, ShadeObserver};

/// A set of channels: red is bit 0, green bit 1, blue bit 2 and alpha bit 3.
pub(crate) type ChannelMask = u8;

/// A mip chain with its sampler and UV transform.
#[derive(Clone)]
pub(crate) struct BoundTexture {
    pub(crate) mips: Arc<MipChain>,
    pub(crate) sampler: Sampler,
    pub(crate) uv_set: usize,
    pub(crate) transform: Option<Affine2>,
    /// The channels to filter. The others come out as zero.
    pub(crate) channels: ChannelMask,
    /// The filter's width as a fraction of a pixel. Values below 1 act as a negative LOD bias.
    pub(crate) footprint_scale: f32,
}

/// The two texels on either side of a coordinate along one axis, and the weight of the second.
pub(crate) struct LinearTaps<S: Simd> {
    pub(crate) texels: [I<S>; 2],
    pub(crate) fraction: F<S>,
}

impl BoundTexture {
    /// Filters the texture for one packet of coordinates.
    #[simd]
    #[inline(never)]
    pub(crate) fn sample<S: Simd>(&self, simd: S, uv: &Uv<S>, result: &mut [F<S>; 4]) {
        let mut filter = FilterState::new(simd);
        self.select_levels(uv, &mut filter, &());
        while filter.levels[0] <= filter.levels[1] {
            self.address(&mut filter);
            self.fetch(&mut filter);
            self.accumulate(&mut filter);
        }
        *result = filter.sum;
    }

    /// Filters the texture for several packets, into `texels[slot]` of each. The packets' steps are interleaved, so
    /// that their cache misses overlap.
    #[simd]
    #[inline(never)]
    pub(crate) fn sample_all<S: Simd>(
        &self,
        simd: S,
        slot: usize,
        packets: &mut [Fragments<S>],
        observer: &impl ShadeObserver,
    ) {
        for packet in &mut *packets {
            self.select_levels(&packet.uvs[self.uv_set], &mut packet.filter, observer);
        }
        debug_assert!(packets.len() < 64, "each packet needs a bit of `pending`");
        let mut pending = (1 << packets.len()) - 1;
        while pending != 0 {
            for i in set_bits(pending) {
                self.address(&mut packets[i].filter);
                self.prefetch_below(&packets[i].filter);
            }
            for i in set_bits(pending) {
                self.fetch(&mut packets[i].filter);
            }
            for i in set_bits(pending) {
                let filter = &mut packets[i].filter;
                self.accumulate(filter);
                pending ^= u64::from(filter.levels[0] > filter.levels[1]) << i;
            }
        }
        for packet in packets {
            if packet.texels.len() <= slot {
                packet.texels.resize(slot + 1, [F::splat(simd, 0.0); 4]);
            }
            packet.texels[slot] = packet.filter.sum;
            observer.numbers(Quantity::Texel, &packet.filter.sum);
        }
    }

    /// Starts a lookup: wraps the coordinates, and finds the level of detail from their derivatives.
    #[inline(always)]
    fn select_levels<S: Simd>(&self, uv: &Uv<S>, filter: &mut FilterState<S>, observer: &impl ShadeObserver) {
        let Uv { at, dx, dy } = match &self.transform {
            Some(transform) => transformed(uv, transform),
            None => *uv,
        };
        let levels = &self.mips.levels;
        let width = levels[0].width() as f32 * self.footprint_scale;
        let height = levels[0].height() as f32 * self.footprint_scale;
        let [squared_x, squared_y] = unroll!(step in [dx, dy] => square(step[0] * width) + square(step[1] * height));
        let lod = (log2(squared_x.at_least(squared_y).between(1.0, 1e30)) * 0.5).at_most((levels.len() - 1) as f32);
        let at = unroll!(axis in [0, 1] => wrapped(at[axis], self.sampler.wrap[axis]));
        let header = [levels[0].width(), levels[0].height(), u32::from(self.channels)];
        observer.numbers(Quantity::Texture, &unroll!(i in [0, 1, 2] => F::splat(lod.simd, header[i] as f32)));
        observer.numbers(Quantity::TextureUv, &at);
        observer.numbers(Quantity::LevelOfDetail, &[squared_x.at_least(squared_y), lod]);
        // Bits 0..8 hold a lane's finer level and bits 8..16 its coarser one. Both rise with the LOD, so the least word
        // has the first level to visit and the greatest has the last.
        let levels = round_to_int(lod.floor()) | round_to_int(lod.ceil()) << 8;
        filter.uv = at;
        filter.lod = lod;
        filter.sum = [F::splat(lod.simd, 0.0); 4];
        filter.levels = [levels.reduce_min() as usize & 255, levels.reduce_max() as usize >> 8];
        debug_assert!(filter.levels[0] <= filter.levels[1] && filter.levels[1] < self.mips.levels.len());
    }

    /// Finds the indices and weights of the four texels in the current level.
    #[inline(always)]
    fn address<S: Simd>(&self, filter: &mut FilterState<S>) {
        let level = filter.levels[0];
        let lod = filter.lod;
        let sides = [self.mips.levels[level].width() as i32, self.mips.levels[level].height() as i32];
        let [x, y] = unroll!(axis in [0, 1] => {
            let mut taps = linear_taps(filter.uv[axis], sides[axis], self.sampler.wrap[axis]);
            if level == 0 && self.sampler.magnify == Filter::Nearest {
                taps.fraction = lod.simd_gt(0.0).select(taps.fraction, (taps.fraction + 0.5).floor());
            }
            taps
        });
        let [above, below] = unroll!(row in [0, 1] => y.texels[row] * sides[0]);
        filter.texels = [above + x.texels[0], above + x.texels[1], below + x.texels[0], below + x.texels[1]];
        let weight = (1.0 - (lod - level as i32 as f32).abs()).at_least(0.0);
        let lower = weight * y.fraction;
        let upper = weight - lower;
        let (upper_right, lower_right) = (upper * x.fraction, lower * x.fraction);
        filter.weights = [upper - upper_right, upper_right, lower - lower_right, lower_right];
    }

    /// Prefetches the texels of the stamp below, if the packet is a stamp of 4×4 pixels. Half of the filter's time is
    /// spent waiting for memory.
    #[inline(always)]
    fn prefetch_below<S: Simd>(&self, FilterState { texels, levels, .. }: &FilterState<S>) {
        let pixels = self.mips.levels[levels[0]].pixels();
        let [above, below] = [texels[0].as_array(), texels[2].as_array()];
        let three_rows_down = above[12].wrapping_sub(above[0]);
        unroll!(lane in [5, 10, 15] => unroll!(row in [above, below] => {
            prefetch(pixels.get(row[lane].wrapping_add(three_rows_down) as usize))
        }));
        unroll!(row in [above, below] => prefetch(pixels.get(row[4].wrapping_add(three_rows_down << 1) as usize)));
    }

    /// Replaces the four indices with their texels, by two loads of neighbouring pairs where it can.
    #[inline(always)]
    fn fetch<S: Simd>(&self, FilterState { texels, levels, .. }: &mut FilterState<S>) {
        let pixels = self.mips.levels[levels[0]].pixels();
        if (texels[0] + 1).simd_eq(texels[1]).all_true() {
            let [[a, b], [c, d]] = unroll!(left in [0, 2] => gather_pairs(pixels, texels[left]));
            *texels = [a, b, c, d];
        } else {
            gather_each(texels[0].simd, texels, pixels);
        }
    }

    /// Adds the fetched texels to the sum, and moves on to the next level.
    #[inline(always)]
    fn accumulate<S: Simd>(&self, FilterState { texels, weights, sum, levels, .. }: &mut FilterState<S>) {
        levels[0] += 1;
        let (texels, weights) = (*texels, *weights);
        unroll!(channel in [0, 1, 2, 3] => if self.channels >> channel & 1 == 1 {
            sum[channel] += if self.mips.srgb && channel < 3 {
                weighted_sum(unroll!(i in [0, 1, 2, 3] => decode_srgb(byte(texels[i], channel as u32))), weights)
            } else {
                // Green and blue need not be shifted down, if their sum is scaled instead.
                let (shift, position) = if channel < 3 { (0, 8 * channel as u32) } else { (24, 0) };
                let bytes = unroll!(i in [0, 1, 2, 3] => ((texels[i] >> shift) & (255 << position)).to_float());
                weighted_sum(bytes, weights) * (1.0 / (255 << position) as f32)
            };
        });
    }
}

/// Gathers four texels that are not in pairs. That happens only at an image's edge, so it is kept out of the hot loop.
#[simd]
#[inline(never)]
fn gather_each<S: Simd>(_simd: S, texels: &mut [I<S>; 4], pixels: &[[u8; 4]]) {
    for texel in texels {
        *texel = gather(pixels, *texel);
    }
}

#[inline(always)]
fn weighted_sum<S: Simd>(values: [F<S>; 4], weights: [F<S>; 4]) -> F<S> {
    (values[0] * weights[0] + values[1] * weights[1]) + (values[2] * weights[2] + values[3] * weights[3])
}

#[inline(always)]
fn transformed<S: Simd>(uv: &Uv<S>, transform: &Affine2) -> Uv<S> {
    let matrix = transform.matrix2;
    let [at, dx, dy] = unroll!(vector in [uv.at, uv.dx, uv.dy] => {
        unroll!(axis in [0, 1] => vector[0] * matrix.x_axis[axis] + vector[1] * matrix.y_axis[axis])
    });
    Uv { at: [at[0] + transform.translation.x, at[1] + transform.translation.y], dx, dy }
}

/// Applies a wrap mode. The result is in 0..=1 even for NaN and infinity.
#[inline(always)]
fn wrapped<S: Simd>(coordinate: F<S>, wrap: Wrap) -> F<S> {
    let inside = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => 1.0 - (coordinate - (coordinate * 0.5).floor() * 2.0 - 1.0).abs(),
        Wrap::Clamp => coordinate,
    };
    inside.between(0.0, 1.0)
}

/// The taps for a wrapped coordinate, along an axis of `side` texels.
#[inline(always)]
pub(crate) fn linear_taps<S: Simd>(coordinate: F<S>, side: i32, wrap: Wrap) -> LinearTaps<S> {
    let (first, fraction) = floor_to_int(coordinate * side as f32 - 0.5);
    let second = first + 1;
    let texels = if wrap == Wrap::Repeat {
        [first + (first.simd_lt(0).to_vector() & side), second & second.simd_lt(side).to_vector()]
    } else {
        [first.at_least(0), second.at_most(side - 1)]
    };
    LinearTaps { texels, fraction }
}

#[cfg(test)]
mod tests {
    use stenope_core::Image;

    use super::*;
    use crate::texture::mips::Encoding;

    /// The red channel of a one-row texture, from 0 to 255, at `u` with `step` texels to a pixel.
    fn red(row: &[u8], sampler: Sampler, srgb: bool, u: f32, step: f32) -> f32 {
        let image = Image::new(row.len() as u32, 1, row.iter().flat_map(|&level| [level; 4]).collect()).unwrap();
        let mips = MipChain::new(image.into(), Encoding { srgb, alpha_weighted: false }).into();
        let texture = BoundTexture { mips, sampler, uv_set: 0, transform: None, channels: 1, footprint_scale: 1.0 };
        dispatch!(Level::new(), simd => {
            let [zero, u, step] = [0.0, u, step / row.len() as f32].map(|value| F::splat(simd, value));
            let mut result = [zero; 4];
            texture.sample(simd, &Uv { at: [u, zero], dx: [step, zero], dy: [zero; 2] }, &mut result);
            (result[0][0] * 255.0).round()
        })
    }

    const RAMP: [u8; 4] = [0, 40, 80, 200];

    #[test]
    fn each_wrap_mode_continues_the_image_in_its_own_way() {
        let at = |wrap, u| red(&RAMP, Sampler { wrap: [wrap; 2], ..Sampler::default() }, false, u, 0.0);
        let coordinates = [-0.375, 0.0, 0.25, 1.0, 1.375];
        assert_eq!(coordinates.map(|u| at(Wrap::Repeat, u)), [80.0, 100.0, 20.0, 100.0, 40.0]);
        assert_eq!(coordinates.map(|u| at(Wrap::Mirror, u)), [40.0, 0.0, 20.0, 200.0, 80.0]);
        assert_eq!(coordinates.map(|u| at(Wrap::Clamp, u)), [0.0, 0.0, 20.0, 200.0, 200.0]);
    }

    #[test]
    fn minification_blends_two_levels() {
        let at = |step| red(&RAMP, Sampler::default(), false, 0.25, step);
        assert_eq!([1.0, 2.0, 8f32.sqrt(), 4.0, 1e20].map(at), [20.0, 20.0, 50.0, 80.0, 80.0]);
    }

    #[test]
    fn nearest_shows_square_texels() {
        let sampler = Sampler { magnify: Filter::Nearest, ..Sampler::default() };
        assert_eq!([0.24, 0.26].map(|u| red(&RAMP, sampler, false, u, 0.1)), [0.0, 40.0]);
    }

    #[test]
    fn srgb_is_decoded_before_it_is_blended() {
        assert_eq!(red(&[0, 255], Sampler::default(), true, 0.375, 0.0), 64.0);
    }

    #[test]
    fn coordinates_that_are_not_numbers_still_read_a_texel() {
        for u in [f32::NAN, f32::INFINITY, -1e38] {
            assert_eq!(red(&[7; 3], Sampler::default(), false, u, u), 7.0);
        }
    }
}
