//! What a stream's rays are tested against at the leaves: flattened triangles, or the objects of the TLAS.

use stenope_core::budget::checkpoint_every;
use stenope_core::simd::*;

use super::bvh::{StreamVisitor, Subtree, TraversalStack};
use super::geometry::SceneGeometry;
use super::shapes::Shape;
use super::stream::{RayPacket, RayStream, TieBreaker};
use super::tlas::Tlas;
use super::triangles::TriangleBvh;
use crate::ray::{Hit, HitQuery, Ray};

/// Among millions of triangles that overlap, one ray can take milliseconds.
const RAYS_PER_CHECKPOINT: usize = 32;

pub(super) struct TriangleVisitor<'a, const ANY_HIT: bool> {
    pub(super) triangles: &'a TriangleBvh,
    pub(super) wins_tie: TieBreaker<'a>,
    pub(super) stacks: &'a mut [TraversalStack; 2],
}

impl<S: Simd, const ANY_HIT: bool> StreamVisitor<S> for TriangleVisitor<'_, ANY_HIT> {
    #[inline(always)]
    fn leaf(&mut self, leaf: usize, packet: &RayPacket<S>, stream: &mut RayStream) {
        self.triangles.intersect_packet(
            leaf,
            packet,
            #[inline(always)]
            |ray, hit| stream.resume::<ANY_HIT>(ray, self.wins_tie, |_, query| _ = query.try_accept(hit)),
        );
    }

    #[inline(always)]
    fn single_ray(&mut self, simd: S, subtree: Subtree, ray: usize, stream: &mut RayStream) {
        stream.resume::<ANY_HIT>(ray, self.wins_tie, |ray, query| {
            self.triangles.intersect::<S, ANY_HIT>(simd, subtree, ray, Hit::FLATTENED, query, &mut self.stacks[0]);
        });
    }
}

pub(super) struct ObjectVisitor<'a, const ANY_HIT: bool> {
    pub(super) geometry: &'a SceneGeometry,
    pub(super) tlas: &'a Tlas,
    pub(super) wins_tie: TieBreaker<'a>,
    pub(super) stacks: &'a mut [TraversalStack; 2],
}

impl<S: Simd, const ANY_HIT: bool> StreamVisitor<S> for ObjectVisitor<'_, ANY_HIT> {
    #[inline(always)]
    fn leaf(&mut self, object: usize, packet: &RayPacket<S>, stream: &mut RayStream) {
        let Self { geometry, tlas, wins_tie, stacks: [_, blas_stack] } = self;
        let simd = packet.indices.simd;
        for lane in set_bits(packet.t_max.simd_ge(0.0).to_bitmask()) {
            let ray = packet.indices[lane % LANES] as usize;
            checkpoint_every(RAYS_PER_CHECKPOINT, ray);
            stream.resume::<ANY_HIT>(
                ray,
                wins_tie,
                #[inline(always)]
                |ray, query| _ = intersect_object::<S, ANY_HIT>(simd, (geometry, tlas), object, ray, query, blas_stack),
            );
        }
    }

    #[inline(always)]
    fn single_ray(&mut self, simd: S, subtree: Subtree, ray: usize, stream: &mut RayStream) {
        let Self { geometry, tlas, wins_tie, stacks: [stack, blas_stack] } = self;
        stream.resume::<ANY_HIT>(
            ray,
            wins_tie,
            #[inline(always)]
            |ray, query| {
                tlas.bvh.traverse::<S, ANY_HIT>(
                    simd,
                    subtree,
                    ray,
                    query,
                    stack,
                    #[inline(always)]
                    |object, query| {
                        intersect_object::<S, ANY_HIT>(simd, (geometry, tlas), object, ray, query, blas_stack)
                    },
                );
            },
        );
    }
}

/// Returns whether the query accepted a hit.
#[inline(always)]
fn intersect_object<S: Simd, const ANY_HIT: bool>(
    simd: S,
    (geometry, tlas): (&SceneGeometry, &Tlas),
    object: usize,
    ray: &Ray,
    query: &mut HitQuery,
    stack: &mut TraversalStack,
) -> bool {
    match &tlas.objects[object].shape {
        Shape::Sphere(sphere) => sphere.intersect(ray, object as u32, query),
        Shape::Capsule(capsule) => capsule.intersect(ray, object as u32, query),
        Shape::Instance { blas, origin, to_object } => {
            let blas = &*geometry.blas[*blas as usize];
            let ray = Ray { origin: *to_object * (ray.origin - *origin), direction: *to_object * ray.direction };
            if let Some(root) = blas.bvh.root() {
                blas.intersect::<S, ANY_HIT>(simd, root, &ray, object as u32, query, stack);
            }
            query.closest.object == object as u32
        }
    }
}
