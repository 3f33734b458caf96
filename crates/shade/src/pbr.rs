//! glTF's metallic-roughness model: a GGX microfacet lobe over a Lambertian base.

use std::f32::consts::FRAC_1_PI;

use fearless_simd_macros::simd;
use stenope_core::Limit;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;

use crate::Fragments;
use crate::lamp::{Incident, Light};
use crate::materials::Recipe;

/// The built-in rig, which follows the camera: a key light, a fill and a rim.
pub(crate) fn rig() -> [Light; 3] {
    [(Vec3::new(-0.5, 0.6, 0.65), 2.3), (Vec3::new(0.8, 0.0, 0.6), 0.2), (Vec3::new(0.5, 0.5, -0.7), 0.8)]
        .map(|(to_light, strength)| Light::distant(to_light.normalize(), Vec3::splat(strength)))
}

/// The rig's ambient light, brighter from above.
#[inline(always)]
fn sky<S: Simd>(direction: V3<S>) -> F<S> {
    direction.y * 0.25 + 0.45
}

#[inline(always)]
fn fresnel<S: Simd>(head_on: V3<S>, cosine: F<S>) -> V3<S> {
    let rest = 1.0 - cosine;
    head_on + (-head_on + 1.0) * (square(square(rest)) * rest)
}

#[simd]
pub(crate) fn shade<S: Simd>(simd: S, recipe: &Recipe, lights: &[Light], base: V3<S>, at: &Fragments<S>) -> V3<S> {
    let (normal, to_eye) = (at.normal, at.to_eye);
    let metallic = recipe.metallic.at(at);
    let alpha_squared = square(square(recipe.roughness.at(at).at_least(0.05)));
    let diffuse = base * (1.0 - metallic);
    let head_on = recipe.reflectance.at(at).lerp(base, metallic);
    let n_v = normal.dot(to_eye).between(1e-4, 1.0);

    let mut color = recipe.emissive.at(at) + diffuse * sky(normal) + head_on * sky(normal * (n_v * 2.0) - to_eye);
    for light in lights {
        let Incident { to_light, irradiance } = light.at(&at.position);
        let halfway = (to_light + to_eye).normalize();
        let n_l = normal.dot(to_light).at_least(0.0);
        let spread = square(square(normal.dot(halfway).between(0.0, 1.0)) * (alpha_squared - 1.0) + 1.0);
        let masking = n_l * lerp(square(n_v), F::splat(simd, 1.0), alpha_squared).sqrt()
            + n_v * lerp(square(n_l), F::splat(simd, 1.0), alpha_squared).sqrt();
        let lobe = alpha_squared * 0.5 / (spread * masking);
        let reflected = fresnel(head_on, to_eye.dot(halfway).between(0.0, 1.0));
        color += (diffuse * (-reflected + 1.0) + reflected * lobe) * irradiance * (n_l * FRAC_1_PI);
    }
    color
}
