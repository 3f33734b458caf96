//! Nodes that draw their mesh many times.

use serde_json::{Value, json};
use stenope_core::Scene;

use crate::file::{F32, File, bounds};
use crate::motion::{animated, morphed};

fn instanced(file: File, attributes: Value) -> File {
    file.with("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}}))
}

/// The triangle as it is, and doubled, turned by half about Z and moved by 10 in X.
fn pair() -> File {
    let mut file = File::triangle();
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", &[0.0, 0.0, 0.0, 10.0, 0.0, 0.0]),
        "ROTATION": file.floats("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]),
        "SCALE": file.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]),
    });
    instanced(file, attributes)
}

#[test]
fn instances_share_their_mesh_inside_their_node() {
    let model = pair().with("/nodes/0/scale", json!([3, 1, 1])).model();
    assert_eq!(bounds(&model), [[0.0, -2.0, 0.0], [30.0, 1.0, 0.0]]);
    assert_eq!((model.scene.instances().len(), model.scene.parts.len()), (2, 1));
}

#[test]
fn instances_follow_animations() {
    let moved = animated(pair(), "translation", "LINEAR", "VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0]);
    let morphed = animated(morphed(pair()), "weights", "LINEAR", "SCALAR", &[0.0, 0.0, 0.0, 2.0]);
    for (file, depths) in [(moved, [2.0, 2.0]), (morphed, [1.0, 2.0])] {
        let rig = file.model().rig.unwrap();
        let scene = Scene::new(rig.pose(&rig.animations[0], 1.0).unwrap()).unwrap();
        assert_eq!(scene.bounds().unwrap().map(|corner| corner.z), depths);
        let &[first, second] = scene.instances() else { panic!("there must be two instances") };
        assert!(std::ptr::eq(scene.part(first), scene.part(second)));
    }
}

#[test]
fn impossible_instances_are_refused() {
    let mut file = File::triangle();
    let endless = file.push("accessors", json!({"type": "VEC3", "componentType": F32, "count": 4e9}));
    instanced(file.clone(), json!({"SCALE": endless})).refused("limit of 10000000 instances");
    instanced(file.clone(), json!({"SCALE": endless, "TRANSLATION": 0})).refused("differ in length");
    instanced(file, json!({"ROTATION": 0})).refused("ROTATION: accessor 0: its type must be VEC4");
}
