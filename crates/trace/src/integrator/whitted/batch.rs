//! The rays of one task, on their way from the camera through all the glass.

use std::num::NonZeroU32;

use fearless_simd_macros::simd;
use stenope_core::glam::{Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{MinMax, each};
use stenope_shade::{FrameWindow, GlassPixels, Opacity, Rgba};

use crate::accel::stream::RayStream;
use crate::integrator::context::FrameContext;
use crate::integrator::interaction::SurfaceInteractions;
use crate::integrator::material_queues::MaterialQueues;
use crate::ray::{Hit, Ray};
use crate::ray_scene::ShadingKey;

/// A ray that has met this many surfaces takes its light from what lies straight ahead.
const MAX_SURFACES: u32 = 20;
/// A ray that is mirrored more often than this is trapped, as in a thin wall. Its way is chaotic and would show as grain,
/// so it takes the mean light around it.
const MAX_REFLECTIONS: u8 = 4;
/// It counts as bent by the angle with this cosine, at which the backdrop gives about a third of the light.
const TRAPPED_COS_BEND: f32 = 0.72;
/// From this blur on, a ray ends where it leaves the glass, so that the rasterizer's image is blurred evenly.
const FROSTED: f32 = 0.15;

/// A camera ray on its way through glass.
#[derive(Clone, Copy)]
struct Sight {
    ray: Ray,
    hit: Hit,
    /// The direction in which it left the camera.
    line_of_sight: Vec3,
    throughput: Vec3,
    /// −1 for red light, 1 for blue, and 0 for green or white.
    band: f32,
    /// The blur of the roughest surface so far.
    blur: f32,
    /// One plus the index of the material whose volume it is in, if any.
    medium: Option<NonZeroU32>,
    /// The least that it keeps if it never finds its way out of that volume, as behind a mesh that is only one sheet.
    min_transmittance: Vec3,
    reflections: u8,
    has_met_glass: bool,
    is_bent: bool,
    /// An index into [`Batch::sums`].
    pixel: u16,
}

impl Sight {
    #[inline(always)]
    fn is_trapped(&self) -> bool {
        self.reflections > MAX_REFLECTIONS
    }
}

/// The rays of one task.
pub(super) struct Batch<'a> {
    frame: &'a FrameContext<'a>,
    behind: &'a FrameWindow,
    glass: &'a GlassPixels,
    sums: &'a mut [[f32; 4]],
    /// The sums of the backdrop's share.
    shares: &'a mut [[f32; 4]],
    sights: Vec<Sight>,
    /// The rays that go on to another surface.
    next: Vec<Sight>,
    /// The rays that have left the scene or reached something that is not glass.
    ended: Vec<Sight>,
}

impl<'a> Batch<'a> {
    /// A batch that adds its light to `sums`, and the backdrop's share to `shares`.
    pub(super) fn new(
        frame: &'a FrameContext<'a>,
        behind: &'a FrameWindow,
        glass: &'a GlassPixels,
        sums: &'a mut [[f32; 4]],
        shares: &'a mut [[f32; 4]],
    ) -> Self {
        Self { frame, behind, glass, sums, shares, sights: Vec::new(), next: Vec::new(), ended: Vec::new() }
    }

    /// Traces a ray at each offset within each pixel. The sums start at the pixel `first`.
    #[simd]
    pub(super) fn trace<S: Simd>(&mut self, simd: S, first: usize, pixels: &[usize], offsets: &[[f32; 2]]) {
        let scene = self.frame.scene;
        self.generate_rays(simd, first, pixels, offsets);
        let mut surface = SurfaceInteractions::new(simd, false);
        let (mut queues, mut stream) = (MaterialQueues::default(), RayStream::default());
        for _ in 0..MAX_SURFACES {
            stream.load(self.sights.iter().map(|sight| (&sight.ray, sight.hit, f32::INFINITY)));
            scene.bvh.next_hits(simd, &mut stream);
            for ((sight, hit), index) in self.sights.iter_mut().zip(stream.hits()).zip(0u16..) {
                sight.hit = *hit;
                if sight.hit.is_some() {
                    queues.push(scene.key_index(scene.bvh.instance_index(&sight.hit)), index);
                } else {
                    self.ended.push(Sight { throughput: sight.throughput * sight.min_transmittance, ..*sight });
                }
            }
            queues.drain(|key, packet| self.meet(simd, &scene.shading_keys[key], packet, &mut surface));
            std::mem::swap(&mut self.sights, &mut self.next);
            self.next.clear();
        }
        let mut ended = std::mem::take(&mut self.ended);
        ended.append(&mut self.sights);
        ended.retain(|sight| sight.has_met_glass);
        ended.chunks(LANES).for_each(|packet| self.shade_ends(simd, packet));
    }

