//! The model, view and projection transforms.
//!
//! Clip space here has the viewport folded in: x/w and y/w count subpixels from the picture's centre, with y down.
//! z/w is the depth, which is 1 on the near plane and falls with distance, because floats are densest near zero.

use std::ops::Range;

use stenope_core::glam::{DAffine3, DMat4, DVec4, Mat4};
use stenope_core::{Camera, Lens, Limit, Material, Mesh, Scene, Topology, ViewSpace};
use stenope_shade::{Materials, Opacity};

use crate::grid::{PIXEL, Rect};
use crate::stroke::Pen;
use crate::{Samples, Settings};

/// A scene as one camera sees it.
pub struct View<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) materials: &'a Materials,
    pub(crate) space: ViewSpace,
    pub(crate) samples: Samples,
    pub(crate) pixels: Rect,
    /// The picture's centre, in subpixels.
    pub(crate) centre: [i32; 2],
    pub(crate) perspective: bool,
    /// A pixel's side in view space; in perspective, at a distance of one.
    pub(crate) pixel_size: f32,
    /// The depth of the far plane.
    pub(crate) far_depth: f32,
    projection: DMat4,
    point_size: Option<f32>,
}

/// One instance, ready to be projected. It is cheap to make, so that nothing is stored for each of millions.
#[derive(Clone)]
pub(crate) struct Draw<'a> {
    pub(crate) mesh: &'a Mesh,
    pub(crate) material: &'a Material,
    pub(crate) material_index: usize,
    /// The scene-wide numbers of its primitives.
    pub(crate) ids: Range<i32>,
    pub(crate) to_view: DAffine3,
    pub(crate) to_clip: Mat4,
    /// Its transform turns it inside out, so that front faces wind clockwise.
    pub(crate) mirrored: bool,
    pub(crate) opacity: Opacity,
    /// For lines and points.
    pub(crate) pen: Pen,
}

impl<'a> View<'a> {
    /// The view through `camera`. `materials` must have been prepared from `scene`.
    pub fn new(scene: &'a Scene, materials: &'a Materials, camera: &Camera, settings: &Settings) -> Self {
        let Settings { size, samples, point_size } = *settings;
        let space = ViewSpace::new(camera, scene);
        let (near, far) = (camera.near / space.unit, camera.far / space.unit);
        // The last two rows give z and w.
        let (height, z, w, far_depth) = match camera.lens {
            Lens::Perspective { fov } => {
                let near = near.at_least(1e-9);
                (2.0 * libm::tan(fov / 2.0), DVec4::W * near, DVec4::NEG_Z, near / far)
            }
            Lens::Orthographic { height } => {
                // Depth runs from 1 to 1/2 over no more than the scene, whose radius is one.
                let middle =
                    scene.bounds().map_or(0.0, |[min, max]| -space.from_file.transform_point3(min.midpoint(max)).z);
                let (near, far) = (near.at_least(middle - 1.01), far.at_most(middle + 1.01));
                let slope = 0.5 / (far - near).at_least(1e-9);
                (height / space.unit, DVec4::new(0.0, 0.0, slope, 1.0 + near * slope), DVec4::W, 0.5)
            }
        };
        let pixel_size = height / f64::from(size[1]);
        let subpixels = f64::from(PIXEL) / pixel_size;
        Self {
            scene,
            materials,
            point_size,
            space,
            samples,
            pixels: Rect { min: [0; 2], max: size.map(|side| side as i32 - 1) },
            centre: size.map(|side| side as i32 * PIXEL / 2),
            perspective: matches!(camera.lens, Lens::Perspective { .. }),
            pixel_size: pixel_size as f32,
            far_depth: (far_depth as f32).between(0.0, 1.0),
            projection: DMat4::from_cols(DVec4::X * subpixels, DVec4::NEG_Y * subpixels, z, w).transpose(),
        }
    }

    pub(crate) fn draw(&self, instance: usize) -> Draw<'a> {
        let instance = self.scene.instances()[instance];
        let part = self.scene.part(instance);
        let to_view = self.space.from_file * self.scene.placement(instance);
        let first = instance.first_primitive as i32;
        Draw {
            mesh: &part.mesh,
            material: &self.scene.materials[part.material],
            material_index: part.material,
            ids: first..first + part.mesh.primitives() as i32,
            to_view,
            to_clip: (self.projection * DMat4::from(to_view)).as_mat4(),
            mirrored: to_view.matrix3.determinant() < 0.0,
            opacity: self.materials.opacity(part.material, part.mesh.colors.is_some()),
            pen: if part.mesh.topology == Topology::Triangles {
                Pen::default()
            } else {
                self.pen(&part.mesh, &to_view)
            },
        }
    }

    /// Lines and markers grow with the picture. A cloud's points are as large as it takes to close the gaps between them.
    fn pen(&self, mesh: &Mesh, to_view: &DAffine3) -> Pen {
        /// No narrower stroke is sure to cover a pixel's centre.
        const THINNEST: f32 = 0.75;
        let side = (self.pixels.max[0].min(self.pixels.max[1]) + 1) as f32;
        let fixed = |radius: f32| Pen { perspective: 0.0, least: radius, most: radius };
        match (mesh.topology, self.point_size, mesh.point_spacing()) {
            (Topology::Lines, ..) => fixed((side / 1000.0).at_least(THINNEST)),
            (_, Some(size), _) => fixed(size / 2.0),
            (_, None, None) => fixed((side / 120.0).at_least(2.0 * THINNEST)),
            (_, None, Some(spacing)) => {
                let scale = (to_view.matrix3.to_cols_array().iter().map(|x| x * x).sum::<f64>() / 3.0).sqrt();
                let radius = (f64::from(spacing) * scale) as f32 / self.pixel_size;
                let most = (side / 30.0).at_least(THINNEST);
                if self.perspective {
                    Pen { perspective: radius / self.projection.w_axis.z as f32, least: THINNEST, most }
                } else {
                    fixed(radius.between(THINNEST, most))
                }
            }
        }
    }

    /// How much a depth grows when its point comes nearer by the width of a pixel there.
    #[inline(always)]
    pub(crate) fn depth_per_pixel(&self, depth: f32) -> f32 {
        self.pixel_size * if self.perspective { depth } else { self.projection.z_axis.z as f32 }
    }

    /// A tile's top left corner, in pixels from the picture's centre.
    #[inline(always)]
    pub(crate) fn origin_of(&self, tile: Rect) -> [f32; 2] {
        [0, 1].map(|axis| (tile.min[axis] * PIXEL - self.centre[axis]) as f32 / PIXEL as f32)
    }

    /// The instance that a primitive belongs to.
    pub(crate) fn instance_of(&self, id: i32) -> usize {
        self.scene.instances().partition_point(|instance| instance.first_primitive as i32 <= id) - 1
    }
}
