//! The materials in use.

use std::collections::{BTreeMap, BTreeSet};

use stenope_core::glam::Vec3;
use stenope_core::{AlphaMode, Color, Material, UV_SETS};

use super::attributes::Needs;
use super::images::Images;
use super::json::{self, Document, Whole};
use super::numbers::{HUGE, Numbers, UNIT};
use super::texture;
use crate::{Context, Error};

pub(super) struct Materials<'a> {
    document: &'a Document,
    /// In the order of first use. `None` is the material of a primitive that names none.
    used: Vec<(Option<Whole>, Needs)>,
    positions: BTreeMap<Option<Whole>, usize>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, used: Vec::new(), positions: BTreeMap::new() }
    }

    /// Notes a use of a material, and gives its index in the scene and what it needs of a mesh.
    pub(super) fn add(&mut self, index: Option<Whole>) -> Result<(usize, &Needs), Error> {
        let json = index.map(|index| index.of(&self.document.materials, "material")).transpose()?;
        let position = *self.positions.entry(index).or_insert_with(|| {
            self.used.push((index, json.map(needs).unwrap_or_default()));
            self.used.len() - 1
        });
        Ok((position, &self.used[position].1))
    }

    pub(super) fn images(&self) -> BTreeSet<Whole> {
        let maps =
            self.used.iter().filter_map(|(index, _)| *index).flat_map(|index| maps(&self.document.materials[index.0]));
        maps.filter_map(|map| texture::source(map, self.document).ok()).collect()
    }

    pub(super) fn build(&self, images: &Images, context: &mut Context) -> Vec<Material> {
        let build = |(index, needs): &(Option<Whole>, Needs)| {
            index.map_or_else(Material::default, |index| {
                let mut numbers = Numbers { place: format!("material {index}"), context };
                self.material(&self.document.materials[index.0], needs, images, &mut numbers)
            })
        };
        self.used.iter().map(build).collect()
    }

    fn material(&self, json: &json::Material, needs: &Needs, images: &Images, numbers: &mut Numbers) -> Material {
        let textures = slots(json).map(|map| texture::build(map?, &needs.uv_sets, images, self.document, numbers));
        let [base_color_map, normal_map, metallic_roughness_map, emissive_map, occlusion_map] = textures;
        let base = json.pbr.base_color_factor.unwrap_or([1.0; 4]).map(|x| numbers.hold("baseColorFactor", x, UNIT));
        // Factors above 1 are how strong light was written before there was an extension for it.
        let emissive = json.emissive_factor.map(|x| numbers.hold("emissiveFactor", x, 0.0..=HUGE));
        // Without the map that confines it, the whole surface would glow.
        let lost_emissive_map = json.emissive_texture.is_some() && emissive_map.is_none();
        let normal_scale = json.normal_texture.as_ref().and_then(|map| map.scale).unwrap_or(1.0);
        let occlusion_strength = json.occlusion_texture.as_ref().and_then(|map| map.strength).unwrap_or(1.0);
        Material {
            name: json.name.clone().unwrap_or_default(),
            base_color: Some(Color::Linear(Vec3::from_slice(&base))),
            base_color_map,
            alpha: base[3],
            alpha_mode: alpha_mode(json, numbers),
            metallic: Some(numbers.hold("metallicFactor", json.pbr.metallic_factor.unwrap_or(1.0), UNIT)),
            metallic_map: metallic_roughness_map.clone(),
            roughness: Some(numbers.hold("roughnessFactor", json.pbr.roughness_factor.unwrap_or(1.0), UNIT)),
            roughness_map: metallic_roughness_map,
            emissive: Color::Linear(if lost_emissive_map { Vec3::ZERO } else { emissive.into() }),
            emissive_map,
            normal_map,
            normal_scale: numbers.hold("the normal map's scale", normal_scale, -HUGE..=HUGE),
            occlusion_map,
            occlusion_strength: numbers.hold("the occlusion map's strength", occlusion_strength, UNIT),
            double_sided: json.double_sided,
            unlit: json.extensions.unlit.is_some(),
        }
    }
}

/// Every place for a map, the most visible first: if coordinate sets run out, the last ones go without.
fn slots(json: &json::Material) -> [Option<&json::Map>; 5] {
    let pbr = &json.pbr;
    [
        &pbr.base_color_texture,
        &json.normal_texture,
        &pbr.metallic_roughness_texture,
        &json.emissive_texture,
        &json.occlusion_texture,
    ]
    .map(Option::as_deref)
}

fn maps(json: &json::Material) -> impl Iterator<Item = &json::Map> {
    slots(json).into_iter().flatten()
}

fn needs(json: &json::Material) -> Needs {
    let mut uv_sets = Vec::new();
    for set in maps(json).map(texture::uv_set) {
        if uv_sets.len() < UV_SETS && !uv_sets.contains(&set) {
            uv_sets.push(set);
        }
    }
    Needs { uv_sets, tangents: json.normal_texture.is_some() }
}

fn alpha_mode(json: &json::Material, numbers: &mut Numbers) -> AlphaMode {
    match json.alpha_mode.as_deref() {
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some("MASK") => AlphaMode::Mask(numbers.hold("alphaCutoff", json.alpha_cutoff.unwrap_or(0.5), 0.0..=HUGE)),
        Some("BLEND") => AlphaMode::Blend,
        Some(other) => {
            numbers.warn(format!("the alpha mode {other:?} is unknown, and was read as OPAQUE"));
            AlphaMode::Opaque
        }
    }
}
