//! STL: loose triangles, Z up. The stored normals are ignored, since many exporters leave them zero or wrong.

pub(crate) mod binary;
mod text;

use stenope_core::{Axis, Material, MeshData, SceneData, position_key, weld};

use crate::column::Column;
use crate::polygons::Polygons;
use crate::{Context, Error, format, origin};

pub(crate) fn read(bytes: Vec<u8>, context: &mut Context) -> Result<SceneData, Error> {
    let decoded = crate::text::decode(&bytes);
    let (polygons, material) = if binary::has_exact_size(&bytes) || !format::is_text(&decoded) {
        binary::read(&bytes, context)?
    } else {
        (text::read(&decoded, context)?, Material::default())
    };
    drop(decoded);
    drop(bytes);
    polygons.into_scene(vec![material], Axis::Z, context)
}

/// Faces that share their vertices, from the position of each of their corners.
fn welded(sizes: Column<u32>, corners: usize, position: impl Fn(usize) -> [f64; 3] + Sync) -> Polygons {
    let origin = origin::choose(origin::sample(corners).map(&position));
    let welded = weld(corners, |corner| position_key(origin::relative(position(corner), origin)));
    let positions = welded.keys.into_iter().map(|key| key.map(f32::from_bits)).collect();
    let data = MeshData { origin, positions, indices: welded.indices, ..MeshData::default() };
    Polygons { data, sizes, welded: true, ..Polygons::default() }
}
