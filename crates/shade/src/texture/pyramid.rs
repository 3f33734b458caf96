//! Trilinear sampling of HDR image pyramids, whose levels are ever more blurred. They hold prefiltered environment
//! maps, and the frame that shows through rough glass.

use fearless_simd_macros::simd;
use stenope_core::glam::Vec4;
use stenope_core::simd::*;
use stenope_core::{FloatImage, MinMax, Wrap, unroll};

use super::sample::linear_taps;
use crate::fragments::Rgba;

/// An HDR image at several levels of blur, sharpest first.
#[derive(Debug)]
pub(crate) struct Pyramid {
    pub(crate) levels: Vec<FloatImage>,
    /// The wrap mode along u. The v axis is always clamped.
    pub(crate) wrap: Wrap,
}

impl Pyramid {
    /// The pyramid of a premultiplied frame, halved this many times or down to one texel.
    pub(crate) fn from_frame(frame: FloatImage, halvings: usize) -> Self {
        let mut levels = vec![frame];
        while let Some(above) = levels.last().filter(|above| levels.len() <= halvings && above.pixels().len() > 1) {
            levels.push(downsample(above));
        }
        Self { levels, wrap: Wrap::Clamp }
    }

    /// The width and height of the sharpest level.
    #[inline]
    pub(crate) fn size(&self) -> [u32; 2] {
        [self.levels[0].width(), self.levels[0].height()]
    }

    /// The index of the last level.
    pub(crate) fn depth(&self) -> f32 {
        (self.levels.len() - 1) as f32
    }

    /// The filtered value at a fractional level, and at coordinates from 0 to 1.
    #[simd]
    #[inline(never)]
    pub(crate) fn sample<S: Simd>(&self, level: F<S>, at: [F<S>; 2]) -> Rgba<S> {
        let lod = level.between(0.0, self.depth());
        let at = unroll!(axis in [0, 1] => at[axis].between(0.0, 1.0));
        let mut sum = [F::splat(level.simd, 0.0); 4];
        for level in lod.reduce_min() as usize..lod.reduce_max().ceil() as usize + 1 {
            let image = &self.levels[level];
            let weight = (1.0 - (lod - level as f32).abs()).at_least(0.0);
            let x = linear_taps(at[0], image.width() as i32, self.wrap);
            let y = linear_taps(at[1], image.height() as i32, Wrap::Clamp);
            for (row, weight) in [(y.texels[0], weight - weight * y.fraction), (y.texels[1], weight * y.fraction)] {
                let [left, right]: [[F<S>; 4]; 2] =
                    unroll!(i in [0, 1] => gather_rows(image.pixels(), row * image.width() as i32 + x.texels[i]));
                sum = unroll!(i in [0, 1, 2, 3] => sum[i] + lerp(left[i], right[i], x.fraction) * weight);
            }
        }
        Rgba { rgb: V3::truncate(sum), alpha: sum[3] }
    }
}

/// Halves an image with a tent filter twice as wide as the new texels. A box filter would show as squares when
/// magnified.
fn downsample(above: &FloatImage) -> FloatImage {
    const TENT: [f32; 4] = [0.125, 0.375, 0.375, 0.125];
    let sides = [above.width(), above.height()];
    let halves = sides.map(|side| side.div_ceil(2));
    FloatImage::from_fn(halves, |texel| {
        let [columns, rows] = [0, 1].map(|axis| {
            let middle = ((2 * texel[axis] + 1) * sides[axis] + halves[axis]) / (2 * halves[axis]);
            [0, 1, 2, 3].map(|tap| (middle + tap).saturating_sub(2).min(sides[axis] - 1))
        });
        let row = |y: u32| columns.iter().zip(TENT).map(|(&x, weight)| above.at(x, y) * weight).sum::<Vec4>();
        rows.iter().zip(TENT).map(|(&y, weight)| row(y) * weight).sum()
    })
}
