//! The triangles of one tile, each fetched and brought into view space once, however many stamps show it.
//!
//! Reading one back takes half as long as that work. It gives the same bits, so nothing depends on what is here.

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{UV_SETS, unroll};

use crate::patch::{self, Patch, Source};
use crate::view::View;

/// A triangle is found by the low bits of its number. Of two that share them, one is fetched each time instead.
const SLOTS: usize = 1 << 14;
const LONGEST_RECORD: usize = 14 + 2 * UV_SETS;

#[derive(Default)]
pub(crate) struct Shelf {
    /// Where each slot's record begins.
    starts: Vec<i32>,
    groups: Vec<[f32; 4]>,
}

/// How many groups of four values a source's records have.
#[inline(always)]
fn record_length(source: &Source) -> usize {
    let needs = source.needs;
    let vectors = u32::from(needs.position) + u32::from(needs.tangents) + u32::from(source.draw.mesh.colors.is_some());
    (3 + 2 * (u32::from(needs.normal) + needs.uv_sets.count_ones()) + 3 * vectors) as usize
}

/// Does something with each four values of a patch that its source needs, and with their place in its record.
/// It stops after the first four, and gives false, if those are of other triangles.
macro_rules! for_groups {
    ($patch:expr, $source:expr, |$index:ident, $values:ident| $body:expr) => {{
        let Patch { ids, planes: [a, b, c], side, normal, position, tangent, handedness, uvs, color, .. } = $patch;
        let ([m, n, o], mut id, mut spare) = (&mut normal.0, ids.bitcast::<F<S>>(), *side);
        let mut next = 0..;
        macro_rules! group {
            ($x:expr, $y:expr, $z:expr, $w:expr) => {{
                let ($index, $values): (usize, [&mut F<S>; 4]) =
                    (next.next().unwrap_or(0), [&mut $x, &mut $y, &mut $z, &mut $w]);
                $body;
            }};
        }
        group!(a.x, a.y, a.z, id);
        if id.bitcast::<I<S>>().simd_eq(*ids).all_true() {
            group!(b.x, b.y, b.z, *side);
            group!(c.x, c.y, c.z, o.x);
            if $source.needs.normal {
                group!(m.x, m.y, m.z, o.y);
                group!(n.x, n.y, n.z, o.z);
            }
            for at in position.0.iter_mut().filter(|_| $source.needs.position) {
                group!(at.x, at.y, at.z, spare);
            }
            for at in tangent.0.iter_mut().filter(|_| $source.needs.tangents) {
                group!(at.x, at.y, at.z, *handedness);
            }
            for i in (0..3).filter(|_| $source.draw.mesh.colors.is_some()) {
                let [red, green, blue, alpha] = &mut *color;
                group!(red.0[i], green.0[i], blue.0[i], alpha.0[i]);
            }
            for set in set_bits($source.needs.uv_sets.into()) {
                for axis in &mut uvs[set] {
                    let [first, second, third] = &mut axis.0;
                    group!(*first, *second, *third, spare);
                }
            }
            true
        } else {
            false
        }
    }};
}

impl Shelf {
    pub(crate) fn clear(&mut self) {
        self.groups.clear();
    }

    /// Adds those of the triangles that are of the source's instance. `patch` is used up on the way.
    #[simd]
    #[inline(never)]
    pub(crate) fn stock<S: Simd>(&mut self, simd: S, ids: &[i32], patch: &mut Patch<S>, view: &View, source: &Source) {
        self.starts.resize(SLOTS, 0);
        let length = record_length(source);
        let own: Vec<i32> = ids.iter().copied().filter(|id| source.draw.ids.contains(id)).collect();
        for ids in own.chunks(LANES) {
            patch.ids = I::splat(simd, ids[0]);
            patch.ids.as_mut_slice()[..ids.len()].copy_from_slice(ids);
            patch::load(simd, std::slice::from_mut(patch), 1, view, source);
            let start = self.groups.len();
            self.groups.resize(start + LANES * length, [0.0; 4]);
            for_groups!(&mut *patch, source, |index, values| {
                let [(a, b), (c, d)] = unroll!(i in [0, 1] => values[i].interleave(*values[i + 2]));
                let [(a, b), (c, d)] = [a.interleave(c), b.interleave(d)];
                let turned = unroll!(quarter in [a, b, c, d] => quarter.to_array());
                for (lane, group) in turned.as_flattened().as_chunks().0.iter().enumerate() {
                    self.groups[start + lane * length + index] = *group;
                }
            });
            for (lane, &id) in ids.iter().enumerate() {
                self.starts[id as usize % SLOTS] = (start + lane * length) as i32;
            }
        }
        // A slot may have been taken by a shorter record, and the last of those must still be safe to read.
        self.groups.resize(self.groups.len() + LONGEST_RECORD, [0.0; 4]);
    }

    /// Fills the patches that `wanted` has a bit for, whose instance was stocked. It returns those that it could not.
    #[simd]
    #[inline(never)]
    pub(crate) fn fill<S: Simd>(
        &self,
        simd: S,
        patches: &mut [Patch<S>],
        mut wanted: u64,
        view: &View,
        source: &Source,
    ) -> u64 {
        // Most vectors of large triangles have only one or two, which need no gathering.
        let mut crowded = 0;
        for index in set_bits(wanted) {
            let patch = &mut patches[index];
            patch.ends = [patch.ids.reduce_min(), patch.ids.reduce_max()];
            crowded |=
                u64::from(!(patch.ids.simd_eq(patch.ends[0]) | patch.ids.simd_eq(patch.ends[1])).all_true()) << index;
        }
        for index in set_bits(crowded) {
            patches[index].records =
                gather(bytemuck::cast_slice(&self.starts), patches[index].ids & (SLOTS as i32 - 1));
        }
        let length = record_length(source);
        for index in set_bits(wanted) {
            let patch = &mut patches[index];
            let is_found = if crowded >> index & 1 == 1 {
                let mut records = Records::new(&self.groups, patch.records, length);
                for_groups!(&mut *patch, source, |index, values| {
                    let found = records.group(simd, index);
                    unroll!(i in [0, 1, 2, 3] => *values[i] = found[i])
                })
            } else {
                let [low, high] = unroll!(i in [0, 1] => &self.groups[self.starts[patch.ends[i] as usize % SLOTS] as usize..][..length]);
                let is_low = patch.ids.simd_eq(patch.ends[0]);
                for_groups!(&mut *patch, source, |index, values| {
                    unroll!(i in [0, 1, 2, 3] => *values[i] = is_low.select(F::splat(simd, low[index][i]), F::splat(simd, high[index][i])))
                })
            };
            if is_found {
                patch.find_flat(simd, view, source);
                wanted ^= 1 << index;
            }
        }
        wanted
    }
}
