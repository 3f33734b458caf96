//! A chi-square test of emitter sampling against its PDF.

use std::f32::consts::TAU;

use stenope_core::glam::{DAffine3, DVec3, Vec3};
use stenope_core::simd::*;
use stenope_core::{Color, Material, Random};
use stenope_generate::shapes;

use super::{assert_chi_square, mesh, prepare, scene};
use crate::lights::emitters::PrimitiveId;
use crate::{BvhCache, Hit, Ray};

#[test]
fn emitters_are_sampled_with_the_pdf_that_they_report() {
    const SAMPLES: u32 = 32_000;
    const QUADRATURE_POINTS: u32 = 240_000;
    let emissive = Material { emissive: Color::Linear(Vec3::ONE), ..Material::default() };
    let sphere = DAffine3::from_translation(DVec3::Y * 2.0) * DAffine3::from_scale(DVec3::splat(1.2));
    let panel = DAffine3::from_translation(DVec3::NEG_Y) * DAffine3::from_scale(DVec3::new(2.0, 1.0, 1.0));
    let source = scene(&[shapes::sphere(8), shapes::plane()].map(mesh), [(0, sphere), (1, panel)], emissive);
    let scene = prepare(&source, &BvhCache::default());
    let origin = scene.transform().transform_point3(DVec3::new(0.3, 0.0, 0.1)).as_vec3();
    let cell =
        |to: Vec3| ((to.y + 1.0) * 7.999) as usize * 8 + ((libm::atan2f(to.z, to.x) / TAU + 0.5) * 7.999) as usize;
    let [mut counts, mut expected] = [[0.0; 128]; 2];
    let mut random = Random::new(3);
    let mut stream = crate::RayStream::default();
    dispatch!(Level::new(), simd => {
        for _ in 0..SAMPLES as usize / LANES {
            let numbers = [(); 2].map(|()| F::from_fn(simd, |_| random.next_f64() as f32 * 0.999_999));
            let incident = scene.emitters.sample(simd, &V3::splat(simd, origin), numbers, &scene.materials).unwrap();
            (0..LANES).for_each(|lane| counts[cell(incident.direction.lane(lane))] += 1.0);
        }
        // Integrate the PDF over a spherical Fibonacci lattice.
        for i in 0..QUADRATURE_POINTS {
            let y = 1.0 - (2 * i + 1) as f32 / QUADRATURE_POINTS as f32;
            let angle = (f64::from(i) * 0.618_033_988_75).fract() as f32 * TAU;
            let direction = Vec3::new(libm::cosf(angle), 0.0, libm::sinf(angle)) * (1.0 - y * y).sqrt() + Vec3::Y * y;
            stream.load([(&Ray { origin, direction }, Hit::at(0.0), f32::INFINITY)].into_iter());
            scene.next_hits(simd, &mut stream);
            let hit = stream.hits()[0];
            if hit.is_some() {
                let is_triangle = hit.object == Hit::FLATTENED;
                let primitive = if is_triangle { scene.bvh.flattened_triangle(&hit).primitive } else { 0 };
                let id = PrimitiveId { instance: scene.bvh.instance_index(&hit) as u32, primitive };
                let pdf = scene.emitters.pdf(id, origin, hit.distance, y.abs());
                expected[cell(direction)] += pdf * 2.0 * TAU * SAMPLES as f32 / QUADRATURE_POINTS as f32;
            }
        }
    });
    assert_chi_square(&counts, &expected);
}
