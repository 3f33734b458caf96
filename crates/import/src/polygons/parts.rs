//! From primitives over one set of vertices to a mesh for each kind and material.

use std::collections::HashMap;
use std::sync::Arc;

use stenope_core::glam::Vec3;
use stenope_core::{AlphaMode, Color, Image, Material, MeshData, Part, Topology, VertexColors, weld};

use crate::column::Column;
use crate::{Context, Error};

/// All of a model's triangles, lines or points.
#[derive(Default)]
pub(super) struct Primitives {
    pub(super) topology: Topology,
    pub(super) indices: Vec<u32>,
    pub(super) inner_edges: Vec<u8>,
    pub(super) materials: Column<u32>,
}

impl Primitives {
    /// Those of each material that has any, in their order.
    fn by_material(self, materials: usize) -> Vec<(usize, Self)> {
        if self.indices.is_empty() {
            return Vec::new();
        } else if let Some(material) = self.materials.constant() {
            return vec![(material as usize, self)];
        }
        let mut sorted: Vec<Self> =
            (0..materials).map(|_| Self { topology: self.topology, ..Self::default() }).collect();
        for (i, corners) in self.indices.chunks(self.topology.corners()).enumerate() {
            let same = &mut sorted[self.materials.get(i) as usize];
            same.indices.extend(corners);
            same.inner_edges.extend(self.inner_edges.get(i));
        }
        sorted.into_iter().enumerate().filter(|(_, same)| !same.indices.is_empty()).collect()
    }
}

pub(super) fn sort(
    mut vertices: MeshData,
    kinds: [Primitives; 3],
    materials: &[Material],
    context: &mut Context,
) -> Result<Vec<Part>, Error> {
    let sorted: Vec<_> = kinds.into_iter().flat_map(|kind| kind.by_material(materials.len())).collect();
    let is_only_part = sorted.len() == 1;
    let part = |(material, Primitives { topology, indices, inner_edges, .. }): (usize, _)| {
        let own = if is_only_part {
            MeshData { indices, ..std::mem::take(&mut vertices) }
        } else {
            extract(&vertices, &indices)
        };
        let mut data = MeshData { topology, inner_edges, ..own };
        // Scans keep a coarse copy of their texture in the vertices, and the product of the two is too dark.
        data.colors.take_if(|_| materials[material].base_color_map.is_some());
        let mut mesh = context.mesh(data)?;
        // A scan has its light in its colours. A cloud of one colour would be a flat silhouette.
        if !mesh.colors.as_ref().is_some_and(VertexColors::vary) && materials[material].base_color_map.is_none() {
            mesh.fill_point_normals();
        }
        Ok(Part { mesh: mesh.into(), material })
    };
    sorted.into_iter().map(part).collect()
}

/// A mesh of just the vertices that `indices` use.
fn extract(vertices: &MeshData, indices: &[u32]) -> MeshData {
    fn pick<T: Copy>(values: &[T], used: &[[u32; 1]]) -> Vec<T> {
        used.iter().filter_map(|&[vertex]| values.get(vertex as usize).copied()).collect()
    }
    let used = weld(indices.len(), |corner| [indices[corner]]);
    MeshData {
        origin: vertices.origin,
        positions: pick(&vertices.positions, &used.keys),
        normals: pick(&vertices.normals, &used.keys),
        uvs: vertices.uvs.each_ref().map(|set| pick(set, &used.keys)),
        colors: vertices.colors.as_ref().map(|colors| match colors {
            VertexColors::Srgb(colors) => VertexColors::Srgb(pick(colors, &used.keys)),
            VertexColors::Linear(colors) => VertexColors::Linear(pick(colors, &used.keys)),
        }),
        indices: used.indices,
        ..MeshData::default()
    }
}

/// Black times any vertex colour is black, which is not why the vertices were painted.
pub(super) fn settle_black(materials: &mut [Material], colors: &Option<VertexColors>, context: &mut Context) {
    let is_black = |material: &Material| material.base_color == Some(Color::Srgb(Vec3::ZERO));
    if colors.is_some() && materials.iter().all(is_black) {
        context.warn("ignored a black Kd, which would hide the vertex colours");
        materials.iter_mut().for_each(|material| material.base_color = None);
    }
}

/// Makes alpha count where there is any, except in a model that would vanish: that is an exporter's slip.
pub(super) fn settle_transparency(
    materials: &mut [Material],
    colors: &mut Option<VertexColors>,
    context: &mut Context,
) {
    const VANISHES: &str = "the model is wholly transparent, so it is drawn opaque";
    let mut empty_images = HashMap::new();
    let mut is_empty = |image: &Arc<Image>| {
        let scan = || image.pixels().iter().all(|&[.., alpha]| alpha == 0);
        *empty_images.entry(Arc::as_ptr(image)).or_insert_with(scan)
    };
    let vanishes = |material: &Material| {
        let mask = material.base_color_map.as_ref().filter(|_| material.alpha_mode != AlphaMode::Opaque);
        material.alpha == 0.0 || mask.is_some_and(|mask| is_empty(&mask.image))
    };
    if !materials.is_empty() && materials.iter().all(vanishes) {
        context.warn(VANISHES);
        materials.iter_mut().for_each(|material| (material.alpha, material.alpha_mode) = (1.0, AlphaMode::Opaque));
    }
    let colors = if let Some(VertexColors::Srgb(colors)) = colors { &mut colors[..] } else { &mut [] };
    if !colors.is_empty() && colors.iter().all(|&[.., alpha]| alpha == 0) {
        context.warn(VANISHES);
        colors.iter_mut().for_each(|[.., alpha]| *alpha = u8::MAX);
    }
    let vertices_blend = colors.iter().any(|&[.., alpha]| alpha < u8::MAX);
    for material in materials.iter_mut().filter(|material| vertices_blend || material.alpha < 1.0) {
        material.alpha_mode = AlphaMode::Blend;
    }
}
