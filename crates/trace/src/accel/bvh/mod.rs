//! An eight-wide BVH (BVH8), traversed by single rays that test all children of a node at once (Wald, Benthin and
//! Boulos, "Getting Rid of Packets", 2008), or by a `stream` of many.

mod build;
mod stream;

use stenope_core::glam::{Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{Bounds, HeapSize, MinMax, unroll};

pub(super) use self::build::PrimitiveRef;
pub(super) use self::stream::StreamVisitor;
use crate::ray::{HitQuery, Ray};

/// The number of children of a node.
pub(super) const WIDTH: usize = 8;
/// The flag that marks a child as a leaf. See [`Node::children`].
const LEAF: u32 = 1 << 31;
/// The most levels of nodes that a traversal's stack has room for. Each level defers at most all children but one.
const MAX_DEPTH: u32 = u8::MAX as u32 / (WIDTH as u32 - 1);
/// Exit distances are scaled by this, so that rounding never makes a ray miss a box (Ize, "Robust BVH Ray Traversal",
/// 2013).
const ROBUST_SCALE: f32 = 1.0 + 1.0 / (1 << 20) as f32;

/// An interior node, with one child in each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node {
    /// The children's boxes, indexed `[axis][0 for min, 1 for max][lane]`.
    slabs: [[[f32; WIDTH]; 2]; 3],
    /// The children's references. An unused lane holds 0, which is the root's index and so never a child's.
    ///
    /// ```text
    ///    31   30                                     0
    /// | LEAF | index of the leaf, or else of the node |
    /// ```
    children: [u32; WIDTH],
}

const _: () = assert!(size_of::<Node>() == 256, "a node is four cache lines");

impl Node {
    /// A node without children. Its boxes are inverted, so no ray enters them.
    const EMPTY: Self = Self { slabs: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3], children: [0; WIDTH] };

    #[inline]
    fn child_bounds(&self, lane: usize) -> Bounds {
        let [min, max] = [0, 1].map(|side| Vec3::from(self.slabs.map(|axis| axis[side][lane])));
        Bounds { min, max }
    }
}

/// A reference to a node or a leaf, as in [`Node::children`].
#[derive(Clone, Copy)]
pub(crate) struct Subtree(u32);

/// A traversal stack: the children that a ray has yet to visit. A `u8` indexes it without bounds checks.
pub(crate) struct TraversalStack([u64; 256]);

impl Default for TraversalStack {
    fn default() -> Self {
        Self([0; 256])
    }
}

/// Packs a child with the distance at which the ray enters it, so that entries compare as integers by that distance.
/// The distance's sign is cleared, because it may be −0.
///
/// ```text
///  63  62              32 31              0
/// | 0 | bits of distance | child reference |
/// ```
#[inline(always)]
fn stack_entry(distance: f32, child: u32) -> u64 {
    debug_assert!(distance >= 0.0);
    u64::from(distance.to_bits() << 1) << 31 | u64::from(child)
}

#[inline(always)]
fn entry_distance(entry: u64) -> f32 {
    f32::from_bits((entry >> 32) as u32)
}

/// The nodes of a BVH, with the root first. The owner stores the leaves, and is called back with their indices.
#[derive(Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
}

impl Bvh {
    /// The whole tree, unless it is empty.
    #[inline(always)]
    pub(super) fn root(&self) -> Option<Subtree> {
        (!self.nodes.is_empty()).then_some(Subtree(0))
    }

