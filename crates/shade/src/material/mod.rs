//! Material preparation: a scene's materials are compiled for one set of settings, with mip chains for just the maps
//! that those settings read.

pub(crate) mod alpha;
pub(crate) mod compiled;
pub(crate) mod groups;
mod params;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use fearless_simd_macros::simd;
use stenope_core::glam::{Affine2, Vec3};
use stenope_core::simd::*;
use stenope_core::{Image, Material, MinMax, parallel};

use self::alpha::{AlphaParams, Opacity};
use self::compiled::CompiledMaterial;
use self::params::TextureRequest;
use crate::fragments::{AttributeMask, Fragments};
use crate::light::environment::Environment;
use crate::settings::{Shading, ShadingSettings};
use crate::texture::mips::MipCache;
use crate::texture::sample::BoundTexture;

/// A scene's materials, ready for shading from any camera.
#[derive(Clone)]
pub struct Materials {
    pub(crate) settings: ShadingSettings,
    pub(crate) compiled: Vec<Arc<CompiledMaterial>>,
    alphas: Vec<AlphaParams>,
}

impl Materials {
    /// Prepares every material of a scene, and builds all of their mip chains anew.
    pub fn new(materials: &[Material], settings: ShadingSettings) -> Self {
        Self::with_cache(materials, settings, &MipCache::default())
    }

    /// Prepares every material of a scene, and builds only the mip chains that the cache lacks. With a warm cache, no
    /// texel is read.
    pub fn with_cache(materials: &[Material], settings: ShadingSettings, cache: &MipCache) -> Self {
        cache.prune();
        let mut prepared = Self { settings, compiled: Vec::new(), alphas: Vec::new() };
        prepared.append(materials, cache);
        prepared
    }

    /// Prepares materials that were appended to the scene's. Their mip chains are not cached.
    pub fn extend(&mut self, materials: &[Material]) {
        self.append(materials, &MipCache::default());
    }

    fn append(&mut self, materials: &[Material], cache: &MipCache) {
        let unbound_materials: Vec<_> =
            materials.iter().map(|material| CompiledMaterial::unbound(material, &self.settings)).collect();
        let key = |request: &TextureRequest| (Arc::as_ptr(&request.texture.image) as usize, request.encoding);
        let requests = unbound_materials.iter().flat_map(|(_, requests)| &requests.list);
        let images: BTreeMap<_, &Arc<Image>> = requests.map(|request| (key(request), &request.texture.image)).collect();
        let chains =
            BTreeMap::from_iter(parallel::map_items(images, |(key, image)| (key, Arc::new(cache.chain(image, key.1)))));
        // Plain trilinear filtering is blurrier than the pixels allow, so the footprint is narrowed. The textbook
        // shading models keep the plain filter.
        let footprint_scale =
            if matches!(self.settings.shading, Shading::Phong | Shading::Lambert) { 1.0 } else { 0.6 };
        let bind = |request: TextureRequest| BoundTexture {
            mips: chains[&key(&request)].clone(),
            sampler: request.texture.sampler,
            uv_set: request.texture.uv_set,
            transform: Some(request.texture.transform).filter(|&transform| transform != Affine2::IDENTITY),
            channels: request.channels,
            footprint_scale,
        };
        for (material, (unbound, requests)) in materials.iter().zip(unbound_materials) {
            let compiled = CompiledMaterial { textures: requests.list.into_iter().map(bind).collect(), ..unbound };
            self.alphas.push(AlphaParams::new(material, compiled.alpha.map.map(|(slot, _)| &compiled.textures[slot])));
            self.compiled.push(compiled.into());
        }
    }

    /// Changes the light, on which no prepared data depends. A studio may be replaced only by another studio.
    pub fn relight(&mut self, environment: &Environment, environment_rotation: f32, exposure: f32) {
        let environment = environment.clone();
        self.settings = ShadingSettings { environment, environment_rotation, exposure, ..self.settings.clone() };
    }

    /// The settings that the materials were prepared for.
    #[inline]
    pub fn settings(&self) -> &ShadingSettings {
        &self.settings
    }

    /// Whether a material is transmissive, and so reads
    /// [`SceneQueries::transmitted`](crate::SceneQueries::transmitted).
    #[inline]
    pub fn is_transmissive(&self, material: usize) -> bool {
        self.compiled[material].pbr.as_ref().is_some_and(|pbr| pbr.transmission.is_some())
    }

    /// How a transmissive material changes the view: whether it bends it, and the most that it blurs it, from 0 to 1.
    pub fn distortion(&self, material: usize) -> (bool, f32) {
        let glass = self.compiled[material].pbr.as_ref().filter(|pbr| pbr.transmission.is_some());
        glass.map_or((false, 0.0), |pbr| (pbr.volume.is_some(), pbr.roughness.factor.between(0.0, 1.0)))
    }

    /// Whether a material reads [`Fragments::tangents`](crate::Fragments::tangents).
    pub fn needs_tangents(&self, material: usize) -> bool {
        self.compiled[material].needs_tangents()
    }

    /// A material's base colour factor, which multiplies its texture and vertex colours.
    pub fn color_factor(&self, material: usize) -> Vec3 {
        self.compiled[material].base_color.factor
    }

    /// Whether that factor only stands in for a colour that the material lacks, so that vertex colours replace it.
    pub fn has_fallback_color(&self, material: usize) -> bool {
        self.compiled[material].has_fallback_color
    }

    /// Whether a material is physically based, so that shadows and occlusion change its colour.
    pub fn is_pbr(&self, material: usize) -> bool {
        self.compiled[material].pbr.is_some()
    }

    /// How an engine must treat a material. Many files ask for alpha testing or blending where nothing is transparent,
    /// and such materials count as solid.
    #[inline]
    pub fn opacity(&self, material: usize, has_vertex_colors: bool) -> Opacity {
        self.alphas[material].opacity(has_vertex_colors)
    }

    /// The attributes that [`Self::alpha`] reads for a material.
    #[inline]
    pub fn alpha_attributes(&self, material: usize) -> AttributeMask {
        self.alphas[material].attributes()
    }

    /// A material's alpha alone, with a filter whose width is `footprint_scale` pixels.
    #[simd]
    pub fn alpha<S: Simd>(&self, simd: S, material: usize, footprint_scale: f32, fragments: &Fragments<S>) -> F<S> {
        self.alphas[material].eval(simd, footprint_scale, fragments)
    }
}
