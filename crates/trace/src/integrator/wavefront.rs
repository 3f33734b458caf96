//! The wavefront loop, with its stages for camera rays, intersection and escaped rays.

use std::ops::Range;

use fearless_simd_macros::simd;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_core::{MinMax, Random};
use stenope_shade::Background;

use super::context::FrameContext;
use super::interaction::SurfaceInteractions;
use super::material_queues::MaterialQueues;
use super::mis::power_heuristic;
use super::shadow_rays::MAX_TRANSPARENT_LAYERS;
use super::state::{MAX_SAMPLES_PER_PASS, Path, Wavefront};
use crate::film::{Sample, SampleKind, TILE_SIZE, Tile};
use crate::ray::{Hit, Ray};
use crate::sampler::Dimension;
use crate::shadow_catcher;

impl Wavefront {
    /// Traces the samples whose indices are in `pass`, for each pixel of a tile.
    #[simd]
    pub(crate) fn render_tile<S: Simd>(&mut self, simd: S, frame: &FrameContext, tile: &mut Tile, pass: Range<u32>) {
        debug_assert!((1..=MAX_SAMPLES_PER_PASS as usize).contains(&pass.len()));
        self.generate_camera_rays(simd, frame, tile, pass.clone());
        if frame.fog.is_some() {
            self.add_veil_samples();
        }
        let scene = frame.scene;
        let mut surface = SurfaceInteractions::new(simd, true);
        let mut queues = std::mem::take(&mut self.material_queues);
        while !self.paths.is_empty() && self.step <= frame.settings.bounces + MAX_TRANSPARENT_LAYERS {
            self.step += 1;
            tile.cost += self.paths.len() as u64;
            self.intersect(simd, frame, &mut queues);
            self.record_hits(frame);
            for packet in std::mem::take(&mut self.on_ground).chunks(LANES) {
                self.shade_ground(simd, frame, packet);
            }
            if let Some(fog) = &frame.fog {
                std::mem::take(&mut self.in_fog)
                    .chunks(LANES)
                    .for_each(|packet| self.scatter_in_fog(simd, frame, fog, packet));
            }
            let escaped = std::mem::take(&mut self.escaped);
            escaped.chunks(LANES).for_each(|packet| self.shade_escaped(simd, frame, packet));
            self.escaped = escaped;
            queues.drain(|key, packet| {
                self.scatter(simd, frame, &scene.shading_keys[key], packet, &mut surface);
                if let Some(recorder) = &mut self.recorder {
                    for (lane, &index) in packet.iter().enumerate() {
                        recorder
                            .note_normal(self.paths[usize::from(index)].sample, surface.geometric_normal.lane(lane));
                    }
                }
            });
            self.record_light(|segment| &mut segment.emitted);
            tile.cost += self.shadow_rays.len() as u64;
            self.shadow_rays.trace(simd, scene, &mut self.samples, &mut queues, &mut surface, &mut self.stream);
            self.record_light(|segment| &mut segment.direct);
            std::mem::swap(&mut self.paths, &mut self.next_paths);
            self.next_paths.clear();
        }
        self.material_queues = queues;
        if frame.fog.is_some() {
            self.merge_veils(frame, tile, pass.clone());
        }
        tile.add_samples(&self.samples, pass, frame.settings);
    }

    /// Starts a path for each sample. They are ordered by pixel, so that consecutive rays visit the same BVH nodes.
    #[simd]
    #[inline(never)]
    fn generate_camera_rays<S: Simd>(&mut self, simd: S, frame: &FrameContext, tile: &Tile, pass: Range<u32>) {
        let camera = &frame.camera;
        let [width, height] = frame.settings.size;
        let per_pixel = pass.len();
        let seed = Random::new(frame.settings.seed).next_u64();
        self.step = 0;
        self.samples.clear();
        self.samples.resize(TILE_SIZE * TILE_SIZE * per_pixel, Sample::default());
        self.sampler_states.clear();
        self.paths.clear();
        let mut pixels = Vec::with_capacity(self.samples.len());
        let mut samples = Vec::with_capacity(self.samples.len());
        for pixel in 0..TILE_SIZE * TILE_SIZE {
            let x = tile.corner[0] + (pixel % TILE_SIZE) as u32;
            let y = tile.corner[1] + (pixel / TILE_SIZE) as u32;
            let pixel_hash = Random::new(seed ^ (u64::from(y) << 32 | u64::from(x))).next_u64() as i32;
            self.sampler_states.extend(pass.clone().map(|index| [pixel_hash, index.reverse_bits() as i32]));
            if x < width && y < height {
                pixels.extend(std::iter::repeat_n([x as f32, y as f32], per_pixel));
                samples.extend((pixel * per_pixel) as u16..((pixel + 1) * per_pixel) as u16);
            }
        }
        for (pixels, samples) in pixels.chunks(LANES).zip(samples.chunks(LANES)) {
            let sampler = self.sampler(simd, samples.iter().copied());
            let mut position = sampler.get_2d(Dimension::Pixel);
            for (lane, [x, y]) in pixels.iter().enumerate() {
                (position[0][lane], position[1][lane]) = (position[0][lane] + x, position[1][lane] + y);
            }
            if let Some(recorder) = &mut self.recorder {
                samples
                    .iter()
                    .enumerate()
                    .for_each(|(lane, &it)| recorder.note_place(it, [position[0][lane], position[1][lane]]));
            }
            let lens_sample = if camera.is_pinhole() { None } else { Some(sampler.get_2d(Dimension::Lens)) };
            let (origin, direction) = camera.generate_ray(position, lens_sample);
            let near = -camera.near / direction.dot_uniform(camera.axes.z_axis);
            samples
                .iter()
                .enumerate()
                .for_each(|(lane, &it)| self.samples[usize::from(it)].line_of_sight = direction.lane(lane));
            self.paths.extend(samples.iter().enumerate().map(|(lane, &sample)| Path {
                ray: Ray { origin: origin.lane(lane), direction: direction.lane(lane) },
                hit: Hit::at(near[lane].at_least(0.0)),
                throughput: Vec3::ONE,
                pdf: 0.0,
                prior_distance: 0.0,
                medium: None,
                is_camera_ray: true,
                sees_backdrop: true,
                is_in_fog: false,
                sample,
                bounces: 0,
            }));
        }
    }

