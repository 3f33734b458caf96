//! How a material lays an image on a surface.

use stenope_core::glam::Affine2;
use stenope_core::{Filter, Sampler, Texture, UV_SETS, Wrap};

use super::images::Images;
use super::json::{self, Document, Whole};
use super::numbers::{HUGE, Numbers};
use crate::Error;

const NEAREST: Whole = Whole(9728);
const REPEAT: Whole = Whole(10497);
const CLAMP_TO_EDGE: Whole = Whole(33071);
const MIRRORED_REPEAT: Whole = Whole(33648);

/// The number of the `TEXCOORD` attribute that a map uses.
pub(super) fn uv_set(map: &json::Map) -> Whole {
    map.extensions.transform.tex_coord.unwrap_or(map.tex_coord)
}

/// The index of a map's image.
pub(super) fn source(map: &json::Map, document: &Document) -> Result<Whole, Error> {
    find(map, document)?.source.ok_or_else(|| Error::invalid("it has no PNG or JPEG image"))
}

fn find<'a>(map: &json::Map, document: &'a Document) -> Result<&'a json::Texture, Error> {
    map.index.ok_or_else(|| Error::invalid("it has no index"))?.of(&document.textures, "texture")
}

/// `None` if the map must be left out, which has then been reported.
pub(super) fn build(
    map: &json::Map,
    uv_sets: &[Whole],
    images: &Images,
    document: &Document,
    numbers: &mut Numbers,
) -> Option<Texture> {
    let mut build = || {
        let Some(image) = images.get(&source(map, document)?).cloned() else { return Ok(None) };
        let uv_set = uv_sets.iter().position(|&set| set == uv_set(map));
        let uv_set =
            uv_set.ok_or_else(|| Error::Unsupported(format!("only {UV_SETS} sets of coordinates can be used")))?;
        let json = find(map, document)?.sampler.map(|index| index.of(&document.samplers, "sampler")).transpose()?;
        let sampler = json.map(|json| sampler(json, numbers)).unwrap_or_default();
        Ok(Some(Texture { image, sampler, uv_set, transform: transform(&map.extensions.transform, numbers) }))
    };
    build().unwrap_or_else(|error: Error| {
        numbers.warn(format!("a texture was left out: {error}"));
        None
    })
}

fn sampler(json: &json::Sampler, numbers: &mut Numbers) -> Sampler {
    let wrap = [json.wrap_s, json.wrap_t].map(|code| match code.unwrap_or(REPEAT) {
        REPEAT => Wrap::Repeat,
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        other => {
            numbers.warn(format!("the wrap mode {other} is unknown, and was read as REPEAT"));
            Wrap::Repeat
        }
    });
    Sampler { wrap, magnify: if json.mag_filter == Some(NEAREST) { Filter::Nearest } else { Filter::Linear } }
}

fn transform(json: &json::TextureTransform, numbers: &mut Numbers) -> Affine2 {
    let mut hold = |x| numbers.hold("a texture transform", x, -HUGE..=HUGE);
    let (scale, offset) = (json.scale.unwrap_or([1.0; 2]).map(&mut hold), json.offset.map(&mut hold));
    // The angle is counter-clockwise as seen on the image, where v points down.
    Affine2::from_scale_angle_translation(scale.into(), -hold(json.rotation), offset.into())
}
