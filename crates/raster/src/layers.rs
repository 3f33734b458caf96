//! The blended surfaces in front of the solid ones, sorted by depth at each sample. So blending is right where
//! surfaces cross, and the order of triangles in the file cannot matter.

use std::cmp::Reverse;

use fearless_simd_macros::simd;
use stenope_core::simd::*;
use stenope_core::{Gamma, VertexColors};

use crate::grid::Stamp;
use crate::view::View;
use crate::visibility::{Candidate, EMPTY, Plane};

const NOTHING: Plane = Plane { depth: Stamp([-1; LANES]), id: Stamp([EMPTY; LANES]) };

/// A stack of planes for each of the visibility buffer's.
#[derive(Default)]
pub(crate) struct Layers {
    stacks: Vec<Vec<Plane>>,
    pub(crate) is_used: bool,
}

impl Layers {
    pub(crate) fn clear(&mut self, planes: usize) {
        if std::mem::take(&mut self.is_used) {
            self.stacks.iter_mut().for_each(Vec::clear);
        }
        self.stacks.resize_with(planes, Vec::new);
    }

    /// Triangles that do not overlap share a plane.
    #[simd]
    pub(crate) fn add<S: Simd>(&mut self, simd: S, candidates: &[Candidate]) {
        for candidate in candidates {
            let (stack, depth) = (&mut self.stacks[candidate.plane], I::simd_from(simd, candidate.depth.0));
            let covered = depth.simd_ge(0);
            let mut top = stack.pop().unwrap_or(NOTHING);
            if (covered & I::simd_from(simd, top.depth.0).simd_ge(0)).any_true() {
                stack.push(std::mem::replace(&mut top, NOTHING));
            }
            covered.select(depth, I::simd_from(simd, top.depth.0)).store_array(&mut top.depth.0);
            covered.select(I::splat(simd, candidate.id), I::simd_from(simd, top.id.0)).store_array(&mut top.id.0);
            stack.push(top);
            self.is_used = true;
        }
    }

    /// Puts the nearest first, in every lane at once.
    #[simd]
    pub(crate) fn sort<S: Simd>(&mut self, simd: S, view: &View) {
        for stack in self.stacks.iter_mut().filter(|stack| stack.len() > 1) {
            merge_exchange(simd, stack);
            while stack.pop_if(|last| last.id.0 == NOTHING.id.0).is_some() {}
            let mut tied = Mask::splat(simd, false);
            for pair in stack.windows(2) {
                let depth = I::simd_from(simd, pair[0].depth.0);
                tied |= depth.simd_eq(pair[1].depth.0) & depth.simd_ge(0);
            }
            set_bits(tied.to_bitmask()).for_each(|lane| break_ties(stack, lane, view));
        }
    }

    /// Replaces `planes` with one layer of a stamp, and tells whether it has that many.
    #[inline(always)]
    pub(crate) fn get(&self, stamp: usize, layer: usize, samples: usize, planes: &mut Vec<Plane>) -> bool {
        let stacks = &self.stacks[stamp * samples..][..samples];
        planes.clear();
        planes.extend(stacks.iter().map(|stack| stack.get(layer).unwrap_or(&NOTHING)));
        stacks.iter().any(|stack| stack.len() > layer)
    }

    #[inline(always)]
    pub(crate) fn veil(&self, stamp: usize, samples: usize) -> bool {
        self.is_used && self.stacks[stamp * samples..][..samples].iter().any(|stack| !stack.is_empty())
    }
}

/// Batcher's sorting network, whose comparisons do not depend on the values.
#[inline(always)]
fn merge_exchange<S: Simd>(simd: S, stack: &mut [Plane]) {
    let top = stack.len().next_power_of_two() / 2;
    for bit in (0..=top.ilog2()).rev().map(|power| 1 << power) {
        let (mut limit, mut wanted, mut distance) = (top, 0, bit);
        while distance > 0 {
            for near in (0..stack.len() - distance).filter(|index| index & bit == wanted) {
                let [a, b] = [stack[near], stack[near + distance]];
                let swap = I::simd_from(simd, a.depth.0).simd_lt(b.depth.0);
                for (index, kept, other) in [(near, a, b), (near + distance, b, a)] {
                    let plane = &mut stack[index];
                    swap.select(I::simd_from(simd, other.depth.0), I::simd_from(simd, kept.depth.0))
                        .store_array(&mut plane.depth.0);
                    swap.select(I::simd_from(simd, other.id.0), I::simd_from(simd, kept.id.0))
                        .store_array(&mut plane.id.0);
                }
            }
            (distance, limit, wanted) = (limit - bit, limit / 2, bit);
        }
    }
}

/// Surfaces at exactly one depth are put in an order that depends on what they are, not on their numbers.
#[cold]
fn break_ties(stack: &mut [Plane], lane: usize, view: &View) {
    let is_tie = |a: &Plane, b: &Plane| a.depth.0[lane] == b.depth.0[lane] && a.depth.0[lane] >= 0;
    for tie in stack.chunk_by_mut(is_tie).filter(|tie| tie.len() > 1) {
        let mut ids: Vec<i32> = tie.iter().map(|plane| plane.id.0[lane]).collect();
        ids.sort_by_cached_key(|&id| Reverse(appearance(view, id)));
        tie.iter_mut().zip(ids).for_each(|(plane, id)| plane.id.0[lane] = id);
    }
}

fn appearance<'a>(view: &View<'a>, id: i32) -> (Vec<u32>, &'a str, usize) {
    let draw = view.draw(view.instance_of(id));
    let (mesh, material, corners) = (draw.mesh, draw.material, draw.mesh.topology.corners());
    let mut values = vec![material.alpha];
    values.extend(material.base_color.iter().flat_map(|color| color.resolve(Gamma::None).to_array()));
    for vertex in mesh.indices[(id - draw.ids.start) as usize * corners..][..corners].iter().map(|&i| i as usize) {
        match &mesh.colors {
            Some(VertexColors::Srgb(colors)) => values.extend(colors[vertex].map(f32::from)),
            Some(VertexColors::Linear(colors)) => values.extend(colors[vertex]),
            None => {}
        }
        values.extend(mesh.uvs[0].get(vertex).into_iter().flatten().chain(&mesh.positions[vertex]));
        values.extend(mesh.normals.get(vertex).into_iter().flatten());
    }
    (values.into_iter().map(f32::to_bits).collect(), &material.name, draw.material_index)
}