    /// Finds each path's next hit, and queues the path by what it hit.
    #[simd]
    #[inline(never)]
    fn intersect<S: Simd>(&mut self, simd: S, frame: &FrameContext, queues: &mut MaterialQueues) {
        let FrameContext { scene, camera, .. } = frame;
        self.escaped.clear();
        let starts = Vec::from_iter(frame.fog.iter().flat_map(|_| &self.paths).map(|path| path.hit.distance));
        let ground_of =
            |path: &Path| shadow_catcher::intersect(frame.ground.as_ref().filter(|_| path.bounces == 0)?, &path.ray);
        self.stream.load(self.paths.iter().map(|path| {
            let max_distance = match ground_of(path) {
                Some((distance, _)) => distance,
                None if path.bounces == 0 => camera.far / -path.ray.direction.dot(camera.axes.z_axis),
                None => f32::INFINITY,
            };
            (&path.ray, path.hit, max_distance)
        }));
        scene.bvh.next_hits(simd, &mut self.stream);
        self.paths.iter_mut().zip(self.stream.hits()).for_each(|(path, hit)| path.hit = *hit);
        if let Some(fog) = &frame.fog {
            self.cross_fog(simd, fog, &starts);
        }
        for (path, index) in self.paths.iter().zip(0..) {
            if path.is_in_fog {
                self.in_fog.push(index);
            } else if path.hit.is_some() {
                queues.push(scene.key_index(scene.bvh.instance_index(&path.hit)), index);
            } else if let Some((_, strength)) = ground_of(path) {
                self.samples[usize::from(path.sample)].kind = SampleKind::Ground(strength);
                self.on_ground.push(index);
            } else if path.bounces > 0
                || (camera.is_perspective && frame.settings.background == Background::Environment)
            {
                self.escaped.push(index);
            }
        }
    }

    /// Adds the environment's light to paths that left the scene.
    #[simd]
    #[inline(never)]
    fn shade_escaped<S: Simd>(&mut self, simd: S, frame: &FrameContext, packet: &[u16]) {
        let mut direction = V3::splat(simd, Vec3::Y);
        let mut bsdf_pdf = F::splat(simd, 0.0);
        // The cosine of the angle by which glass has bent each ray, or −1 if it cannot see the backdrop.
        let mut cos_bend = F::splat(simd, -1.0);
        let mut any_primary = false;
        for (lane, &index) in packet.iter().enumerate() {
            let path = &self.paths[usize::from(index)];
            direction.set_lane(lane % LANES, path.ray.direction);
            bsdf_pdf[lane % LANES] = path.pdf;
            if path.sees_backdrop {
                cos_bend[lane % LANES] = path.ray.direction.dot(self.samples[usize::from(path.sample)].line_of_sight);
            }
            any_primary |= path.bounces == 0;
        }
        let (mut radiance, light_pdf) = frame.lights.environment_along(direction);
        // Like a lamp, the key light passes solid glass only along shadow rays.
        let is_caustic = bsdf_pdf.simd_eq(0.0) & light_pdf.simd_gt(0.0);
        if frame.lights.has_key_light() && is_caustic.any_true() {
            radiance = V3::select(is_caustic, frame.lights.prefiltered(direction, F::splat(simd, 0.0)), radiance);
        }
        let weighted = frame.backdrop.over(radiance * power_heuristic(bsdf_pdf, light_pdf), cos_bend);
        let background = if any_primary { frame.lights.background(direction) } else { weighted };
        for (lane, &index) in packet.iter().enumerate() {
            let path = &self.paths[usize::from(index)];
            let sample = &mut self.samples[usize::from(path.sample)];
            if path.bounces == 0 {
                let radiance = background.lane(lane) * path.throughput;
                *sample = Sample { kind: SampleKind::Environment, radiance, ..*sample };
            } else {
                sample.radiance += frame.clamp_firefly(path.throughput * weighted.lane(lane % LANES), path.bounces);
            }
        }
    }
}
