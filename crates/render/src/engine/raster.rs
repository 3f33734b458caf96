//! The tile rasterizer as an engine. If the build has the path tracer, its rays are lent to the glass.

use stenope_core::{FloatImage, Image};
use stenope_raster::{Rasterizer, Shot};

use super::{Engine, EngineError, eye_dome};
use crate::cache::AssetCache;
use crate::frame::{Frame, PreparedFrame};
use crate::plan::RenderPlan;

pub(super) struct RasterEngine<'a> {
    rasterizer: Rasterizer,
    plan: RenderPlan,
    cache: &'a AssetCache,
}

impl<'a> RasterEngine<'a> {
    pub(super) fn new(plan: &RenderPlan, cache: &'a AssetCache) -> Self {
        Self { rasterizer: Rasterizer::new(plan.raster_settings(), plan.level), plan: plan.clone(), cache }
    }
}

impl Engine for RasterEngine<'_> {
    fn render(&mut self, frame: &PreparedFrame, recycled: Option<Image>) -> Result<Frame<Image>, EngineError> {
        let (mut image, shows_model) =
            with_shot(frame, &self.plan, self.cache, |shot| self.rasterizer.draw(shot, recycled));
        // An sRGB level is about the square root of its light.
        eye_dome::shade(frame, &self.plan, image.pixels_mut(), |pixel, share| {
            pixel[..3].iter_mut().for_each(|level| *level = (f32::from(*level) * share.sqrt() + 0.5) as u8);
        });
        Ok(Frame::new(image, shows_model))
    }

    fn render_hdr(&mut self, frame: &PreparedFrame) -> Result<Frame<FloatImage>, EngineError> {
        let (mut radiance, shows_model) =
            with_shot(frame, &self.plan, self.cache, |shot| self.rasterizer.draw_hdr(shot));
        eye_dome::shade(frame, &self.plan, radiance.pixels_mut(), |pixel, share| {
            pixel[..3].iter_mut().for_each(|light| *light *= share);
        });
        Ok(Frame::new(radiance, shows_model))
    }
}

/// Calls `draw` with the frame as the rasterizer takes it.
#[cfg(feature = "trace")]
pub(crate) fn with_shot<R>(
    frame: &PreparedFrame,
    plan: &RenderPlan,
    cache: &AssetCache,
    draw: impl FnOnce(Shot) -> R,
) -> R {
    use stenope_core::budget::Reservation;
    use stenope_shade::{FrameWindow, GlassPixels};
    use stenope_trace::{RayScene, Settings, trace_glass};

    /// For more primitives than this, building a BVH would take far longer than drawing them.
    const MAX_PRIMITIVES: usize = 4_000_000;
    let PreparedFrame { scene, bare_scene, materials, camera, .. } = frame;
    let primitives =
        || bare_scene.instances().len() + bare_scene.distinct_meshes().map(|mesh| mesh.primitives()).sum::<usize>();
    let trace = |behind: &FrameWindow, glass: &GlassPixels| {
        let raster = plan.raster_settings();
        let settings = Settings {
            samples: if raster.samples == stenope_raster::Samples::One { 1 } else { 4 },
            background: raster.background,
            point_size: raster.point_size,
            line_width: raster.line_width,
            ..Settings::plain(behind.frame_size())
        };
        let _memory = Reservation::new(primitives() * crate::memory::PER_TRACED_TRIANGLE as usize);
        let rays = RayScene::without_emitters(bare_scene.clone(), materials, camera, &settings, &cache.bvhs);
        trace_glass((&rays, camera), materials.settings(), &settings, behind, glass, plan.level)
    };
    // The rays know nothing of fog, or of splats.
    let is_traced =
        frame.has_glass() && scene.fog.is_none() && bare_scene.splats() == 0 && primitives() <= MAX_PRIMITIVES;
    draw(Shot { glass_tracer: is_traced.then_some(&trace), ..untraced_shot(frame) })
}

/// Calls `draw` with the frame as the rasterizer takes it.
#[cfg(not(feature = "trace"))]
pub(crate) fn with_shot<R>(frame: &PreparedFrame, _: &RenderPlan, _: &AssetCache, draw: impl FnOnce(Shot) -> R) -> R {
    draw(untraced_shot(frame))
}

fn untraced_shot(frame: &PreparedFrame) -> Shot<'_> {
    Shot { prepasses: frame.prepasses.as_deref(), ..Shot::new(&frame.scene, &frame.materials, &frame.camera) }
}
