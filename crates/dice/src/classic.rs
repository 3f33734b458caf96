//! The classic die: one cube with procedural pips, rotated by three Euler angles.

use stenope_core::glam::{DAffine3, DMat3, DVec3, Vec3};
use stenope_core::{
    Camera, Color, Material, Mesh, MeshData, MinMax, Node, Part, Projection, Random, Scene, SceneData, SceneError,
    Topology,
};
use stenope_generate::shapes;

/// The pips and the normal of each face, in the order that breaks ties, which is also that of [`shapes::cube`].
pub const FACES: [(u32, DVec3); 6] =
    [(1, DVec3::Z), (6, DVec3::NEG_Z), (2, DVec3::Y), (5, DVec3::NEG_Y), (3, DVec3::X), (4, DVec3::NEG_X)];
/// The sRGB colours of the X, Y and Z axes.
pub const AXIS_COLORS: [Vec3; 3] = [Vec3::new(1.0, 0.25, 0.25), Vec3::new(0.25, 0.9, 0.3), Vec3::new(0.35, 0.55, 1.0)];
/// The distance from the die's centre to the tip of an axis's arrow.
pub const AXIS_LENGTH: f64 = 1.1;

/// The die's orientation, with the intermediate values that lead to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Yaw, pitch and roll, in degrees.
    pub degrees: [f64; 3],
    /// Yaw, pitch and roll, in radians.
    pub radians: [f64; 3],
    /// The rotations about Y, X and Z, which apply in that order.
    pub rotations: [DMat3; 3],
    /// The model matrix: the product of the rotations.
    pub model: DMat3,
    /// The normals of [`FACES`], rotated.
    pub normals: [DVec3; 6],
}

impl Pose {
    /// The pose for a yaw, a pitch and a roll in degrees.
    pub fn new(degrees: [f64; 3]) -> Self {
        let radians = degrees.map(f64::to_radians);
        let rotations = [
            DMat3::from_rotation_y(radians[0]),
            DMat3::from_rotation_x(radians[1]),
            DMat3::from_rotation_z(radians[2]),
        ];
        let model = rotations[2] * rotations[1] * rotations[0];
        Self { degrees, radians, rotations, model, normals: FACES.map(|(_, normal)| model * normal) }
    }

    /// The Euler angles of a uniformly random rotation, to a hundredth of a degree.
    ///
    /// Three uniform angles would be biased, since yaw and roll turn about one axis near the poles. The sine of the
    /// pitch is sampled uniformly instead.
    pub fn fair_angles(random: &mut Random) -> [f64; 3] {
        let angles = [
            random.between(0.0, 360.0),
            libm::asin(random.between(-1.0, 1.0)).to_degrees(),
            random.between(0.0, 360.0),
        ];
        angles.map(|angle| (angle * 100.0).round() / 100.0 + 0.0)
    }

    /// The index in [`FACES`] of the face that most nearly points in a direction.
    pub fn facing(&self, direction: DVec3) -> usize {
        (1..6).fold(
            0,
            |best, face| if (self.normals[face] - self.normals[best]).dot(direction) > 1e-9 { face } else { best },
        )
    }

    /// How many degrees the face toward the camera is turned away from it.
    pub fn tilt(&self) -> f64 {
        self.normals[self.facing(DVec3::Z)].angle_between(DVec3::Z).to_degrees()
    }

    /// Whether the die stands between the camera and the tip of an axis's arrow, by the slab test.
    pub fn hides_tip(&self, axis: usize) -> bool {
        let tip = DVec3::AXES[axis] * AXIS_LENGTH;
        let to_eye = self.model.transpose() * CAMERA.pose.translation - tip;
        let [one, other] = [-0.5, 0.5].map(|side| (side - tip) / to_eye);
        one.min(other).max_element().at_least(0.0) < one.max(other).min_element()
    }

    /// The scene of the die and its camera. A face's u runs from its index in [`FACES`] to the next.
    pub fn scene(&self, has_axes: bool) -> Result<Scene, SceneError> {
        let mut cube = shapes::cube();
        cube.positions.as_flattened_mut().iter_mut().for_each(|coordinate| *coordinate /= 2.0);
        cube.uvs[0].iter_mut().enumerate().for_each(|(vertex, [u, _])| *u += (vertex / 4) as f32);
        let white = Material { base_color: Some(Color::Srgb(Vec3::ONE)), double_sided: false, ..Material::default() };
        let mut data = SceneData { materials: vec![white], ..SceneData::default() };
        let mut add = |name: &str, mesh: MeshData, material: usize, own: DAffine3| {
            let part = data.parts.len() as u32;
            let transform = DAffine3::from_mat3(self.model) * own;
            data.parts.extend(Mesh::new(mesh).map(|mesh| Part { mesh: mesh.into(), material }));
            data.nodes.push(Node { name: name.into(), parent: None, transform, parts: part..part + 1 });
        };
        add("die", cube, 0, DAffine3::IDENTITY);
        for axis in (0..3).filter(|_| has_axes) {
            let along = DAffine3::from_cols(
                DVec3::AXES[(axis + 2) % 3],
                DVec3::AXES[axis],
                DVec3::AXES[(axis + 1) % 3],
                DVec3::ZERO,
            );
            let head = DAffine3::from_translation(DVec3::Y * (AXIS_LENGTH - 0.06))
                * DAffine3::from_scale(DVec3::new(0.032, 0.06, 0.032));
            add("axis", axis_line(), 1 + axis, along);
            add("arrowhead", MeshData { uvs: Default::default(), ..shapes::cone() }, 1 + axis, along * head);
        }
        data.materials.extend(AXIS_COLORS.map(|color| Material {
            base_color: Some(Color::Srgb(color)),
            unlit: true,
            ..Material::default()
        }));
        data.cameras.push(CAMERA);
        Scene::new(data)
    }
}

/// The camera's vertical field of view, in radians.
pub const FOV: f64 = std::f64::consts::FRAC_PI_4;

/// The camera. It looks down −Z, so its axes are the scene's.
pub const CAMERA: Camera = Camera::new(
    DAffine3::from_cols(DVec3::X, DVec3::Y, DVec3::Z, DVec3::new(0.0, 0.0, 3.0)),
    Projection::Perspective { fov: FOV },
    0.1,
    100.0,
);

/// An axis's line along Y, dashed below zero.
fn axis_line() -> MeshData {
    let dashes = (0..14).map(|end| -0.53 - end as f32 * 0.045);
    let positions = Vec::from_iter([0.5, AXIS_LENGTH as f32 - 0.1].into_iter().chain(dashes).map(|y| [0.0, y, 0.0]));
    MeshData {
        topology: Topology::Lines,
        indices: (0..positions.len() as u32).collect(),
        positions,
        ..MeshData::default()
    }
}
