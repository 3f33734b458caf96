//! Glass for the rasterizer, by ray tracing without random numbers (Whitted, "An Improved Illumination Model for Shaded
//! Display", 1980).
//!
//! A ray follows the stronger of refraction and reflection through all the glass that it meets, and the weaker one takes
//! its light straight from the environment. Where it reaches anything else, it takes the colour that the rasterizer has
//! drawn there. Each pixel has one ray. One on an edge gets two more, and another two if those disagree with the first.

mod batch;

use stenope_core::budget::checkpoint;
use stenope_core::glam::Vec4;
use stenope_core::simd::*;
use stenope_core::{Camera, FloatImage, parallel};
use stenope_shade::{FrameWindow, GlassPixels, ShadingSettings, TracedGlass};

use self::batch::Batch;
use super::context::FrameContext;
use crate::ray_scene::RayScene;
use crate::settings::Settings;

/// The pixels of one task. With every sample and colour band, their rays fit 16-bit indices.
const PIXELS_PER_TASK: usize = 2048;
/// The positions within a pixel of the further rays, on a rotated grid. The second pair lies across the first.
const SUBSAMPLES: [[[f32; 2]; 2]; 2] = [[[0.125, 0.25], [0.875, 0.75]], [[0.75, 0.125], [0.25, 0.875]]];
/// Two colours differ if a channel does by this share of their sum.
const MAX_CONTRAST: f32 = 0.06;

/// Finds what lies beneath the nearest glass in each pixel.
///
/// `behind` is the scene without its glass, and `glass` tells which pixels are worth a ray. Only if the settings ask
/// for more than one sample do edges get more.
pub fn trace_glass(
    (scene, camera): (&RayScene, &Camera),
    shading: &ShadingSettings,
    settings: &Settings,
    behind: &FrameWindow,
    glass: &GlassPixels,
    level: Level,
) -> TracedGlass {
    let frame = FrameContext::new(scene, shading, camera, settings);
    let trace = |images: &mut [FloatImage; 2], offsets: &[[f32; 2]], is_wanted: &[bool]| {
        let [light, shares] = images.each_mut().map(|image| image.pixels_mut().chunks_mut(PIXELS_PER_TASK));
        parallel::update(&mut Vec::from_iter(light.zip(shares)), 1, |task, (sums, shares)| {
            let first = task * PIXELS_PER_TASK;
            let pixels = Vec::from_iter((first..first + sums.len()).filter(|&pixel| is_wanted[pixel]));
            if !pixels.is_empty() {
                checkpoint();
                let mut batch = Batch::new(&frame, behind, glass, sums, shares);
                dispatch!(level, simd => batch.trace(simd, first, &pixels, offsets));
            }
        });
    };
    let mut images = [(); 2].map(|()| FloatImage::blank(glass.size));
    trace(&mut images, &[[0.5; 2]], &glass.has_glass);
    if settings.samples > 1 {
        refine_edges(&mut images, &glass.has_glass, trace);
    }
    let [light, backdrop_share] = images;
    TracedGlass { light, backdrop_share }
}

/// Gives the pixels on edges more rays. `trace` adds a ray at each offset to the sums of the wanted pixels.
fn refine_edges(
    images: &mut [FloatImage; 2],
    has_glass: &[bool],
    trace: impl Fn(&mut [FloatImage; 2], &[[f32; 2]], &[bool]),
) {
    let width = images[0].width() as usize;
    let is_by_glass = |pixel: usize| {
        let around = [pixel, pixel + 1, pixel + width, pixel.wrapping_sub(1), pixel.wrapping_sub(width)];
        around.into_iter().any(|other| has_glass.get(other) == Some(&true))
    };
    let is_edge = parallel::from_fn(has_glass.len(), PIXELS_PER_TASK, false, |pixel| {
        is_by_glass(pixel) && images.iter().any(|image| is_edge(image, pixel))
    });
    let values = |images: &[FloatImage; 2], pixel: usize| images.each_ref().map(|it| Vec4::from(it.pixels()[pixel]));
    let edges =
        Vec::from_iter((0..is_edge.len()).filter(|&pixel| is_edge[pixel]).map(|pixel| (pixel, values(images, pixel))));
    trace(images, &SUBSAMPLES[0], &is_edge);
    let mut is_unsettled = is_edge;
    for &(pixel, centres) in &edges {
        is_unsettled[pixel] =
            centres.into_iter().zip(values(images, pixel)).any(|(centre, sum)| differ(centre, sum / 3.0));
    }
    trace(images, &SUBSAMPLES[1], &is_unsettled);
    for image in images {
        for &(pixel, _) in &edges {
            let sum = &mut image.pixels_mut()[pixel];
            *sum = sum.map(|channel| channel / if is_unsettled[pixel] { 5.0 } else { 3.0 });
        }
    }
}

fn differ(one: Vec4, other: Vec4) -> bool {
    one != other && (one - other).abs().cmpgt((one + other + 0.05) * MAX_CONTRAST).any()
}

/// A steady gradient needs no more rays, so a pixel is compared with the mean of its neighbours along each axis.
fn is_edge(image: &FloatImage, pixel: usize) -> bool {
    let pixels = image.pixels();
    let own = Vec4::from(pixels[pixel]);
    let at = |index: usize| pixels.get(index).map_or(own, |&other| other.into());
    [1, image.width() as usize]
        .into_iter()
        .any(|step| differ(own, (at(pixel.wrapping_sub(step)) + at(pixel + step)) * 0.5))
}
