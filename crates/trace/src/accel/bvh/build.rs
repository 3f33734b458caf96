//! Top-down BVH construction by the binned surface area heuristic (SAH; Wald, "On fast Construction of SAH-based
//! Bounding Volume Hierarchies", 2007).
//!
//! A node splits its largest child repeatedly until it has eight, so no binary tree is ever stored.

use std::ops::Range;

use stenope_core::parallel;
use stenope_core::simd::*;
use stenope_core::{Bounds, MinMax, unroll};

use super::{Bvh, LEAF, MAX_DEPTH, Node, WIDTH};

const MAX_BINS: usize = 16;
/// Fewer primitives than this are not worth another thread.
const PRIMITIVES_PER_TASK: usize = 2048;
/// From this depth on, sets are halved by count instead of by the SAH, which bounds the depth of the tree.
const MAX_SAH_DEPTH: u32 = 22;

// Halving divides a set by `WIDTH` at each level, and a set has fewer than 2³¹ primitives.
const _: () = assert!(MAX_SAH_DEPTH + 31u32.div_ceil(WIDTH.ilog2()) <= MAX_DEPTH);

/// An axis-aligned box with its maximum negated, so that one vector minimum gives the union of two.
///
/// ```text
///     0       1       2       3        4        5        6        7
/// | min.x | min.y | min.z | spare | -max.x | -max.y | -max.z | spare |
/// ```
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Aabb([f32; 8]);

impl Aabb {
    const EMPTY: Self = Self([f32::INFINITY; 8]);

    #[inline(always)]
    fn union<S: Simd>(self, simd: S, other: Self) -> Self {
        Self(F8::simd_from(simd, self.0).at_most(other.0).to_array())
    }

    #[inline(always)]
    fn size(&self) -> [f32; 4] {
        unroll!(i in [0, 1, 2, 3] => -self.0[i + 4] - self.0[i])
    }

    #[inline(always)]
    fn half_area(&self) -> f32 {
        let [x, y, z, _] = self.size();
        x * (y + z) + y * z
    }

    /// The box that holds only the centroid, doubled. Binning only compares centroids, so the factor does not matter.
    #[inline(always)]
    fn centroid<S: Simd>(&self, simd: S) -> Self {
        let corners = F8::simd_from(simd, self.0);
        Self((corners - corners.slide::<4>(corners)).to_array())
    }
}

/// A primitive's box and index. The index's high and low 16 bits are in spare lanes 3 and 7. They are stored as whole
/// numbers and not as raw bits, which could make a NaN or a slow subnormal.
#[derive(Clone, Copy)]
pub(crate) struct PrimitiveRef(Aabb);

impl PrimitiveRef {
    #[inline]
    pub(crate) fn new(index: usize, Bounds { min, max }: Bounds) -> Self {
        debug_assert!(index < LEAF as usize);
        let [high, low] = [index >> 16, index & 0xffff].map(|half| half as f32);
        Self(Aabb([min.x, min.y, min.z, high, -max.x, -max.y, -max.z, low]))
    }

    #[inline]
    pub(crate) fn index(&self) -> usize {
        (self.0.0[3] as usize) << 16 | self.0.0[7] as usize
    }
}

/// The primitives under one future child.
struct PrimitiveSet<'a> {
    refs: &'a mut [PrimitiveRef],
    /// The position of `refs` in the whole array.
    start: usize,
    bounds: Aabb,
    centroid_bounds: Aabb,
}

/// A subtree as threads build it, before it is laid out in one array.
enum BuildNode {
    Leaf(Range<u32>),
    Interior(Vec<(Aabb, BuildNode)>),
}

impl Bvh {
    /// Builds a BVH, reordering `refs`, and returns it with each leaf's range of them. A leaf is tested in one step, so
    /// the SAH gives it the same cost with any number of primitives up to `max_leaf_size`.
    pub(crate) fn build(refs: &mut [PrimitiveRef], max_leaf_size: usize) -> (Self, Vec<Range<u32>>) {
        debug_assert!(max_leaf_size.is_power_of_two());
        let mut bvh = Self::default();
        let mut leaves = Vec::new();
        if !refs.is_empty() {
            bvh.nodes.reserve(refs.len() / max_leaf_size / 3);
            let children = PrimitiveSet::new(narrowest(), refs, 0).build_children(widest(), max_leaf_size, 0);
            bvh.append(&BuildNode::Interior(children), &mut leaves);
        }
        (bvh, leaves)
    }

