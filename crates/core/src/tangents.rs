//! MikkTSpace tangents, which normal maps are baked against, for meshes that come without any.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Vec2, Vec3};

use crate::{Mesh, MeshData, Texture, Topology, weld};

impl Mesh {
    /// A copy with the tangents that `map` needs. `None` if it has tangents already, or can have none.
    pub fn with_tangents(&self, map: &Texture) -> Option<Self> {
        if self.topology != Topology::Triangles || !self.tangents.is_empty() || self.uvs[map.uv_set].is_empty() {
            return None;
        }
        let mut corners = Corners { mesh: self, map, tangents: vec![[0.0; 4]; self.indices.len()] };
        bevy_mikktspace::generate_tangents(&mut corners).ok()?;
        // Corners of one vertex stay together unless their tangents differ.
        let split = weld(self.indices.len(), |corner| {
            let [x, y, z, w] = corners.tangents[corner].map(f32::to_bits);
            [self.indices[corner], x, y, z, w]
        });
        let mut data = MeshData { indices: split.indices, ..MeshData::clone(self) };
        data.select_vertices(&split.keys.iter().map(|key| key[0]).collect::<Vec<_>>());
        data.tangents = split.keys.iter().map(|&[_, tangent @ ..]| tangent.map(f32::from_bits)).collect();
        Self::new(data).ok()
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    map: &'a Texture,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices[3 * face + corner] as usize
    }
}

/// Functions that round alike everywhere.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.primitives()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let given =
            self.mesh.normals.get(self.vertex(face, corner)).and_then(|&normal| Vec3::from(normal).try_normalize());
        let flat = || {
            let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.position(face, corner)).as_dvec3());
            (b - a).cross(c - a).normalize_or_zero().as_vec3()
        };
        given.unwrap_or_else(flat).into()
    }

    /// MikkTSpace has v pointing up the image.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let at = self.map.transform.transform_point2(self.mesh.uvs[self.map.uv_set][self.vertex(face, corner)].into());
        if at.is_finite() { Vec2::new(at.x, 1.0 - at.y).into() } else { [0.0; 2] }
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent =
            space.map(|space| space.tangent_encoded()).filter(|tangent| tangent.iter().all(|x| x.is_finite()));
        self.tangents[3 * face + corner] = tangent.unwrap_or_default();
    }
}
