//! The colour pass: visibility and then deferred shading, for every tile.

use stenope_core::simd::dispatch;
use stenope_core::{FloatImage, parallel};
use stenope_shade::{Background, OutputTransform, SceneQueries, Shader};

use crate::framebuffer::tile_view::TileView;
use crate::scheduler::{TileScheduler, Worker};
use crate::shading::TileShader;
use crate::shading::resolve::{OutputFormat, Pixels, TileResolver};
use crate::view::View;

/// Draws the view into `pixels`, and returns whether anything shows in it.
pub(crate) fn render<'a, T: Send + 'a>(
    scheduler: &mut TileScheduler,
    view: &View,
    shader: &Shader,
    queries: &(impl SceneQueries + Sync),
    output: &OutputFormat,
    pixels: &'a mut [T],
) -> bool
where
    Pixels<'a>: From<TileView<'a, T>>,
{
    let level = scheduler.level;
    scheduler.for_each_tile(view, pixels, |Worker { visibility, scratch }, tile_queue| {
        dispatch!(level, simd => {
            let mut tile_shader = TileShader::new(simd, TileResolver::new(view, shader, output), queries, scratch, &());
            while let Some((tile_view, entries)) = tile_queue.take() {
                tile_shader.resolver.begin_tile(tile_view);
                if !(entries.is_empty() && tile_shader.resolver.clear()) {
                    visibility.draw(simd, view, tile_shader.resolver.tile, entries);
                    tile_shader.shade_tile(simd, visibility);
                }
            }
            tile_shader.resolver.has_coverage
        })
    })
}

/// Draws the view into a new HDR image, and returns whether anything shows in it. The shader must not tone map.
pub(crate) fn render_hdr(
    scheduler: &mut TileScheduler,
    view: &View,
    shader: &Shader,
    queries: &(impl SceneQueries + Sync),
    background: Background,
) -> (FloatImage, bool) {
    let mut image = FloatImage::blank(view.pixels.max.map(|last| last as u32 + 1));
    let output = OutputFormat::new(background, view.materials.settings(), true);
    let has_coverage = render(scheduler, view, shader, queries, &output, image.pixels_mut());
    parallel::update(image.pixels_mut().as_flattened_mut(), 1 << 16, |_, value| {
        *value = OutputTransform::decompress_hdr(*value);
    });
    (image, has_coverage)
}
