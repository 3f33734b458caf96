//! Ray queries against brute force, and watertightness.

use stenope_core::glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use stenope_core::simd::*;
use stenope_core::{Material, MeshData, Random};
use stenope_generate::shapes;

use super::{mesh, prepare, scene};
use crate::accel::triangles::triangle_vertices;
use crate::{BvhCache, Hit, Ray, RayScene, RayStream};

fn random_point(random: &mut Random, half_side: f64) -> DVec3 {
    [(); 3].map(|()| random.between(-half_side, half_side)).into()
}

/// Returns the next hit, and whether the ray hits anything at all. Both must be the same at every SIMD level, and whether
/// the ray goes alone or among enough others to fill packets.
fn cast(scene: &RayScene, ray: &Ray, after: Hit) -> (Hit, bool) {
    let cast_at = |level, copies: usize| {
        let [mut next, mut any] = [after, Hit::at(0.0)].map(|after| {
            let mut stream = RayStream::default();
            stream.load(std::iter::repeat_n((ray, after, f32::INFINITY), copies));
            stream
        });
        dispatch!(level, simd => {
            scene.bvh.next_hits(simd, &mut next);
            scene.bvh.any_hits(simd, &mut any);
        });
        assert!(next.hits().iter().all(|hit| *hit == next.hits()[0]));
        (next.hits()[0], any.hits()[copies - 1].is_some())
    };
    let result = cast_at(Level::new(), 1);
    assert!(levels().into_iter().all(|level| cast_at(level, 1) == result && cast_at(level, LANES + 1) == result));
    result
}

/// Every distance at which a ray hits the scene, by Cramer's rule and the quadratic formula in double precision.
fn brute_force(scene: &RayScene, ray: &Ray) -> Vec<f64> {
    let mut distances = Vec::new();
    for &instance in scene.source.instances() {
        let mesh = &scene.source.part(instance).mesh;
        let to_object = (scene.transform() * scene.source.world_transform(instance)).inverse();
        let origin = to_object.transform_point3(ray.origin.into());
        let direction = to_object.transform_vector3(ray.direction.into());
        if mesh.is_sphere {
            let (a, b, c) = (direction.length_squared(), origin.dot(direction), origin.length_squared() - 1.0);
            distances.extend([-1.0, 1.0].map(|sign| (sign * (b * b - a * c).sqrt() - b) / a));
            continue;
        }
        for triangle in 0..mesh.primitives() {
            let [a, b, c] = triangle_vertices(mesh, triangle).map(DVec3::from);
            let solved = DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a);
            distances.extend((solved.x >= 0.0 && solved.y >= 0.0 && solved.x + solved.y <= 1.0).then_some(solved.z));
        }
    }
    distances.retain(|&distance| distance > 0.0);
    distances.sort_by(f64::total_cmp);
    distances
}

