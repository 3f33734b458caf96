//! A scene's materials, made ready for one look: defaults filled in, and mip chains built for the maps that it reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use stenope_core::glam::{Affine2, Vec3};
use stenope_core::simd::{F, Simd, SimdBase, V3};
use stenope_core::{AlphaMode, Gamma, Image, Limit, Material, Scene, Texture};

use crate::mips::{Encoding, MipChain};
use crate::opacity::Alpha;
use crate::texture::{Channels, Lookup};
use crate::{Fragments, Look, Shading};

/// The most textures that one material can read.
pub(crate) const MAX_LOOKUPS: usize = 5;

const RGB: Channels = 0b0111;
const DATA: Encoding = Encoding { srgb: false, weigh_by_alpha: false };

/// A number, times one channel of a lookup if there is a map.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    factor: f32,
    map: Option<(usize, usize)>,
}

impl Scalar {
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, fragments: &Fragments<S>) -> F<S> {
        match self.map {
            Some((lookup, channel)) => fragments.texels[lookup][channel] * self.factor,
            None => F::splat(fragments.normal.x.simd, self.factor),
        }
    }
}

/// A colour, times a lookup if there is a map.
#[derive(Clone, Copy)]
pub(crate) struct Tint {
    factor: Vec3,
    map: Option<usize>,
}

impl Tint {
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, fragments: &Fragments<S>) -> V3<S> {
        match self.map {
            Some(lookup) => V3::truncate(fragments.texels[lookup]) * self.factor,
            None => V3::splat(fragments.normal.x.simd, self.factor),
        }
    }
}

/// One material, as the shader reads it.
pub(crate) struct Recipe {
    pub(crate) shading: Shading,
    pub(crate) lookups: Vec<Lookup>,
    pub(crate) base_color: Tint,
    /// The base colour is the user's, and vertex colours replace it.
    pub(crate) colorless: bool,
    pub(crate) alpha: Scalar,
    pub(crate) metallic: Scalar,
    pub(crate) roughness: Scalar,
    /// Head-on, of what is not metal.
    pub(crate) reflectance: Tint,
    pub(crate) emissive: Tint,
}

/// All that shading needs of a scene and that no camera changes.
pub struct Materials {
    pub(crate) look: Look,
    pub(crate) recipes: Vec<Recipe>,
    pub(crate) alphas: Vec<Alpha>,
}

impl Materials {
    /// Prepares every material of the scene.
    pub fn new(scene: &Scene, look: Look) -> Self {
        let drafts: Vec<_> = scene.materials.iter().map(|material| draft(material, &look)).collect();
        let key = |request: &Request| (Arc::as_ptr(&request.texture.image) as usize, request.encoding);
        let requests = drafts.iter().flat_map(|(_, requests)| &requests.0);
        let images: BTreeMap<_, &Arc<Image>> = requests.map(|request| (key(request), &request.texture.image)).collect();
        let chains: BTreeMap<_, _> =
            images.into_par_iter().map(|(key, image)| (key, Arc::new(MipChain::new(image.clone(), key.1)))).collect();
        let lookup = |request: Request| Lookup {
            mips: chains[&key(&request)].clone(),
            sampler: request.texture.sampler,
            uv_set: request.texture.uv_set,
            transform: Some(request.texture.transform).filter(|&transform| transform != Affine2::IDENTITY),
            channels: request.channels,
        };
        let finish = |(recipe, requests): (Recipe, Requests)| Recipe {
            lookups: requests.0.into_iter().map(lookup).collect(),
            ..recipe
        };
        let recipes: Vec<Recipe> = drafts.into_iter().map(finish).collect();
        let alpha = |(material, recipe): (&Material, &Recipe)| {
            Alpha::new(material, recipe.alpha.map.map(|(lookup, _)| &recipe.lookups[lookup]))
        };
        Self { alphas: scene.materials.iter().zip(&recipes).map(alpha).collect(), recipes, look }
    }

    /// The look that they were prepared for.
    pub fn look(&self) -> &Look {
        &self.look
    }
}

/// A recipe without its lookups, and the textures that they must read.
fn draft<'a>(material: &'a Material, look: &Look) -> (Recipe, Requests<'a>) {
    let shading = if material.unlit && look.shading != Shading::Normals { Shading::Unlit } else { look.shading };
    let see_through = material.alpha_mode != AlphaMode::Opaque;
    let color = Encoding { srgb: look.gamma == Gamma::Srgb, weigh_by_alpha: false };
    let base = Encoding { weigh_by_alpha: see_through, ..color };
    let colorless = material.base_color.is_none() && material.base_color_map.is_none();
    let base_color = material.base_color.or(colorless.then_some(look.color));

    let base_map = material.base_color_map.as_ref();
    let pbr_map = |map: &'a Option<Texture>| map.as_ref().filter(|_| shading == Shading::Pbr);
    let specular_map = material.specular.as_ref().and_then(|specular| pbr_map(&specular.color.map));
    let mut maps = Requests::default();
    let recipe = Recipe {
        shading,
        lookups: Vec::new(),
        base_color: maps.tint(base_color.map_or(Vec3::ONE, |color| color.resolve(look.gamma)), base_map, base),
        colorless,
        alpha: maps.scalar(material.alpha, base_map.filter(|_| see_through), base, 3),
        metallic: maps.scalar(material.metallic.unwrap_or(look.metallic), pbr_map(&material.metallic_map), DATA, 2),
        roughness: maps.scalar(material.roughness.unwrap_or(look.roughness), pbr_map(&material.roughness_map), DATA, 1),
        reflectance: maps.tint(reflectance(material), specular_map, color),
        emissive: maps.tint(material.emissive.resolve(look.gamma), pbr_map(&material.emissive_map), color),
    };
    (recipe, maps)
}

/// Fresnel's value for the index of refraction, as the specular factors change it.
fn reflectance(material: &Material) -> Vec3 {
    let amplitude = 1.0 - 2.0 / (material.ior.unwrap_or(Material::USUAL_IOR) + 1.0);
    let plain = Vec3::splat(amplitude * amplitude);
    let Some(specular) = &material.specular else { return plain };
    (plain * specular.color.factor).map(|x| x.at_most(1.0)) * specular.strength.factor
}

struct Request<'a> {
    texture: &'a Texture,
    encoding: Encoding,
    channels: Channels,
}

/// The textures that one material reads. Maps that are channels of one texture share a lookup.
#[derive(Default)]
struct Requests<'a>(Vec<Request<'a>>);

impl<'a> Requests<'a> {
    fn scalar(&mut self, factor: f32, map: Option<&'a Texture>, encoding: Encoding, channel: usize) -> Scalar {
        let map = map.filter(|_| factor != 0.0).map(|texture| (self.add(texture, encoding, 1 << channel), channel));
        Scalar { factor, map }
    }

    fn tint(&mut self, factor: Vec3, map: Option<&'a Texture>, encoding: Encoding) -> Tint {
        Tint { factor, map: map.filter(|_| factor != Vec3::ZERO).map(|texture| self.add(texture, encoding, RGB)) }
    }

    fn add(&mut self, texture: &'a Texture, encoding: Encoding, channels: Channels) -> usize {
        let identity =
            |texture: &Texture| (Arc::as_ptr(&texture.image), texture.sampler, texture.uv_set, texture.transform);
        let same = |request: &Request| request.encoding == encoding && identity(request.texture) == identity(texture);
        let index = self.0.iter().position(same).unwrap_or_else(|| {
            self.0.push(Request { texture, encoding, channels });
            self.0.len() - 1
        });
        self.0[index].channels |= channels;
        index
    }
}