    /// Calls `intersect_leaf` on each leaf of a subtree that could hold the query's closest hit, front to back. The callback returns
    /// whether the query accepted a hit. With `ANY_HIT`, traversal stops at the first such hit and returns true.
    #[inline(always)]
    pub(super) fn traverse<S: Simd, const ANY_HIT: bool>(
        &self,
        simd: S,
        Subtree(mut current): Subtree,
        ray: &Ray,
        query: &mut HitQuery,
        TraversalStack(stack): &mut TraversalStack,
        mut intersect_leaf: impl FnMut(usize, &mut HitQuery) -> bool,
    ) -> bool {
        let nodes = self.nodes.as_slice();
        // The reciprocals are kept finite, so that the slab test never multiplies an infinity by zero.
        let inverse =
            unroll!(axis in [0, 1, 2] => 1.0 / ray.direction[axis].abs().at_least(1e-30).copysign(ray.direction[axis]));
        let near_side = unroll!(axis in [0, 1, 2] => usize::from(inverse[axis] < 0.0));
        let t_min = F8::splat(simd, query.t_min * (1.0 / ROBUST_SCALE));
        let mut t_max = query.t_max * ROBUST_SCALE;
        let mut stack_len = 0u8;
        loop {
            if current & LEAF == 0 {
                let node = &nodes[current as usize];
                let [near, far] = unroll!(side in [0, 1] => unroll!(axis in [0, 1, 2] => {
                    (F8::simd_from(simd, node.slabs[axis][near_side[axis] ^ side]) - ray.origin[axis]) * inverse[axis]
                }));
                let near = near[0].at_least(near[1]).at_least(near[2].at_least(t_min));
                let far = (far[0].at_most(far[1]).at_most(far[2]) * ROBUST_SCALE).at_most(t_max);
                let mut hit_mask = near.simd_le(far).to_bitmask() as u32;
                if hit_mask != 0 {
                    let first = hit_mask.trailing_zeros() as usize % WIDTH;
                    current = node.children[first];
                    hit_mask &= hit_mask - 1;
                    if hit_mask == 0 {
                        continue;
                    }
                    // Descend into the nearest child, and push the others. Closest-hit queries insertion-sort them.
                    let near = near.to_array();
                    let entry = |lane: usize| stack_entry(near[lane], node.children[lane]);
                    let mut nearest = entry(first);
                    let base = stack_len;
                    while hit_mask != 0 {
                        let other = entry(hit_mask.trailing_zeros() as usize % WIDTH);
                        let farther = nearest.max(other);
                        let mut index = stack_len;
                        while !ANY_HIT && index != base && stack[usize::from(index.wrapping_sub(1))] < farther {
                            stack[usize::from(index)] = stack[usize::from(index.wrapping_sub(1))];
                            index -= 1;
                        }
                        stack[usize::from(index)] = farther;
                        stack_len += 1;
                        nearest = nearest.min(other);
                        hit_mask &= hit_mask - 1;
                    }
                    current = nearest as u32;
                    continue;
                }
            } else if intersect_leaf((current & !LEAF) as usize, query) {
                if ANY_HIT {
                    return true;
                }
                t_max = query.t_max * ROBUST_SCALE;
            }
            // Pop the next child, skipping those that lie beyond the closest hit.
            current = loop {
                let Some(top) = stack_len.checked_sub(1) else { return false };
                stack_len = top;
                if ANY_HIT || entry_distance(stack[usize::from(top)]) <= t_max {
                    break stack[usize::from(top)] as u32;
                }
            };
        }
    }

    /// The box around all primitives.
    pub(super) fn bounds(&self) -> Bounds {
        let children = self.nodes.iter().take(1).flat_map(|root| (0..WIDTH).map(|lane| root.child_bounds(lane)));
        children.fold(Bounds::EMPTY, Bounds::union)
    }

    /// Conservative frustum culling: returns false only if no leaf reaches the positive side of all the planes.
    pub(super) fn may_overlap(&self, planes: &[Vec4]) -> bool {
        let mut pending = Vec::from_iter(self.nodes.first());
        while let Some(node) = pending.pop() {
            for (lane, child) in node.children.into_iter().enumerate().filter(|&(_, child)| child != 0) {
                let is_inside = |plane: &Vec4| {
                    plane.dot(node.child_bounds(lane).corner_toward(plane.truncate()).extend(1.0)) >= -1e-5
                };
                match planes.iter().all(is_inside) {
                    true if child & LEAF != 0 => return true,
                    true => pending.push(&self.nodes[child as usize]),
                    false => {}
                }
            }
        }
        false
    }
}

