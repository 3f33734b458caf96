//! `stenope convert`. A copy must look like its original. `tests/conversions.py` has other programs read the files.

use serde_json::{Value, json};

use super::{BEARING, assert_near, with_pair};
use crate::Scratch;

const INPUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/manifest/inputs");

/// The mean difference of two models' pictures, in levels.
fn difference(scratch: &Scratch, original: &str, copy: &str) -> f64 {
    let [one, other] = [original, copy].map(|model| {
        let output = scratch.run(&format!("render {model} -s 96 --background gray -o -"));
        stenope::Picture::from_bytes(&output.stdout).unwrap().pixels().concat()
    });
    one.iter().zip(&other).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / one.len() as f64
}

fn names(info: &Value) -> Vec<&str> {
    info["parts"].as_array().unwrap().iter().map(|part| part["name"].as_str().unwrap()).collect()
}

#[test]
fn glb_keeps_every_kind_of_material_with_lights_and_cameras() {
    let scratch = Scratch::new();
    let scenes = scratch.json(&format!("info {INPUTS}/materials.gltf"))["scenes"].as_array().unwrap().len();
    let models = (0..scenes).map(|scene| format!("{INPUTS}/materials.gltf --scene {scene}"));
    for model in models.chain([format!("{INPUTS}/rig.gltf --time 0.4"), format!("{INPUTS}/tent.obj"), BEARING.into()]) {
        scratch.json(&format!("convert {model} -o a.glb"));
        let difference = difference(&scratch, &model, "a.glb");
        assert!(difference < 0.2, "{model}: {difference}");
    }
    scratch.json(&format!("convert {INPUTS}/materials.gltf --scene lamps -o a.glb"));
    for camera in ["--env none --camera 0", "--camera 1"] {
        assert!(
            difference(
                &scratch,
                &format!("{INPUTS}/materials.gltf --scene lamps {camera}"),
                &format!("a.glb {camera}")
            ) < 0.2
        );
    }
}

#[test]
fn colours_and_textures_reach_every_format_that_has_them() {
    let scratch = Scratch::new();
    let texture = "{ type = 'box', material = { texture = 'normal.png', color = '#ffc080' } }";
    scratch.write("normal.png", std::fs::read(format!("{INPUTS}/normal.png")).unwrap());
    scratch.write("textured.toml", format!("version = 1\nobjects = [{texture}]"));
    scratch.write("painted.obj", "v 0 0 0 1 0 0\nv 2 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3");
    for (model, up) in [("textured.toml", "y"), ("painted.obj", "y"), (BEARING, "z")] {
        for (format, options) in
            [("3mf", String::new()), ("obj", format!(" --up {up}")), ("ply", format!(" --up {up}"))]
        {
            scratch.json(&format!("convert {model} -o a.{format}"));
            let difference = difference(
                &scratch,
                &format!("{model} --shading unlit"),
                &format!("a.{format} --shading unlit{options}"),
            );
            assert!(difference < 0.5, "{model} as {format}: {difference}");
        }
    }
}

#[test]
fn each_format_gets_its_own_up_axis_and_unit() {
    let scratch = with_pair();
    let corners = [
        ("glb", [0.04, 0.01, 0.01]),
        ("3mf", [40.0, 0.0, 10.0]),
        ("stl", [4.0, 0.0, 1.0]),
        ("obj", [4.0, 1.0, 1.0]),
        ("ply", [4.0, 1.0, 1.0]),
    ];
    for (format, corner) in corners {
        scratch.json(&format!("convert pair.obj --unit cm -o a.{format}"));
        let info = scratch.json(&format!("info a.{format} --measure"));
        (0..3).for_each(|axis| assert_near(&info["bounds"]["max"][axis], corner[axis], 1e-6));
        assert!(info["triangles"] == 24 && info["measure"]["watertight"] == true, "{format}");
        assert!(["stl", "ply"].contains(&format) || names(&info) == ["lid", "base_plate"], "{format}");
    }
}

#[test]
fn mirrors_and_shears_leave_solids_right_side_out() {
    let scratch = Scratch::new();
    let slanted = "transform = [{ rotate = [0, 0, 45] }, { scale = [-2, 1, 1] }]";
    scratch.write("a.toml", format!("version = 1\nobjects = [{{ type = 'box', size = 1, {slanted} }}]"));
    for format in ["glb", "3mf", "obj", "ply"] {
        scratch.json(&format!("convert a.toml -o a.{format}"));
        scratch.json(&format!("convert a.{format} -o a.stl"));
        let corners = |record: &[u8]| {
            [12, 24, 36]
                .map(|at| [0, 4, 8].map(|axis| f32::from_le_bytes(record[at + axis..][..4].try_into().unwrap())))
        };
        let volume =
            |corners: [[f32; 3]; 3]| stenope_core::glam::Mat3::from_cols_array_2d(&corners).determinant() / 6.0;
        let total: f32 = scratch.read("a.stl")[84..].chunks(50).map(corners).map(volume).sum();
        assert!((total - 2.0).abs() < 1e-4, "{format}: {total}");
    }
}

#[test]
fn what_is_lost_is_told() {
    let scratch = Scratch::new();
    let warnings = |line: &str| scratch.json(&format!("convert {line}"))["warnings"].to_string();
    assert!(
        warnings(&format!("{BEARING} -o a.stl")).contains("part names")
            && warnings(&format!("{BEARING} -o a.stl")).contains("colours")
    );
    assert!(warnings(&format!("{INPUTS}/rig.gltf -o a.glb")).contains("animation is left out"));
    assert_eq!(warnings("triangle.obj -o a.stl"), "[]");
    assert_eq!(scratch.complaints(&format!("convert {INPUTS}/cloud.ply -o a.3mf")).0, 1);
    assert_eq!(scratch.complaints("convert triangle.obj -o a.step").0, 2);
}

#[test]
fn no_input_is_overwritten_and_a_refusal_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("b.mtl", "newmtl red\nKd 1 0 0");
    scratch.write("a.obj", format!("mtllib b.mtl\nusemtl red\n{}", crate::TRIANGLE));
    let files = scratch.file_count();
    assert_eq!(
        [scratch.complaints("convert a.obj -o a.obj").0, scratch.complaints("convert a.obj -o b.obj").0],
        [1; 2]
    );
    assert_eq!((scratch.file_count(), scratch.read("b.mtl").len()), (files, 19));
    assert_eq!(scratch.json("convert a.obj -o c.obj")["outputs"], json!(["c.obj", "c.mtl"]));
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    scratch.write("a.toml", "version = 1\nobjects = [{ type = 'box', name = \"<a b=\\\"&\\\">\\nv 9 9 9\" }]");
    for format in ["glb", "3mf", "obj"] {
        scratch.json(&format!("convert a.toml -o a.{format}"));
        assert_eq!(names(&scratch.json(&format!("info a.{format}")))[0].replace('\n', " "), "<a b=\"&\"> v 9 9 9");
    }
}
