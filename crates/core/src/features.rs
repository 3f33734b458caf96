//! What glTF's material extensions add to the metallic-roughness model. Colour factors are linear, and so are maps
//! unless they say sRGB. Numbers are from 0 to 1 unless they say otherwise.

use glam::Vec3;

use crate::Texture;

/// A factor, and a map that multiplies it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapped<T> {
    /// The value where there is no map.
    pub factor: T,
    /// Its channel and encoding depend on the parameter.
    pub map: Option<Texture>,
}

impl<T> From<T> for Mapped<T> {
    fn from(factor: T) -> Self {
        Self { factor, map: None }
    }
}

/// Changes the reflection of what is not metal.
#[derive(Clone, Debug, PartialEq)]
pub struct Specular {
    /// Scales the reflection at every angle. In the alpha channel.
    pub strength: Mapped<f32>,
    /// Scales the head-on reflectance that the index of refraction gives, which is then held to 1. May exceed 1. sRGB.
    pub color: Mapped<Vec3>,
}

/// A clear varnish with an index of refraction of 1.5, over everything else.
#[derive(Clone, Debug, PartialEq)]
pub struct Clearcoat {
    /// In the red channel.
    pub strength: Mapped<f32>,
    /// In the green channel.
    pub roughness: Mapped<f32>,
    /// As the material's normal map, which does not apply to the coat.
    pub normal_map: Option<Texture>,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
}

/// The glow of cloth at grazing angles.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheen {
    /// sRGB.
    pub color: Mapped<Vec3>,
    /// In the alpha channel.
    pub roughness: Mapped<f32>,
}

/// The inside of a closed mesh, which bends and absorbs the light that enters it.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    /// Above 0, in the mesh's own units. In the green channel.
    pub thickness: Mapped<f32>,
    /// What white light becomes after `attenuation_distance`.
    pub attenuation_color: Vec3,
    /// Above 0, in the file's units. Infinite if nothing is absorbed.
    pub attenuation_distance: f32,
}

/// A thin film, whose colours come from interference.
#[derive(Clone, Debug, PartialEq)]
pub struct Iridescence {
    /// In the red channel.
    pub strength: Mapped<f32>,
    /// The film's index of refraction, at least 1.
    pub ior: f32,
    /// Nanometres where the map is 0 and where it is 1. Without a map the second applies.
    pub thickness: [f32; 2],
    /// In the green channel.
    pub thickness_map: Option<Texture>,
}

/// Roughness that is greater in one direction, as on brushed metal.
#[derive(Clone, Debug, PartialEq)]
pub struct Anisotropy {
    /// In the blue channel. Red and green hold the direction in tangent space, from −1 to 1; without a map it is +X.
    pub strength: Mapped<f32>,
    /// Turns the direction counter-clockwise, in radians.
    pub rotation: f32,
}

/// Light that scatters through a thin surface, as through a leaf.
#[derive(Clone, Debug, PartialEq)]
pub struct DiffuseTransmission {
    /// The share of the diffuse light that comes out behind. In the alpha channel.
    pub strength: Mapped<f32>,
    /// sRGB.
    pub color: Mapped<Vec3>,
}
