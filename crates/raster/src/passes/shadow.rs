//! The shadow maps of each light, and which of them holds a point. `pcss` filters them.

use fearless_simd_macros::simd;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};
use stenope_shade::{Environment, Fragments, ViewLight};

use crate::pass_policy::PassPolicy;
use crate::passes::depth::DepthMap;
use crate::passes::pcss::SoftShadowMap;
use crate::passes::shadow_fit::{Coverage, MAX_PENUMBRA, MapLayout, VisibleRange};
use crate::scheduler::TileScheduler;
use crate::settings::Settings;
use crate::view::View;

/// Only this many of the strongest lights cast shadows.
const MAX_SHADOW_LIGHTS: usize = 4;
/// The least angular radius of a light, so that its shadows do not show the map's pixels.
const MIN_LIGHT_SIZE: f32 = 0.02;

/// The shadow of one light.
pub(super) struct ShadowMap {
    maps: Vec<SoftShadowMap>,
    coverage: Coverage,
}

/// Renders the shadow maps. The result has an element for each light.
pub(super) fn render_shadow_maps(
    scheduler: &mut TileScheduler,
    view: &View,
    lights: &[ViewLight],
    visible: Option<VisibleRange>,
) -> Vec<Option<ShadowMap>> {
    let centre = view.space.from_file.transform_point3(view.scene.centre()).as_vec3();
    let mut strongest: Vec<usize> = (0..lights.len()).collect();
    strongest.sort_by(|&a, &b| lights[b].irradiance_near(centre).total_cmp(&lights[a].irradiance_near(centre)));
    let mut shadows: Vec<_> = lights.iter().map(|_| None).collect();
    for &index in strongest.iter().take(MAX_SHADOW_LIGHTS) {
        // The studio's key light stands by the camera. If the camera is indoors, the roof must not block that light.
        let is_key =
            index >= view.scene.lights.len() && matches!(view.materials.settings().environment, Environment::Studio(_));
        shadows[index] = ShadowMap::new(scheduler, view, &lights[index], visible, is_key && centre.length() < 1.0);
    }
    shadows
}

impl ShadowMap {
    /// Returns `None` for a light that `must_reach_eye`, and does not.
    fn new(
        scheduler: &mut TileScheduler,
        view: &View,
        light: &ViewLight,
        visible: Option<VisibleRange>,
        must_reach_eye: bool,
    ) -> Option<Self> {
        let MapLayout { cameras, size, side, coverage } = MapLayout::new(view, light, visible);
        let policy = if light.position.is_some() { PassPolicy::POINT_SHADOW } else { PassPolicy::DIRECTIONAL_SHADOW };
        let level = scheduler.level;
        let mut maps = cameras
            .iter()
            .map(|camera| DepthMap::new(scheduler, &view.for_pass(policy, camera, &Settings::plain(size)), view));
        let first = maps.next().filter(|first| !(must_reach_eye && covers_eye(first)))?;
        let soften =
            |map| SoftShadowMap::new(level, map, light.size.at_least(MIN_LIGHT_SIZE), MAX_PENUMBRA * side as f32);
        Some(Self { maps: [first].into_iter().chain(maps).map(soften).collect(), coverage })
    }

    /// Whether points in the open air are in shadow. One that no map shows is not.
    #[inline(always)]
    pub(super) fn hides<S: Simd>(&self, point: &V3<S>) -> Mask<S> {
        let (mut is_hidden, mut waiting) = (Mask::splat(point.x.simd, false), Mask::splat(point.x.simd, true));
        for SoftShadowMap { map, .. } in &self.maps {
            let projected = map.projector.project(*point);
            let lanes = waiting & is_within(map, projected.at, 0.0);
            if lanes.any_true() {
                is_hidden |=
                    lanes & map.read(map.index(map.clamp_to_map(projected.at, 0.0))).simd_lt(projected.distance);
                if self.coverage == Coverage::Cascades {
                    waiting ^= lanes;
                }
            }
        }
        is_hidden
    }

    /// The fraction of the light that reaches each fragment.
    #[simd]
    #[inline(never)]
    pub(super) fn visibility<S: Simd>(&self, simd: S, to_light: &V3<S>, at: &Fragments<S>) -> F<S> {
        let normal = at.normal * F::splat(simd, 1.0).copysign(at.normal.dot(*to_light));
        let mut lit = F::splat(simd, 1.0);
        let mut waiting = Mask::splat(simd, true);
        for layer @ SoftShadowMap { map, max_penumbra, .. } in &self.maps {
            let toward = to_light.transform(&map.projector.rotation);
            let mut lanes = waiting;
            match self.coverage {
                Coverage::Whole => {}
                Coverage::Cube => lanes &= (toward.z * 1.001).simd_ge(toward.x.abs().at_least(toward.y.abs())),
                Coverage::Cascades => {
                    lanes &= is_within(map, map.projector.project(at.position).at, max_penumbra + 3.0)
                }
            }
            if lanes.any_true() {
                lit = lanes.select(layer.visibility(at.position, normal, *to_light, toward.z), lit);
                waiting ^= lanes;
            }
        }
        lit
    }
}

/// Whether the camera itself is in shadow.
fn covers_eye(map: &DepthMap) -> bool {
    let eye = map.projector.project(V3::splat(narrowest(), Vec3::ZERO));
    map.read(map.index(map.clamp_to_map(eye.at, 0.0))).simd_lt(eye.distance).all_true()
}

/// Whether positions lie more than `margin` pixels inside a map.
#[inline(always)]
fn is_within<S: Simd>(map: &DepthMap, at: [F<S>; 2], margin: f32) -> Mask<S> {
    let [x, y] = unroll!(axis in [0, 1] => at[axis].simd_gt(margin) & at[axis].simd_lt(map.projector.size[axis] as f32 - margin));
    x & y
}
