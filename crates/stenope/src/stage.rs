//! What a picture draws besides the file's own content: tangents for its normal maps, a ground, and edges.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use stenope_core::glam::{DMat3, DMat4, Vec3};
use stenope_core::simd::Level;
use stenope_core::{Camera, Color, Edges, Instance, Lens, Material, Mesh, Node, Part, Scene, SceneData};
use stenope_shade::Materials;

use crate::{Error, ErrorKind, RenderOptions, framing};

const EDGE_COLOR: Color = Color::Srgb(Vec3::new(0.09, 0.11, 0.14));

/// A scene with all that was added, and its materials.
pub(crate) struct Stage<'a> {
    pub(crate) scene: Cow<'a, Scene>,
    pub(crate) materials: Materials,
    /// Those of each of the file's parts, and the material that they are drawn in.
    edges: Option<(Vec<Edges>, usize)>,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(scene: &'a Scene, options: &RenderOptions, level: Level) -> Result<Self, Error> {
        let compass = framing::compass(scene, options);
        let materials = Materials::new(&scene.materials, options.look(compass.as_mat3()));
        let mut stage = Self { scene: Cow::Borrowed(scene), materials, edges: None };
        stage.add_tangents()?;
        if options.edges == Some(true) {
            stage.add_creases()?;
        }
        if options.ground == Some(true) {
            stage.add_ground(compass, level)?;
        }
        Ok(stage)
    }

    /// The scene with the outlines that this camera sees, if edges were asked for.
    pub(crate) fn seen_from(&self, camera: &Camera) -> Result<Cow<'_, Scene>, Error> {
        let Some((edges, material)) = &self.edges else { return Ok(Cow::Borrowed(&self.scene)) };
        let eye = match camera.lens {
            Lens::Perspective { .. } => camera.pose.translation.extend(1.0),
            Lens::Orthographic { .. } => camera.pose.matrix3.z_axis.extend(0.0),
        };
        let outline = |&instance: &Instance| {
            let inverse = DMat4::from(self.scene.placement(instance).inverse());
            Some((instance.node, edges.get(instance.part as usize)?.outline(inverse * eye)?))
        };
        let mut data = SceneData::clone(&self.scene);
        for (node, mesh) in self.scene.instances().par_iter().filter_map(outline).collect::<Vec<_>>() {
            let parts = add_part(&mut data, mesh, *material);
            data.nodes.push(Node { parent: Some(node), parts, ..Node::default() });
        }
        finish(data)
    }

    fn add_tangents(&mut self) -> Result<(), Error> {
        let key = |part: &Part| (Arc::as_ptr(&part.mesh) as usize, part.material);
        let wanting = self.scene.parts.iter().filter(|part| self.materials.needs_tangents(part.material));
        let distinct: BTreeMap<_, &Part> = wanting.map(|part| (key(part), part)).collect();
        let with_tangents = |(key, part): (_, &Part)| {
            Some((key, Arc::new(part.mesh.with_tangents(self.scene.materials[part.material].tangent_map()?)?)))
        };
        let meshes: BTreeMap<_, _> = distinct.into_par_iter().filter_map(with_tangents).collect();
        if !meshes.is_empty() {
            let mut data = SceneData::clone(&self.scene);
            data.parts.iter_mut().for_each(|part| part.mesh = meshes.get(&key(part)).unwrap_or(&part.mesh).clone());
            self.scene = finish(data)?;
        }
        Ok(())
    }

    fn add_creases(&mut self) -> Result<(), Error> {
        let edges: Vec<Edges> = self.scene.parts.par_iter().map(|part| Edges::new(&part.mesh)).collect();
        let mut data = SceneData::clone(&self.scene);
        let material =
            self.add_material(&mut data, Material { base_color: Some(EDGE_COLOR), unlit: true, ..Material::default() });
        let creases: Vec<_> = edges.iter().map(|edges| Some(add_part(&mut data, edges.sharp()?, material))).collect();
        for instance in self.scene.instances() {
            let node = |parts| Node { parent: Some(instance.node), parts, ..Node::default() };
            data.nodes.extend(creases[instance.part as usize].clone().map(node));
        }
        (self.scene, self.edges) = (finish(data)?, Some((edges, material)));
        Ok(())
    }

    fn add_ground(&mut self, compass: DMat3, level: Level) -> Result<(), Error> {
        if let Some((mesh, material)) = stenope_raster::ground(&self.scene, &self.materials, compass, level) {
            let mut data = SceneData::clone(&self.scene);
            let material = self.add_material(&mut data, material);
            let parts = add_part(&mut data, mesh, material);
            data.nodes.push(Node { parts, ..Node::default() });
            self.scene = finish(data)?;
        }
        Ok(())
    }

    fn add_material(&mut self, data: &mut SceneData, material: Material) -> usize {
        self.materials.extend(std::slice::from_ref(&material));
        data.materials.push(material);
        data.materials.len() - 1
    }
}

/// Returns what a node names it by.
fn add_part(data: &mut SceneData, mesh: Mesh, material: usize) -> Range<u32> {
    data.parts.push(Part { mesh: mesh.into(), material });
    data.parts.len() as u32 - 1..data.parts.len() as u32
}

fn finish(data: SceneData) -> Result<Cow<'static, Scene>, Error> {
    Scene::new(data).map(Cow::Owned).map_err(|error| Error::new(ErrorKind::Limit, error))
}
