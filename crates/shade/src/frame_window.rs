//! Rectangles of a frame, which are all that the passes for glass draw and trace.

use stenope_core::simd::*;
use stenope_core::{FloatImage, unroll};

use crate::fragments::Rgba;
use crate::texture::pyramid::Pyramid;

/// The premultiplied radiance in a rectangle of a frame, at several levels of blur.
pub struct FrameWindow {
    pyramid: Pyramid,
    /// The rectangle's top left pixel.
    corner: [i32; 2],
    frame_size: [u32; 2],
}

impl FrameWindow {
    /// Prepares the levels for any blur up to `max_blur`. The image's top left pixel lies at `corner` in the frame.
    pub fn new(image: FloatImage, corner: [i32; 2], frame_size: [u32; 2], max_blur: f32) -> Self {
        Self { pyramid: Pyramid::from_frame(image, Self::halvings(frame_size, max_blur)), corner, frame_size }
    }

    /// How many pixels away a blur still reads.
    pub fn reach(frame_size: [u32; 2], blur: f32) -> i32 {
        4 << Self::halvings(frame_size, blur)
    }

    fn halvings(frame_size: [u32; 2], blur: f32) -> usize {
        (blur * last_level(frame_size)).ceil() as usize
    }

    /// The size of the whole frame.
    pub fn frame_size(&self) -> [u32; 2] {
        self.frame_size
    }

    /// The radiance at a position in the frame's pixels, with a blur from 0 to 1.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, at: [F<S>; 2], blur: F<S>) -> Rgba<S> {
        let size = self.pyramid.size();
        let at = unroll!(axis in [0, 1] => (at[axis] - self.corner[axis] as f32) / size[axis] as f32);
        self.pyramid.sample(blur * last_level(self.frame_size), at)
    }
}

/// The level at which the whole frame is one texel, which a blur of 1 stands for.
#[inline(always)]
fn last_level([width, height]: [u32; 2]) -> f32 {
    width.max(height).next_power_of_two().ilog2() as f32
}

/// A rectangle of a frame that holds all its glass.
pub struct GlassPixels {
    /// The rectangle's top left pixel.
    pub corner: [i32; 2],
    /// Its width and height.
    pub size: [u32; 2],
    /// Whether each of its pixels has glass at its centre.
    pub has_glass: Vec<bool>,
}

/// What rays found beneath the nearest glass in each of the [`GlassPixels`]. The backdrop's colour is left open, so that one
/// tracing serves for several.
pub struct TracedGlass {
    /// The radiance without the backdrop's own, premultiplied by the share of the pixel's rays that met glass.
    pub light: FloatImage,
    /// The factor for the backdrop's radiance, premultiplied in the same way.
    pub backdrop_share: FloatImage,
}
