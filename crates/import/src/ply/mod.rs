//! PLY: a header that declares elements and their properties, then the rows of each in text or binary.

mod faces;
mod header;
mod rows;
mod vertices;

use stenope_core::{Axis, Material, MeshData, SceneData, Texture};

use self::faces::Faces;
use self::header::{Encoding, Header};
use self::rows::{BinaryRows, Rows, TextRows};
use crate::polygons::Polygons;
use crate::{Context, Error, companions, text};

pub(crate) fn read(bytes: Vec<u8>, context: &mut Context) -> Result<SceneData, Error> {
    let decoded = text::decode(&bytes);
    let (header, body) = Header::read(&decoded, context)?;
    let (vertices, faces) = match header.encoding {
        Encoding::Text => read_body(&header, TextRows::new(body), context)?,
        Encoding::LittleEndian => read_body(&header, BinaryRows::<false>::new(&header, &bytes, body), context)?,
        Encoding::BigEndian => read_body(&header, BinaryRows::<true>::new(&header, &bytes, body), context)?,
    };
    drop(decoded);
    drop(bytes);
    let mut polygons = faces.into_polygons(vertices, context)?;
    let materials = materials(&header.textures, &mut polygons, context);
    polygons.into_scene(materials, Axis::Y, context)
}

fn read_body(header: &Header, mut rows: impl Rows, context: &mut Context) -> Result<(MeshData, Faces), Error> {
    let vertex_element = header.elements.iter().position(|element| element.name == "vertex");
    let vertex_element = vertex_element.ok_or_else(|| Error::invalid("the header declares no element \"vertex\""))?;
    let (mut vertices, mut faces) = (MeshData::default(), Vec::new());
    for (index, element) in header.elements.iter().enumerate().filter(|(_, element)| element.count > 0) {
        let blocks = rows::blocks(&mut rows, element)?;
        if index == vertex_element {
            vertices = vertices::read(element, &blocks, context)?;
        } else {
            faces.extend(faces::read(element, &blocks, header.elements[vertex_element].count, context)?);
        }
    }
    if !rows.is_finished() {
        context.warn("ignored data after the last element; the header's counts may be too low");
    }
    Ok((vertices, Faces::join(faces, context)?))
}

/// A material for each texture, and a last one for the faces that have none.
fn materials(textures: &[String], polygons: &mut Polygons, context: &mut Context) -> Vec<Material> {
    let textures = if polygons.data.uvs[0].is_empty() { &[] } else { textures };
    if polygons.materials.constant() != Some(0) {
        polygons.materials = polygons.materials.iter().map(|number| number.min(textures.len() as u32)).collect();
    }
    let images = companions::pictures(textures, context).into_iter().chain([None]);
    images.map(|image| Material { base_color_map: image.map(Texture::new), ..Material::default() }).collect()
}
