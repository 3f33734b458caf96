//! Scenes to pictures, by tiles. Read [`reference`] first: it finds the same surfaces in one page.
//!
//! A frame has two parallel steps, and stores no vertex or triangle between them:
//!
//! 1. `bins` finds the tiles that each run of 64 triangles touches.
//! 2. Each tile, in its core's cache, takes its runs from near to far and skips those already hidden. `setup` projects
//!    the others, and `cover` finds their samples, which `visibility` keeps as a depth and a triangle's number.
//!    Only then does `paint` shade each visible triangle once for each pixel, and `canvas` write the bytes.
//!
//! A run on the border of two tiles is projected twice. That costs less than writing triangles to memory and
//! reading them back, and a hidden run is never projected at all.
//!
//! This crate is internal and may change in any release. Use `stenope`.

mod bins;
mod canvas;
mod clip;
mod cover;
mod cutout;
mod grid;
mod interpolate;
mod paint;
pub mod reference;
mod setup;
mod stroke;
#[cfg(test)]
mod tests;
mod view;
mod visibility;

use std::sync::Mutex;

use rayon::prelude::*;
use stenope_core::simd::{Level, dispatch};
use stenope_core::{Camera, Image, Scene};
use stenope_shade::{Materials, Shader};

use bins::Bins;
pub use canvas::Background;
use canvas::{Canvas, Output};
pub use grid::Samples;
use paint::Sums;
pub use view::View;
use visibility::Visibility;

/// What stays the same from frame to frame.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Pixels across and down.
    pub size: [u32; 2],
    /// Where each pixel is tested for coverage.
    pub samples: Samples,
    /// The diameter of points in pixels, if it is not to follow their spacing.
    pub point_size: Option<f32>,
}

/// Draws frames of one size, reusing its memory from each to the next.
pub struct Rasterizer {
    level: Level,
    settings: Settings,
    picture: Image,
    /// No frame has been drawn yet, so empty tiles need not be touched.
    blank: bool,
    bins: Bins,
    workers: Vec<(Visibility, Sums)>,
}

impl Rasterizer {
    /// A rasterizer that uses this instruction set.
    pub fn new(settings: Settings, level: Level) -> Self {
        let picture = Image::blank(settings.size[0], settings.size[1]);
        Self { level, settings, picture, blank: true, bins: Bins::default(), workers: Vec::new() }
    }

    /// Draws one frame, and tells whether anything shows in it. `materials` must have been prepared from `scene`.
    pub fn draw(&mut self, scene: &Scene, materials: &Materials, camera: &Camera, background: Background) -> bool {
        let view = View::new(scene, materials, camera, &self.settings);
        let shader = Shader::new(materials, scene, &view.space);
        let output = Output::new(background, materials.look(), std::mem::take(&mut self.blank));
        self.bins.fill(self.level, &view);
        self.workers.resize_with(rayon::current_num_threads(), Default::default);

        let (level, bins) = (self.level, &self.bins);
        let tiles = Mutex::new(Canvas::tiles(&mut self.picture, &output));
        let next_tile = || tiles.lock().ok()?.next();
        self.workers
            .par_iter_mut()
            .with_max_len(1)
            .map(|(visibility, sums)| {
                let (mut entries, mut shows) = (Vec::new(), false);
                while let Some(mut canvas) = next_tile() {
                    bins.nearest_first(canvas.tile, &mut entries);
                    if entries.is_empty() {
                        canvas.clear();
                        continue;
                    }
                    dispatch!(level, simd => {
                        visibility.draw(simd, &view, canvas.tile, &entries);
                        paint::tile(simd, &view, &shader, visibility, sums, &mut canvas);
                    });
                    shows |= canvas.shows_something;
                }
                shows
            })
            .reduce(|| false, |a, b| a | b)
    }

    /// The last frame.
    pub fn picture(&self) -> &Image {
        &self.picture
    }

    /// The last frame, without a copy.
    pub fn into_picture(self) -> Image {
        self.picture
    }
}
