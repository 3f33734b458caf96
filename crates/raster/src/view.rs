//! The model, view and projection transforms.
//!
//! Clip space here has the viewport folded in: x/w and y/w count subpixels from the picture's centre, with y down.
//! z/w is the depth, which is 1 on the near plane and falls with distance, because floats are densest near zero.

use std::ops::Range;

use stenope_core::glam::{DAffine3, DMat4, DVec4, Mat4};
use stenope_core::{Camera, Lens, Limit, Material, Mesh, Scene, ViewSpace};

use crate::Samples;
use crate::grid::{PIXEL, Rect};

/// A scene as one camera sees it.
pub struct View<'a> {
    pub(crate) scene: &'a Scene,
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
}

/// One instance, ready to be projected. It is cheap to make, so that nothing is stored for each of millions.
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
}

impl<'a> View<'a> {
    /// The view through `camera`, in a picture of this many pixels across and down.
    pub fn new(scene: &'a Scene, camera: &Camera, size: [u32; 2], samples: Samples) -> Self {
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
        }
    }

    /// The instance that a primitive belongs to.
    pub(crate) fn instance_of(&self, id: i32) -> usize {
        self.scene.instances().partition_point(|instance| instance.first_primitive as i32 <= id) - 1
    }
}
