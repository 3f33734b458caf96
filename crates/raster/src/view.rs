//! The view and projection transforms, with reversed-Z depth (Reed, "Depth Precision Visualized", 2015).
//!
//! Clip space here has the viewport folded in: x/w and y/w count subpixels from the image's centre, with y down. z/w is
//! the depth. It is 1 on the near plane and falls with distance, because floats are densest near zero.

use stenope_core::glam::{DMat4, DVec2, DVec3, DVec4, Vec2};
use stenope_core::simd::*;
use stenope_core::{Camera, MinMax, Projection, Scene, ViewSpace};
use stenope_shade::Materials;

use crate::layout::{Rect, SUBPIXELS, Samples};
use crate::pass_policy::PassPolicy;
use crate::settings::Settings;

/// A scene as one camera sees it.
pub struct View<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) materials: &'a Materials,
    pub(crate) camera: Camera,
    pub(crate) space: ViewSpace,
    pub(crate) samples: Samples,
    pub(crate) pixels: Rect,
    /// The image's centre, in subpixels.
    pub(crate) centre: [i32; 2],
    pub(crate) perspective: bool,
    /// How far the principal point lies from the image's centre, in pixels.
    pub(crate) principal_offset: Vec2,
    /// The height of a pixel in view space. In perspective it is measured at a distance of one.
    pub(crate) pixel_size: f32,
    /// Its width, which only a calibrated camera makes different.
    pub(crate) pixel_width: f32,
    /// The depth of the far plane.
    pub(crate) far_depth: f32,
    pub(crate) projection: DMat4,
    pub(crate) point_size: Option<f32>,
    pub(crate) line_width: f32,
    pub(crate) policy: PassPolicy,
}

impl<'a> View<'a> {
    /// The view through `camera`. `materials` must have been prepared from `scene`.
    pub fn new(scene: &'a Scene, materials: &'a Materials, camera: &Camera, settings: &Settings) -> Self {
        let Settings { size, samples, point_size, line_width, .. } = *settings;
        let space = ViewSpace::new(camera, scene);
        let (near, far) = (camera.near / space.unit, camera.far / space.unit);
        // The last two rows give z and w.
        let (z, w, far_depth) = match camera.projection {
            Projection::Perspective { .. } => {
                let near = near.at_least(1e-9);
                (DVec4::W * near, DVec4::NEG_Z, near / far)
            }
            Projection::Orthographic { .. } => {
                // Depth runs from 1 to 1/2 over no more than the scene, whose radius is one.
                let middle = -space.from_file.transform_point3(scene.centre()).z;
                let (near, far) = (near.at_least(middle - 1.01), far.at_most(middle + 1.01));
                let slope = 0.5 / (far - near).at_least(1e-9);
                (DVec4::new(0.0, 0.0, slope, 1.0 + near * slope), DVec4::W, 0.5)
            }
        };
        let pixel_size = camera.projection.pixel_size(space.unit, size[1]);
        let subpixels = f64::from(SUBPIXELS) / pixel_size;
        let offset = camera.sensor.offset(size);
        let x = DVec4::X * (subpixels / camera.sensor.pixel_aspect) + w * (offset.x * f64::from(SUBPIXELS));
        let y = DVec4::NEG_Y * subpixels + w * (offset.y * f64::from(SUBPIXELS));
        Self {
            scene,
            materials,
            point_size,
            line_width,
            policy: PassPolicy::COLOR,
            camera: *camera,
            space,
            samples,
            pixels: Rect { min: [0; 2], max: size.map(|side| side as i32 - 1) },
            centre: size.map(|side| side as i32 * SUBPIXELS / 2),
            perspective: camera.projection.is_perspective(),
            principal_offset: offset.as_vec2(),
            pixel_size: pixel_size as f32,
            pixel_width: (pixel_size * camera.sensor.pixel_aspect) as f32,
            far_depth: (far_depth as f32).between(0.0, 1.0),
            projection: DMat4::from_cols(x, y, z, w).transpose(),
        }
    }

    /// A view of the same scene for another pass.
    pub(crate) fn for_pass(&self, policy: PassPolicy, camera: &Camera, settings: &Settings) -> Self {
        Self { policy, ..Self::new(self.scene, self.materials, camera, settings) }
    }

    /// The view of a rectangle of this one's pixels.
    pub(crate) fn cropped(&self, window: Rect) -> Self {
        let centre = window.size().map(|side| side as i32 * SUBPIXELS / 2);
        let shift = DVec2::from([0, 1].map(|i| f64::from(self.centre[i] - centre[i] - window.min[i] * SUBPIXELS)));
        Self {
            pixels: window.relative_to(window.min),
            centre,
            principal_offset: self.principal_offset + (shift / f64::from(SUBPIXELS)).as_vec2(),
            projection: DMat4::from_translation(shift.extend(0.0)) * self.projection,
            ..*self
        }
    }