#[test]
fn a_ray_hits_in_order_all_that_brute_force_finds() {
    let mut random = Random::new(1);
    let mut soup = |count: u32| {
        let centres = Vec::from_iter((0..count).map(|_| random_point(&mut random, 1.0)));
        let vertex = |i: u32| (centres[i as usize / 3] + random_point(&mut random, 0.25)).as_vec3().into();
        let positions = (0..3 * count).map(vertex).collect();
        MeshData { positions, indices: (0..3 * count).collect(), ..MeshData::default() }
    };
    let meshes = [soup(700), soup(40), shapes::sphere(8)].map(mesh);
    let mut instances = vec![(0, DAffine3::IDENTITY)];
    for index in 0..40 {
        let scale = if index % 2 == 0 {
            random_point(&mut random, 0.3) + 0.05
        } else {
            DVec3::splat(random.between(0.02, 0.2))
        };
        let rotation = DQuat::from_scaled_axis(random_point(&mut random, 3.0));
        let translation = random_point(&mut random, 1.0);
        instances.push((1 + index % 2, DAffine3::from_scale_rotation_translation(scale, rotation, translation)));
    }
    let source = scene(&meshes, instances, Material::default());
    for (cache, blas_and_objects) in [(BvhCache::with_flatten_limit(500), (1, 40)), (BvhCache::default(), (0, 20))] {
        let scene = prepare(&source, &cache);
        assert_eq!((scene.bvh.geometry.blas.len(), scene.bvh.tlas.objects.len()), blas_and_objects);
        let mut hit_count = 0;
        for index in 0..400 {
            let direction = if index % 4 == 0 {
                Vec3::AXES[index % 3]
            } else {
                random_point(&mut random, 1.0).normalize().as_vec3()
            };
            let ray = Ray { origin: random_point(&mut random, 0.6).as_vec3(), direction };
            let expected = brute_force(&scene, &ray);
            let mut hit = Hit::at(0.0);
            assert_eq!(cast(&scene, &ray, hit).1, !expected.is_empty());
            hit_count += expected.len();
            for distance in expected {
                hit = cast(&scene, &ray, hit).0;
                assert!((f64::from(hit.distance) - distance).abs() < 1e-4, "{hit:?} is not at {distance}");
            }
            assert!(!cast(&scene, &ray, hit).0.is_some());
        }
        assert!(hit_count > 400);

        // Rays that go their own ways split a stream into ever shorter lists.
        let mut stream = RayStream::default();
        let mut random_ray = |_| Ray {
            origin: random_point(&mut random, 0.6).as_vec3(),
            direction: random_point(&mut random, 1.0).as_vec3(),
        };
        let rays = Vec::from_iter((0..1000).map(&mut random_ray));
        stream.load(rays.iter().map(|ray| (ray, Hit::at(0.0), f32::INFINITY)));
        dispatch!(Level::new(), simd => scene.next_hits(simd, &mut stream));
        assert_eq!(stream.hits(), Vec::from_iter(rays.iter().map(|ray| cast(&scene, ray, Hit::at(0.0)).0)));
    }
}

#[test]
fn no_ray_leaves_a_closed_mesh_through_a_vertex_or_an_edge() {
    let mut random = Random::new(2);
    let meshes = [mesh(shapes::sphere(32))];
    for (scale, count) in [(1.0, 1), (1e-9, 1), (1e12, 2)] {
        let squash = DAffine3::from_scale(DVec3::new(1.0, 0.3, 0.7) * scale) * DAffine3::from_rotation_x(0.4);
        let instance = |index: u32| (0, DAffine3::from_translation(DVec3::X * f64::from(index) * 1e3 * scale) * squash);
        let source = scene(&meshes, (0..count).map(instance), Material::default());
        let scene = prepare(&source, &BvhCache::with_flatten_limit(500));
        let to_trace = |point: Vec3| (scene.transform() * squash).transform_point3(point.into()).as_vec3();
        for &[a, b, _] in meshes[0].indices.as_chunks().0 {
            let [a, b] = [a, b].map(|vertex| to_trace(meshes[0].positions[vertex as usize].into()));
            let origin = to_trace(random_point(&mut random, 0.4).as_vec3());
            for target in [a, a.lerp(b, random.next_f64() as f32)] {
                assert!(cast(&scene, &Ray { origin, direction: target - origin }, Hit::at(0.0)).0.is_some());
            }
        }
    }
}

#[test]
fn each_of_many_coincident_triangles_is_hit_once() {
    let positions = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    let layers = mesh(MeshData { positions, indices: [0, 1, 2].repeat(300), ..MeshData::default() });
    let scene = prepare(&scene(&[layers], [(0, DAffine3::IDENTITY)], Material::default()), &BvhCache::default());
    let ray = Ray { origin: Vec3::Z, direction: -Vec3::Z };
    let next = |&after: &Hit| Some(cast(&scene, &ray, after).0).filter(Hit::is_some);
    assert_eq!(std::iter::successors(next(&Hit::at(0.0)), next).count(), 300);
}
