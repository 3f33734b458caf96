//! The scene graph: a hierarchy of nodes that instance shared meshes, with materials, lights and cameras.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use crate::camera::{Camera, Viewpoint};
use crate::diagnostic::{Code, Diagnostic};
use crate::fog::Fog;
use crate::legend::Legend;
use crate::light::Light;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::mesh_data::Topology;
use crate::objects::Objects;

/// The most primitives that a scene can draw, so that each primitive ID fits an `i32`.
pub const MAX_PRIMITIVES: u64 = 2_000_000_000;

/// An axis of the file's space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Axis {
    X,
    #[default]
    Y,
    Z,
    NegativeX,
    NegativeY,
    NegativeZ,
}

impl Axis {
    /// The right, up and front of a model for which this axis is up, as the columns of a rotation.
    pub fn up_basis(self) -> DMat3 {
        match self {
            Self::X => DMat3::from_cols(DVec3::NEG_Y, DVec3::X, DVec3::Z),
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
            Self::NegativeX => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            Self::NegativeY => DMat3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::NEG_Z),
            Self::NegativeZ => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}

/// A mesh with a material.
#[derive(Clone, Debug)]
pub struct Part {
    /// The geometry, which other parts may share.
    pub mesh: Arc<Mesh>,
    /// An index into the scene's materials.
    pub material: usize,
}

/// A node of the scene graph.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The name in the file, which may be empty.
    pub name: Box<str>,
    /// The index of an earlier node, which rules out cycles.
    pub parent: Option<u32>,
    /// The transform from this node's space to its parent's.
    pub transform: DAffine3,
    /// The parts drawn here. Many nodes may name the same ones.
    pub parts: Range<u32>,
}

/// What a reader found, not yet checked.
#[derive(Clone, Debug, Default)]
pub struct SceneData {
    /// The nodes, with parents before their children.
    pub nodes: Vec<Node>,
    /// The parts that nodes refer to.
    pub parts: Vec<Part>,
    /// The materials that parts refer to.
    pub materials: Vec<Material>,
    /// The file's own lights.
    pub lights: Vec<Light>,
    /// The file's own cameras.
    pub cameras: Vec<Camera>,
    /// Which way is up, by the format's custom.
    pub up: Axis,
    /// The fog, if there is any.
    pub fog: Option<Fog>,
    /// What the colours stand for, if they are false ones.
    pub legend: Option<Legend>,
    /// The objects of a scene that has several. It is `None` for a single model.
    pub objects: Option<Arc<Objects>>,
    /// Where a scene file's keys have the camera.
    pub viewpoint: Viewpoint,
    /// Whether the same meshes will be drawn in other places, so that what is built for each mesh should be kept apart.
    pub is_moving: bool,
}

impl SceneData {
    /// A scene that draws each part once, where it is.
    pub fn flat(parts: Vec<Part>, materials: Vec<Material>, up: Axis) -> Self {
        let root = Node { parts: 0..parts.len() as u32, ..Node::default() };
        Self { nodes: vec![root], parts, materials, up, ..Self::default() }
    }

    /// Each node's name, or else that of the nearest node above it that has one.
    pub fn inherited_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            names.push(node.parent.filter(|_| node.name.is_empty()).map_or(&node.name, |it| names[it as usize]));
        }
        names
    }

    /// The names of the meshes' fields, sorted.
    pub fn field_names(&self) -> BTreeSet<&str> {
        self.parts.iter().flat_map(|part| &part.mesh.fields).map(|field| &*field.name).collect()
    }
}

/// One part, drawn at one node. It has at least one primitive.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    /// An index into the scene's nodes.
    pub node: u32,
    /// An index into the scene's parts.
    pub part: u32,
    /// The ID of the instance's first primitive. IDs count through the whole scene, in drawing order.
    pub first_primitive: u32,
}

/// Why some data is not a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneError {
    /// A parent, part or material does not exist.
    Reference,
    /// A transform takes the geometry to NaN or infinity.
    NotFinite,
    /// There are more than [`MAX_PRIMITIVES`] primitives.
    TooLarge,
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference => write!(f, "a node or a material is used, but does not exist"),
            Self::NotFinite => write!(f, "a transform puts the model beyond the range of numbers"),
            Self::TooLarge => write!(f, "there are more than {MAX_PRIMITIVES} triangles, lines and points"),
        }
    }
}