    #[inline(always)]
    fn generate_rays<S: Simd>(&mut self, simd: S, first: usize, pixels: &[usize], offsets: &[[f32; 2]]) {
        let FrameContext { scene, camera, .. } = self.frame;
        let (width, [left, top]) = (self.glass.size[0] as usize, self.glass.corner.map(|at| at as f32));
        let has_dispersion = scene.materials.has_dispersion();
        let bands: &[_] =
            if has_dispersion { &[(-1.0, Vec3::X), (0.0, Vec3::Y), (1.0, Vec3::Z)] } else { &[(0.0, Vec3::ONE)] };
        for (packet, offset) in pixels.chunks(LANES).flat_map(|packet| offsets.iter().map(move |it| (packet, it))) {
            let mut position = [F::splat(simd, 0.0); 2];
            for (lane, pixel) in packet.iter().enumerate() {
                position[0][lane] = (pixel % width) as f32 + left + offset[0];
                position[1][lane] = (pixel / width) as f32 + top + offset[1];
            }
            let (origin, direction) = camera.generate_ray(position, None);
            let near = (-camera.near / direction.dot_uniform(camera.axes.z_axis)).at_least(0.0);
            for (lane, pixel) in packet.iter().enumerate() {
                self.sights.extend(bands.iter().map(|&(band, throughput)| Sight {
                    ray: Ray { origin: origin.lane(lane), direction: direction.lane(lane) },
                    hit: Hit::at(near[lane]),
                    line_of_sight: direction.lane(lane),
                    throughput,
                    band,
                    blur: 0.0,
                    medium: None,
                    min_transmittance: Vec3::ONE,
                    reflections: 0,
                    has_met_glass: false,
                    is_bent: false,
                    pixel: (pixel - first) as u16,
                }));
            }
        }
    }

    /// Takes a packet of rays past the surfaces that they hit, or ends them there.
    #[simd]
    #[inline(never)]
    fn meet<S: Simd>(&mut self, simd: S, key: &ShadingKey, packet: &[u16], surface: &mut SurfaceInteractions<S>) {
        let FrameContext { scene, lights, .. } = self.frame;
        let sights = || packet.iter().map(|&index| &self.sights[usize::from(index)]);
        let base = surface.load(scene, key, sights().map(|sight| (&sight.ray, &sight.hit)));
        let zero = F::splat(simd, 0.0);
        let (mut band, mut blur) = (zero, zero);
        let [mut line_of_sight, mut log_transmittance] = [V3::broadcast(zero); 2];
        let mut stopped = 0u64;
        for (lane, sight) in sights().enumerate() {
            (band[lane], blur[lane]) = (sight.band, sight.blur);
            line_of_sight.set_lane(lane, sight.line_of_sight);
            log_transmittance.set_lane(lane, surface.log_transmittance(scene, lane, sight.medium, sight.hit.distance));
            let min_alpha = match key.opacity {
                Opacity::Opaque => f32::NEG_INFINITY,
                Opacity::Cutout(cutoff) => cutoff,
                Opacity::Blended if key.is_transmissive => 0.01,
                // Along a straight ray, the rasterizer's image has blended it already.
                Opacity::Blended => {
                    if sight.is_bent {
                        0.5
                    } else {
                        0.99
                    }
                }
            };
            let is_culled = !sight.is_bent && surface.is_backface.test(lane) && surface.is_single_sided(scene, lane);
            if is_culled || base.alpha[lane] < min_alpha {
                self.next.push(*sight);
            } else {
                stopped |= 1 << lane;
            }
        }
        let kept = each!(power in log_transmittance => exp2(power.at_least(-40.0)));
        let bsdf = if key.is_transmissive {
            scene.materials.bsdf(key.group, base.rgb, surface.is_backface, &surface.fragments)
        } else {
            None
        };
        let Some((bsdf, Some(onward))) = bsdf.as_ref().map(|bsdf| (bsdf, bsdf.refraction(band))) else {
            for lane in set_bits(stopped) {
                let sight = self.sights[usize::from(packet[lane])];
                self.ended.push(Sight {
                    throughput: sight.throughput * kept.lane(lane).max(sight.min_transmittance),
                    ..sight
                });
            }
            return;
        };

        let blur = blur.at_least(onward.blur);
        let crosses = onward.reflectance.simd_lt(0.5);
        let weaker_share = onward.reflectance.at_most(1.0 - onward.reflectance);
        let [mut found, mut backdrop_share] = [V3::broadcast(zero); 2];
        if onward.inside.any_true() {
            // A reflected ray would cross the volume again, and lose about as much as on its way here.
            let weaker = V3::select(crosses, onward.reflected, onward.refracted);
            let weight = V3::select(crosses, kept, V3::broadcast(zero + 1.0)) * weaker_share;
            let (light, share) = self.beyond(weaker, weaker.dot(line_of_sight), blur);
            (found, backdrop_share) = (light * weight, weight * onward.inside.select(share, zero));
        }
        if sights().enumerate().any(|(lane, sight)| sight.has_met_glass && !onward.inside.test(lane)) {
            found = V3::select(onward.inside, found, lights.unshadowed(&surface.fragments.position, bsdf));
        }
        let (origin, direction) =
            (surface.ray_origin(crosses), V3::select(crosses, onward.refracted, onward.reflected));
        for lane in set_bits(stopped) {
            let sight = self.sights[usize::from(packet[lane])];
            let mut throughput = sight.throughput * kept.lane(lane);
            if sight.has_met_glass {
                self.add(sight.pixel, throughput * found.lane(lane), throughput * backdrop_share.lane(lane));
                throughput *= onward.transmittance.lane(lane) * (1.0 - weaker_share[lane]);
            } else {
                // The rasterizer shades the first surface itself.
                self.sums[usize::from(sight.pixel)][3] += sight.throughput.element_sum() / 3.0;
            }
            let medium = match (onward.is_straight || !crosses.test(lane), surface.is_backface.test(lane)) {
                (true, _) => sight.medium,
                (false, true) => None,
                (false, false) => NonZeroU32::new(surface.materials[lane] as u32 + 1),
            };
            let next = Sight {
                ray: Ray { origin: origin.lane(lane), direction: direction.lane(lane) },
                hit: Hit::at(0.0),
                throughput,
                blur: blur[lane],
                medium,
                min_transmittance: self.stated_transmittance(medium, surface, lane),
                reflections: sight.reflections + u8::from(!crosses.test(lane)),
                has_met_glass: true,
                is_bent: sight.is_bent || !onward.is_straight,
                ..sight
            };
            if throughput.max_element() > 2e-3 && next.ray.direction.is_finite() {
                if next.is_trapped() { &mut self.ended } else { &mut self.next }.push(next);
            }
        }
    }

