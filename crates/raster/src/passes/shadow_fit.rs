//! Where a light's shadow maps lie.
//!
//! A camera that sees the whole scene needs one map. One that sees a small part, such as a model on a vast floor, gets cascades
//! that are fitted to the distances in its picture (Lauritzen et al., "Sample Distribution Shadow Maps", 2011).

use stenope_core::glam::{DAffine3, DMat3, DVec2, DVec3};
use stenope_core::{Camera, MinMax, Projection};
use stenope_shade::ViewLight;

use crate::passes::depth::{DepthMap, FAR};
use crate::view::View;

/// The radius of the widest penumbra, as a fraction of a map's side.
pub(super) const MAX_PENUMBRA: f32 = 0.02;
/// The bounds of a map's side, in pixels. Between them it follows the picture's size.
const MIN_SIDE: u32 = 256;
const MAX_SIDE: u32 = 2048;
/// A light of this angular radius blurs nearly all of its shadow over several pixels. So beyond this side, its map grows only
/// as the root of the picture's size.
const BROAD_LIGHT: f32 = 0.08;
const BROAD_LIGHT_SIDE: u32 = 640;
const MAX_CASCADES: usize = 4;
/// Each cascade reaches this many times as far as the one before.
const CASCADE_GROWTH: f64 = 3.0;

/// How a light's maps share the scene.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    /// There is one map.
    Whole,
    /// They are the six faces of a cube, for a light that stands among the things that it lights.
    Cube,
    /// They grow from the first to the last, and a point goes by the first that holds it.
    Cascades,
}

/// The distances of what the camera sees, along its axis and in view space.
#[derive(Clone, Copy)]
pub(super) struct VisibleRange {
    nearest: f64,
    /// Only a few things are nearer than this.
    near: f64,
    farthest: f64,
}

impl VisibleRange {
    /// Whether the camera may see so little of the scene that one map of it all would be too coarse.
    pub(super) fn is_needed(view: &View) -> bool {
        let centre = view.space.from_file.transform_point3(view.scene.centre());
        let spread = if view.perspective { -centre.z } else { 1.0 };
        let longer_side = f64::from(view.pixels.max[0].max(view.pixels.max[1]) + 1) * f64::from(view.pixel_size);
        longer_side * spread < 0.8 || (view.perspective && centre.length() < 1.0)
    }

    /// `depths` is the camera's own picture. Returns `None` if it is empty.
    pub(super) fn of(depths: &DepthMap) -> Option<Self> {
        /// Only one pixel in this many is looked at, since this runs on one thread.
        const STRIDE: usize = 7;
        let seen = || depths.distances.iter().step_by(STRIDE).copied().filter(|&distance| distance < FAR / 2.0);
        let mut sample = Vec::from_iter(seen().step_by(depths.distances.len() / (STRIDE * 2048) + 1));
        sample.sort_by(f32::total_cmp);
        let [nearest, farthest] = seen().fold([FAR, -FAR], |[low, high], it| [it.at_most(low), it.at_least(high)]);
        Some(Self {
            nearest: nearest.into(),
            near: (*sample.get(sample.len() / 20)?).into(),
            farthest: farthest.into(),
        })
    }

    /// The distances between which each cascade lies. Thin things may have slipped between the samples, hence the margins.
    fn slices(self, view: &View) -> Vec<[f64; 2]> {
        let [_, scene_end] = view.depth_range();
        // Fog is lit also where no surface shows.
        let end = if view.scene.fog.is_some() {
            scene_end
        } else {
            self.farthest + 0.1 * (self.farthest - self.nearest).at_least(self.farthest * 0.1)
        };
        if !view.perspective {
            return vec![[self.nearest - 0.1 * (end - self.nearest), end]];
        }
        let splits = std::iter::successors(Some(self.near * CASCADE_GROWTH), |split| Some(split * CASCADE_GROWTH));
        let splits = splits.take(MAX_CASCADES - 1).filter(|split| 1.3 * split < end);
        Vec::from_iter([0.0].into_iter().chain(splits).chain([end])).windows(2).map(|pair| [pair[0], pair[1]]).collect()
    }
}

/// The cameras of one light's maps.
pub(super) struct MapLayout {
    pub(super) cameras: Vec<Camera>,
    /// The size of every map, in pixels.
    pub(super) size: [u32; 2],
    /// The side that penumbrae are a fraction of.
    pub(super) side: u32,
    pub(super) coverage: Coverage,
}