impl std::error::Error for SceneError {}

impl From<SceneError> for Diagnostic {
    fn from(error: SceneError) -> Self {
        Self::new(if error == SceneError::TooLarge { Code::OverLimit } else { Code::InvalidFile }, error)
    }
}

/// A valid scene: every reference leads somewhere, and all that is drawn is finite.
#[derive(Clone, Debug)]
pub struct Scene {
    data: SceneData,
    /// Each node's transform from its own space to the file's.
    world_transforms: Vec<DAffine3>,
    instances: Vec<Instance>,
    bounds: Option<[DVec3; 2]>,
}

impl Scene {
    /// Checks the data and flattens its hierarchy.
    pub fn new(data: SceneData) -> Result<Self, SceneError> {
        if data.parts.iter().any(|part| part.material >= data.materials.len()) {
            return Err(SceneError::Reference);
        }
        let mut world_transforms: Vec<DAffine3> = Vec::with_capacity(data.nodes.len());
        let mut instances = Vec::new();
        let mut primitives = 0;
        for (node, index) in data.nodes.iter().zip(0..) {
            let to_world = match node.parent {
                Some(parent) => *world_transforms.get(parent as usize).ok_or(SceneError::Reference)? * node.transform,
                None => node.transform,
            };
            world_transforms.push(to_world);
            for part in node.parts.clone() {
                let count = data.parts.get(part as usize).ok_or(SceneError::Reference)?.mesh.primitives();
                if !to_world.is_finite() {
                    return Err(SceneError::NotFinite);
                }
                if count > 0 {
                    instances.push(Instance { node: index, part, first_primitive: primitives as u32 });
                }
                primitives += count as u64;
                if primitives > MAX_PRIMITIVES {
                    return Err(SceneError::TooLarge);
                }
            }
        }
        let mut scene = Self { data, world_transforms, instances, bounds: None };
        if !scene.instances.is_empty() {
            let [min, max] = scene.bounds_of(&scene.instances);
            if !(max - min).length().is_finite() {
                return Err(SceneError::NotFinite);
            }
            scene.bounds = Some([min, max]);
        }
        Ok(scene)
    }

    /// Everything that is drawn, in drawing order.
    #[inline]
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// The instances of each node that draws something.
    pub fn instances_by_node(&self) -> impl Iterator<Item = &[Instance]> {
        self.instances.chunk_by(|a, b| a.node == b.node)
    }

    /// The lowest and highest corner of the tight box around one or more instances.
    pub fn bounds_of(&self, instances: &[Instance]) -> [DVec3; 2] {
        let directions = [DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z, DVec3::X, DVec3::Y, DVec3::Z];
        let support = self.support_along(instances, &directions, &[]);
        // Subtracting from zero, unlike negating, never gives −0.
        [DVec3::ZERO - DVec3::from_slice(&support[..3]), DVec3::from_slice(&support[3..])]
    }

    /// What an instance draws.
    #[inline]
    pub fn part(&self, instance: Instance) -> &Part {
        &self.data.parts[instance.part as usize]
    }

    /// The number of the object that an instance belongs to, or 0 if it has none. A single model is object 1.
    pub fn object_of(&self, instance: Instance) -> u32 {
        let Some(objects) = &self.data.objects else { return 1 };
        let mut lineage = std::iter::successors(Some(instance.node), |&node| self.data.nodes[node as usize].parent);
        lineage.find_map(|node| objects.by_node.get(node as usize).copied()).unwrap_or(0)
    }

    /// The indices of each object's instances, by the object's number.
    pub fn instances_by_object(&self) -> BTreeMap<u32, Vec<usize>> {
        let mut groups = BTreeMap::<u32, Vec<usize>>::new();
        for (index, &instance) in self.instances.iter().enumerate() {
            groups.entry(self.object_of(instance)).or_default().push(index);
        }
        groups
    }

