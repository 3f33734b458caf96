//! Area- and angle-weighted vertex normals in SIMD: the fast path, for sixteen positions that no crease runs through.
//!
//! It weights corners as `crease_split` does, and is three times as fast. That module takes all other cases.

use super::crease_split::COS_HALF_CREASE;
use crate::mesh_data::MeshData;
use crate::minmax::MinMax;
use crate::simd::*;

/// A position with more corners is left to the general path, since the other lanes would wait too long.
const MAX_VALENCE: usize = 12;
/// If the sine of a corner's angle is smaller, `f32` is too coarse for its normal.
const MIN_SINE: f32 = 1e-3;

/// Computes one normal per lane, from the head of each position's linked list of corners. The returned bit mask marks
/// the lanes that succeeded.
#[inline(always)]
pub(super) fn normals<S: Simd>(mesh: &MeshData, links: &[u32], mut link: I<S>) -> (V3<S>, u64) {
    let zero = F::splat(link.simd, 0.0);
    let triangles = mesh.indices.as_chunks::<3>().0;
    let mut is_smooth = link.simd_gt(0);
    let [mut sum, mut at, mut first_normal] = [V3::broadcast(zero); 3];
    let mut scale = zero;
    for step in 0..MAX_VALENCE {
        let active = link.simd_gt(0) & is_smooth;
        if !active.any_true() {
            break;
        }
        let corner = (link - 1).at_least(0);
        let triangle = I::simd_from(link.simd, corner.to_array().map(|corner| corner / 3));
        let [a, b, c, _] = gather_rows::<S, _, I<S>, 3>(triangles, triangle);
        let local_corner = corner - triangle - (triangle << 1);
        let [own, next, previous] = unroll!(order in [[a, b, c], [b, c, a], [c, a, b]] => {
            local_corner.simd_eq(0).select(order[0], local_corner.simd_eq(1).select(order[1], order[2]))
        });
        if step == 0 {
            at = V3::truncate(gather_rows(&mesh.positions, own));
        }
        let [out, back] = unroll!(end in [next, previous] => V3::truncate(gather_rows(&mesh.positions, end)) - at);
        // Edges are measured in lengths of the first edge, so that areas neither vanish nor overflow at any scale.
        if step == 0 {
            scale = 1.0 / (out.x.abs() + out.y.abs() + out.z.abs());
        }
        let (out, back) = (out * scale, back * scale);
        let cross = out.cross(back);
        let dot = out.dot(back);
        let area = cross.dot(cross).sqrt();
        if step == 0 {
            first_normal = cross / area;
        }
        let is_well_conditioned = area.simd_gt(dot.abs() * MIN_SINE + 1e-12) & area.simd_lt(1e12);
        is_smooth &= !active | (is_well_conditioned & cross.dot(first_normal).simd_gt(area * COS_HALF_CREASE as f32));
        sum = V3::select(active, sum + cross * (1.0 - dot / (dot.abs() + area)), sum);
        link = active.select(gather(bytemuck::cast_slice(links), corner), link);
    }
    (sum.normalize(), (is_smooth & link.simd_eq(0)).to_bitmask())
}
