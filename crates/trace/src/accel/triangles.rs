//! Watertight ray-triangle intersection (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013), on a
//! BVH with eight triangles to a leaf.
//!
//! Vertices are sheared so that the ray runs along an axis. Two triangles then compute the same edge function for the
//! edge that they share, with opposite signs, so no ray passes between them.

use fearless_simd_macros::simd;
use rayon::prelude::*;
use stenope_core::glam::{DAffine3, Vec3};
use stenope_core::simd::*;
use stenope_core::{Bounds, HeapSize, Mesh, MinMax, unroll};

use super::bvh::{Bvh, PrimitiveRef, Subtree, TraversalStack, WIDTH};
use super::stream::RayPacket;
use crate::ray::{Hit, HitQuery, Ray};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Triangle {
    pub(crate) vertices: [Vec3; 3],
    /// An index into the scene's instances. It is 0 in a BLAS, which many instances share.
    pub(crate) instance: u32,
    /// The index of the triangle in its mesh.
    pub(crate) primitive: u32,
}

/// The positions of one triangle of a mesh, in object space.
#[inline]
pub(crate) fn triangle_vertices(mesh: &Mesh, triangle: usize) -> [Vec3; 3] {
    mesh.indices.as_chunks::<3>().0[triangle].map(|index| mesh.positions[index as usize].into())
}

/// An instance whose triangles are copied into trace space.
pub(super) struct FlattenedInstance<'a> {
    /// The number of triangles in the flattened instances before this one.
    pub(super) first_triangle: usize,
    pub(super) instance: u32,
    pub(super) mesh: &'a Mesh,
    pub(super) transform: DAffine3,
}

/// The triangles to build a BVH over. It is an enum and not a closure, so that the parallel loops are compiled once.
pub(super) enum TriangleSource<'a> {
    /// One mesh, in object space.
    Mesh(&'a Mesh),
    Flattened(&'a [FlattenedInstance<'a>]),
}

impl TriangleSource<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.primitives(),
            Self::Flattened(instances) => {
                instances.last().map_or(0, |last| last.first_triangle + last.mesh.primitives())
            }
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Triangle {
        match self {
            Self::Mesh(mesh) => {
                Triangle { vertices: triangle_vertices(mesh, index), instance: 0, primitive: index as u32 }
            }
            Self::Flattened(instances) => {
                let owner = &instances[instances.partition_point(|it| it.first_triangle <= index) - 1];
                let primitive = index - owner.first_triangle;
                let vertices = triangle_vertices(owner.mesh, primitive)
                    .map(|vertex| owner.transform.transform_point3(vertex.as_dvec3()).as_vec3());
                Triangle { vertices, instance: owner.instance, primitive: primitive as u32 }
            }
        }
    }
}

/// Up to eight triangles, one in each lane. Unused lanes hold degenerate triangles, which no ray hits.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Leaf {
    /// The coordinates, indexed `[axis][vertex][lane]`.
    vertices: [[[f32; WIDTH]; 3]; 3],
    instances: [u32; WIDTH],
    primitives: [u32; WIDTH],
    count: usize,
}

/// A BVH with its triangles. A triangle is addressed by its *slot*, `leaf * WIDTH + lane`.
pub(crate) struct TriangleBvh {
    pub(super) bvh: Bvh,
    leaves: Vec<Leaf>,
}

impl TriangleBvh {
    pub(super) fn new(source: &TriangleSource) -> Self {
        let reference = |index| PrimitiveRef::new(index, Bounds::around(source.get(index).vertices));
        let mut refs: Vec<PrimitiveRef> = (0..source.len()).into_par_iter().with_min_len(4096).map(reference).collect();
        let (bvh, ranges) = Bvh::build(&mut refs, WIDTH);
        let pack_leaf = |range: std::ops::Range<u32>| {
            debug_assert!((1..=WIDTH).contains(&range.len()));
            let mut leaf = Leaf { count: range.len(), ..Leaf::default() };
            for (lane, reference) in refs[range.start as usize..range.end as usize].iter().enumerate() {
                let Triangle { vertices, instance, primitive } = source.get(reference.index());
                (0..9).for_each(|i| leaf.vertices[i / 3][i % 3][lane] = vertices[i % 3][i / 3]);
                leaf.instances[lane] = instance;
                leaf.primitives[lane] = primitive;
            }
            leaf
        };
        Self { bvh, leaves: ranges.into_par_iter().with_min_len(512).map(pack_leaf).collect() }
    }

