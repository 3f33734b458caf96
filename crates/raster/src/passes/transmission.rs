//! Screen-space refraction: the scene is drawn without its glass, and glass samples a mip chain of that image.
//! A [`GlassTracer`] can follow each pixel's ray through all the glass first, to find where in that image it ends.
//!
//! Only as much of the image is drawn as the glass can show.

use stenope_core::MinMax;
use stenope_core::budget::Reservation;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_shade::{
    Background, FrameWindow, GlassBackdrop, GlassPixels, OutputTransform, Rgba, SceneQueries, Shader, TracedGlass,
};

use crate::layout::{Rect, Samples};
use crate::pass_policy::PassPolicy;
use crate::passes::color;
use crate::passes::depth::{DepthMap, FAR, Projector};
use crate::scheduler::TileScheduler;
use crate::settings::Settings;
use crate::view::View;

/// An image with a longer side than this gets a buffer at a fraction of its size.
const MAX_SIDE: u32 = 2048;

/// Finds what lies beneath the nearest glass in each pixel. It is given the scene without its glass, and where the glass is.
pub type GlassTracer<'a> = &'a (dyn Fn(&FrameWindow, &GlassPixels) -> TracedGlass + Sync);

/// The radiance behind the glass, at every level of blur.
pub(super) struct TransmissionBuffer {
    projector: Projector,
    behind: FrameWindow,
    /// The light and the backdrop's share, as the [`GlassTracer`] found them.
    traced: Option<[FrameWindow; 2]>,
    _memory: Reservation,
}

impl TransmissionBuffer {
    /// Renders the buffer, unless no glass is in view. The shader is borrowed mutably only to switch its tone mapping off
    /// meanwhile.
    pub(super) fn new(
        scheduler: &mut TileScheduler,
        view: &View,
        shader: &mut Shader,
        queries: &(impl SceneQueries + Sync),
        settings: &Settings,
        tracer: Option<GlassTracer>,
    ) -> Option<Self> {
        let divisor = settings.size[0].max(settings.size[1]).div_ceil(MAX_SIDE);
        let size = settings.size.map(|side| side.div_ceil(divisor));
        let samples = if settings.samples == Samples::One { Samples::One } else { Samples::Four };
        let opaque = view.for_pass(PassPolicy::OPAQUE, &view.camera, &Settings { size, samples, ..*settings });
        let glass = view.for_pass(PassPolicy::GLASS, &view.camera, &Settings { size, ..*settings });
        let glass_bounds = scheduler.bounds(&glass)?.grown(2).intersect(glass.pixels);

        let distortions = view.scene.parts.iter().map(|part| view.materials.distortion(part.material));
        let (bends, max_blur) = distortions.fold((false, 0.0), |all, own| (all.0 | own.0, own.1.at_least(all.1)));
        let shown = match bends {
            false => glass_bounds,
            true if shader.has_fog => opaque.pixels,
            true => scheduler.bounds(&opaque).unwrap_or(glass_bounds),
        };
        let shown = shown.grown(FrameWindow::reach(size, max_blur)).intersect(opaque.pixels);
        let traced_area = if tracer.is_some() { glass_bounds.area() } else { 0 };
        let _memory = Reservation::new((2 * shown.area() + 3 * traced_area) as usize * size_of::<[f32; 4]>());

        let output_transform = std::mem::replace(&mut shader.output_transform, OutputTransform::Raw);
        // Where the buffer is transparent, glass looks the backdrop up itself, in the refracted direction.
        let (image, _) = color::render_hdr(scheduler, &opaque.cropped(shown), shader, queries, Background::TRANSPARENT);
        shader.output_transform = output_transform;
        let behind = FrameWindow::new(image, shown.min, size, max_blur);
        let traced = tracer.map(|trace| {
            let TracedGlass { light, backdrop_share } = trace(&behind, &glass_pixels(scheduler, &glass, glass_bounds));
            [light, backdrop_share].map(|image| FrameWindow::new(image, glass_bounds.min, size, 0.0))
        });
        Some(Self { projector: Projector::new(&opaque, view), behind, traced, _memory })
    }

    /// The premultiplied radiance where a view-space point projects, with a blur from 0 to 1.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(&self, point: &V3<S>, blur: F<S>) -> Rgba<S> {
        self.behind.sample(self.projector.project_same_camera(*point).at, blur)
    }

    /// The tracer's result where a view-space point projects.
    #[inline(always)]
    pub(super) fn traced<S: Simd>(&self, point: &V3<S>, backdrop: GlassBackdrop) -> Option<Rgba<S>> {
        let [light, backdrop_share] = self.traced.as_ref()?;
        let (at, blur) = (self.projector.project_same_camera(*point).at, F::splat(point.x.simd, 0.0));
        let mut found = light.sample(at, blur);
        if backdrop.radiance() != Vec3::ZERO {
            found.rgb += backdrop_share.sample(at, blur).rgb * backdrop.radiance();
        }
        Some(found)
    }
}

fn glass_pixels(scheduler: &mut TileScheduler, glass: &View, bounds: Rect) -> GlassPixels {
    let mut centres = glass.cropped(bounds);
    centres.samples = Samples::One;
    let has_glass = DepthMap::new(scheduler, &centres, glass).distances.iter().map(|&it| it < FAR).collect();
    GlassPixels { corner: bounds.min, size: bounds.size(), has_glass }
}