impl HeapSize for Bvh {
    fn heap_size(&self) -> usize {
        self.nodes.heap_size()
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use stenope_core::Random;

    use super::*;

    /// A BVH with what it was built from.
    struct Built<'a> {
        bvh: Bvh,
        boxes: &'a [Bounds],
        refs: Vec<PrimitiveRef>,
        leaves: Vec<Range<u32>>,
    }

    impl Built<'_> {
        /// Checks that every box under a node is tight, and returns the node's own. Collects the primitives' indices.
        fn check(&self, child: u32, depth: u32, found: &mut Vec<usize>) -> Bounds {
            if child & LEAF != 0 {
                let indices = self.leaves[(child & !LEAF) as usize].clone().map(|at| self.refs[at as usize].index());
                found.extend(indices.clone());
                return indices.map(|index| self.boxes[index]).fold(Bounds::EMPTY, Bounds::union);
            }
            assert!(depth < MAX_DEPTH);
            let node = &self.bvh.nodes[child as usize];
            let check_lane = |(lane, child): (usize, u32)| {
                let bounds = if child == 0 { Bounds::EMPTY } else { self.check(child, depth + 1, found) };
                assert_eq!(node.child_bounds(lane), bounds);
                bounds
            };
            node.children.into_iter().enumerate().map(check_lane).fold(Bounds::EMPTY, Bounds::union)
        }
    }

    fn build(boxes: &[Bounds], max_leaf_size: usize) -> Built<'_> {
        let mut refs = Vec::from_iter(boxes.iter().enumerate().map(|(index, &it)| PrimitiveRef::new(index, it)));
        let (bvh, leaves) = Bvh::build(&mut refs, max_leaf_size);
        Built { bvh, boxes, refs, leaves }
    }

    fn cube(min: Vec3, side: f32) -> Bounds {
        Bounds { min, max: min + side }
    }

    #[test]
    fn every_primitive_is_in_one_leaf_under_tight_boxes() {
        let mut random = Random::new(1);
        // This many take the builder's parallel paths.
        let scattered =
            Vec::from_iter((0..17_000).map(|_| cube([(); 3].map(|()| random.next_f64() as f32).into(), 0.01)));
        let coincident = vec![cube(Vec3::ONE, 1.0); 300];
        // Boxes that grow geometrically make the SAH's trees as lopsided as they get.
        let growing = std::iter::successors(Some(1e-18), |side| Some(side * 1.1)).map(|side| cube(Vec3::ZERO, side));
        for boxes in [&scattered[..1], &scattered, &coincident, &Vec::from_iter(growing.take(860))] {
            for max_leaf_size in [1, WIDTH] {
                let built = build(boxes, max_leaf_size);
                let mut found = Vec::new();
                assert_eq!(built.check(0, 0, &mut found), built.bvh.bounds());
                found.sort_unstable();
                assert!(found.into_iter().eq(0..boxes.len()));
                assert!(built.leaves.iter().all(|leaf| (1..=max_leaf_size).contains(&leaf.len())));
            }
        }
    }

    #[test]
    fn culling_sees_the_gap_between_two_boxes() {
        let boxes = [cube(Vec3::ZERO, 1.0), cube(Vec3::X * 3.0, 1.0)];
        let bvh = build(&boxes, 1).bvh;
        let slab = |from: f32, to: f32| [Vec3::X.extend(-from), Vec3::NEG_X.extend(to)];
        assert!(bvh.may_overlap(&slab(0.9, 2.0)) && bvh.may_overlap(&slab(2.0, 3.1)));
        assert!(!bvh.may_overlap(&slab(1.1, 2.9)) && !Bvh::default().may_overlap(&[]));
    }

    #[test]
    fn stack_entries_sort_by_distance_and_keep_both_fields() {
        let fields = [(-0.0, u32::MAX), (1e-40, LEAF), (1.0, 5), (1.5, 4), (f32::INFINITY, 1)];
        let entries = fields.map(|(distance, child)| stack_entry(distance, child));
        assert!(entries.is_sorted());
        assert_eq!(entries.map(|entry| (entry_distance(entry), entry as u32)), fields);
    }
}
