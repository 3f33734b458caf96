//! Percentage-closer soft shadows (PCSS; Fernando, "Percentage-Closer Soft Shadows", 2005), in one shadow map.
//!
//! A 16-tap blocker search sets the filter radius, so shadows are sharp at contact. Receiver-plane depth bias replaces
//! a constant bias, which avoids both acne and peter-panning. `penumbra` tells where the search can be skipped.

use std::sync::LazyLock;

use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};

use crate::passes::depth::DepthMap;
use crate::passes::penumbra::PenumbraBounds;
use crate::passes::shadow_taps::{Tap, TapPattern, quad_sums, smooth_quads};

/// The fraction of the widest penumbra within which the blocker search finds a straight edge in any direction.
const SEARCH_COVERAGE: f32 = 0.85;
/// Penumbrae from this radius up, in pixels of a map, take many nearest-pixel taps instead of a few bilinear ones.
const WIDE_PENUMBRA: f32 = 4.0;
/// Points that lie within this many pixels of a map from their stamp's middle may pool their taps.
const MAX_POOLED_SPREAD: f32 = 6.0;

static BILINEAR_TAPS: LazyLock<TapPattern> = LazyLock::new(|| TapPattern::half_disc(6));
static NEAREST_TAPS: LazyLock<TapPattern> = LazyLock::new(|| TapPattern::half_disc(28));
/// Pooled taps leave a grain of whole quads, which shows more, so there are more of them.
static POOLED_TAPS: LazyLock<TapPattern> = LazyLock::new(|| TapPattern::half_disc(48));

/// A shadow map with what its filter needs.
pub(super) struct SoftShadowMap {
    pub(super) map: DepthMap,
    bounds: PenumbraBounds,
    /// The light's angular radius.
    light_size: f32,
    /// The radius of the widest penumbra, in pixels of the map.
    pub(super) max_penumbra: f32,
    blocker_taps: TapPattern,
}

/// The plane of the shadow's receiver, in a map.
struct Receiver<S: Simd> {
    /// The position, in map coordinates.
    at: [F<S>; 2],
    distance: F<S>,
    slope: [F<S>; 2],
    /// The bias for each pixel of offset, since a curved surface leaves its plane.
    curvature_bias: F<S>,
}

impl<S: Simd> Receiver<S> {
    /// The positions of a tap and of its opposite, each with the distance that a blocker must be nearer than.
    #[inline(always)]
    fn taps(&self, tap: &Tap, radius: F<S>) -> [([F<S>; 2], F<S>); 2] {
        let [x, y, length] = unroll!(lanes in [&tap.offset[0], &tap.offset[1], &tap.length] => F::simd_from(radius.simd, lanes.0) * radius);
        let level = self.distance - self.curvature_bias * length;
        let rise = self.slope[0] * x + self.slope[1] * y;
        [([self.at[0] + x, self.at[1] + y], level + rise), ([self.at[0] - x, self.at[1] - y], level - rise)]
    }
}

impl SoftShadowMap {
    pub(super) fn new(level: Level, map: DepthMap, light_size: f32, max_penumbra: f32) -> Self {
        let bounds = PenumbraBounds::new(level, &map, light_size, max_penumbra);
        Self { map, bounds, light_size, max_penumbra, blocker_taps: TapPattern::blocker_search(max_penumbra) }
    }

