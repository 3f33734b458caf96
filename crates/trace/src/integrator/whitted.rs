//! Glass for the rasterizer, by ray tracing without random numbers (Whitted, "An Improved Illumination Model for Shaded
//! Display", 1980).
//!
//! A ray follows the stronger of refraction and reflection through all the glass that it meets, and the weaker one takes
//! its light straight from the environment. Where it reaches anything else, it takes the colour that the rasterizer has
//! drawn there. Each pixel has one ray. One on an edge gets two more, and another two if those disagree with the first.

use std::num::NonZeroU32;

use fearless_simd_macros::simd;
use stenope_core::budget::checkpoint;
use stenope_core::glam::{Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{Camera, FloatImage, MinMax, each, parallel};
use stenope_shade::{FrameWindow, GlassPixels, Opacity, Rgba, ShadingSettings, TracedGlass};

use super::context::FrameContext;
use super::interaction::SurfaceInteractions;
use super::material_queues::MaterialQueues;
use crate::accel::stream::RayStream;
use crate::ray::{Hit, Ray};
use crate::ray_scene::{RayScene, ShadingKey};
use crate::settings::Settings;

/// A ray that has met this many surfaces takes its light from what lies straight ahead.
const MAX_SURFACES: u32 = 20;
/// A ray that is mirrored more often than this is trapped, as in a thin wall. Its way is chaotic and would show as grain,
/// so it takes the mean light around it.
const MAX_REFLECTIONS: u8 = 4;
/// It counts as bent by the angle with this cosine, at which the backdrop gives about a third of the light.
const TRAPPED_COS_BEND: f32 = 0.72;
/// The pixels of one task. With every sample and colour band, their rays fit 16-bit indices.
const PIXELS_PER_TASK: usize = 2048;
/// The positions within a pixel of the further rays, on a rotated grid. The second pair lies across the first.
const SUBSAMPLES: [[[f32; 2]; 2]; 2] = [[[0.125, 0.25], [0.875, 0.75]], [[0.75, 0.125], [0.25, 0.875]]];
/// Two colours differ if a channel does by this share of their sum.
const MAX_CONTRAST: f32 = 0.06;
/// From this blur on, a ray ends where it leaves the glass, so that the rasterizer's image is blurred evenly.
const FROSTED: f32 = 0.15;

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
                let [sights, next, ended] = Default::default();
                let mut batch = Batch { frame: &frame, behind, glass, sums, shares, sights, next, ended };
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
struct Batch<'a> {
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

impl Batch<'_> {
    #[simd]
    fn trace<S: Simd>(&mut self, simd: S, first: usize, pixels: &[usize], offsets: &[[f32; 2]]) {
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
