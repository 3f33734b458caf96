//! Materials under the lights of one view.

use fearless_simd_macros::simd;
use stenope_core::glam::{Mat3, Vec3};
use stenope_core::simd::*;
use stenope_core::{Limit, Scene, ViewSpace, each};

use crate::lamp::Light;
use crate::{Fragments, Look, Materials, Needs, Phong, Rgba, Shading, pbr, phong};

/// Colours [`Fragments`] for one frame.
pub struct Shader<'a> {
    materials: &'a Materials,
    lights: Vec<Light>,
    phong: Phong,
    exposure: f32,
    to_file_axes: Mat3,
}

impl<'a> Shader<'a> {
    /// Places the lights in the view's space.
    pub fn new(materials: &'a Materials, scene: &Scene, space: &ViewSpace) -> Self {
        /// Above the camera and to its left.
        const KEY_LIGHT: Vec3 = Vec3::new(-0.36, 0.48, 0.8);
        let look = &materials.look;
        let lamps = scene.lamps.iter().map(|lamp| Light::new(lamp, space));
        let lights = match look.phong.light {
            _ if look.shading == Shading::Pbr => lamps.chain(pbr::rig()).collect(),
            Some(to_light) => vec![Light::distant(space.rotation * to_light, Vec3::ONE)],
            None if scene.lamps.is_empty() => vec![Light::distant(KEY_LIGHT, Vec3::ONE)],
            None => lamps.collect(),
        };
        let specular = if look.shading == Shading::Phong { look.phong.specular } else { 0.0 };
        let phong = Phong { specular, ..look.phong };
        Self {
            materials,
            lights,
            phong,
            exposure: libm::exp2f(look.exposure),
            to_file_axes: space.rotation.transpose(),
        }
    }

    /// The look that it shades in.
    #[inline]
    pub fn look(&self) -> &Look {
        &self.materials.look
    }

    /// What [`Self::shade`] reads for a material.
    pub fn needs(&self, material: usize) -> Needs {
        let recipe = &self.materials.recipes[material];
        Needs {
            position: self.lights.iter().any(Light::is_near),
            normal: recipe.shading != Shading::Unlit,
            uv_sets: recipe.lookups.iter().fold(0, |sets, lookup| sets | 1 << lookup.uv_set),
        }
    }

    /// The colour that the display should show, from 0 to 1 and not yet encoded, with straight alpha.
    #[simd]
    pub fn shade<S: Simd>(&self, simd: S, material: usize, at: &mut Fragments<S>) -> Rgba<S> {
        let recipe = &self.materials.recipes[material];
        for (lookup, texel) in recipe.lookups.iter().zip(&mut at.texels) {
            lookup.sample(simd, &at.uvs[lookup.uv_set], texel);
        }
        let (mut base, mut alpha) = (recipe.base_color.at(at), recipe.alpha.at(at));
        if let Some(color) = &at.color {
            base = if recipe.colorless { color.rgb } else { base * color.rgb };
            alpha *= color.alpha;
        }
        let color = match recipe.shading {
            Shading::Pbr | Shading::Phong | Shading::Lambert if !at.has_normal => base + recipe.emissive.at(at),
            Shading::Pbr => self.look().tonemap.apply(pbr::shade(simd, recipe, &self.lights, base, at) * self.exposure),
            Shading::Phong | Shading::Lambert => phong::shade(&self.phong, &self.lights, base, at),
            Shading::Unlit => base,
            Shading::Normals => at.normal.transform(&self.to_file_axes) * 0.5 + 0.5,
        };
        Rgba { rgb: each!(channel in color => channel.between(0.0, 1.0)), alpha: alpha.between(0.0, 1.0) }
    }
}
