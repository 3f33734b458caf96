//! A scene file as typed structs, with every default. `schema` documents the keys and checks their ranges.
//!
//! An enum whose variants are renamed to `number`, `text`, `list` or `table` is a choice by TOML type. `deserialize`
//! describes how the file is rewritten to fit these types.

mod lighting;
mod motion;
mod objects;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use stenope_core::Gamma;
use stenope_core::glam::Vec3;
use toml::Spanned;

pub(super) use self::lighting::*;
pub(super) use self::motion::*;
pub(super) use self::objects::*;

pub(super) type Vector = [f64; 3];

/// The name of an option, and the text to pass to `set`.
pub(super) type OptionPair = (String, Spanned<String>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Document {
    /// Validation has checked the version.
    #[serde(rename = "version")]
    _version: IgnoredAny,
    pub render: Options,
    pub camera: Camera,
    pub sky: Option<Sky>,
    pub lights: Vec<Spanned<Light>>,
    pub materials: BTreeMap<Spanned<String>, Material>,
    pub objects: Vec<Spanned<Object>>,
    pub joints: Vec<Spanned<Joint>>,
    pub physics: Physics,
    pub fog: Option<Fog>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Camera {
    pub options: Vec<OptionPair>,
    pub keys: Vec<Spanned<CameraKey>>,
}

#[derive(Deserialize)]
pub(super) struct Fog {
    pub density: f64,
    pub color: Option<Color>,
    #[serde(default)]
    pub anisotropy: f64,
    pub center: Option<Vector>,
    pub size: Option<PerAxis<Vector>>,
}

/// A table that holds only options.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    pub options: Vec<OptionPair>,
}

/// One number for all axes, or a list with a number for each.
#[derive(Clone, Copy, Deserialize)]
pub(super) enum PerAxis<T> {
    #[serde(rename = "number")]
    Uniform(f64),
    #[serde(rename = "list")]
    Each(T),
}

impl<const N: usize> PerAxis<[f64; N]> {
    pub(super) fn get(self) -> [f64; N] {
        match self {
            Self::Uniform(value) => [value; N],
            Self::Each(values) => values,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Color {
    #[serde(rename = "text")]
    Css(CssColor),
    #[serde(rename = "list")]
    Linear(Vector),
}

/// A CSS colour as sRGB values from 0 to 1.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct CssColor(Vec3);

impl TryFrom<String> for CssColor {
    type Error = crate::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(text.parse::<crate::Color>()?.to_rgb()))
    }
}

impl Color {
    pub(super) fn to_core(self) -> stenope_core::Color {
        match self {
            Self::Css(CssColor(srgb)) => stenope_core::Color::Srgb(srgb),
            Self::Linear(values) => stenope_core::Color::Linear(values.map(|value| value as f32).into()),
        }
    }

    /// The colour as linear light.
    pub(super) fn linear(self) -> Vec3 {
        self.to_core().resolve(Gamma::Srgb)
    }
}

/// A field is an `Option` if the default depends on other fields, or is left to the render options.
#[derive(Deserialize)]
pub(super) struct Material {
    pub color: Option<Color>,
    pub texture: Option<TextureSource>,
    pub normal_map: Option<Spanned<String>>,
    #[serde(default = "uniform::<_, 1>")]
    pub repeat: PerAxis<[f64; 2]>,
    pub metallic: Option<f64>,
    pub roughness: Option<f64>,
    pub specular: Option<f64>,
    pub ior: Option<f64>,
    pub transmission: Option<f64>,
    #[serde(default)]
    pub thin: bool,
    pub absorption_color: Option<Spanned<Color>>,
    #[serde(default = "number::<1>")]
    pub absorption_distance: f64,
    pub dispersion: Option<Spanned<f64>>,
    pub emission: Option<Color>,
    pub emission_strength: Option<f64>,
    #[serde(default)]
    pub clearcoat: f64,
    #[serde(default)]
    pub clearcoat_roughness: f64,
    pub sheen: Option<Color>,
    #[serde(default = "ratio::<1, 2>")]
    pub sheen_roughness: f64,
    #[serde(default)]
    pub iridescence: f64,
    #[serde(default = "number::<400>")]
    pub iridescence_thickness: f64,
    #[serde(default)]
    pub anisotropy: f64,
    #[serde(default)]
    pub translucency: f64,
    #[serde(default = "number::<1>")]
    pub alpha: f64,
    #[serde(default)]
    pub unlit: bool,
}

#[derive(Deserialize)]
pub(super) enum TextureSource {
    #[serde(rename = "text")]
    File(Spanned<String>),
    #[serde(rename = "table")]
    Noise(Spanned<Options>),
}

#[derive(Deserialize)]
pub(super) enum MaterialRef {
    #[serde(rename = "text")]
    Named(Spanned<String>),
    #[serde(rename = "table")]
    Inline(Box<Material>),
}

// Serde takes a default as the path of a function. These functions let the value stand beside its field.

fn number<const VALUE: u32>() -> f64 {
    VALUE.into()
}

fn ratio<const NUMERATOR: u32, const DENOMINATOR: u32>() -> f64 {
    f64::from(NUMERATOR) / f64::from(DENOMINATOR)
}

fn uniform<T, const VALUE: u32>() -> PerAxis<T> {
    PerAxis::Uniform(VALUE.into())
}

fn yes() -> bool {
    true
}
