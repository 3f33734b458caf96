//! The parts of a scene file that are about the sky and the lamps.

use serde::Deserialize;
use stenope_core::glam::Vec3;
use toml::Spanned;

use super::motion::*;
use super::{Color, PerAxis, Vector, number, ratio, uniform};

#[derive(Deserialize)]
pub(in crate::scene_file) enum Sky {
    #[serde(rename = "text")]
    Preset(SkyPreset),
    #[serde(rename = "table")]
    Custom(Box<Spanned<CustomSky>>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scene_file) enum SkyPreset {
    Studio,
    Soft,
    Contrast,
    Outdoor,
    None,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct CustomSky {
    pub color: Option<Spanned<Color>>,
    pub top: Option<Spanned<Color>>,
    pub horizon: Option<Spanned<Color>>,
    pub bottom: Option<Spanned<Color>>,
    pub file: Option<Spanned<String>>,
    #[serde(default = "number::<1>")]
    pub strength: f64,
    pub rotation: Option<f64>,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct Light {
    #[serde(rename = "type")]
    pub kind: LightType,
    pub color: Option<Spanned<Color>>,
    strength: Option<f64>,
    #[serde(default)]
    pub keys: Vec<Spanned<Key>>,
}

impl Light {
    /// The colour times the strength, whose unit and default depend on the type.
    pub(in crate::scene_file) fn intensity(&self) -> Vec3 {
        let strength = self.strength.unwrap_or(match self.kind {
            LightType::Directional(_) => 3.0,
            LightType::Point(_) | LightType::Spot(_) => 30.0,
            LightType::Area(_) => 10.0,
        });
        self.color.as_ref().map_or(Vec3::ONE, |color| color.get_ref().linear()) * strength as f32
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scene_file) enum LightType {
    Directional(DirectionalLight),
    Point(PointLight),
    Spot(SpotLight),
    Area(AreaLight),
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct DirectionalLight {
    pub direction: Spanned<Vector>,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct PointLight {
    pub position: Vector,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct SpotLight {
    pub position: Vector,
    #[serde(default)]
    pub target: Vector,
    #[serde(default = "number::<60>")]
    pub angle: f64,
    #[serde(default = "ratio::<1, 5>")]
    pub softness: f64,
}

#[derive(Deserialize)]
pub(in crate::scene_file) struct AreaLight {
    pub position: Vector,
    #[serde(default)]
    pub target: Vector,
    #[serde(default = "uniform::<_, 1>")]
    pub size: PerAxis<[f64; 2]>,
}
