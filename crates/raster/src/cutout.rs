//! Surfaces with holes. Their alpha is looked up at each sample before it may hide anything, so that the edge of a
//! leaf is as smooth as the edge of a triangle.

use fearless_simd_macros::simd;
use stenope_core::simd::*;

use crate::cover::Target;
use crate::grid::{PIXEL, Rect, centres};
use crate::interpolate::{Interpolator, Sites};
use crate::patch::Source;
use crate::view::{Draw, View};
use crate::visibility::{Candidate, Plane};

/// The share of a pixel's side over which a sample's alpha is filtered. Over all of it, a fence would soon fade below
/// its cut-off and vanish.
const SAMPLE_FOOTPRINT: f32 = 0.25;

/// Writes the candidates' samples whose alpha reaches the cut-off.
#[simd]
pub(crate) fn sieve<S: Simd>(
    simd: S,
    candidates: &[Candidate],
    cutoff: f32,
    view: &View,
    draw: &Draw,
    tile: Rect,
    mut planes: &mut [Plane],
) {
    let source = Source::new(draw.clone(), view, view.materials.alpha_needs(draw.material_index));
    let mut probe = Probe { view, source, interpolator: Interpolator::new(simd) };
    let (offsets, origin) = (view.samples.offsets(), view.origin_of(tile));
    let stamp_of = |candidate: &Candidate| candidate.plane >> offsets.len().ilog2();
    for group in candidates.chunk_by(|a, b| a.id == b.id && stamp_of(a) == stamp_of(b)) {
        let (ids, [x, y]) = (I::splat(simd, group[0].id), centres(simd, origin, stamp_of(&group[0])));
        // Where a whole pixel is clear or solid, so are its samples.
        let whole = probe.alpha(ids, &[x, y], 1.0);
        let mixed = (whole - 0.5).abs().simd_lt(0.498);
        for candidate in group {
            let (depth, mut alpha) = (I::simd_from(simd, candidate.depth.0), whole);
            if (depth.simd_ge(0) & mixed).any_true() {
                let [dx, dy] = offsets[candidate.plane % offsets.len()].map(|at| at as f32 / PIXEL as f32 - 0.5);
                alpha = mixed.select(probe.alpha(ids, &[x + dx, y + dy], SAMPLE_FOOTPRINT), whole);
            }
            // Filtering can leave solid texels a rounding short of one.
            planes.write(candidate.plane, depth.simd_ge(0) & alpha.simd_ge(cutoff - 1e-6), depth, candidate.id);
        }
    }
}

struct Probe<'a, S: Simd> {
    view: &'a View<'a>,
    source: Source<'a>,
    interpolator: Interpolator<S, 1>,
}

impl<S: Simd> Probe<'_, S> {
    #[inline(always)]
    fn alpha(&mut self, ids: I<S>, place: &[F<S>; 2], footprint: f32) -> F<S> {
        let at = self.interpolator.at(&[Sites { ids, place: *place }], self.view, &self.source, None, &());
        self.view.materials.alpha(ids.simd, self.source.draw.material_index, footprint, &at[0])
    }
}