    /// The fraction of the light that reaches each point. `axis_cosine` is between the light's direction and the map's
    /// axis.
    #[inline(always)]
    pub(super) fn visibility<S: Simd>(&self, point: V3<S>, normal: V3<S>, to_light: V3<S>, axis_cosine: F<S>) -> F<S> {
        let map = &self.map;
        let (zero, one) = (F::splat(point.x.simd, 0.0), F::splat(point.x.simd, 1.0));
        // The normal offset is as far as the four pixels of one tap can lie from the surface.
        let pixel = map.projector.project(point).pixel;
        let projected = map.projector.project(point + normal * (pixel * 1.5));
        let at = map.clamp_to_map(projected.at, self.max_penumbra + 1.0);
        let centre = map.index(at);
        map.prefetch_below(centre);
        let hard = map.read(centre).simd_lt(projected.distance).select(zero, one);
        let may_be_soft = self.bounds.may_hold(at, projected.distance);
        if !may_be_soft.any_true() {
            return hard;
        }
        let tilt = normal.transform(&map.projector.rotation);
        let run = normal.dot(to_light) / axis_cosine;
        let slope = unroll!(rise in [tilt.x, -tilt.y] => rise * pixel / run.at_least(0.25));
        // A curved surface leaves its plane, the faster the steeper it is.
        let curvature_bias = pixel * 0.3 + (slope[0].abs() + slope[1].abs()) * 0.3;
        let receiver = Receiver { at, distance: projected.distance, slope, curvature_bias };

        // Opposite lanes of a stamp lie on opposite sides of its middle.
        let across = V3 { x: point.x.reverse(), y: point.y.reverse(), z: point.z.reverse() } - point;
        let spread = across.dot(across).sqrt() / (pixel * 2.0);
        let is_compact = spread.simd_lt(MAX_POOLED_SPREAD).all_true();
        let (is_mixed, mean_gap) = self.search_blockers(&receiver, is_compact);
        let is_penumbra = may_be_soft & is_mixed;
        if !is_penumbra.any_true() {
            return hard;
        }

        let radius = (mean_gap * self.light_size / pixel).between(1.5, self.max_penumbra * SEARCH_COVERAGE);
        let wide_weight = (radius - (WIDE_PENUMBRA - 1.0)).between(0.0, 1.0);
        let mut filtered = zero;
        if (is_penumbra & wide_weight.simd_lt(1.0)).any_true() {
            filtered = self.filter_narrow(&receiver, radius) * (1.0 - wide_weight);
        }
        let is_wide = is_penumbra & wide_weight.simd_gt(0.0);
        if is_wide.any_true() {
            let is_pooled = is_compact && !(is_wide & radius.simd_lt(spread)).any_true();
            let mut wide = self.filter_wide(&receiver, radius, is_pooled);
            if is_pooled {
                wide = smooth_quads(is_mixed.select(quad_sums(wide) * 0.25, hard)).between(0.0, 1.0);
            }
            filtered += wide * wide_weight;
        }
        is_penumbra.select(filtered, hard)
    }

    /// Returns the lanes in which only some taps are blocked, and the mean distance to their blockers.
    #[inline(always)]
    fn search_blockers<S: Simd>(&self, receiver: &Receiver<S>, is_pooled: bool) -> (Mask<S>, F<S>) {
        let simd = receiver.distance.simd;
        let [mut blockers, mut gaps, mut misses] = [F::splat(simd, 0.0); 3];
        for tap in self.blocker_taps.taps(is_pooled) {
            let [(at, plane), _] = receiver.taps(tap, F::splat(simd, 1.0));
            let gap = plane - self.map.read(self.map.index(at));
            let weight = 1.0 / (square(F::simd_from(simd, tap.length.0)) + 2.0);
            misses = gap.simd_gt(0.0).select(misses, weight);
            blockers = gap.simd_gt(0.0).select(blockers + weight, blockers);
            gaps += gap.at_least(0.0) * weight;
        }
        if is_pooled {
            [blockers, gaps, misses] = unroll!(sum in [blockers, gaps, misses] => quad_sums(sum));
        }
        (blockers.simd_gt(0.0) & misses.simd_gt(0.0), gaps / blockers)
    }

    #[inline(always)]
    fn filter_narrow<S: Simd>(&self, receiver: &Receiver<S>, radius: F<S>) -> F<S> {
        let (zero, taps) = (F::splat(radius.simd, 0.0), BILINEAR_TAPS.taps(false));
        let mut sum = zero;
        for tap in taps {
            for (at, plane) in receiver.taps(tap, radius) {
                let (distances, weights) = self.map.bilinear_taps(at);
                unroll!(i in [0, 1, 2, 3] => sum += distances[i].simd_ge(plane).select(weights[i], zero));
            }
        }
        sum * (0.5 / taps.len() as f32)
    }

    #[inline(always)]
    fn filter_wide<S: Simd>(&self, receiver: &Receiver<S>, radius: F<S>, is_pooled: bool) -> F<S> {
        let taps = if is_pooled { POOLED_TAPS.taps(true) } else { NEAREST_TAPS.taps(false) };
        let mut sum = F::splat(radius.simd, 0.0);
        for tap in taps {
            let pair = receiver.taps(tap, radius);
            unroll!(i in [0, 1] => sum = self.map.read(self.map.index(pair[i].0)).simd_ge(pair[i].1).select(sum + 1.0, sum));
        }
        sum * (0.5 / taps.len() as f32)
    }
}
