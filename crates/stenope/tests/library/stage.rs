//! Small glTF scenes, and the geometry of the camera that looks at them.

use std::fs;

use serde_json::{Value, json};
use stenope::{Gamma, LoadOptions, Model, Picture, RenderOptions, Shading};
use stenope_core::glam::DVec3;

pub(crate) const KNOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/knot.glb");
pub(crate) const SIDE: u32 = 96;
pub(crate) const EYE: DVec3 = DVec3::new(0.0, 0.0, 4.0);

/// From 0 to 1 along each axis, as OBJ.
pub(crate) const CUBE: &str = "v 0 0 0\nv 0 0 1\nv 0 1 0\nv 0 1 1\nv 1 0 0\nv 1 0 1\nv 1 1 0\nv 1 1 1\n\
                    f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4";

/// From −1 to 1 in x and y, facing +Z.
pub(crate) const SQUARE: [[f32; 3]; 6] =
    [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

/// A glTF file in the making. Each primitive gets a mesh, a material and a node of the same number.
pub(crate) struct Stage {
    pub(crate) json: Value,
    buffer: Vec<u8>,
    folder: tempfile::TempDir,
}

impl Stage {
    pub(crate) fn new() -> Self {
        Self {
            json: json!({ "asset": { "version": "2.0" } }),
            buffer: Vec::new(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Appends to one of the file's arrays, and returns the new item's index.
    pub(crate) fn push(&mut self, array: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(array).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub(crate) fn primitive(&mut self, positions: &[[f32; 3]], material: Value) -> usize {
        let material = self.push("materials", material);
        let mesh = self.push("meshes", json!({ "primitives": [{ "attributes": {}, "material": material }] }));
        self.attribute(mesh, "POSITION", positions);
        self.push("nodes", json!({ "mesh": mesh }))
    }

    pub(crate) fn attribute<const N: usize>(&mut self, mesh: usize, name: &str, values: &[[f32; N]]) {
        self.json["meshes"][mesh]["primitives"][0]["attributes"][name] = self.accessor(values).into();
    }

    pub(crate) fn accessor<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": 4 * N * values.len() });
        self.buffer.extend(values.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
        let view = self.push("bufferViews", view);
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        let accessor = json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": kind });
        self.push("accessors", accessor)
    }

    /// Returns what a material names the texture by.
    pub(crate) fn texture(&mut self, width: u32, texels: &[[u8; 4]]) -> Value {
        let name = format!("{}.png", self.json["images"].as_array().map_or(0, Vec::len));
        let file = fs::File::create(self.folder.path().join(&name)).unwrap();
        let mut encoder = png::Encoder::new(file, width, texels.len() as u32 / width);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(texels.as_flattened()).unwrap();
        let image = self.push("images", json!({ "uri": name }));
        json!({ "index": self.push("textures", json!({ "source": image })) })
    }

    pub(crate) fn lamp(&mut self, lamp: Value, mut node: Value) {
        self.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [lamp] } });
        node["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
        self.push("nodes", node);
    }

    pub(crate) fn model(&mut self) -> Model {
        let nodes = Vec::from_iter(0..self.json["nodes"].as_array().unwrap().len());
        self.json["scenes"] = json!([{ "nodes": nodes }]);
        self.json["buffers"] = json!([{ "uri": "data.bin", "byteLength": self.buffer.len() }]);
        fs::write(self.folder.path().join("data.bin"), &self.buffer).unwrap();
        fs::write(self.folder.path().join("model.gltf"), self.json.to_string()).unwrap();
        let model = Model::open(self.folder.path().join("model.gltf")).unwrap();
        assert_eq!(model.warnings(), [""; 0]);
        model
    }

    pub(crate) fn render(&mut self, options: &RenderOptions) -> Picture {
        self.model().render(options).unwrap()
    }
}

pub(crate) fn obj(text: &str) -> Model {
    Model::from_reader(text.as_bytes(), &LoadOptions::new()).unwrap()
}

/// From a scene file's text after its version.
pub(crate) fn scene(text: &str) -> Model {
    obj(&format!("version = 1\n{text}"))
}

/// A material that is only a colour.
pub(crate) fn paint(color: [f64; 4]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 } })
}

/// From [`EYE`] to the origin, with one sample in each pixel and no conversion of colours.
pub(crate) fn head_on(shading: Shading) -> RenderOptions {
    let camera = RenderOptions::new().eye(EYE.into()).target([0.0; 3]).fov(40.0);
    camera.size([SIDE; 2]).samples(1).gamma(Gamma::None).shading(shading)
}

/// For each opaque pixel of a [`head_on`] picture: its colour from 0 to 1, and where its ray meets the plane
/// through the origin with this normal.
pub(crate) fn hits(picture: &Picture, normal: DVec3) -> Vec<(DVec3, DVec3)> {
    let opaque = picture.pixels().iter().zip(0..).filter(|(pixel, _)| pixel[3] == 255);
    let hit = |(pixel, index): (&[u8; 4], u32)| {
        let scale = libm::tan(20f64.to_radians());
        let [x, y] =
            [index % SIDE, index / SIDE].map(|at| ((f64::from(at) + 0.5) * 2.0 / f64::from(SIDE) - 1.0) * scale);
        let ray = DVec3::new(x, -y, -1.0);
        (DVec3::from_slice(&pixel.map(f64::from)) / 255.0, EYE - ray * (EYE.dot(normal) / ray.dot(normal)))
    };
    let hits: Vec<_> = opaque.map(hit).collect();
    assert!(hits.len() > 500, "only {} pixels are drawn", hits.len());
    hits
}

#[track_caller]
pub(crate) fn assert_within_a_level(got: DVec3, expected: DVec3) {
    assert!(got.abs_diff_eq(expected.clamp(DVec3::ZERO, DVec3::ONE), 1.0 / 255.0), "{got} is not {expected}");
}