    /// A scene of only some instances, moved by a transform. Its materials have the same indices.
    pub fn excerpt(&self, instances: &[usize], transform: DAffine3) -> Result<Self, SceneError> {
        let chosen = || instances.iter().map(|&index| self.instances[index]);
        let node = |(instance, part): (Instance, u32)| Node {
            transform: transform * self.node_transform(instance.node),
            parts: part..part + 1,
            ..Node::default()
        };
        Self::new(SceneData {
            nodes: chosen().zip(0..).map(node).collect(),
            parts: chosen().map(|instance| self.part(instance).clone()).collect(),
            materials: self.data.materials.clone(),
            ..SceneData::default()
        })
    }

    /// The transform from a node's space to the file's.
    #[inline]
    pub fn node_transform(&self, node: u32) -> DAffine3 {
        self.world_transforms[node as usize]
    }

    /// The transform from the positions of an instance's mesh to the file's space.
    #[inline]
    pub fn world_transform(&self, instance: Instance) -> DAffine3 {
        let node = self.world_transforms[instance.node as usize];
        DAffine3 { translation: node.transform_point3(self.part(instance).mesh.origin), ..node }
    }

    /// How many primitives of one kind are drawn.
    pub fn count(&self, topology: Topology) -> u64 {
        let meshes = self.instances.iter().map(|&instance| &self.part(instance).mesh);
        meshes.filter(|mesh| mesh.topology == topology).map(|mesh| mesh.primitives() as u64).sum()
    }

    /// How many of the points that are drawn are Gaussian splats.
    pub fn splats(&self) -> u64 {
        let meshes = self.instances.iter().map(|&instance| &self.part(instance).mesh);
        meshes.filter(|mesh| mesh.splats.is_some()).map(|mesh| mesh.primitives() as u64).sum()
    }

    /// The lowest and highest corner of the tight box around all that is drawn, if anything is.
    #[inline]
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.bounds
    }

    /// The middle of the bounds.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        self.bounds.map_or(DVec3::ZERO, |[min, max]| min.midpoint(max))
    }

    /// Half the diagonal of the bounds, or 1 for a scene without extent.
    #[inline]
    pub fn radius(&self) -> f64 {
        self.bounds.map(|[min, max]| min.distance(max) / 2.0).filter(|&radius| radius > 0.0).unwrap_or(1.0)
    }
}

impl std::ops::Deref for Scene {
    type Target = SceneData;

    #[inline]
    fn deref(&self) -> &SceneData {
        &self.data
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MeshData;

    fn triangle_scene(nodes: Vec<Node>) -> Result<Scene, SceneError> {
        let positions = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let origin = DVec3::new(0.0, 0.0, 5e6);
        let mesh = Mesh::new(MeshData { positions, origin, indices: vec![0, 1, 2], ..MeshData::default() }).unwrap();
        let parts = vec![Part { mesh: mesh.into(), material: 0 }];
        Scene::new(SceneData { nodes, ..SceneData::flat(parts, vec![Material::default()], Axis::Y) })
    }

    #[test]
    fn bounds_are_tight_under_nested_transforms() {
        let shear = DAffine3::from_cols(DVec3::X, DVec3::new(1.0, 1.0, 0.0), DVec3::Z, DVec3::ZERO);
        let scene = triangle_scene(vec![
            Node { transform: DAffine3::from_translation(DVec3::X * 10.0), ..Node::default() },
            Node { parent: Some(0), transform: shear, parts: 0..1, ..Node::default() },
        ]);
        assert_eq!(scene.unwrap().bounds(), Some([DVec3::new(10.0, 0.0, 5e6), DVec3::new(11.0, 1.0, 5e6)]));
    }

    #[test]
    fn instances_number_their_primitives_in_order() {
        let scene = triangle_scene(vec![Node { parts: 0..1, ..Node::default() }; 3]).unwrap();
        assert!(scene.instances().iter().map(|instance| instance.first_primitive).eq(0..3));
        assert_eq!((scene.count(Topology::Triangles), scene.count(Topology::Lines)), (3, 0));
    }

    #[test]
    fn cycles_and_infinities_are_refused() {
        let error = |node| triangle_scene(vec![node]).unwrap_err();
        assert_eq!(error(Node { parent: Some(0), ..Node::default() }), SceneError::Reference);
        assert_eq!(error(Node { transform: DAffine3::NAN, parts: 0..1, ..Node::default() }), SceneError::NotFinite);
    }
}
