//! Geomview's OFF: a keyword, counts, then a row for each vertex and each face, in text or binary.

mod binary;
pub(crate) mod header;
mod paint;
mod rows;
mod text;

use stenope_core::{Axis, Material, SceneData};

use self::header::Header;
use crate::{Context, Error};

pub(crate) fn read(bytes: Vec<u8>, context: &mut Context) -> Result<SceneData, Error> {
    let decoded = crate::text::decode(&bytes);
    let (header, rest) = Header::read(&decoded)?;
    if header.dimensions > 3 {
        context.warn(format!("the vertices have {} dimensions, of which the first 3 are drawn", header.dimensions));
    }
    let body = if header.binary {
        binary::read(&header, rest.rest(), bytes.len(), context)?
    } else {
        text::read(&header, rest, context)?
    };
    drop(decoded);
    drop(bytes);
    body.into_polygons(context)?.into_scene(vec![Material::default()], Axis::Y, context)
}
