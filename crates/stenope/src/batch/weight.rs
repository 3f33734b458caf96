//! How much memory a model is likely to take, judged without reading it.

use std::path::Path;

use super::plan::is_model;
use crate::{Mode, RenderOptions};

/// Compressed meshes and pictures grow about this much.
const GROWTH: u64 = 8;

fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension().is_some_and(|extension| any_of.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(super) fn is_scene(input: &Path) -> bool {
    has_extension(input, &["toml"])
}

/// Whether its format cannot name other files.
pub(super) fn stands_alone(model: &Path) -> bool {
    has_extension(model, &["stl", "3mf", "off"])
}

/// Whether it may share the machine. A larger one gets all threads to itself, which bounds the memory.
pub(super) fn is_small(model: &Path, options: &RenderOptions) -> bool {
    const MOST_BYTES: u64 = 32 << 20;
    if is_scene(model) || options.mode == Some(Mode::Trace) {
        return false;
    }
    let [width, height] = options.pixels();
    let own = weight(model) + if has_extension(model, &["gltf", "obj"]) { neighbours(model) } else { 0 };
    own <= MOST_BYTES && 4 * u64::from(width) * u64::from(height) <= 2 * MOST_BYTES
}

fn weight(file: &Path) -> u64 {
    let is_packed = has_extension(file, &["glb", "3mf", "png", "jpg", "jpeg", "webp", "ktx2"]);
    file.metadata().map_or(0, |metadata| metadata.len()) * if is_packed { GROWTH } else { 1 }
}

/// Its buffers and textures are most likely among the first few files beside and just below it.
fn neighbours(model: &Path) -> u64 {
    let folder = Path::new(".").join(model).with_file_name("");
    let files = walkdir::WalkDir::new(folder).max_depth(2).into_iter().take(48).flatten();
    let others = files.filter(|file| file.file_type().is_file() && !is_model(file.path()));
    others.map(|file| weight(file.path())).sum::<u64>().max(weight(&model.with_extension("bin")))
}
