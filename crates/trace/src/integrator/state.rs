//! The state of the paths in flight, and the queues that carry them from one stage to the next.

use std::num::NonZeroU32;

use stenope_core::glam::Vec3;
use stenope_core::simd::*;

use super::material_queues::MaterialQueues;
use super::recorder::Recorder;
use super::shadow_rays::ShadowRayQueue;
use crate::accel::stream::RayStream;
use crate::film::{Sample, TILE_SIZE};
use crate::ray::{Hit, Ray};
use crate::sampler::Sampler;

/// With this many samples for each pixel of a tile, a wavefront fits in a core's cache.
pub(crate) const MAX_SAMPLES_PER_PASS: u32 = 16;

// Queues hold 16-bit indices. Fog splits a path in two, and each casts up to three shadow rays in a step.
const _: () = assert!(6 * TILE_SIZE * TILE_SIZE * MAX_SAMPLES_PER_PASS as usize <= u16::MAX as usize);

#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) ray: Ray,
    /// The latest hit along the ray. The search for the next one starts there.
    pub(super) hit: Hit,
    /// The fraction of the radiance along the ray that reaches the camera.
    pub(super) throughput: Vec3,
    /// The solid-angle PDF of the ray's direction, for MIS. It is 0 if light sampling could not have chosen it.
    pub(super) pdf: f32,
    /// The distance back from the ray's origin to where its direction was sampled. Thin walls restart a ray unbent.
    pub(super) prior_distance: f32,
    /// One plus the index of the material whose volume the ray is in, if any.
    pub(super) medium: Option<NonZeroU32>,
    /// Whether the path is still the camera's straight line of sight.
    pub(super) is_camera_ray: bool,
    /// Whether the path has met nothing but glass, and was not mirrored by its outside.
    pub(super) sees_backdrop: bool,
    /// Whether the path scatters in fog at the distance of `hit`, and not at a surface.
    pub(super) is_in_fog: bool,
    /// An index into [`Wavefront::samples`].
    pub(super) sample: u16,
    pub(super) bounces: u16,
}

/// One thread's working memory, which it reuses for every tile.
#[derive(Default)]
pub(crate) struct Wavefront {
    pub(super) paths: Vec<Path>,
    /// The paths that continue to the next step.
    pub(super) next_paths: Vec<Path>,
    pub(super) samples: Vec<Sample>,
    /// The two fields of each sample's [`Sampler`].
    pub(super) sampler_states: Vec<[i32; 2]>,
    pub(super) shadow_rays: ShadowRayQueue,
    pub(super) material_queues: MaterialQueues,
    /// The indices of the paths that hit nothing.
    pub(super) escaped: Vec<u16>,
    /// The indices of the paths that hit the shadow catcher.
    pub(super) on_ground: Vec<u16>,
    /// The indices of the paths that scatter in fog.
    pub(super) in_fog: Vec<u16>,
    /// For each camera ray, the share of its light that fog takes before the first hit.
    pub(super) fog_opacities: Vec<f32>,
    pub(super) stream: RayStream,
    /// The iteration of the wavefront loop, from 1. Unlike a path's bounces, it also counts surfaces passed through.
    pub(super) step: u32,
    /// It is there only while a pixel is explained.
    pub(crate) recorder: Option<Recorder>,
}

impl Wavefront {
    /// Gathers the sampler states of a packet's samples.
    #[inline(always)]
    pub(super) fn sampler<S: Simd>(&self, simd: S, samples: impl Iterator<Item = u16>) -> Sampler<S> {
        let mut sampler = Sampler { pixel_hash: I::splat(simd, 0), reversed_index: I::splat(simd, 0) };
        for (lane, sample) in samples.enumerate() {
            [sampler.pixel_hash[lane % LANES], sampler.reversed_index[lane % LANES]] =
                self.sampler_states[usize::from(sample)];
        }
        sampler
    }
}
