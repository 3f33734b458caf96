//! The parts of a scene file that are about objects: their shapes and their transforms.

use serde::Deserialize;
use toml::Spanned;

use super::motion::*;
use super::{MaterialRef, OptionPair, Options, PerAxis, Vector, number, uniform, yes};

#[derive(Deserialize)]
pub(in crate::scene_file) struct Object {
    #[serde(rename = "type")]
    pub kind: ObjectType,
    pub name: Option<String>,
    pub material: Option<MaterialRef>,
    #[serde(default)]
    pub transform: Vec<Step>,
    pub grid: Option<Box<Grid>>,
    #[serde(default)]
    pub keys: Vec<Spanned<Key>>,
    pub body: Option<Box<Spanned<Body>>>,
    pub soft: Option<Box<Spanned<Soft>>>,
    pub fluid: Option<Box<Spanned<Fluid>>>,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Grid {
    pub count: Vector,
    pub step: PerAxis<Vector>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scene_file) enum ObjectType {
    Sphere(Sphere),
    Box(Cuboid),
    Plane(Plane),
    Cylinder(Upright),
    Cone(Upright),
    Torus(Torus),
    Triangle(Triangle),
    Mesh(PolygonMesh),
    Plant(Plant),
    Terrain(Terrain),
    Model(Model),
    Ragdoll(Ragdoll),
    Cloth(Cloth),
    Particles(Particles),
    Group(Group),
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Sphere {
    #[serde(default)]
    pub center: Vector,
    #[serde(default = "number::<1>")]
    pub radius: f64,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Cuboid {
    #[serde(default)]
    pub center: Vector,
    #[serde(default = "uniform::<_, 2>")]
    pub size: PerAxis<Vector>,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Plane {
    #[serde(default)]
    pub center: Vector,
    #[serde(default = "uniform::<_, 2>")]
    pub size: PerAxis<[f64; 2]>,
}

/// A cylinder or a cone.
#[derive(Deserialize)]
pub(in crate::scene_file) struct Upright {
    #[serde(default)]
    pub center: Vector,
    #[serde(default = "number::<1>")]
    pub radius: f64,
    #[serde(default = "number::<2>")]
    pub height: f64,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Torus {
    #[serde(default)]
    pub center: Vector,
    #[serde(default = "number::<1>")]
    pub radius: f64,
    tube_radius: Option<f64>,
}

impl Torus {
    pub(in crate::scene_file) fn tube_radius(&self) -> f64 {
        self.tube_radius.unwrap_or(self.radius / 4.0)
    }
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Triangle {
    pub vertices: [Vector; 3],
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct PolygonMesh {
    pub vertices: Vec<Vector>,
    /// The indices are whole numbers from 0, but of any size.
    pub faces: Vec<Vec<Spanned<f64>>>,
    pub uvs: Option<Spanned<Vec<[f64; 2]>>>,
    #[serde(default = "yes")]
    pub smooth: bool,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Plant {
    #[serde(default)]
    pub options: Vec<OptionPair>,
    #[serde(default)]
    pub center: Vector,
    #[serde(default = "number::<2>")]
    pub height: f64,
}

#[derive(Deserialize)]
#[serde(default)]
pub(in crate::scene_file) struct Terrain {
    pub center: Vector,
    pub size: PerAxis<Vector>,
    pub detail: f64,
    pub noise: Option<Spanned<Options>>,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { center: [0.0; 3], size: PerAxis::Each([2.0, 0.5, 2.0]), detail: 256.0, noise: None }
    }
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Model {
    pub file: Spanned<String>,
    pub fit: Option<f64>,
    pub animation: Option<Spanned<String>>,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Group {
    pub objects: Vec<Spanned<Object>>,
}

/// One of an object's transforms.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scene_file) enum Step {
    Translate(Vector),
    Rotate(Rotation),
    Scale(PerAxis<Vector>),
    Mirror(Mirror),
    Shear(Shear),
    /// Three or four rows.
    Matrix(Spanned<Vec<[f64; 4]>>),
}

#[derive(Deserialize)]
pub(in crate::scene_file) enum Rotation {
    /// Degrees about X, then Y, then Z.
    #[serde(rename = "list")]
    Euler(Vector),
    #[serde(rename = "table")]
    AxisAngle(AxisAngle),
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct AxisAngle {
    pub axis: Spanned<Vector>,
    pub degrees: f64,
}

#[derive(Deserialize)]
pub(in crate::scene_file) enum Mirror {
    #[serde(rename = "text")]
    Axis(Axis),
    #[serde(rename = "list")]
    Normal(Spanned<Vector>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scene_file) enum Axis {
    X,
    Y,
    Z,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::scene_file) struct Shear {
    pub xy: f64,
    pub xz: f64,
    pub yx: f64,
    pub yz: f64,
    pub zx: f64,
    pub zy: f64,
}
