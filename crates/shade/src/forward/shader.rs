//! The forward shader: it sets up the lights of one view, and runs each material's shading model on packets of
//! fragments.

use fearless_simd_macros::simd;
use stenope_core::glam::{Affine3, Mat3, Vec3};
use stenope_core::simd::*;
use stenope_core::{MinMax, Scene, ViewSpace, each};

use super::pbr::{self, Lighting, SceneQueries};
use super::phong;
use crate::backdrop::GlassBackdrop;
use crate::display::{Background, OutputTransform};
use crate::fog::Veil;
use crate::fragments::{AttributeMask, Fragments, Rgba};
use crate::light::environment::{Environment, EnvironmentLight};
use crate::light::punctual::{self, ViewLight};
use crate::material::Materials;
use crate::observer::{Quantity, ShadeObserver};
use crate::settings::{Phong, Shading};

/// The shader of one frame, which turns [`Fragments`] into colours.
pub struct Shader<'a> {
    materials: &'a Materials,
    lighting: Lighting<'a>,
    phong: Phong,
    gain: f32,
    /// Whether the scene has fog that this shading shows.
    pub has_fog: bool,
    to_file: Affine3,
    to_file_axes: Mat3,
    /// The transform that physically based shading applies to radiance.
    pub output_transform: OutputTransform,
}

impl<'a> Shader<'a> {
    /// Sets up the scene's lights and the environment in view space. Glass shows the `background`.
    pub fn new(materials: &'a Materials, scene: &Scene, space: &ViewSpace, background: Background) -> Self {
        /// The direction to the default light, which is above the camera and to its left.
        const KEY_LIGHT: Vec3 = Vec3::new(-0.36, 0.48, 0.8);
        let settings = &materials.settings;
        let environment = EnvironmentLight::new(
            &settings.environment,
            settings.environment_rotation,
            settings.environment_axes(),
            space,
        );
        let mut lights: Vec<ViewLight> = scene.lights.iter().map(|light| ViewLight::new(light, space)).collect();
        match settings.phong.light {
            _ if settings.shading == Shading::Pbr => {
                if matches!(settings.environment, Environment::Studio(_)) {
                    punctual::limit_irradiance(punctual::MAX_STUDIO_IRRADIANCE, &mut lights, scene, space);
                }
                lights.extend(environment.key_light());
            }
            Some(to_light) => lights = vec![ViewLight::distant(space.rotation * to_light, Vec3::ONE)],
            None if lights.is_empty() => lights.push(ViewLight::distant(KEY_LIGHT, Vec3::ONE)),
            None => punctual::limit_irradiance(1.0, &mut lights, scene, space),
        }
        let specular = if settings.shading == Shading::Phong { settings.phong.specular } else { 0.0 };
        Self {
            materials,
            lighting: Lighting {
                lights,
                environment,
                backdrop: GlassBackdrop::new(background, settings),
                unit: space.unit as f32,
            },
            phong: Phong { specular, ..settings.phong },
            gain: settings.gain(),
            has_fog: scene.fog.is_some() && settings.shading == Shading::Pbr,
            to_file: space.from_file.inverse().as_affine3(),
            to_file_axes: space.rotation.transpose(),
            output_transform: OutputTransform::Display,
        }
    }

    /// The file's lights in their order, and then the environment's key light, if it has one.
    #[inline]
    pub fn lights(&self) -> &[ViewLight] {
        &self.lighting.lights
    }

    /// The attributes that [`Self::shade`] reads for a material.
    #[inline]
    pub fn attributes(&self, material: usize) -> AttributeMask {
        let compiled = &self.materials.compiled[material];
        let is_custom = self.materials.settings.custom.is_some();
        AttributeMask {
            position: is_custom
                || self.has_fog
                || compiled.pbr.is_some()
                || self.lighting.lights.iter().any(|light| light.position.is_some()),
            normal: is_custom || compiled.shading != Shading::Unlit,
            tangents: compiled.needs_tangents(),
            uv_sets: compiled.uv_sets() | u8::from(is_custom),
        }
    }

    /// Whether a material's highlights are so broad that its light hardly changes within a pixel of a smooth surface.
    #[inline]
    pub fn has_broad_highlights(&self, material: usize) -> bool {
        const MIN_ROUGHNESS: f32 = 0.3;
        const MAX_SHININESS: f32 = 128.0;
        let is_broad = match &self.materials.compiled[material].pbr {
            Some(pbr) => {
                pbr.roughness.factor >= MIN_ROUGHNESS
                    && pbr.clearcoat.as_ref().is_none_or(|coat| coat.roughness.factor >= MIN_ROUGHNESS)
            }
            None => self.phong.specular == 0.0 || self.phong.shininess <= MAX_SHININESS,
        };
        // A user's shader may draw anything.
        is_broad && self.materials.settings.custom.is_none()
    }