    /// Lays out a subtree in depth-first order, and returns the child reference to it.
    fn append(&mut self, subtree: &BuildNode, leaves: &mut Vec<Range<u32>>) -> u32 {
        let children = match subtree {
            BuildNode::Interior(children) => children,
            BuildNode::Leaf(range) => {
                debug_assert!(leaves.len() < LEAF as usize);
                leaves.push(range.clone());
                return LEAF | (leaves.len() - 1) as u32;
            }
        };
        let index = self.nodes.len();
        debug_assert!(index < LEAF as usize && (1..=WIDTH).contains(&children.len()));
        self.nodes.push(Node::EMPTY);
        for (lane, (Aabb(bounds), child)) in children.iter().enumerate() {
            self.nodes[index].children[lane] = self.append(child, leaves);
            for (axis, [min, max]) in self.nodes[index].slabs.iter_mut().enumerate() {
                (min[lane], max[lane]) = (bounds[axis], -bounds[axis + 4]);
            }
        }
        index as u32
    }
}

impl<'a> PrimitiveSet<'a> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, refs: &'a mut [PrimitiveRef], start: usize) -> Self {
        let (mut bounds, mut centroid_bounds) = (Aabb::EMPTY, Aabb::EMPTY);
        for PrimitiveRef(aabb) in &*refs {
            (bounds, centroid_bounds) = (bounds.union(simd, *aabb), centroid_bounds.union(simd, aabb.centroid(simd)));
        }
        Self { refs, start, bounds, centroid_bounds }
    }

    /// Splits the set into the children of one node, and builds their subtrees.
    fn build_children(self, level: Level, max_leaf_size: usize, depth: u32) -> Vec<(Aabb, BuildNode)> {
        debug_assert!(depth < MAX_DEPTH, "the traversal stack could overflow");
        let is_parallel = self.refs.len() > PRIMITIVES_PER_TASK;
        let priority =
            |set: &PrimitiveSet| if depth < MAX_SAH_DEPTH { set.bounds.half_area() } else { set.refs.len() as f32 };
        let mut sets = Vec::with_capacity(WIDTH);
        sets.push(self);
        while sets.len() < WIDTH
            && let Some(largest) = (0..sets.len())
                .filter(|&i| sets[i].refs.len() > max_leaf_size)
                .max_by(|&a, &b| priority(&sets[a]).total_cmp(&priority(&sets[b])))
        {
            let set = sets.swap_remove(largest);
            sets.extend(dispatch!(level, simd => set.split(simd, max_leaf_size, depth)));
        }
        let build = |set: PrimitiveSet| match set.refs.len() {
            count if count <= max_leaf_size => {
                (set.bounds, BuildNode::Leaf(set.start as u32..(set.start + count) as u32))
            }
            _ => (set.bounds, BuildNode::Interior(set.build_children(level, max_leaf_size, depth + 1))),
        };
        if is_parallel { parallel::map_items(sets, build) } else { sets.into_iter().map(build).collect() }
    }

    /// Splits the set in two at the cheapest bin boundary, or else in the middle of the array.
    #[inline(always)]
    fn split<S: Simd>(self, simd: S, max_leaf_size: usize, depth: u32) -> [Self; 2] {
        let grid = BinGrid::new(self.centroid_bounds, (self.refs.len() / 4 + 4).min(MAX_BINS));
        let mut bins = Bins::EMPTY;
        match self.refs.len() {
            _ if depth >= MAX_SAH_DEPTH => {}
            count if count > 8 * PRIMITIVES_PER_TASK => {
                let bin_chunk = |_, refs: &[PrimitiveRef]| {
                    let mut bins = Bins::EMPTY;
                    dispatch!(widest(), simd => bins.add(simd, &grid, refs));
                    bins
                };
                parallel::map_chunks(self.refs, 4 * PRIMITIVES_PER_TASK, bin_chunk)
                    .iter()
                    .for_each(|own| bins.merge(own));
            }
            _ => bins.add(simd, &grid, self.refs),
        }
        let mut left_count = self.refs.len() / 2;
        if let Some((axis, first_right)) = bins.best_split(simd, grid.count, max_leaf_size) {
            left_count = 0;
            // The partition always swaps, which leaves no branch to mispredict.
            for index in 0..self.refs.len() {
                let is_left = grid.bin(&self.refs[index], axis) < first_right;
                self.refs.swap(index, left_count);
                left_count += usize::from(is_left);
            }
        }
        debug_assert!((1..self.refs.len()).contains(&left_count), "a split must make progress");
        let (left, right) = self.refs.split_at_mut(left_count);
        [Self::new(simd, left, self.start), Self::new(simd, right, self.start + left_count)]
    }
}

/// The bins' places along each axis of a set's centroids.
struct BinGrid {
    count: usize,
    starts: [f32; 8],
    scales: [f32; 4],
}