    #[inline(always)]
    pub(super) fn instance(&self, slot: u32) -> u32 {
        self.leaves[slot as usize / WIDTH].instances[slot as usize % WIDTH]
    }

    #[inline(always)]
    pub(crate) fn triangle(&self, slot: u32) -> Triangle {
        let leaf = &self.leaves[slot as usize / WIDTH];
        let lane = slot as usize % WIDTH;
        let vertices =
            unroll!(vertex in [0, 1, 2] => Vec3::from(unroll!(axis in [0, 1, 2] => leaf.vertices[axis][vertex][lane])));
        Triangle { vertices, instance: leaf.instances[lane], primitive: leaf.primitives[lane] }
    }

    /// Reports the hits in a subtree to the query, labelled with `object`.
    #[simd]
    #[inline(never)]
    pub(super) fn intersect<S: Simd, const ANY_HIT: bool>(
        &self,
        simd: S,
        subtree: Subtree,
        ray: &Ray,
        object: u32,
        query: &mut HitQuery,
        stack: &mut TraversalStack,
    ) {
        let origin = ray.origin.to_array();
        let direction = ray.direction.to_array();
        // The direction's largest component becomes the z axis.
        let magnitude = ray.direction.abs();
        let z = usize::from(magnitude.y > magnitude.x)
            .max(2 * usize::from(magnitude.z > magnitude.x.at_least(magnitude.y)));
        let xy = [usize::from(z == 0), 2 - usize::from(z == 2)];
        let inverse_z = 1.0 / direction[z];
        let shear = unroll!(i in [0, 1] => direction[xy[i]] * inverse_z);
        let origin_xy = [origin[xy[0]], origin[xy[1]]];
        let leaves = self.leaves.as_slice();
        self.bvh.traverse::<S, ANY_HIT>(
            simd,
            subtree,
            ray,
            query,
            stack,
            #[inline(always)]
            |leaf, query| {
                let vertices = &leaves[leaf].vertices;
                let depths = unroll!(vertex in [0, 1, 2] => F8::simd_from(simd, vertices[z][vertex]) - origin[z]);
                let [x, y] = unroll!(i in [0, 1] => unroll!(vertex in [0, 1, 2] => {
                    F8::simd_from(simd, vertices[xy[i]][vertex]) - origin_xy[i] - depths[vertex] * shear[i]
                }));
                // The edge functions are the barycentric coordinates, not yet normalized.
                let [a, b, c] =
                    unroll!(edge in [(2, 1), (0, 2), (1, 0)] => x[edge.0] * y[edge.1] - y[edge.0] * x[edge.1]);
                let (min, max) = (a.at_most(b).at_most(c), a.at_least(b).at_least(c));
                // Both comparisons hold for a triangle that is degenerate or seen edge on, which XOR rejects.
                let inside = min.simd_ge(0.0) ^ max.simd_le(0.0);
                if !inside.any_true() {
                    return false;
                }
                let scale = 1.0 / (a + b + c);
                let distance = (a * depths[0] + b * depths[1] + c * depths[2]) * (scale * inverse_z);
                let in_range = inside & distance.simd_ge(query.t_min) & distance.simd_le(query.t_max);
                let mut found = false;
                for lane in set_bits(in_range.to_bitmask()).map(|lane| lane % WIDTH) {
                    let barycentrics = [(b * scale)[lane], (c * scale)[lane]];
                    let slot = (leaf * WIDTH + lane) as u32;
                    found |= query.try_accept(Hit { distance: distance[lane], object, slot, barycentrics });
                }
                found
            },
        );
    }

