//! Surface interactions: the position, normals and attributes at a packet of hits, and the origins of rays that leave
//! them. Lanes are loaded one at a time, because each may lie on a different mesh.
//!
//! Shadow rays use the fix of Hanika, "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021.

use std::f32::consts::{PI, TAU};
use std::num::NonZeroU32;
use std::ops::{Add, Mul};
use std::sync::LazyLock;

use stenope_core::glam::{Vec2, Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{Gamma, MinMax, VertexColors, color, unroll};
use stenope_shade::{Fragments, Rgba};

use crate::accel::geometry::InstanceData;
use crate::accel::shapes::{Capsule, Shape, Sphere};
use crate::accel::triangles::Triangle;
use crate::lights::emitters::PrimitiveId;
use crate::ray::{Hit, Ray};
use crate::ray_scene::{RayScene, ShadingKey};

/// How far rounding can put a point off its surface, relative to the magnitudes that the point was computed from.
const RELATIVE_ERROR: f32 = 1.0 / (1 << 21) as f32;

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| color::decode(level as f32 / 255.0)));

/// The surface at one hit in each lane.
pub(super) struct SurfaceInteractions<S: Simd> {
    /// The inputs of the material.
    pub(super) fragments: Fragments<S>,
    /// The unit normal of the true surface, on the side that the ray came from.
    pub(super) geometric_normal: V3<S>,
    /// A ray that starts this far from the surface cannot hit it again through rounding.
    pub(super) ray_offset: F<S>,
    /// The step from a flat triangle to the curved surface that its vertex normals imply.
    terminator_offset: V3<S>,
    /// Whether that step is needed.
    casts_shadow_rays: bool,
    pub(super) materials: I<S>,
    pub(super) primitives: [PrimitiveId; LANES],
    pub(super) is_backface: Mask<S>,
    /// A negative value swaps the front and back faces, as on a mirrored instance.
    winding_sign: F<S>,
    bitangent_sign: F<S>,
}

/// Barycentric interpolation between three vertices of a mesh.
struct Interpolator {
    vertices: [u32; 3],
    weights: [f32; 3],
}

impl Interpolator {
    #[inline(always)]
    fn interpolate<T: Mul<f32, Output = T> + Add<Output = T>>(&self, attribute: impl Fn(usize) -> T) -> T {
        let [a, b, c] = unroll!(i in [0, 1, 2] => attribute(self.vertices[i] as usize) * self.weights[i]);
        a + b + c
    }
}

