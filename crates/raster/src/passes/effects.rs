//! The prepasses of a frame, and the shader's queries into them: shadows, ambient occlusion, transmission and fog.
//!
//! A frame pays only for the effects that it uses.

use stenope_core::simd::*;
use stenope_core::{MinMax, Topology, each};
use stenope_shade::{Environment, Fragments, GlassBackdrop, Rgba, SceneQueries, Shader, Veil};

use crate::pass_policy::PassPolicy;
use crate::passes::depth::DepthMap;
use crate::passes::fog::FogMarch;
use crate::passes::shadow::{self, ShadowMap};
use crate::passes::shadow_fit::VisibleRange;
use crate::passes::ssao::AmbientOcclusion;
use crate::passes::transmission::{GlassTracer, TransmissionBuffer};
use crate::scheduler::TileScheduler;
use crate::settings::Settings;
use crate::view::View;

/// The results of the prepasses.
#[derive(Default)]
pub(crate) struct Effects {
    /// One element for each of the shader's lights, or empty if shadows are off.
    shadows: Vec<Option<ShadowMap>>,
    ambient_occlusion: Option<AmbientOcclusion>,
    transmission_buffer: Option<TransmissionBuffer>,
    fog: Option<FogMarch>,
}

impl Effects {
    pub(crate) fn new(
        scheduler: &mut TileScheduler,
        view: &View,
        shader: &mut Shader,
        settings: &Settings,
        tracer: Option<GlassTracer>,
    ) -> Self {
        let materials = view.materials;
        let mut effects = Self { fog: FogMarch::new(view, shader), ..Self::default() };
        let lit = view.scene.parts.iter().filter(|part| materials.is_pbr(part.material));
        if shader.has_fog || lit.clone().any(|part| part.mesh.topology == Topology::Triangles) {
            if settings.ambient_occlusion && !matches!(materials.settings().environment, Environment::None) {
                effects.ambient_occlusion = Some(AmbientOcclusion::new(scheduler, view));
            }
            if settings.shadows && !shader.lights().is_empty() {
                let visible = effects.visible_range(scheduler, view);
                effects.shadows = shadow::render_shadow_maps(scheduler, view, shader.lights(), visible);
            }
        }
        if lit.clone().any(|part| materials.is_transmissive(part.material)) {
            effects.transmission_buffer = TransmissionBuffer::new(scheduler, view, shader, &effects, settings, tracer);
        }
        effects
    }

    /// Returns `None` if the shadow maps may as well cover the whole scene.
    fn visible_range(&self, scheduler: &mut TileScheduler, view: &View) -> Option<VisibleRange> {
        /// Without the occlusion's depth map, one is drawn that has a pixel for this many each way.
        const DIVISOR: u32 = 4;
        match &self.ambient_occlusion {
            _ if !VisibleRange::is_needed(view) => None,
            Some(AmbientOcclusion(depths)) => VisibleRange::of(depths),
            None => {
                let settings = Settings::plain(view.pixels.max.map(|last| (last as u32 / DIVISOR).max(2)));
                VisibleRange::of(&DepthMap::new(
                    scheduler,
                    &view.for_pass(PassPolicy::SSAO, &view.camera, &settings),
                    view,
                ))
            }
        }
    }
}

impl SceneQueries for Effects {
    #[inline(always)]
    fn shadow<S: Simd>(&self, light: usize, to_light: &V3<S>, at: &Fragments<S>) -> F<S> {
        let visibility = match self.shadows.get(light) {
            Some(Some(shadow)) => shadow.visibility(to_light.x.simd, to_light, at),
            _ => F::splat(to_light.x.simd, 1.0),
        };
        match &self.fog {
            Some(fog) => visibility * fog.transmittance(light, &at.position, *to_light),
            None => visibility,
        }
    }

    #[inline(always)]
    fn ambient_occlusion<S: Simd>(&self, at: &Fragments<S>) -> F<S> {
        match &self.ambient_occlusion {
            Some(ambient_occlusion) => ambient_occlusion.at(at.position.x.simd, &at.position),
            None => F::splat(at.position.x.simd, 1.0),
        }
    }

    #[inline(always)]
    fn transmitted<S: Simd>(&self, point: &V3<S>, blur: F<S>) -> Rgba<S> {
        match &self.transmission_buffer {
            Some(buffer) => {
                let seen = buffer.sample(point, blur);
                // The buffer has the fog in front of the glass too, which the glass itself is about to get.
                let Some(veil) = self.veil(point) else { return seen };
                let rgb = each!(channel in seen.rgb - veil.radiance * seen.alpha => channel.at_least(0.0));
                Rgba { rgb: rgb / veil.transmittance.at_least(0.05), ..seen }
            }
            None => Rgba { rgb: V3::broadcast(F::splat(blur.simd, 0.0)), alpha: F::splat(blur.simd, 0.0) },
        }
    }

    #[inline(always)]
    fn refracted<S: Simd>(&self, point: &V3<S>, backdrop: GlassBackdrop) -> Rgba<S> {
        let zero = F::splat(point.x.simd, 0.0);
        match &self.transmission_buffer {
            Some(buffer) => buffer.traced(point, backdrop),
            None => None,
        }
        .unwrap_or(Rgba { rgb: V3::broadcast(zero), alpha: zero })
    }

    #[inline(always)]
    fn veil<S: Simd>(&self, point: &V3<S>) -> Option<Veil<S>> {
        Some(self.fog.as_ref()?.veil(point.x.simd, point, &self.shadows))
    }
}
