//! Closest-hit and any-hit queries on a whole scene: the flattened BVH first, then the two-level TLAS and BLASes.

use std::sync::Arc;

use fearless_simd_macros::simd;
use stenope_core::ViewSpace;
use stenope_core::glam::{Vec3, Vec4};
use stenope_core::simd::*;

use super::geometry::{InstanceData, SceneGeometry};
use super::shapes::Shape;
use super::stream::{RayStream, TieBreaker};
use super::tlas::Tlas;
use super::triangles::Triangle;
use super::visitors::{ObjectVisitor, TriangleVisitor};
use crate::ray::{Hit, HitSite, Ray};

/// A scene's acceleration structures, shared with the cache. A query follows each `Arc` once, outside its loops.
pub(crate) struct SceneBvh {
    pub(crate) geometry: Arc<SceneGeometry>,
    pub(crate) tlas: Arc<Tlas>,
}

impl SceneBvh {
    /// Trace space, which rays and hits are in.
    #[inline(always)]
    pub(crate) fn space(&self) -> &ViewSpace {
        &self.geometry.space
    }

    /// Finds each ray's next hit.
    #[inline(always)]
    pub(crate) fn next_hits<S: Simd>(&self, simd: S, stream: &mut RayStream) {
        let wins_tie = |ray: &Ray, first, second| self.precedence(ray, first) > self.precedence(ray, second);
        self.intersect::<S, false>(simd, stream, &wins_tie);
    }

    /// Finds any one hit for each ray.
    #[inline(always)]
    pub(crate) fn any_hits<S: Simd>(&self, simd: S, stream: &mut RayStream) {
        self.intersect::<S, true>(simd, stream, &|_, _, _| false);
    }

    #[simd]
    #[inline(never)]
    fn intersect<S: Simd, const ANY_HIT: bool>(&self, simd: S, stream: &mut RayStream, wins_tie: TieBreaker) {
        let (geometry, tlas) = (&*self.geometry, &*self.tlas);
        let stacks = &mut Default::default();
        let mut visitor = TriangleVisitor::<ANY_HIT> { triangles: &geometry.flattened, wins_tie, stacks };
        geometry.flattened.bvh.traverse_stream(simd, stream, &mut visitor);
        tlas.bvh.traverse_stream(simd, stream, &mut ObjectVisitor::<ANY_HIT> { geometry, tlas, wins_tie, stacks });
    }

    /// Of two coplanar hits, the one with the greater key comes first. As in the rasterizer, a front face wins, then a
    /// blended surface, and then the one that is later in the file.
    #[cold]
    fn precedence(&self, ray: &Ray, (object, slot): HitSite) -> (bool, bool, usize, u32) {
        let hit = &Hit { object, slot, ..Hit::at(0.0) };
        let index = self.instance_index(hit);
        let instance = self.instance(index);
        let is_front =
            |Triangle { vertices: [a, b, c], .. }, direction: Vec3| (b - a).cross(c - a).dot(direction) < 0.0;
        let (is_front, primitive) = match self.shape(hit) {
            None => {
                let triangle = self.flattened_triangle(hit);
                (is_front(triangle, ray.direction * instance.handedness), triangle.primitive)
            }
            Some(&Shape::Instance { blas, to_object, .. }) => {
                let triangle = self.geometry.blas[blas as usize].triangle(hit.slot);
                (is_front(triangle, to_object * ray.direction), triangle.primitive)
            }
            Some(Shape::Sphere(_)) => (hit.slot == 0, 0),
            Some(Shape::Capsule(capsule)) => (true, capsule.primitive),
        };
        (is_front, instance.is_blended, index, primitive)
    }

    /// The index of the scene's instance that a hit is on.
    #[inline(always)]
    pub(crate) fn instance_index(&self, hit: &Hit) -> usize {
        (if hit.object == Hit::FLATTENED {
            self.geometry.flattened.instance(hit.slot)
        } else {
            self.tlas.objects[hit.object as usize].instance
        }) as usize
    }

    #[inline(always)]
    pub(crate) fn instance(&self, index: usize) -> &InstanceData {
        &self.geometry.instances[index]
    }

    /// The TLAS shape that a hit is on, or `None` for a flattened triangle.
    #[inline(always)]
    pub(crate) fn shape(&self, hit: &Hit) -> Option<&Shape> {
        self.tlas.objects.get(hit.object as usize).map(|object| &object.shape)
    }

    /// The flattened triangle that a hit is on, in trace space.
    #[inline(always)]
    pub(crate) fn flattened_triangle(&self, hit: &Hit) -> Triangle {
        debug_assert_eq!(hit.object, Hit::FLATTENED);
        self.geometry.flattened.triangle(hit.slot)
    }

    /// Conservative frustum culling: returns false only if nothing lies on the positive side of all the planes.
    pub(crate) fn may_overlap(&self, planes: &[Vec4]) -> bool {
        self.geometry.flattened.bvh.may_overlap(planes) || self.tlas.bvh.may_overlap(planes)
    }
}