impl BinGrid {
    #[inline(always)]
    fn new(centroid_bounds: Aabb, count: usize) -> Self {
        let sides = centroid_bounds.size();
        let scales =
            unroll!(i in [0, 1, 2, 3] => if sides[i] > 1e-30 { count as f32 * 0.9999 / sides[i] } else { 0.0 });
        Self { count, starts: centroid_bounds.0, scales }
    }

    #[inline(always)]
    fn bin(&self, PrimitiveRef(Aabb(corners)): &PrimitiveRef, axis: usize) -> usize {
        let axis = axis % 4;
        let offset = corners[axis] - corners[axis + 4] - self.starts[axis];
        // Adding `ROUNDING_MAGIC` rounds to the nearest integer, and leaves that in the low bits.
        (offset * self.scales[axis] - 0.4999 + ROUNDING_MAGIC).to_bits() as usize % MAX_BINS
    }
}

/// The box and the number of the primitives in each bin, indexed `[axis][bin]`.
struct Bins {
    bounds: [[Aabb; MAX_BINS]; 3],
    counts: [[u32; MAX_BINS]; 3],
}

impl Bins {
    const EMPTY: Self = Self { bounds: [[Aabb::EMPTY; MAX_BINS]; 3], counts: [[0; MAX_BINS]; 3] };

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, grid: &BinGrid, refs: &[PrimitiveRef]) {
        for reference in refs {
            unroll!(axis in [0, 1, 2] => {
                let bin = grid.bin(reference, axis);
                self.bounds[axis][bin] = self.bounds[axis][bin].union(simd, reference.0);
                self.counts[axis][bin] += 1
            });
        }
    }

    fn merge(&mut self, other: &Self) {
        let pairs = self.bounds.as_flattened_mut().iter_mut().zip(other.bounds.as_flattened());
        pairs.for_each(|(a, b)| *a = a.union(narrowest(), *b));
        self.counts.as_flattened_mut().iter_mut().zip(other.counts.as_flattened()).for_each(|(a, b)| *a += b);
    }

    /// The axis and the first bin on the right of the split with the lowest SAH cost. Returns `None` if no boundary
    /// separates the primitives.
    #[inline(always)]
    fn best_split<S: Simd>(&self, simd: S, bin_count: usize, max_leaf_size: usize) -> Option<(usize, usize)> {
        // The cost is area times leaves. An empty side costs ∞ × 0, which is NaN and never wins a comparison.
        let cost = |bounds: Aabb, count: u32| {
            bounds.half_area() * ((count + max_leaf_size as u32 - 1) >> max_leaf_size.ilog2()) as f32
        };
        let mut best = None;
        let mut best_cost = f32::INFINITY;
        for (axis, (bounds, counts)) in self.bounds.iter().zip(&self.counts).enumerate() {
            let mut right_costs = [0.0; MAX_BINS];
            let (mut right, mut right_count) = (Aabb::EMPTY, 0);
            for bin in (1..bin_count).rev() {
                (right, right_count) = (right.union(simd, bounds[bin]), right_count + counts[bin]);
                right_costs[bin] = cost(right, right_count);
            }
            let (mut left, mut left_count) = (Aabb::EMPTY, 0);
            for bin in 1..bin_count {
                (left, left_count) = (left.union(simd, bounds[bin - 1]), left_count + counts[bin - 1]);
                let split_cost = cost(left, left_count) + right_costs[bin];
                if split_cost < best_cost {
                    (best, best_cost) = (Some((axis, bin)), split_cost);
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use stenope_core::glam::Vec3;

    use super::*;

    #[test]
    fn a_reference_keeps_any_index_without_disturbing_its_box() {
        let bounds = Bounds { min: Vec3::new(-1.0, 0.0, 1.0), max: Vec3::new(1.0, 3.0, 5.0) };
        for index in [0, 0xffff, 0x1_0000, (1 << 24) + 1, stenope_core::MAX_PRIMITIVES as usize - 1] {
            let reference = PrimitiveRef::new(index, bounds);
            assert_eq!(reference.index(), index);
            assert_eq!(reference.0.half_area(), 2.0 * 3.0 + 2.0 * 4.0 + 3.0 * 4.0);
        }
    }

    #[test]
    fn the_sah_splits_at_the_gap_and_not_at_the_median() {
        let mut refs = [0.0, 100.0, 1.0, 2.0, 3.0, 101.0, 4.0, 5.0]
            .map(|y| PrimitiveRef::new(0, Bounds { min: Vec3::Y * y, max: Vec3::Y * y + 1.0 }));
        assert_eq!(
            PrimitiveSet::new(narrowest(), &mut refs, 0).split(narrowest(), 1, 0).map(|set| set.refs.len()),
            [6, 2]
        );
    }
}