    /// How much a depth grows when its point comes nearer by the width of a pixel there.
    #[inline(always)]
    pub(crate) fn depth_per_pixel(&self, depth: f32) -> f32 {
        self.pixel_size * if self.perspective { depth } else { self.projection.z_axis.z as f32 }
    }

    /// The greatest difference between the bits of two depths at which they may still be of one plane.
    ///
    /// Snapping moves a vertex by up to 1/512 of a pixel. A quarter of a pixel's width covers what that does to the
    /// depth of a surface that is seen at one degree.
    #[inline]
    pub(crate) fn depth_tolerance(&self) -> i32 {
        /// A float has at most this many steps over a distance as large as itself.
        const STEPS: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
        /// The bounds allow for the rounding of floats, and keep sums of depths from overflowing.
        const RANGE: [f32; 2] = [32.0, STEPS / 64.0];
        let steps = (self.depth_per_pixel(1.0) * 0.25 * STEPS).between(RANGE[0], RANGE[1]);
        if self.policy.resolves_coplanar { steps as i32 } else { 0 }
    }

    /// Converts a depth to the distance along the view axis, in view space.
    #[inline(always)]
    pub(crate) fn distance<S: Simd>(&self, depth: F<S>) -> F<S> {
        let (slope, offset) = (self.projection.z_axis.z as f32, self.projection.w_axis.z as f32);
        if self.perspective { offset / depth } else { (offset - depth) * (1.0 / slope) }
    }

    /// The unit direction to the sky at a position in pixels from the axis. The parallel rays of an orthographic view
    /// would show only one point of the sky, so they get a narrow perspective.
    #[inline(always)]
    pub(crate) fn toward_environment<S: Simd>(&self, [x, y]: [F<S>; 2]) -> V3<S> {
        let scale = if self.perspective { self.pixel_size } else { 0.5 / (self.pixels.max[1] + 1) as f32 };
        V3 { x: x * (scale * self.pixel_aspect()), y: y * -scale, z: F::splat(x.simd, -1.0) }.normalize()
    }

    /// A point beyond everything, at a position in pixels from the axis.
    #[inline(always)]
    pub(crate) fn far_point<S: Simd>(&self, [x, y]: [F<S>; 2]) -> V3<S> {
        const FAR: f32 = 1e8;
        let scale = self.pixel_size * if self.perspective { FAR } else { 1.0 };
        V3 { x: x * (scale * self.pixel_aspect()), y: y * -scale, z: F::splat(x.simd, -FAR) }
    }

    #[inline(always)]
    pub(crate) fn pixel_aspect(&self) -> f32 {
        self.camera.sensor.pixel_aspect as f32
    }

    /// The distances along the view axis between which the scene and its fog lie, in view space.
    pub(crate) fn depth_range(&self) -> [f64; 2] {
        let middle = -self.space.from_file.transform_point3(self.scene.centre()).z;
        let mut range = [middle - 1.0, middle + 1.0];
        if let Some([min, max]) =
            self.scene.fog.map(|fog| fog.bounds.map(|it| self.space.from_file.transform_point3(it)))
        {
            let (middle, radius) = (-min.midpoint(max).z, min.distance(max) / 2.0);
            range = [range[0].at_most(middle - radius), range[1].at_least(middle + radius)];
        }
        range
    }

    /// The corners of the view frustum between two distances, in the file's space.
    pub(crate) fn corners(&self, range: [f64; 2]) -> [DVec3; 8] {
        let to_file = self.space.from_file.inverse();
        let half = self.centre.map(|at| f64::from(at) / f64::from(SUBPIXELS));
        let (offset, pixel) = (self.principal_offset.as_dvec2(), [self.pixel_width, self.pixel_size].map(f64::from));
        std::array::from_fn(|corner| {
            let [x, y] = [0, 1].map(|axis| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 });
            let distance = range[corner >> 2].at_least(0.0);
            let spread = if self.perspective { distance } else { 1.0 };
            let (right, up) = ((x * half[0] - offset.x) * pixel[0], (y * half[1] + offset.y) * pixel[1]);
            to_file.transform_point3(DVec3::new(right * spread, up * spread, -distance))
        })
    }

    /// A tile's top left corner, in pixels from the principal point.
    #[inline(always)]
    pub(crate) fn tile_origin(&self, tile: Rect) -> [f32; 2] {
        let from_centre = |axis: usize| (tile.min[axis] * SUBPIXELS - self.centre[axis]) as f32 / SUBPIXELS as f32;
        [0, 1].map(|axis| from_centre(axis) - self.principal_offset[axis])
    }

    /// The instance that a primitive belongs to.
    #[inline]
    pub(crate) fn instance_of(&self, id: i32) -> usize {
        self.scene.instances().partition_point(|instance| instance.first_primitive as i32 <= id) - 1
    }
}