    /// The same test for a packet of rays, against one triangle of a leaf at a time. `report` is given each hit with its
    /// ray's index. Both forms compute the same bits.
    #[inline(always)]
    pub(super) fn intersect_packet<S: Simd>(
        &self,
        leaf: usize,
        rays: &RayPacket<S>,
        mut report: impl FnMut(usize, Hit),
    ) {
        let [along_x, along_y, along_z] = unroll!(axis in [0, 1, 2] => rays.direction[axis].abs());
        let z_is_main = along_z.simd_gt(along_x.at_least(along_y));
        let x_is_main = !z_is_main & !along_y.simd_gt(along_x);
        macro_rules! permuted {
            ($vector:expr) => {{
                let [x, y, z]: [F<S>; 3] = $vector;
                [x_is_main.select(y, x), z_is_main.select(y, z), z_is_main.select(z, x_is_main.select(x, y))]
            }};
        }
        let direction = permuted!(rays.direction);
        let inverse_z = 1.0 / direction[2];
        let shear = unroll!(i in [0, 1] => direction[i] * inverse_z);
        let Leaf { vertices, count, .. } = &self.leaves[leaf];
        // Hits are reported after the loop, which then has no branch to mispredict.
        let mut found = [[F::splat(inverse_z.simd, 0.0); 3]; WIDTH];
        let mut is_hit = 0_u128;
        for (lane, found) in found.iter_mut().enumerate().take(*count) {
            let relative = unroll!(vertex in [0, 1, 2] => {
                permuted!(unroll!(axis in [0, 1, 2] => vertices[axis][vertex][lane] - rays.origin[axis]))
            });
            let [x, y] = unroll!(i in [0, 1] => unroll!(vertex in [0, 1, 2] => relative[vertex][i] - relative[vertex][2] * shear[i]));
            let [a, b, c] = unroll!(edge in [(2, 1), (0, 2), (1, 0)] => x[edge.0] * y[edge.1] - y[edge.0] * x[edge.1]);
            let inside = a.at_most(b).at_most(c).simd_ge(0.0) ^ a.at_least(b).at_least(c).simd_le(0.0);
            let scale = 1.0 / (a + b + c);
            let distance = (a * relative[0][2] + b * relative[1][2] + c * relative[2][2]) * (scale * inverse_z);
            let in_range = inside & distance.simd_ge(rays.t_min) & distance.simd_le(rays.t_max);
            *found = [distance, b * scale, c * scale];
            is_hit |= u128::from(in_range.to_bitmask()) << (lane * LANES);
        }
        while is_hit != 0 {
            let bit = is_hit.trailing_zeros() as usize;
            let (lane, ray) = (bit / LANES % WIDTH, bit % LANES);
            let [distance, u, v] = unroll!(i in [0, 1, 2] => found[lane][i][ray]);
            let slot = (leaf * WIDTH + lane) as u32;
            report(rays.indices[ray] as usize, Hit { distance, object: Hit::FLATTENED, slot, barycentrics: [u, v] });
            is_hit &= is_hit - 1;
        }
    }
}

impl HeapSize for TriangleBvh {
    fn heap_size(&self) -> usize {
        self.bvh.heap_size() + self.leaves.heap_size()
    }
}

#[cfg(test)]
mod tests {
    use stenope_core::glam::DVec3;

    use super::*;

    #[test]
    fn the_leaves_hold_each_flattened_triangle_once() {
        let mesh = Mesh::new(stenope_generate::shapes::sphere(8)).unwrap();
        let count = mesh.primitives();
        let instances = [0, 1].map(|index| FlattenedInstance {
            first_triangle: index * count,
            instance: 7 + index as u32,
            mesh: &mesh,
            transform: DAffine3::from_scale(DVec3::splat(1.0 + index as f64)),
        });
        let bvh = TriangleBvh::new(&TriangleSource::Flattened(&instances));
        let slots = 0..(bvh.leaves.len() * WIDTH) as u32;
        let mut stored = Vec::from_iter(slots.filter(|&slot| bvh.instance(slot) != 0).map(|slot| bvh.triangle(slot)));
        stored.sort_by_key(|triangle| (triangle.instance, triangle.primitive));
        let expected = [(7, 1.0), (8, 2.0)].into_iter().flat_map(|(instance, scale)| {
            let mesh = &mesh;
            (0..count).map(move |index| {
                let vertices = triangle_vertices(mesh, index).map(|vertex| vertex * scale);
                Triangle { vertices, instance, primitive: index as u32 }
            })
        });
        assert_eq!(stored, Vec::from_iter(expected));
    }
}
