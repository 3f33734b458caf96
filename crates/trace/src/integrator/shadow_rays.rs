//! Shadow rays, with transmittance through transparent surfaces.
//!
//! An any-hit query settles most rays. A ray that finds a transparent surface starts again, and goes from hit to hit.

use fearless_simd_macros::simd;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_shade::{LightSample, Opacity};

use super::interaction::SurfaceInteractions;
use super::material_queues::MaterialQueues;
use crate::accel::stream::RayStream;
use crate::film::Sample;
use crate::ray::{Hit, Ray};
use crate::ray_scene::{RayScene, ShadingKey};

/// The most transparent surfaces that a path or a shadow ray may pass through.
pub(super) const MAX_TRANSPARENT_LAYERS: u32 = 1024;

/// A packet of shadow rays, which end just short of their lights.
pub(super) struct ShadowRayPacket<S: Simd> {
    origin: V3<S>,
    direction: V3<S>,
    length: F<S>,
    /// A bit for each lane whose light is a delta light.
    is_delta: u64,
}

impl<S: Simd> ShadowRayPacket<S> {
    /// The light was sampled from `position`. The rays start at `origin`, about `ray_offset` away from it.
    #[inline(always)]
    pub(super) fn new(origin: V3<S>, position: V3<S>, ray_offset: F<S>, incident: &LightSample<S>) -> Self {
        let is_finite = incident.distance.simd_lt(1e15);
        let to_light = position - origin + incident.direction * incident.distance;
        let length = to_light.dot(to_light).sqrt();
        Self {
            origin,
            direction: V3::select(is_finite, to_light / length, incident.direction),
            length: is_finite.select(length * 0.9997 - ray_offset * 4.0, incident.distance),
            is_delta: incident.pdf.simd_eq(0.0).to_bitmask(),
        }
    }

    /// Lets the rays pass solid glass, as if their light were a delta light.
    #[inline(always)]
    pub(super) fn pass_glass(&mut self) {
        self.is_delta = u64::MAX;
    }
}

#[derive(Clone, Copy)]
struct ShadowRay {
    ray: Ray,
    length: f32,
    /// The radiance that the ray adds to its sample if nothing more is in the way.
    contribution: Vec3,
    sample: u16,
    /// Whether the light is a delta light. No refracted path can hit one, so its shadow rays pass solid glass too.
    is_delta: bool,
}

impl ShadowRay {
    /// Whether the surface at a hit may let some of the ray's light through.
    #[inline(always)]
    fn may_pass(&self, scene: &RayScene, hit: &Hit) -> bool {
        let instance = scene.bvh.instance_index(hit);
        let key = &scene.shading_keys[scene.key_index(instance)];
        let is_thin = || scene.materials.absorption(scene.bvh.instance(instance).material as usize).is_none();
        key.opacity != Opacity::Opaque || (key.is_transmissive && (self.is_delta || is_thin()))
    }
}

#[derive(Default)]
pub(super) struct ShadowRayQueue {
    /// The rays that have not been traced yet.
    pending: Vec<ShadowRay>,
    /// The rays that are passing through transparent surfaces, each with its latest hit.
    transmitting: Vec<(ShadowRay, Hit)>,
}

impl ShadowRayQueue {
    /// The number of rays that wait to be traced.
    pub(super) fn len(&self) -> usize {
        self.pending.len()
    }

    /// The sample of each of those rays, with its direction and its contribution.
    pub(super) fn waiting(&self) -> impl Iterator<Item = (u16, [Vec3; 2])> {
        self.pending.iter().map(|shadow| (shadow.sample, [shadow.ray.direction, shadow.contribution]))
    }

