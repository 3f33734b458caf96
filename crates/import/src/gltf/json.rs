//! The parts of a glTF document that can affect a picture, with the specification's defaults. The rest is skipped
//! unread, so a fault in it does no harm.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::Error;

/// A count, a code or an index. The specification lets it be written as `3.0`.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = number as usize;
        if whole as f64 == number { Ok(Self(whole)) } else { Err(format!("{number:?} is not a count or an index")) }
    }
}

impl fmt::Display for Whole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Whole {
    /// The item with this index, in a list of `kind`.
    pub(super) fn of<'a, T>(self, list: &'a [T], kind: &str) -> Result<&'a T, Error> {
        list.get(self.0).ok_or_else(|| Error::invalid(format!("{kind} {self} does not exist")))
    }
}

/// What can be read of a document of any version.
#[derive(Deserialize)]
pub(super) struct Header {
    pub asset: Asset,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asset {
    /// Text, though some exporters write a number.
    pub version: serde_json::Value,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub asset: Option<Asset>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Whole,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    pub images: Vec<Image>,
    pub cameras: Vec<Camera>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
    pub extensions: DocumentExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct DocumentExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Lights,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<Box<str>>,
    pub children: Vec<Whole>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Vec<f64>>,
    pub camera: Option<Whole>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Option<NodeLight>,
}

#[derive(Deserialize)]
pub(super) struct NodeLight {
    pub light: Whole,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

/// Accessors, by names such as `POSITION`.
pub(super) type Attributes = BTreeMap<String, Whole>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub material: Option<Whole>,
    pub mode: Option<Whole>,
    pub targets: Vec<Attributes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub element: Element,
    pub sparse: Option<Box<Sparse>>,
}

/// Each stands for its number of components.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Element {
    Scalar = 1,
    Vec2 = 2,
    Vec3 = 3,
    Vec4 = 4,
    Mat4 = 16,
    /// MAT2 and MAT3, which nothing in a picture is made of.
    #[serde(other)]
    Other = 0,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseArray {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    /// Zero if the elements are tightly packed.
    #[serde(default)]
    pub byte_stride: Whole,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub name: Option<String>,
    #[serde(rename = "pbrMetallicRoughness")]
    pub pbr: MetallicRoughness,
    pub normal_texture: Option<Box<Map>>,
    pub occlusion_texture: Option<Box<Map>>,
    pub emissive_texture: Option<Box<Map>>,
    pub emissive_factor: [f32; 3],
    pub alpha_mode: Option<String>,
    pub alpha_cutoff: Option<f32>,
    pub double_sided: bool,
    pub extensions: MaterialExtensions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub base_color_factor: Option<[f32; 4]>,
    pub base_color_texture: Option<Box<Map>>,
    pub metallic_factor: Option<f32>,
    pub roughness_factor: Option<f32>,
    pub metallic_roughness_texture: Option<Box<Map>>,
}

#[derive(Default, Deserialize)]
pub(super) struct MaterialExtensions {
    #[serde(rename = "KHR_materials_unlit")]
    pub unlit: Option<serde::de::IgnoredAny>,
}

/// A material's use of a texture: the specification's `textureInfo`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Map {
    pub index: Option<Whole>,
    pub tex_coord: Whole,
    /// Of a normal map.
    pub scale: Option<f32>,
    /// Of an occlusion map.
    pub strength: Option<f32>,
    pub extensions: MapExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MapExtensions {
    #[serde(rename = "KHR_texture_transform")]
    pub transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TextureTransform {
    pub offset: [f32; 2],
    pub rotation: f32,
    pub scale: Option<[f32; 2]>,
    pub tex_coord: Option<Whole>,
}

#[derive(Deserialize)]
pub(super) struct Texture {
    pub source: Option<Whole>,
    pub sampler: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sampler {
    pub mag_filter: Option<Whole>,
    pub wrap_s: Option<Whole>,
    pub wrap_t: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    pub uri: Option<String>,
    pub buffer_view: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Camera {
    #[serde(rename = "type")]
    pub kind: String,
    pub perspective: Projection,
    pub orthographic: Projection,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Projection {
    pub yfov: f64,
    pub ymag: f64,
    pub znear: f64,
    pub zfar: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Lights {
    pub lights: Vec<Light>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Light {
    #[serde(rename = "type")]
    pub kind: String,
    pub color: Option<[f32; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f32>,
    pub spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spot {
    pub inner_cone_angle: f32,
    pub outer_cone_angle: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Keys>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: Whole,
    pub target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub node: Option<Whole>,
    pub path: String,
}

/// An animation's sampler.
#[derive(Deserialize)]
pub(super) struct Keys {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: Option<String>,
}