impl MapLayout {
    pub(super) fn new(view: &View, light: &ViewLight, visible: Option<VisibleRange>) -> Self {
        let to_file = view.space.from_file.inverse();
        let forward = to_file.transform_vector3(-light.backward.as_dvec3()).normalize();
        let side = (view.pixels.max[0].max(view.pixels.max[1]) as u32 + 1).clamp(MIN_SIDE, MAX_SIDE);
        match light.position {
            None => Self::directional(view, pose(DVec3::ZERO, forward).matrix3, side, light.size, visible),
            Some(position) => {
                // Whatever is nearer to the light than this casts no shadow, so it must follow what is seen, and not the floor.
                let scale = visible.filter(|_| view.perspective).map_or(1.0, |visible| visible.near.at_most(1.0));
                Self::point(
                    view,
                    to_file.transform_point3(position.as_dvec3()),
                    forward,
                    light.half_angle(),
                    0.01 * scale,
                    side,
                )
            }
        }
    }

    /// Orthographic cameras with these axes, each of which fits as much of the scene as a slice of the frustum holds.
    fn directional(view: &View, axes: DMat3, mut side: u32, light_size: f32, visible: Option<VisibleRange>) -> Self {
        let [left, bottom, right, top] = view.scene.support([-axes.x_axis, -axes.y_axis, axes.x_axis, axes.y_axis]);
        if visible.is_none() {
            // A model that fills only a part of the picture needs no finer pixels than the picture has.
            let distance = if view.perspective { view.depth_range().iter().sum::<f64>() / 2.0 } else { 1.0 };
            let pixel = f64::from(view.pixel_size) * distance * view.space.unit;
            side = (((left + right).at_least(bottom + top) / pixel) as u32).clamp(MIN_SIDE, side);
        }
        if light_size >= BROAD_LIGHT {
            side = side.min((side * BROAD_LIGHT_SIDE).isqrt());
        }
        let fit = |slice: [f64; 2]| {
            let corners = view.corners(slice).map(|corner| (axes.transpose() * corner).truncate());
            let min = corners.into_iter().fold(DVec2::INFINITY, DVec2::min).max(DVec2::new(-left, -bottom));
            let max = corners.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max).min(DVec2::new(right, top)).max(min);
            (min.midpoint(max), max - min, (max - min).max_element().at_least(view.space.unit * 1e-5) / f64::from(side))
        };
        let fits =
            Vec::from_iter(visible.map_or_else(|| vec![view.depth_range()], |it| it.slices(view)).into_iter().map(fit));
        // There is room for the widest penumbra on every side.
        let pixels = fits.iter().fold(DVec2::ZERO, |largest, (_, extent, pixel)| largest.max(extent / pixel));
        let size = pixels.to_array().map(|length| length as u32 + 2 * (MAX_PENUMBRA * side as f32) as u32 + 8);
        let camera = |(middle, _, pixel): (DVec2, _, f64)| {
            Camera::new(
                DAffine3 { matrix3: axes, translation: axes * middle.extend(view.scene.centre().dot(axes.z_axis)) },
                Projection::Orthographic { height: pixel * f64::from(size[1]) },
                f64::NEG_INFINITY,
                f64::INFINITY,
            )
        };
        let coverage = if visible.is_some() { Coverage::Cascades } else { Coverage::Whole };
        Self { cameras: fits.into_iter().map(camera).collect(), size, side, coverage }
    }

    /// One camera for the scene or a spot light's cone if that is narrow enough, and otherwise the six of a cube map. `near`
    /// is in view space.
    fn point(view: &View, eye: DVec3, forward: DVec3, half_angle: f32, near: f64, side: u32) -> Self {
        /// The half angle of a cube face. It is a little over 45°, so that neighbouring faces overlap by a penumbra.
        const FACE: f64 = 0.825;
        let (radius, to_centre) = (view.scene.radius(), view.scene.centre() - eye);
        let camera = |forward: DVec3, half_angle: f64| {
            let projection = Projection::Perspective { fov: 2.0 * half_angle };
            Camera::new(pose(eye, forward), projection, radius * near, f64::INFINITY)
        };
        let to_scene = (to_centre, libm::asin((radius / to_centre.length()).at_most(1.0)));
        let (forward, half_angle) =
            if to_scene.1 < half_angle.into() { to_scene } else { (forward, half_angle.into()) };
        if half_angle < 1.05 {
            let cameras = vec![camera(forward, half_angle.at_least(1e-3) * 1.08)];
            return Self { cameras, size: [side; 2], side, coverage: Coverage::Whole };
        }
        let cameras = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| camera(axis, FACE)).collect();
        Self { cameras, size: [side / 2; 2], side: side / 2, coverage: Coverage::Cube }
    }
}

fn pose(eye: DVec3, forward: DVec3) -> DAffine3 {
    Camera::pose_along(eye, forward, forward.normalize().any_orthonormal_vector()).unwrap_or_default()
}