    /// Shades packets of one material. The colours have straight alpha, are not yet encoded, and run from 0 to 1 under
    /// [`OutputTransform::Display`]. Each step is done for all packets before the next, so that their latencies
    /// overlap.
    #[simd]
    #[inline(never)]
    pub fn shade<S: Simd>(
        &self,
        simd: S,
        material: usize,
        queries: &impl SceneQueries,
        packets: &mut [Fragments<S>],
        colors: &mut [Rgba<S>],
        observer: &impl ShadeObserver,
    ) {
        let compiled = &self.materials.compiled[material];
        compiled.sample_textures(simd, packets, observer);
        for (color, packet) in colors.iter_mut().zip(&*packets) {
            *color = compiled.base_color(simd, packet, observer);
        }
        macro_rules! recolor {
            (|$color:ident, $packet:pat_param| $new:expr) => {
                for (Rgba { rgb, .. }, $packet) in colors.iter_mut().zip(&*packets) {
                    let $color = *rgb;
                    *rgb = $new;
                }
            };
        }
        let has_normal = packets.iter().all(|packet| packet.has_normal);
        match (&compiled.pbr, compiled.shading) {
            (Some(params), _) if has_normal => {
                recolor!(|base, packet| {
                    pbr::shade(
                        base,
                        observer.vector(Quantity::Normal, compiled.normal_map.eval(packet)),
                        params,
                        &self.lighting,
                        queries,
                        packet,
                        observer,
                    )
                });
                if self.has_fog {
                    recolor!(|radiance, packet| behind(queries.veil(&packet.position), radiance));
                }
                recolor!(|radiance, _| observer
                    .vector(Quantity::ToneMapped, self.output(observer.vector(Quantity::Radiance, radiance))));
            }
            (Some(params), _) => recolor!(|base, packet| clamp_radiance(observer, base + params.emissive.eval(packet))),
            (None, Shading::Phong | Shading::Lambert) if has_normal => recolor!(|base, packet| {
                let normal = observer.vector(Quantity::Normal, compiled.normal_map.eval(packet));
                clamp_radiance(
                    observer,
                    phong::shade(&self.phong, &self.lighting.lights, base, normal, packet, observer),
                )
            }),
            (None, Shading::Normals) => {
                recolor!(|_base, packet| clamp_radiance(
                    observer,
                    packet.normal.transform(&self.to_file_axes) * 0.5 + 0.5
                ))
            }
            (None, _) => recolor!(|base, _| clamp_radiance(observer, base)),
        }
        if self.has_fog && !(compiled.pbr.is_some() && has_normal) {
            recolor!(
                |color, packet| each!(channel in self.veiled(queries.veil(&packet.position), color) => channel.at_most(1.0))
            );
        }
        if let Some(custom) = &self.materials.settings.custom {
            recolor!(|color, packet| {
                let color = custom.apply(color, packet, &self.to_file, &self.to_file_axes);
                observer.vector(Quantity::CustomColor, each!(channel in color => channel.between(0.0, 1.0)))
            });
        }
        colors.iter().for_each(|color| _ = observer.vector(Quantity::Color, color.rgb));
    }

    /// Samples a material's textures, and returns its base colour with straight alpha.
    #[inline(always)]
    pub fn base_color<S: Simd>(&self, simd: S, material: usize, packet: &mut Fragments<S>) -> Rgba<S> {
        let compiled = &self.materials.compiled[material];
        compiled.sample_textures(simd, std::slice::from_mut(packet), &());
        compiled.base_color(simd, packet, &())
    }

    /// The colour of the environment in a unit direction, behind any fog.
    #[simd]
    pub fn background<S: Simd>(&self, direction: V3<S>, veil: Option<Veil<S>>) -> V3<S> {
        self.output(behind(veil, self.lighting.environment.background(direction)))
    }

    /// A colour that is not tone mapped, as it shows through fog.
    #[inline(always)]
    pub fn veiled<S: Simd>(&self, veil: Option<Veil<S>>, color: V3<S>) -> V3<S> {
        let Some(Veil { radiance, transmittance }) = veil else { return color };
        color * transmittance + self.output(radiance)
    }

    /// The environment's mean radiance over all directions.
    pub fn ambient(&self) -> Vec3 {
        let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        sides.map(|side| self.lighting.environment.irradiance(V3::splat(narrowest(), side)).lane(0)).sum::<Vec3>() / 6.0
    }

    #[inline(always)]
    fn output<S: Simd>(&self, radiance: V3<S>) -> V3<S> {
        self.output_transform.apply(radiance, self.gain, self.materials.settings.tonemap)
    }
}

/// Radiance as it shows through fog.
#[inline(always)]
fn behind<S: Simd>(veil: Option<Veil<S>>, radiance: V3<S>) -> V3<S> {
    let Some(veil) = veil else { return radiance };
    radiance * veil.transmittance + veil.radiance
}

/// Clamps to 0..1, for the shading models that have no tone mapping.
#[inline(always)]
fn clamp_radiance<S: Simd>(observer: &impl ShadeObserver, radiance: V3<S>) -> V3<S> {
    each!(channel in observer.vector(Quantity::Radiance, radiance) => channel.between(0.0, 1.0))
}