    /// Queues the ray in one lane of a packet.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, rays: &ShadowRayPacket<S>, lane: usize, contribution: Vec3, sample: u16) {
        let lane = lane % LANES;
        self.pending.push(ShadowRay {
            ray: Ray { origin: rays.origin.lane(lane), direction: rays.direction.lane(lane) },
            length: rays.length[lane],
            contribution,
            sample,
            is_delta: rays.is_delta >> lane & 1 == 1,
        });
    }

    /// Traces all queued rays, and adds the light that gets through to their samples.
    #[simd]
    #[inline(never)]
    pub(super) fn trace<S: Simd>(
        &mut self,
        simd: S,
        scene: &RayScene,
        samples: &mut [Sample],
        queues: &mut MaterialQueues,
        surface: &mut SurfaceInteractions<S>,
        stream: &mut RayStream,
    ) {
        debug_assert!(self.pending.len() <= usize::from(u16::MAX), "the material queues hold 16-bit indices");
        self.transmitting.clear();
        stream.load(self.pending.iter().map(|shadow| (&shadow.ray, Hit::at(0.0), shadow.length)));
        scene.bvh.any_hits(simd, stream);
        for (shadow, hit) in self.pending.iter().zip(stream.hits()) {
            if !hit.is_some() {
                samples[usize::from(shadow.sample)].radiance += shadow.contribution;
            } else if shadow.may_pass(scene, hit) {
                self.transmitting.push((*shadow, Hit::at(0.0)));
            }
        }
        self.pending.clear();
        for _ in 0..MAX_TRANSPARENT_LAYERS {
            if self.transmitting.is_empty() {
                break;
            }
            stream.load(self.transmitting.iter().map(|(shadow, hit)| (&shadow.ray, *hit, shadow.length)));
            scene.bvh.next_hits(simd, stream);
            for (((shadow, hit), next), index) in self.transmitting.iter_mut().zip(stream.hits()).zip(0..) {
                *hit = *next;
                if !hit.is_some() {
                    samples[usize::from(shadow.sample)].radiance += std::mem::take(&mut shadow.contribution);
                } else if shadow.may_pass(scene, hit) {
                    queues.push(scene.key_index(scene.bvh.instance_index(hit)), index);
                } else {
                    shadow.contribution = Vec3::ZERO;
                }
            }
            queues.drain(|key, packet| self.attenuate(simd, scene, &scene.shading_keys[key], packet, surface));
            self.transmitting.retain(|(shadow, _)| shadow.contribution.element_sum() > 1e-7);
        }
    }

    /// Multiplies the contributions of a packet of rays by the transmittance of the surfaces that they hit.
    #[simd]
    #[inline(never)]
    fn attenuate<S: Simd>(
        &mut self,
        simd: S,
        scene: &RayScene,
        key: &ShadingKey,
        packet: &[u16],
        surface: &mut SurfaceInteractions<S>,
    ) {
        let rays = packet.iter().map(|&index| &self.transmitting[usize::from(index)]);
        let base = surface.load(scene, key, rays.map(|(shadow, hit)| (&shadow.ray, hit)));
        let one = F::splat(simd, 1.0);
        let alpha = match key.opacity {
            Opacity::Opaque => one,
            Opacity::Cutout(cutoff) => base.alpha.simd_lt(cutoff).select(one - 1.0, one),
            Opacity::Blended => base.alpha,
        };
        let bsdf = if key.is_transmissive {
            scene.materials.bsdf(key.group, base.rgb, surface.is_backface, &surface.fragments)
        } else {
            None
        };
        let thin_transmittance = bsdf.as_ref().and_then(|bsdf| bsdf.thin_transmittance());
        for (lane, &index) in packet.iter().enumerate() {
            let shadow = &mut self.transmitting[usize::from(index)].0;
            let passes = shadow.is_delta || scene.materials.absorption(surface.materials[lane] as usize).is_none();
            let transmittance = thin_transmittance.filter(|_| passes).map_or(Vec3::ZERO, |packet| packet.lane(lane));
            shadow.contribution *= Vec3::ONE.lerp(transmittance, alpha[lane]);
        }
    }
}
