//! The shapes in the TLAS, with analytic ray-sphere and ray-capsule intersection.

use stenope_core::glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};
use stenope_core::{Bounds, Mesh, MinMax, unroll};

use crate::ray::{Hit, HitQuery, Ray};

#[derive(Clone)]
pub(crate) enum Shape {
    Sphere(Sphere),
    Capsule(Capsule),
    /// An instance of a mesh that has a BLAS. A point `p` of trace space is `to_object * (p - origin)` in the BLAS.
    Instance {
        blas: u32,
        origin: Vec3,
        to_object: Mat3,
    },
}

/// An exact sphere. It is in double precision, because scenes often use a huge sphere as their floor.
#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub(crate) centre: DVec3,
    pub(crate) radius: f64,
}

impl Sphere {
    /// The sphere that a mesh approximates, if any. A sphere under a non-uniform scale is left to its triangles.
    pub(crate) fn from_mesh(mesh: &Mesh, transform: DAffine3) -> Option<Self> {
        let DAffine3 { matrix3, translation } = transform;
        let radius = matrix3.x_axis.length();
        let is_uniform = || (matrix3.transpose() * matrix3 / (radius * radius)).abs_diff_eq(DMat3::IDENTITY, 1e-6);
        (mesh.is_sphere && is_uniform()).then_some(Self { centre: translation, radius })
    }

    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let padded_radius = self.radius + (self.radius + self.centre.abs().max_element()) * 1e-6;
        Bounds { min: (self.centre - padded_radius).as_vec3(), max: (self.centre + padded_radius).as_vec3() }
    }

    /// Returns whether the query accepted a hit.
    #[inline(always)]
    pub(super) fn intersect(&self, ray: &Ray, object: u32, query: &mut HitQuery) -> bool {
        let to_centre = self.centre - ray.origin.as_dvec3();
        let direction = ray.direction.as_dvec3();
        // The distances are the roots of a t² − 2 b t + c.
        let a = direction.length_squared();
        let b = to_centre.dot(direction);
        let discriminant = b * b - a * (to_centre.length_squared() - self.radius * self.radius);
        if discriminant < 0.0 {
            return false;
        }
        let root = discriminant.sqrt();
        let inverse_a = 1.0 / a;
        let hit =
            |slot, root: f64| Hit { distance: ((b + root) * inverse_a) as f32, object, slot, barycentrics: [0.0; 2] };
        query.try_accept(hit(0, -root)) || query.try_accept(hit(1, root))
    }
}

/// All points within a radius of a line segment. A point primitive is a capsule whose ends are equal.
#[derive(Clone, Copy)]
pub(crate) struct Capsule {
    pub(crate) ends: [Vec3; 2],
    pub(crate) radius: f32,
    /// The index of the line or point in its mesh.
    pub(crate) primitive: u32,
}

impl Capsule {
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let Bounds { min, max } = Bounds::around(self.ends);
        Bounds { min: min - self.radius, max: max + self.radius }
    }

    /// Intersects the sphere around the point of the segment that the ray passes closest to, which gives the capsule's
    /// exact silhouette. The ray's direction must be of unit length. Returns whether the query accepted a hit.
    #[inline]
    pub(super) fn intersect(&self, ray: &Ray, object: u32, query: &mut HitQuery) -> bool {
        let start = self.ends[0] - ray.origin;
        let axis = self.ends[1] - self.ends[0];
        // Projected along the ray, the ray itself is the origin.
        let [start_2d, axis_2d] = unroll!(vector in [start, axis] => vector.reject_from_normalized(ray.direction));
        let fraction = (-start_2d.dot(axis_2d) / axis_2d.length_squared()).between(0.0, 1.0);
        let discriminant = self.radius * self.radius - (start_2d + axis_2d * fraction).length_squared();
        let distance = (start + axis * fraction).dot(ray.direction) - discriminant.sqrt();
        discriminant >= 0.0 && query.try_accept(Hit { distance, object, slot: 0, barycentrics: [fraction, 0.0] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capsule_has_a_straight_side_and_round_ends() {
        let capsule = Capsule { ends: [Vec3::ZERO, Vec3::X * 4.0], radius: 0.625, primitive: 0 };
        let cast = |x, y| {
            let mut hit = Hit::at(f32::INFINITY);
            let ray = Ray { origin: Vec3::new(x, y, 2.0), direction: Vec3::NEG_Z };
            capsule.intersect(
                &ray,
                0,
                &mut HitQuery::new(&ray, Hit::at(0.0), &mut hit, [0.0, f32::INFINITY], &|_, _| false),
            );
            hit.is_some().then_some((hit.distance, hit.barycentrics[0]))
        };
        // The offset, the depth and the radius make a 3-4-5 triangle.
        assert_eq!(cast(1.0, 0.375), Some((1.5, 0.25)));
        assert_eq!(cast(4.375, 0.0), Some((1.5, 1.0)));
        assert_eq!(cast(1.0, 0.63), None);
        assert_eq!(cast(4.5, 0.5), None);
    }
}