impl<S: Simd> SurfaceInteractions<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, casts_shadow_rays: bool) -> Self {
        let zero = F::splat(simd, 0.0);
        Self {
            fragments: Fragments::new(simd),
            geometric_normal: V3::splat(simd, Vec3::ZERO),
            ray_offset: zero,
            terminator_offset: V3::splat(simd, Vec3::ZERO),
            casts_shadow_rays,
            materials: I::splat(simd, 0),
            primitives: [PrimitiveId::default(); LANES],
            is_backface: zero.simd_lt(0.0),
            winding_sign: zero,
            bitangent_sign: zero,
        }
    }

    /// Loads a packet of hits that share a shading key, and returns their base colours. Unused lanes hold stale values.
    #[inline(always)]
    pub(super) fn load<'a>(
        &mut self,
        scene: &RayScene,
        key: &ShadingKey,
        hits: impl Iterator<Item = (&'a Ray, &'a Hit)>,
    ) -> Rgba<S> {
        let simd = self.ray_offset.simd;
        let zero = F::splat(simd, 0.0);
        self.fragments.color = key.has_colors.then_some(Rgba { rgb: V3::broadcast(zero), alpha: zero });
        self.terminator_offset = V3::broadcast(zero);
        for (lane, (ray, hit)) in hits.enumerate() {
            debug_assert!(lane < LANES && hit.is_some());
            self.load_lane(lane % LANES, scene, key, ray, hit);
        }
        let geometric = self.geometric_normal.normalize();
        self.is_backface = (geometric.dot(self.fragments.to_eye) * self.winding_sign).simd_lt(0.0);
        self.geometric_normal = geometric * F::splat(simd, 1.0).copysign(geometric.dot(self.fragments.to_eye));
        let normal = self.fragments.normal;
        let is_usable = normal.dot(normal).simd_gt(1e-30) & normal.dot(normal).simd_lt(f32::INFINITY);
        let normal = V3::select(is_usable, normal.normalize(), geometric);
        let flip = F::splat(simd, 1.0).copysign(normal.dot(self.geometric_normal));
        self.fragments.normal = normal * flip;
        if key.attributes.tangents {
            let tangent = self.fragments.tangents[0].normalize() * flip;
            self.fragments.tangents = [tangent, normal.cross(tangent) * self.bitangent_sign];
        }
        scene.materials.base_color(self.materials, key.group, &mut self.fragments)
    }

    #[inline(always)]
    fn load_lane(&mut self, lane: usize, scene: &RayScene, key: &ShadingKey, ray: &Ray, hit: &Hit) {
        let index = scene.bvh.instance_index(hit);
        let instance = scene.bvh.instance(index);
        self.materials[lane] = instance.material as i32;
        self.winding_sign[lane] = instance.handedness;
        self.primitives[lane] = PrimitiveId { instance: index as u32, primitive: 0 };
        self.fragments.to_eye.set_lane(lane, -ray.direction);
        // An instanced triangle is transformed here, which adds to its rounding error.
        let (triangle, transform_magnitude) = match scene.bvh.shape(hit) {
            None => (scene.bvh.flattened_triangle(hit), 0.0),
            Some(Shape::Sphere(sphere)) => return self.load_sphere(lane, sphere, instance, key, ray, hit),
            Some(Shape::Capsule(capsule)) => return self.load_capsule(lane, capsule, scene, instance, key, ray, hit),
            Some(Shape::Instance { blas, origin, .. }) => {
                let triangle = scene.bvh.geometry.blas[*blas as usize].triangle(hit.slot);
                let vertices = unroll!(i in [0, 1, 2] => instance.matrix * triangle.vertices[i] + *origin);
                let magnitude = (origin.abs() + instance.matrix.abs() * triangle.vertices[0].abs()).element_sum();
                (Triangle { vertices, ..triangle }, magnitude)
            }
        };
        let [a, b, c] = triangle.vertices;
        let [u, v] = hit.barycentrics;
        let (ab, ac) = (b - a, c - a);
        let position = a + (ab * u + ac * v);
        let extent = (ab.abs() + ac.abs()).max_element();
        // The scale keeps the normal's squared length from underflowing on a tiny triangle.
        let normal = (ab * 1e8).cross(ac);
        self.set_geometry(lane, position, normal);
        self.ray_offset[lane] = (position.abs().max_element() + extent + transform_magnitude) * RELATIVE_ERROR;
        self.primitives[lane].primitive = triangle.primitive;
        if !instance.has_shading_normals && !key.has_colors && !key.attributes.tangents && key.attributes.uv_sets == 0 {
            return;
        }
        let mesh = &*instance.mesh;
        let vertices: [u32; 3] = mesh.indices.as_chunks().0[triangle.primitive as usize];
        let weights = [1.0 - u - v, u, v];
        if instance.has_shading_normals {
            let normals =
                unroll!(i in [0, 1, 2] => instance.normal_matrix * Vec3::from(mesh.normals[vertices[i] as usize]));
            let shading_normal = normals[0] * weights[0] + normals[1] * weights[1] + normals[2] * weights[2];
            self.fragments.normal.set_lane(lane, shading_normal);
            if self.casts_shadow_rays {
                // Hanika's offset is the weighted mean of the steps to each vertex's tangent plane.
                let steps = unroll!(i in [0, 1, 2] => {
                    let height = (triangle.vertices[i] - position).dot(normals[i]);
                    normals[i] * (height * weights[i] / normals[i].length_squared().at_least(1e-30))
                });
                self.terminator_offset.set_lane(lane, steps[0] + steps[1] + steps[2]);
            }
        }
        self.load_attributes(lane, &Interpolator { vertices, weights }, scene, instance, key);
    }

    /// Sets a lane's position, and both its geometric and its shading normal.
    #[inline(always)]
    fn set_geometry(&mut self, lane: usize, position: Vec3, normal: Vec3) {
        self.fragments.position.set_lane(lane, position);
        self.geometric_normal.set_lane(lane, normal);
        self.fragments.normal.set_lane(lane, normal);
    }

    /// Interpolates the texture coordinates, tangent and vertex colour, as far as the material reads them.
    #[inline(always)]
    fn load_attributes(
        &mut self,
        lane: usize,
        point: &Interpolator,
        scene: &RayScene,
        instance: &InstanceData,
        key: &ShadingKey,
    ) {
        let mesh = &*instance.mesh;
        for set in set_bits(key.attributes.uv_sets.into()) {
            let uvs = &mesh.uvs[set];
            let uv = if uvs.is_empty() { Vec2::ZERO } else { point.interpolate(|vertex| Vec2::from(uvs[vertex])) };
            (self.fragments.uvs[set].at[0][lane], self.fragments.uvs[set].at[1][lane]) = uv.into();
        }
        if key.attributes.tangents {
            let tangents = &mesh.tangents;
            let tangent =
                if tangents.is_empty() { Vec4::ZERO } else { point.interpolate(|vertex| Vec4::from(tangents[vertex])) };
            self.fragments.tangents[0].set_lane(lane, (instance.matrix * tangent.truncate()).normalize_or_zero());
            self.bitangent_sign[lane] = tangent.w.signum() * instance.handedness;
        }
        if let (Some(colors), Some(lanes)) = (&mesh.colors, &mut self.fragments.color) {
            let color = point.interpolate(|vertex| match colors {
                VertexColors::Linear(colors) => Vec4::from(colors[vertex]),
                VertexColors::Srgb(colors) if scene.gamma == Gamma::None => {
                    Vec4::from(colors[vertex].map(f32::from)) / 255.0
                }
                VertexColors::Srgb(colors) => {
                    Vec4::from(colors[vertex].map(|level| SRGB_TO_LINEAR[usize::from(level)]))
                        .with_w(f32::from(colors[vertex][3]) / 255.0)
                }
            });
            lanes.rgb.set_lane(lane, color.truncate());
            lanes.alpha[lane] = color.w;
        }
    }

    #[inline(always)]
    fn load_sphere(
        &mut self,
        lane: usize,
        sphere: &Sphere,
        instance: &InstanceData,
        key: &ShadingKey,
        ray: &Ray,
        hit: &Hit,
    ) {
        let outward = ray.origin.as_dvec3() + ray.direction.as_dvec3() * f64::from(hit.distance) - sphere.centre;
        let normal = outward * (1.0 / outward.length_squared().sqrt());
        // Projecting the point back onto the sphere removes the error of the distance.
        let position = (sphere.centre + normal * sphere.radius).as_vec3();
        let normal = normal.as_vec3();
        self.set_geometry(lane, position, normal);
        self.ray_offset[lane] = (position.abs().max_element() + sphere.radius as f32 * 1e-3) * RELATIVE_ERROR;
        self.winding_sign[lane] = 1.0;
        if key.attributes.uv_sets != 0 || key.attributes.tangents {
            let local = (instance.normal_matrix.transpose() * normal).normalize();
            self.fragments.uvs[0].at[0][lane] = 0.5 + libm::atan2f(local.x, local.z) / TAU;
            self.fragments.uvs[0].at[1][lane] = libm::acosf(local.y.between(-1.0, 1.0)) / PI;
            self.fragments.tangents[0].set_lane(lane, (instance.matrix * Vec3::Y.cross(local)).normalize_or_zero());
            self.bitangent_sign[lane] = instance.handedness;
        }
    }

    #[inline(never)]
    #[expect(clippy::too_many_arguments, reason = "it is one arm of `load_lane`")]
    fn load_capsule(
        &mut self,
        lane: usize,
        capsule: &Capsule,
        scene: &RayScene,
        instance: &InstanceData,
        key: &ShadingKey,
        ray: &Ray,
        hit: &Hit,
    ) {
        let mesh = &*instance.mesh;
        let fraction = hit.barycentrics[0];
        let ends = &mesh.indices[capsule.primitive as usize * mesh.topology.corners()..][..mesh.topology.corners()];
        let point = Interpolator {
            vertices: [ends[0], ends[ends.len() - 1], ends[0]],
            weights: [1.0 - fraction, fraction, 0.0],
        };
        let vertex_normal = (!mesh.normals.is_empty())
            .then(|| instance.normal_matrix * point.interpolate(|vertex| Vec3::from(mesh.normals[vertex])));
        let normal = vertex_normal.and_then(Vec3::try_normalize).unwrap_or(-ray.direction);
        self.set_geometry(lane, capsule.ends[0].lerp(capsule.ends[1], fraction), normal);
        // Neighbouring capsules overlap this one, so rays must start above them.
        self.ray_offset[lane] = 1.5 * capsule.radius;
        // A capsule has no back face: whichever side the ray sees is the front.
        self.winding_sign[lane] = -normal.dot(ray.direction);
        self.load_attributes(lane, &point, scene, instance, key);
    }

    #[inline(always)]
    pub(super) fn is_single_sided(&self, scene: &RayScene, lane: usize) -> bool {
        scene.bvh.instance(self.primitives[lane].instance as usize).is_single_sided
    }

    /// The base-2 logarithm of the share of the light that is left after a distance to a lane's hit, by the Beer-Lambert law.
    /// `medium` is one plus the index of the material whose volume the ray entered last.
    #[inline(always)]
    pub(super) fn log_transmittance(
        &self,
        scene: &RayScene,
        lane: usize,
        medium: Option<NonZeroU32>,
        distance: f32,
    ) -> Vec3 {
        // A ray that hits a volume's back face was inside that volume, whatever it entered last.
        let exited = scene.materials.absorption(self.materials[lane] as usize).filter(|_| self.is_backface.test(lane));
        let rate = exited.or_else(|| scene.materials.absorption(medium?.get() as usize - 1));
        rate.map_or(Vec3::ZERO, |rate| rate * (distance * scene.bvh.space().unit as f32))
    }

    /// The origins of rays that leave the surface: on the incoming ray's side, or on the other where `is_transmitted`.
    #[inline(always)]
    pub(super) fn ray_origin(&self, is_transmitted: Mask<S>) -> V3<S> {
        self.fragments.position + self.geometric_normal * is_transmitted.select(-self.ray_offset, self.ray_offset)
    }

    /// The origins of shadow rays. A grazing ray starts on the implied curved surface, so that the facets of a coarse
    /// mesh do not show at the shadow terminator.
    #[inline(always)]
    pub(super) fn shadow_ray_origin(&self, to_light: V3<S>, is_transmitted: Mask<S>) -> V3<S> {
        let grazing = (1.0 - to_light.dot(self.geometric_normal) * 4.0).between(0.0, 1.0);
        let is_lifted = !is_transmitted & self.terminator_offset.dot(self.geometric_normal).simd_gt(0.0);
        let origin = self.ray_origin(is_transmitted);
        V3::select(is_lifted, origin + self.terminator_offset * grazing, origin)
    }
}
