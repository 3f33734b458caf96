//! Pictures in 255 colours. It is all in integers, since the quantizers at hand round differently from target to target.
//!
//! Dithering is ordered, so a pixel depends only on its colour and its place. Error diffusion would make all that
//! stands still in an animation crawl.

use rayon::prelude::*;
use stenope_core::Image;

type Rgb = [u8; 3];

/// Up to 255 colours, and one index for what is clear.
pub struct Palette(Vec<Rgb>);

impl Palette {
    /// The index of pixels that are less than half opaque.
    pub(crate) const CLEAR: u8 = 255;

    /// Some of a picture's colours, to choose a palette from.
    pub fn sample(image: &Image) -> impl Iterator<Item = Rgb> {
        const MOST: usize = 1 << 16;
        let pixels = image.pixels().iter().step_by((image.pixels().len() / MOST) | 1);
        pixels.filter_map(|&[red, green, blue, alpha]| (alpha >= 128).then_some([red, green, blue]))
    }

    /// Splits the colours again and again where they spread most, and takes the mean of each group.
    pub fn new(mut samples: Vec<Rgb>) -> Self {
        samples.par_sort_unstable();
        // By the root of its count, a background keeps its exact colour and yet leaves room for the rest.
        let mut weighted: Vec<_> = samples.chunk_by(Rgb::eq).map(|same| (same[0], same.len().isqrt() as i64)).collect();
        let mut groups = vec![Group::new(&mut weighted)];
        while groups.len() < usize::from(Self::CLEAR)
            && let Some(widest) = (0..groups.len()).max_by_key(|&i| groups[i].spread).filter(|&i| groups[i].spread > 0)
        {
            let Group { colors, channel, mean, .. } = groups.swap_remove(widest);
            colors.sort_unstable_by_key(|&(color, _)| (color[channel], color));
            let middle = colors.partition_point(|(color, _)| color[channel] < mean[channel]).clamp(1, colors.len() - 1);
            groups.extend(<[_; 2]>::from(colors.split_at_mut(middle)).map(Group::new));
        }
        Self(groups.iter().map(|group| group.mean).collect())
    }

    /// In the order of their indices.
    pub fn colors(&self) -> &[Rgb] {
        &self.0
    }

    /// Each pixel's index.
    pub(crate) fn dither(&self, image: &Image) -> Vec<u8> {
        const ROWS_PER_TASK: usize = 64;
        const CACHE_BITS: u32 = 14;
        let (width, mut indices) = (image.width() as usize, vec![Self::CLEAR; image.pixels().len()]);
        let bands = indices.par_chunks_mut(width * ROWS_PER_TASK).zip(image.pixels().par_chunks(width * ROWS_PER_TASK));
        bands.for_each(|(indices, pixels)| {
            let mut cache = vec![([0; 3], self.mix([0; 3])); 1 << CACHE_BITS];
            for (at, (index, &[red, green, blue, alpha])) in indices.iter_mut().zip(pixels).enumerate() {
                if alpha >= 128 {
                    let hash = u32::from_le_bytes([red, green, blue, 0]).wrapping_mul(0x9e37_79b1) >> (32 - CACHE_BITS);
                    let (color, entry) = ([red, green, blue], &mut cache[hash as usize]);
                    if entry.0 != color {
                        *entry = (color, self.mix(color));
                    }
                    let (pair, share) = entry.1;
                    *index = pair[usize::from(share > threshold(at % width, at / width))];
                }
            }
        });
        indices
    }

    /// The nearest colour, the nearest on the other side, and how many pixels in 64 should have that second one.
    fn mix(&self, color: Rgb) -> ([u8; 2], u8) {
        let wanted = color.map(i32::from);
        let from = |index: usize, to: [i32; 3]| [0, 1, 2].map(|i| to[i] - i32::from(self.0[index][i]));
        let nearest = |to| (0..self.0.len()).min_by_key(|&index| dot(from(index, to), from(index, to))).unwrap_or(0);
        let first = nearest(wanted);
        let error = from(first, wanted);
        let second = nearest([0, 1, 2].map(|i| wanted[i] + 2 * error[i]));
        let step = from(first, self.0[second].map(i32::from));
        ([first as u8, second as u8], (64 * dot(error, step) / dot(step, step).max(1)).clamp(0, 64) as u8)
    }
}

fn dot(a: [i32; 3], b: [i32; 3]) -> i32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Bayer's pattern, from 0 to 63.
pub(crate) fn threshold(x: usize, y: usize) -> u8 {
    (0..3).fold(0, |level, bit| level << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1) as u8
}

/// Distinct colours with their weights.
struct Group<'a> {
    colors: &'a mut [(Rgb, i64)],
    mean: Rgb,
    /// The channel in which they differ most, and their squared distances from the mean in it.
    channel: usize,
    spread: i64,
}

impl<'a> Group<'a> {
    fn new(colors: &'a mut [(Rgb, i64)]) -> Self {
        let sum = |term: &dyn Fn(Rgb) -> i64| colors.iter().map(|&(color, weight)| term(color) * weight).sum::<i64>();
        let total = sum(&|_| 1).max(1);
        let mean = [0, 1, 2].map(|i| ((sum(&|color| color[i].into()) + total / 2) / total) as u8);
        let spreads = [0, 1, 2].map(|i| (sum(&|color| i64::from(color[i].abs_diff(mean[i])).pow(2)), i));
        let (spread, channel) = spreads.into_iter().max().unwrap_or_default();
        Self { colors, mean, channel, spread }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image(pixel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
        Image::new(256, 256, (0..256 * 256).flat_map(|i| pixel(i % 256, i / 256)).collect()).unwrap()
    }

    fn reduce(image: &Image) -> Vec<Option<Rgb>> {
        let palette = Palette::new(Palette::sample(image).collect());
        palette.dither(image).into_iter().map(|index| palette.colors().get(usize::from(index)).copied()).collect()
    }

    #[test]
    fn few_colours_are_kept_exactly() {
        let image = image(|x, y| [(x % 15 * 17) as u8, (y % 17) as u8, 7, if x == y { 0 } else { 255 }]);
        let expected =
            image.pixels().iter().map(|&[red, green, blue, alpha]| (alpha > 0).then_some([red, green, blue]));
        assert!(reduce(&image).into_iter().eq(expected));
        assert!(reduce(&Image::blank(3, 3)).iter().all(Option::is_none));
    }

    #[test]
    fn a_gradient_keeps_its_local_mean_and_so_has_no_bands() {
        let reduced = reduce(&image(|x, y| [x as u8, y as u8, 0, 255]));
        // With 16 levels between colours, bands would be off by 4 on average.
        let error = |(x, y): (usize, usize)| {
            let sum: u32 =
                (0..8).flat_map(|dy| [0, 1].map(|dx| u32::from(reduced[(y + dy) * 256 + x + dx].unwrap()[0]))).sum();
            (f64::from(sum) / 16.0 - (x as f64 + 0.5)).abs()
        };
        let errors: Vec<f64> = (16..240).flat_map(|x| (16..232).step_by(8).map(move |y| (x, y))).map(error).collect();
        assert!(errors.iter().sum::<f64>() / (errors.len() as f64) < 2.0);
    }
}
