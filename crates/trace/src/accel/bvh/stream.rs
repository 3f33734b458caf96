//! Stream traversal (Barringer and Akenine-Möller, "Dynamic Ray Stream Traversal", 2014).
//!
//! All rays of a stream go down the tree together, and each node deals its list of rays out to its children. That keeps
//! sixteen lanes busy with no branch to mispredict. Where too few rays are left for that, they go on one at a time.

use stenope_core::budget::checkpoint_every;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};

use super::{Bvh, LEAF, Node, ROBUST_SCALE, Subtree, WIDTH};
use crate::accel::stream::{RayPacket, RayStream};

/// A shorter list is traced ray by ray.
const MIN_RAYS: usize = 6;

/// What a traversal does with the rays that it has brought to a leaf, or can take no further.
pub(in crate::accel) trait StreamVisitor<S: Simd> {
    fn leaf(&mut self, leaf: usize, packet: &RayPacket<S>, stream: &mut RayStream);
    fn single_ray(&mut self, simd: S, subtree: Subtree, ray: usize, stream: &mut RayStream);
}

/// A subtree with the rays that enter it.
#[derive(Clone, Copy)]
struct Visit {
    subtree: u32,
    /// Where the rays' list starts, and its length.
    first: usize,
    count: usize,
    /// From here on, the stream's lists are free.
    free: usize,
}

impl Bvh {
    /// Brings each ray of the stream to the leaves that could hold its closest hit, roughly front to back.
    #[inline(always)]
    pub(in crate::accel) fn traverse_stream<S: Simd>(
        &self,
        simd: S,
        stream: &mut RayStream,
        visitor: &mut impl StreamVisitor<S>,
    ) {
        if self.nodes.is_empty() {
            return;
        }
        let mut pending = sort_by_octant(stream);
        let mut visits = 0;
        while let Some(visit @ Visit { subtree, first, count, .. }) = pending.pop() {
            visits += 1;
            checkpoint_every(16, visits);
            if count < MIN_RAYS {
                for at in first..first + count {
                    let ray = stream.lists[at] as usize;
                    if !stream.is_done(ray) {
                        visitor.single_ray(simd, Subtree(subtree), ray, stream);
                    }
                }
            } else if subtree & LEAF == 0 {
                self.nodes[subtree as usize].deal(simd, visit, stream, &mut pending);
            } else {
                for start in (0..count).step_by(LANES) {
                    visitor.leaf(
                        (subtree & !LEAF) as usize,
                        &stream.packet(simd, first + start, count - start),
                        stream,
                    );
                }
            }
        }
    }
}

/// The first visits: the root, once for each combination of signs in the rays' directions. The rays of one list thus
/// enter boxes by the same three sides, and agree on which child is nearer.
#[inline(always)]
fn sort_by_octant(stream: &mut RayStream) -> Vec<Visit> {
    let rays = stream.hits().len();
    let room = rays + LANES;
    stream.lists.resize(stream.lists.len().max(8 * room), 0);
    let mut counts = [0; 8];
    for ray in 0..rays {
        let octant = stream.ray(ray).direction.is_negative_bitmask() as usize % 8;
        stream.lists[octant * room + counts[octant]] = ray as i32;
        counts[octant] += usize::from(!stream.is_done(ray));
    }
    let visit = |(octant, count): (usize, usize)| Visit { subtree: 0, first: octant * room, count, free: 8 * room };
    counts.into_iter().enumerate().map(visit).collect()
}

impl Node {
    /// Makes a list of the rays that enter each child, and pushes the visits to them, the nearest last.
    #[inline(always)]
    fn deal<S: Simd>(&self, simd: S, visit: Visit, stream: &mut RayStream, pending: &mut Vec<Visit>) {
        let room = visit.count + LANES;
        let free = visit.free + WIDTH * room;
        if stream.lists.len() < free {
            stream.lists.resize(free, 0);
        }
        let direction = stream.ray(stream.lists[visit.first] as usize).direction;
        let near_side = unroll!(axis in [0, 1, 2] => usize::from(direction[axis].is_sign_negative()));
        let [near_planes, far_planes] =
            unroll!(side in [0, 1] => unroll!(axis in [0, 1, 2] => &self.slabs[axis][near_side[axis] ^ side]));
        let children = self.children.iter().take_while(|&&child| child != 0).count();
        let mut counts = [0; WIDTH];
        for start in (0..visit.count).step_by(LANES) {
            let rays = stream.packet(simd, visit.first + start, visit.count - start);
            let inverse = unroll!(along in [rays.direction[0], rays.direction[1], rays.direction[2]] => {
                1.0 / along.abs().at_least(1e-30).copysign(along)
            });
            let lists = &mut stream.lists[visit.free..];
            let (t_min, t_max) = (rays.t_min * (1.0 / ROBUST_SCALE), rays.t_max * ROBUST_SCALE);
            for (child, count) in counts.iter_mut().enumerate().take(children) {
                let [near, far] = unroll!(planes in [near_planes, far_planes] => {
                    unroll!(axis in [0, 1, 2] => (planes[axis][child] - rays.origin[axis]) * inverse[axis])
                });
                let near = near[0].at_least(near[1]).at_least(near[2].at_least(t_min));
                let far = (far[0].at_most(far[1]).at_most(far[2]) * ROBUST_SCALE).at_most(t_max);
                let enters = near.simd_le(far);
                rays.indices.compress(enters).store_slice(&mut lists[child * room + *count..][..LANES]);
                *count += enters.to_bitmask().count_ones() as usize;
            }
        }
        let depth = |child: usize| Vec3::from(unroll!(axis in [0, 1, 2] => near_planes[axis][child])).dot(direction);
        let mut entered = [(0.0, 0); WIDTH];
        let mut length = 0;
        for (child, &count) in counts.iter().enumerate() {
            entered[length] = (depth(child), child);
            length += usize::from(count > 0);
        }
        entered[..length].sort_by(|a, b| b.0.total_cmp(&a.0));
        pending.extend(entered[..length].iter().map(|&(_, child)| Visit {
            subtree: self.children[child],
            first: visit.free + child * room,
            count: counts[child],
            free,
        }));
    }
}
