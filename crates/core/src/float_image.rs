//! Pictures of linear light, of any strength.

use glam::Vec4;
use rayon::prelude::*;

use crate::MAX_SIDE;

/// RGBA pixels, row by row from the top left. Each side is from 1 to [`MAX_SIDE`].
#[derive(Clone, PartialEq)]
pub struct FloatImage {
    size: [u32; 2],
    pixels: Vec<[f32; 4]>,
}

impl FloatImage {
    /// All zero, with its sides held to the valid range.
    pub fn blank(size: [u32; 2]) -> Self {
        let size = size.map(|side| side.clamp(1, MAX_SIDE));
        Self { size, pixels: vec![[0.0; 4]; size[0] as usize * size[1] as usize] }
    }

    /// Each pixel from its column and row, on all threads.
    pub fn from_fn(size: [u32; 2], pixel: impl Fn([u32; 2]) -> Vec4 + Sync) -> Self {
        let mut image = Self::blank(size);
        image.pixels.par_chunks_mut(image.size[0] as usize).with_min_len(16).enumerate().for_each(|(y, row)| {
            row.iter_mut().zip(0..).for_each(|(value, x)| *value = pixel([x, y as u32]).into());
        });
        image
    }

    /// Pixels in a row.
    #[inline]
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// Rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// One pixel.
    #[inline]
    pub fn at(&self, x: u32, y: u32) -> Vec4 {
        self.pixels[y as usize * self.size[0] as usize + x as usize].into()
    }

    /// All the pixels.
    #[inline]
    pub fn pixels(&self) -> &[[f32; 4]] {
        &self.pixels
    }

    /// All the pixels, to draw on.
    pub fn pixels_mut(&mut self) -> &mut [[f32; 4]] {
        &mut self.pixels
    }
}

impl std::fmt::Debug for FloatImage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "FloatImage({}x{})", self.width(), self.height())
    }
}
