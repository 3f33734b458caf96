//! Fragment merging (Fatahalian et al., "Reducing Shading on GPUs using Quad-Fragment Merging", 2010).
//!
//! MSAA shades each triangle that a pixel shows, which on a fine mesh is two or three times in every pixel. Where a whole
//! stamp is one matte, gently curved surface, those colours are all but equal, so one triangle stands for the others.

use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};
use stenope_shade::{Fragments, Uv};

use crate::attributes::fetch::InstanceContext;
use crate::framebuffer::sample_block::SampleBlock;
use crate::geometry::setup::corner_indices;
use crate::view::View;

/// The most that the surface may turn between a stamp's middle and its other pixels, in radians.
const MAX_TURN: f32 = 0.25;
/// The length of a side of the square that the four samples form, in pixels.
const SAMPLE_SPACING: f32 = 0.56;
/// A lane by the middle of a stamp.
const MIDDLE: usize = 5;

/// The triangle that stands for each pixel, if the stamp can be merged. All its samples must be of the context's instance.
#[inline(always)]
pub(super) fn representatives<S: Simd>(
    ids: &[I<S>; 4],
    blocks: [&SampleBlock; 4],
    view: &View,
    context: &InstanceContext,
) -> Option<I<S>> {
    if context.is_stroke() || !is_gently_curved(ids[0].simd, blocks, view) {
        return None;
    }
    // A triangle with two samples is shaded nearer to the pixel's centre than one with only the first.
    let chosen = (ids[3].simd_eq(ids[1]) | ids[3].simd_eq(ids[2])).select(ids[3], ids[0]);
    let may_have_seams = context.needs.uv_sets != 0 || context.draw.mesh.colors.is_some();
    (!may_have_seams || share_vertices(chosen, ids, context)).then_some(chosen)
}

/// Moves the texture coordinates from where a triangle was shaded to its pixel's centre, or sharp lines would waver.
#[inline(always)]
pub(super) fn centre_textures<S: Simd>(
    fragments: &mut Fragments<S>,
    shaded_at: [F<S>; 2],
    centres: [F<S>; 2],
    context: &InstanceContext,
) {
    let [x, y] = unroll!(axis in [0, 1] => centres[axis] - shaded_at[axis]);
    for set in set_bits(context.needs.uv_sets.into()) {
        let Uv { at, dx, dy } = &mut fragments.uvs[set];
        *at = unroll!(axis in [0, 1] => at[axis] + dx[axis] * x + dy[axis] * y);
    }
}

/// Whether the depths show neither a step nor a crease.
#[inline(always)]
fn is_gently_curved<S: Simd>(simd: S, blocks: [&SampleBlock; 4], view: &View) -> bool {
    let [a, b, c, d] = unroll!(i in [0, 1, 2, 3] => I::simd_from(simd, blocks[i].depth.0).bitcast::<F<S>>());
    let scale = 0.5 / (SAMPLE_SPACING * view.depth_per_pixel(a[MIDDLE]));
    // These are the slopes along the two sides of the samples' square, and how much its opposite sides differ.
    let [first, second, twist] =
        unroll!(rise in [(b - a) + (d - c), (c - a) + (d - b), (d - c) - (b - a)] => rise * scale);
    let [own_first, own_second] = [first[MIDDLE], second[MIDDLE]];
    let change = (first - own_first).abs().at_least((second - own_second).abs()) + twist.abs() * 2.0;
    // The same turn changes a steep slope more. The bound keeps a step from passing for a steep slope.
    let steepness = (own_first * own_first + own_second * own_second).at_most(4.0);
    change.simd_lt(MAX_TURN * (1.0 + steepness)).all_true()
}

/// Whether each sample's triangle has a vertex in common with its pixel's chosen one. Across a seam in the texture or the
/// colours, triangles have vertices of their own.
#[inline(always)]
fn share_vertices<S: Simd>(chosen: I<S>, ids: &[I<S>; 4], context: &InstanceContext) -> bool {
    let (mesh, first_id) = (context.draw.mesh, context.draw.ids.start);
    let own = corner_indices(mesh, chosen - first_id);
    for &ids in ids {
        if !ids.simd_eq(chosen).all_true() {
            let other = corner_indices(mesh, ids - first_id);
            let [a, b, c] = unroll!(i in [0, 1, 2] => other[i].simd_eq(own[0]) | other[i].simd_eq(own[1]) | other[i].simd_eq(own[2]));
            if !(a | b | c).all_true() {
                return false;
            }
        }
    }
    true
}
