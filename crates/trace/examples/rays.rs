//! Times the BVH build, primary rays and diffuse rays, as `bench/rays.c` does.
//!
//! Usage: `rays FILE THREADS`, where the file is a GLB with a perspective camera.
#![expect(clippy::print_stdout, reason = "it is a program")]

use std::time::Instant;

use rayon::prelude::*;
use stenope_core::glam::{DVec3, Vec3};
use stenope_core::simd::dispatch;
use stenope_core::{MinMax, Projection, Random};
use stenope_shade::{Materials, ShadingSettings};
use stenope_trace::{Hit, Ray, RayScene, RayStream, Settings};

/// As many as the path tracer has in flight.
const RAYS_PER_STREAM: usize = 4096;
const SIZE: [u32; 2] = [1920, 1080];

/// Runs `work` three times, and returns the last result and the shortest time in seconds.
fn best_of_three<T>(work: impl Fn() -> T) -> (T, f64) {
    let timed = || (Instant::now(), work(), Instant::now());
    let [(a, _, b), (c, _, d), (e, result, f)] = [timed(), timed(), timed()];
    (result, (b - a).min(d - c).min(f - e).as_secs_f64())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, threads] =
        <[String; 3]>::try_from(Vec::from_iter(std::env::args())).map_err(|_| "usage: rays FILE THREADS")?;
    rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build_global()?;
    let scene = stenope_import::read(std::fs::read(path)?, None, &stenope_import::NoFiles, Default::default())?.scene;
    let camera = *scene.cameras.first().ok_or("no camera")?;
    let materials = Materials::new(&scene.materials, ShadingSettings::default());
    let Projection::Perspective { fov } = camera.projection else {
        return Err("the camera is not a perspective one".into());
    };
    let level = std::env::var("STENOPE_SIMD")
        .ok()
        .and_then(|cap| stenope_core::simd::level_named(&cap))
        .unwrap_or(stenope_core::simd::widest());
    let (ray_scene, build) =
        best_of_three(|| RayScene::new(scene.clone(), &materials, &camera, &Settings::plain(SIZE), level));

    let [width, height] = SIZE;
    let origin = ray_scene.transform().transform_point3(camera.pose.translation).as_vec3();
    // Pixels are visited in blocks of 8×8.
    let through_pixel = |i: u32| {
        let [x, y] = [i / 64 % (width / 8) * 8 + i % 8, i / 64 / (width / 8) * 8 + i / 8 % 8].map(f64::from);
        let on_film = DVec3::new(2.0 * x + 1.0 - f64::from(width), f64::from(height) - 2.0 * y - 1.0, 0.0);
        let direction = camera.pose.matrix3 * (on_film * libm::tan(fov / 2.0) / f64::from(height) - DVec3::Z);
        Ray { origin, direction: direction.as_vec3() }
    };
    let cast = |rays: &[Ray], on_hit: &mut dyn FnMut(&Hit)| {
        let mut stream = RayStream::default();
        for rays in rays.chunks(RAYS_PER_STREAM) {
            stream.load(rays.iter().map(|ray| (ray, Hit::at(0.0), f32::INFINITY)));
            dispatch!(level, simd => ray_scene.next_hits(simd, &mut stream));
            stream.hits().iter().for_each(&mut *on_hit);
        }
    };
    let primary = Vec::from_iter((0..width * height).map(through_pixel));
    let mut hits = Vec::new();
    let mut random = Random::new(1);
    cast(&primary, &mut |hit| hits.push(*hit));
    let bounce = |(ray, hit): (&Ray, &Hit)| {
        let normal = ray_scene.normal_at(hit)?;
        let z = random.between(-1.0, 1.0) as f32;
        let jitter = stenope_core::glam::Vec2::from_angle(random.next_f64() as f32 * std::f32::consts::TAU)
            * (1.0 - z * z).at_least(0.0).sqrt();
        let offset: Vec3 = normal * (1e-4 / scene.radius()) as f32;
        Some(Ray { origin: ray.origin + ray.direction * hit.distance + offset, direction: normal + jitter.extend(z) })
    };
    let diffuse = Vec::from_iter(primary.iter().zip(&hits).filter_map(bounce));
    let [(primary, _), (diffuse, hit)] = [primary, diffuse].map(|rays| {
        let count_hits = |rays: &[Ray]| {
            let mut count = 0;
            cast(rays, &mut |hit| count += usize::from(hit.is_some()));
            count
        };
        let (count, seconds) =
            best_of_three(|| rays.par_chunks(8 * RAYS_PER_STREAM).with_max_len(1).map(count_hits).sum::<usize>());
        (rays.len() as f64 / seconds / 1e6, count as f64 / rays.len() as f64)
    });
    println!(
        r#"{{"sah_build_ms": {}, "primary_Mray_s": {primary}, "diffuse_Mray_s": {diffuse}, "diffuse_hit": {hit}}}"#,
        1e3 * build
    );
    Ok(())
}
