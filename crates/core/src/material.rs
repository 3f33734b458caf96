//! What surfaces are made of: glTF's metallic-roughness model, onto which every reader maps its format.

use std::sync::Arc;

use glam::{Affine2, Vec3};

use crate::features::{Anisotropy, Clearcoat, DiffuseTransmission, Iridescence, Mapped, Sheen, Specular, Volume};
use crate::{Color, Image};

/// How many sets of texture coordinates a mesh can use.
pub const UV_SETS: usize = 4;

/// What a texture shows outside the unit square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Copies of itself.
    #[default]
    Repeat,
    /// Copies of itself, every other one mirrored.
    Mirror,
    /// Its edge.
    Clamp,
}

/// How a texture is read between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// A blend of the four nearest.
    #[default]
    Linear,
    /// The nearest, so that texels show as squares.
    Nearest,
}

/// How a texture is read. Minification is always trilinear, whatever a file asks for, since anything less aliases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Used where a texel is larger than a pixel.
    pub magnify: Filter,
}

/// An image, and how it lies on a surface. (0, 0) is its top left corner and (1, 1) its bottom right.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The texels, shared by all textures that use them.
    pub image: Arc<Image>,
    /// Wrapping and filtering.
    pub sampler: Sampler,
    /// Which of the mesh's coordinate sets to use. A set that the mesh lacks reads as (0, 0).
    pub uv_set: usize,
    /// Applied to the coordinates before the lookup.
    pub transform: Affine2,
}

impl Texture {
    /// The image, repeated over the first coordinate set.
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is absent where alpha is below this cut-off.
    Mask(f32),
    /// The share of the light that comes from this surface, not from behind it.
    Blend,
}

/// A surface's look. Each map multiplies its factor. The default stands for a file that says nothing.
/// A [feature](crate::features) that would have no effect is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// As in the file; may be empty.
    pub name: String,
    /// The file gave no material, and these are its format's defaults. A look may replace them.
    pub stand_in: bool,
    /// `None` means white under a map or vertex colours, and otherwise leaves the choice to the user.
    pub base_color: Option<Color>,
    /// sRGB colour and linear alpha.
    pub base_color_map: Option<Texture>,
    /// Opacity, from 0 to 1.
    pub alpha: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// From 0 to 1. `None` leaves the choice to the user.
    pub metallic: Option<f32>,
    /// In the blue channel.
    pub metallic_map: Option<Texture>,
    /// From 0 to 1. `None` leaves the choice to the user.
    pub roughness: Option<f32>,
    /// In the green channel.
    pub roughness_map: Option<Texture>,
    /// Light given off.
    pub emissive: Color,
    /// sRGB.
    pub emissive_map: Option<Texture>,
    /// Normals in tangent space, with +Y toward the top of the image.
    pub normal_map: Option<Texture>,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// In the red channel: how much ambient light reaches the surface.
    pub occlusion_map: Option<Texture>,
    /// How far the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// Whether back faces are drawn, and lit as if they were front faces.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is.
    pub unlit: bool,
    /// The index of refraction, at least 1; `None` means 1.5. If it is infinite, [`Specular::color`] is itself the
    /// head-on reflectance.
    pub ior: Option<f32>,
    /// The strength and tint of reflections.
    pub specular: Option<Specular>,
    /// A varnish.
    pub clearcoat: Option<Clearcoat>,
    /// The glow of cloth.
    pub sheen: Option<Sheen>,
    /// The share of the diffuse light that passes through instead, as through glass. In the red channel.
    pub transmission: Option<Mapped<f32>>,
    /// Without one, a surface that lets light through is a thin wall.
    pub volume: Option<Volume>,
    /// How far a volume parts the colours: 20 over the Abbe number.
    pub dispersion: Option<f32>,
    /// A thin film.
    pub iridescence: Option<Iridescence>,
    /// Stretched highlights.
    pub anisotropy: Option<Anisotropy>,
    /// Translucency.
    pub diffuse_transmission: Option<DiffuseTransmission>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            stand_in: false,
            base_color: None,
            base_color_map: None,
            alpha: 1.0,
            alpha_mode: AlphaMode::Opaque,
            metallic: None,
            metallic_map: None,
            roughness: None,
            roughness_map: None,
            emissive: Color::Linear(Vec3::ZERO),
            emissive_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            double_sided: true,
            unlit: false,
            ior: None,
            specular: None,
            clearcoat: None,
            sheen: None,
            transmission: None,
            volume: None,
            dispersion: None,
            iridescence: None,
            anisotropy: None,
            diffuse_transmission: None,
        }
    }
}

impl Material {
    /// The index of refraction of a material that gives none.
    pub const USUAL_IOR: f32 = 1.5;

    /// Every map that it has. Several may share an image.
    pub fn maps(&self) -> impl Iterator<Item = &Texture> {
        let mut maps = vec![
            &self.base_color_map,
            &self.metallic_map,
            &self.roughness_map,
            &self.emissive_map,
            &self.normal_map,
            &self.occlusion_map,
        ];
        maps.extend(self.specular.iter().flat_map(|it| [&it.strength.map, &it.color.map]));
        maps.extend(self.clearcoat.iter().flat_map(|it| [&it.strength.map, &it.roughness.map, &it.normal_map]));
        maps.extend(self.sheen.iter().flat_map(|it| [&it.color.map, &it.roughness.map]));
        maps.extend(self.transmission.iter().map(|it| &it.map));
        maps.extend(self.volume.iter().map(|it| &it.thickness.map));
        maps.extend(self.iridescence.iter().flat_map(|it| [&it.strength.map, &it.thickness_map]));
        maps.extend(self.anisotropy.iter().map(|it| &it.strength.map));
        maps.extend(self.diffuse_transmission.iter().flat_map(|it| [&it.strength.map, &it.color.map]));
        maps.into_iter().flatten()
    }

    /// The map whose coordinates set the directions of tangent space.
    pub fn tangent_map(&self) -> Option<&Texture> {
        let coat = self.clearcoat.as_ref().and_then(|coat| coat.normal_map.as_ref());
        let grain = self.anisotropy.as_ref().and_then(|anisotropy| anisotropy.strength.map.as_ref());
        self.normal_map.as_ref().or(coat).or(grain).or(self.base_color_map.as_ref())
    }
}
