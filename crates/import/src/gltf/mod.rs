//! glTF 2.0 and GLB.
//!
//! Reading has three stages. The first, on one thread, follows references from the scene down, checks them and
//! reserves memory. The second copies vertices and decodes images on all threads. The third reports on that work in the
//! file's order. So no result, warning or error depends on scheduling, and what the scene does not use is never read.

mod accessor;
mod animation;
mod attributes;
mod buffers;
mod camera;
mod deformer;
mod document;
mod glb;
mod hierarchy;
mod images;
mod json;
mod lamp;
mod material;
mod meshes;
mod mode;
mod numbers;
mod primitive;
mod texture;
mod uri;

use rayon::prelude::*;
use stenope_core::SceneData;
use stenope_core::rig::Rig;

use crate::{Context, Error};
use buffers::Buffers;
use hierarchy::Hierarchy;
use material::Materials;
use meshes::Meshes;

/// The scene at rest, and its rig if the file has animations.
pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Result<(SceneData, Option<Rig>), Error> {
    let rig = read_rig(bytes, context)?;
    let posing = |error| Error::from(error).at("when posed");
    if rig.animations.is_empty() {
        Ok((rig.into_rest().map_err(posing)?, None))
    } else {
        Ok((rig.rest().map_err(posing)?, Some(rig)))
    }
}

fn read_rig(bytes: &[u8], context: &mut Context) -> Result<Rig, Error> {
    let (json, glb_chunk) = if bytes.starts_with(b"glTF") { glb::split(bytes, context)? } else { (bytes, None) };
    let mut document = document::parse(json, context)?;
    hierarchy::supply_scene(&mut document, context);
    let hierarchy = Hierarchy::new(&document, context)?;
    let buffers = Buffers::new(&document, glb_chunk);
    let mut materials = Materials::new(&document);
    let meshes = Meshes::plan(&hierarchy, &buffers, &mut materials, context)?;
    let nodes = hierarchy.to_nodes(|mesh| meshes.spans[&mesh].parts.clone(), context)?;
    let pictures = images::open(materials.images(), &buffers, context)?;

    let decode =
        || pictures.into_par_iter().with_max_len(1).map(|(index, picture)| (index, picture.decode())).collect();
    let (decoded, built) = rayon::join(decode, || meshes.build());

    let (parts, shapes) = meshes.finish(built, context)?;
    let materials = materials.build(&images::finish(decoded, context), context);
    Ok(Rig {
        scene: SceneData { nodes, parts, materials, ..SceneData::default() },
        deformers: deformer::read(&hierarchy, &meshes.spans, &shapes, &buffers, context)?,
        shapes,
        lamps: lamp::read(&document, &hierarchy, context)?,
        cameras: camera::read(&document, &hierarchy, context),
        animations: animation::read(&hierarchy, &buffers, context)?,
    })
}
