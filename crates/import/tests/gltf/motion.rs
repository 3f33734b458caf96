//! Skins, morph targets and animations.

use serde_json::json;
use stenope_core::Scene;
use stenope_core::glam::{Mat4, Vec3};

use crate::file::{File, U8, bounds, mesh};

/// The triangle, with the same influences at each corner. Joint 0 moves it by 8 in X, and joint 1 by 4 in Z.
pub(crate) fn skinned(mut file: File, sets: &[([u8; 4], [f32; 4])]) -> File {
    for (set, (joints, weights)) in sets.iter().enumerate() {
        let joints = file.accessor("VEC4", U8, 3, &joints.repeat(3));
        file = file.primitive(&format!("attributes/JOINTS_{set}"), joints);
        file = file.attribute(&format!("WEIGHTS_{set}"), "VEC4", &weights.repeat(3));
    }
    let inverses = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X * 8.0)].map(|matrix| matrix.to_cols_array());
    let inverses = file.floats("MAT4", inverses.as_flattened());
    let nodes =
        json!([{"mesh": 0, "skin": 0}, {"translation": [8, 0, 0], "children": [2]}, {"translation": [0, 0, 4]}]);
    file.with("/nodes", nodes).with("/skins", json!([{"joints": [1, 2], "inverseBindMatrices": inverses}]))
}

/// The triangle, with one morph target that moves it in Y and another in Z.
pub(crate) fn morphed(mut file: File) -> File {
    let targets =
        [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|offset| json!({"POSITION": file.floats("VEC3", &offset.repeat(3))}));
    file.primitive("targets", targets.into())
}

/// Adds an animation of node 0, with keys at 0 and 2 seconds.
pub(crate) fn animated(mut file: File, path: &str, interpolation: &str, element: &str, values: &[f32]) -> File {
    let sampler = json!({"input": file.floats("SCALAR", &[0.0, 2.0]), "output": file.floats(element, values), "interpolation": interpolation});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": path}});
    file.with("/animations", json!([{"name": "go", "samplers": [sampler], "channels": [channel]}]))
}

#[test]
fn a_skin_blends_all_its_sets_of_joints() {
    let sets = [([0, 9, 9, 9], [0.25, 0.0, 0.0, 0.0]), ([9, 1, 9, 9], [0.0, 0.75, 0.0, 0.0])];
    assert_eq!(bounds(&skinned(File::triangle(), &sets).model()), [[2.0, 0.0, 3.0], [3.0, 1.0, 3.0]]);
}

#[test]
fn faulty_skins_are_repaired_or_refused() {
    let skinned = |sets| skinned(File::triangle(), sets);
    assert_eq!(bounds(&skinned(&[([0, 1, 0, 0], [3.0, 3.0, 0.0, 0.0])]).warned(&["add up to 1"]))[0], [4.0, 0.0, 2.0]);
    assert_eq!(bounds(&skinned(&[([1, 0, 0, 0], [0.0; 4])]).warned(&["add up to 1"]))[0], [0.0, 0.0, 4.0]);
    assert_eq!(bounds(&skinned(&[]).warned(&["its skin is ignored"]))[0], [0.0; 3]);
    let file = skinned(&[([2, 0, 0, 0], [0.25; 4])]);
    file.refused("mesh 0 uses joint 2, but skin 0 has only 2");
    file.with("/skins/0/joints", json!([0, 1, 2])).refused("has 2 matrices for 3 joints");
}

#[test]
fn a_nodes_weights_replace_its_meshs() {
    let file = morphed(File::triangle()).with("/meshes/0/weights", json!([2, 3]));
    assert_eq!(bounds(&file.model())[0], [0.0, 2.0, 3.0]);
    assert_eq!(bounds(&file.clone().with("/nodes/0/weights", json!([0, -1])).model())[0], [0.0, 0.0, -1.0]);
    assert_eq!(bounds(&file.with("/nodes/0/weights", json!([5])).warned(&["1 weights for 2"]))[0], [0.0, 5.0, 0.0]);
}

#[test]
fn morph_targets_stay_with_their_vertices_when_some_are_unused() {
    let ramp: Vec<f32> = (0..12_u8).map(f32::from).collect();
    let file = File::empty().attribute("POSITION", "VEC3", &ramp).primitive("targets", json!([{"POSITION": 0}]));
    for indices in [&[1, 3, 3][..], &[1, 3, 3, 3, 1, 1]] {
        let model = file.clone().indices(indices).with("/meshes/0/weights", json!([1])).model();
        assert_eq!(mesh(&model).positions, [[6.0, 8.0, 10.0], [18.0, 20.0, 22.0]]);
    }
}

#[test]
fn every_path_and_interpolation_plays() {
    let cubic = [[0.0; 3], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3], [6.0, 0.0, 0.0], [0.0; 3]];
    let channels: [(_, _, _, &[f32], _); 5] = [
        ("translation", "STEP", "VEC3", &[2.0, 0.0, 0.0, 6.0, 0.0, 0.0], [3.0, 1.0, 0.0]),
        ("translation", "CUBICSPLINE", "VEC3", cubic.as_flattened(), [5.0, 1.0, 0.0]),
        ("scale", "LINEAR", "VEC3", &[1.0, 1.0, 1.0, 3.0, 5.0, 1.0], [2.0, 3.0, 0.0]),
        ("rotation", "STEP", "VEC4", &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0]),
        ("weights", "LINEAR", "SCALAR", &[0.0, 2.0, 2.0, 4.0], [1.0, 2.0, 3.0]),
    ];
    for (path, interpolation, element, values, highest) in channels {
        let model = animated(morphed(File::triangle()), path, interpolation, element, values).model();
        assert_eq!(bounds(&model)[1], [1.0, 1.0, 0.0]);
        let rig = model.rig.unwrap();
        let animation = &rig.animations[0];
        assert_eq!((&*animation.name, animation.duration()), ("go", 2.0));
        let posed = Scene::new(rig.pose(animation, 1.0).unwrap()).unwrap();
        assert_eq!(posed.bounds().unwrap()[1].to_array(), highest, "{path}, {interpolation}");
    }
}

#[test]
fn a_faulty_channel_is_left_out() {
    let model = animated(File::triangle(), "scale", "LINEAR", "VEC3", &[1.0; 9])
        .warned(&["animation 0, channel 0 was left out"]);
    assert_eq!(model.rig.unwrap().animations[0].duration(), 0.0);
}