    /// The share of the light that crosses the thickness which a medium's material states, at the scale of a lane's mesh.
    fn stated_transmittance<S: Simd>(
        &self,
        medium: Option<NonZeroU32>,
        surface: &SurfaceInteractions<S>,
        lane: usize,
    ) -> Vec3 {
        let scene = self.frame.scene;
        let Some(material) = medium.map(|medium| medium.get() as usize - 1) else { return Vec3::ONE };
        let Some(rate) = scene.materials.absorption(material).filter(|&rate| rate != Vec3::ZERO) else {
            return Vec3::ONE;
        };
        let matrix = scene.bvh.instance(surface.primitives[lane].instance as usize).matrix;
        let scale = libm::cbrtf(matrix.determinant().abs()) * scene.bvh.space().unit as f32;
        (rate * (scene.materials.thickness(material) * scale)).map(libm::exp2f)
    }

    /// Adds the light that rays find at their ends.
    #[simd]
    #[inline(never)]
    fn shade_ends<S: Simd>(&mut self, simd: S, packet: &[Sight]) {
        let [mut origin, mut direction, mut line_of_sight] = [V3::splat(simd, Vec3::Y); 3];
        let [mut distance, mut blur, mut is_in_image, mut is_trapped] = [F::splat(simd, 0.0); 4];
        for (lane, sight) in packet.iter().enumerate() {
            origin.set_lane(lane, sight.ray.origin);
            direction.set_lane(lane, sight.ray.direction);
            line_of_sight.set_lane(lane, sight.line_of_sight);
            distance[lane] = if sight.hit.is_some() { sight.hit.distance } else { 0.0 };
            blur[lane] = sight.blur;
            is_in_image[lane] = f32::from(sight.hit.is_some() || !sight.is_bent);
            is_trapped[lane] = f32::from(sight.is_trapped());
        }
        let frosted = smoothstep(blur * (1.0 / FROSTED));
        let at = self.frame.camera.project(origin + direction * (distance * (1.0 - frosted)));
        let Rgba { rgb, alpha } = self.behind.sample(at, blur);
        let cos_bend = is_trapped.simd_gt(0.0).select(F::splat(simd, TRAPPED_COS_BEND), direction.dot(line_of_sight));
        let weight = is_in_image.at_least(frosted);
        let (light, share) = self.beyond(direction, cos_bend, blur.at_least(is_trapped));
        let clearness = (1.0 - alpha * weight).at_least(0.0);
        let (radiance, share) = (rgb * weight + light * clearness, share * clearness);
        for (lane, sight) in packet.iter().enumerate() {
            self.add(sight.pixel, sight.throughput * radiance.lane(lane), sight.throughput * share[lane]);
        }
    }

    /// The radiance along a ray that meets nothing more, and the backdrop's share in it.
    #[inline(always)]
    fn beyond<S: Simd>(&self, direction: V3<S>, cos_bend: F<S>, blur: F<S>) -> (V3<S>, F<S>) {
        self.frame.backdrop.split(self.frame.lights.prefiltered(direction, blur), cos_bend)
    }

    #[inline(always)]
    fn add(&mut self, pixel: u16, light: Vec3, backdrop_share: Vec3) {
        /// One brighter ray would fill its whole pixel, and leave a speck.
        const MAX_RADIANCE: f32 = 16.0;
        if light.is_finite() && backdrop_share.is_finite() {
            let (sum, share) = (&mut self.sums[usize::from(pixel)], &mut self.shares[usize::from(pixel)]);
            *sum = (Vec4::from(*sum) + (light / (light.max_element() / MAX_RADIANCE).at_least(1.0)).extend(0.0)).into();
            *share = (Vec4::from(*share) + backdrop_share.extend(0.0)).into();
        }
    }
}
