use serde_json::{Value, json};
use stenope::{DatasetOptions, Model, Pass, Picture, RenderOptions, Shading, View};
use stenope_core::glam::{DMat4, DVec3};

use crate::framing::extent;
use crate::stage::{KNOT, SQUARE, Stage, paint};

fn frames(model: &Model, options: &RenderOptions) -> Vec<Picture> {
    model.frames(options).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_turntable_shows_the_views_of_one_whole_turn_in_one_framing() {
    let (model, options) = (Model::open(KNOT).unwrap(), RenderOptions::new().size([100, 80]).shading(Shading::Unlit));
    let boxes: Vec<_> = frames(&model, &options.clone().turntable(12)).iter().map(extent).collect();
    assert!(boxes.iter().all(|[x, y]| x[0] >= 4 && x[1] <= 95 && y[0] >= 3 && y[1] <= 76), "{boxes:?}");
    assert!(boxes.iter().any(|[_, y]| y[0] <= 5) && boxes.iter().any(|[_, y]| y[1] >= 74), "{boxes:?}");

    // A quarter turn of the model brings its left to the front.
    let placed = options.target([0.0; 3]).samples(1);
    let quarter = &frames(&model, &placed.clone().eye([0.0, 0.0, 15.0]).turntable(4))[1];
    let left = model.render(&placed.eye([-15.0, 0.0, 0.0])).unwrap();
    assert!(quarter.pixels().iter().zip(left.pixels()).filter(|(a, b)| a[3] != b[3]).count() < 3);
}

#[test]
fn an_animation_is_framed_whole_and_its_end_is_left_to_the_next_loop() {
    let mut stage = Stage::new();
    stage.primitive(&SQUARE, paint([1.0; 4]));
    let (input, output) = (stage.accessor(&[[0.0], [2.0]]), stage.accessor(&[[0.0; 3], [8.0, 0.0, 0.0]]));
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
    stage.push(
        "animations",
        json!({ "name": "slide", "samplers": [{ "input": input, "output": output }], "channels": [channel] }),
    );
    let options = RenderOptions::new().size([200, 100]).view(View::Front).ortho(true).animation("slide").samples(1);
    // It goes from −1 to 7, which spans 180 pixels.
    let lefts: Vec<_> =
        frames(&stage.model(), &options.clone().fps(2.0)).iter().map(|frame| extent(frame)[0][0]).collect();
    assert_eq!(lefts, [10, 55, 100, 145]);

    let held = stage.render(&options.clone().time(1.0).target([0.0; 3]));
    assert_eq!(extent(&held)[0], [154, 189]);
    assert!(stage.model().render(&options.animation("hop")).unwrap_err().to_string().contains("0 \"slide\""));
}

fn npy(path: std::path::PathBuf) -> Vec<[u8; 4]> {
    let bytes = std::fs::read(path).unwrap();
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    assert!(bytes.starts_with(b"\x93NUMPY") && start % 64 == 0 && bytes[start - 1] == b'\n');
    bytes[start..].as_chunks().0.to_vec()
}

#[test]
fn depth_taken_back_through_the_stated_camera_lands_on_the_surface() {
    let mut stage = Stage::new();
    let centres = [DVec3::new(500.0, 0.0, 0.0), DVec3::new(501.0, 1.0, 3.0)];
    for (index, centre) in centres.iter().enumerate() {
        stage.primitive(
            &SQUARE,
            json!({ "doubleSided": true, "pbrMetallicRoughness": { "baseColorFactor": [index, 1, 0, 1] } }),
        );
        stage.json["nodes"][index] =
            json!({ "mesh": index, "name": format!("card {index}"), "translation": centre.to_array() });
    }
    for (ortho, orbit) in [(false, false), (true, false), (true, true)] {
        let folder = tempfile::tempdir().unwrap();
        let dataset =
            DatasetOptions::new().views(5).orbit(orbit).passes(vec![Pass::Depth, Pass::Normal, Pass::Id, Pass::Albedo]);
        stage
            .model()
            .save_dataset(&folder, &RenderOptions::new().size([60, 40]).ortho(ortho).ground(true), &dataset)
            .unwrap();
        let index: Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("transforms.json")).unwrap()).unwrap();
        assert_eq!((&index["instances"][1]["node"], index["frames"].as_array().unwrap().len()), (&json!("card 1"), 5));
        let [focal, cx, cy] = ["fl_x", "cx", "cy"].map(|key| index[key].as_f64().unwrap());

        let mut seen = 0;
        for frame in index["frames"].as_array().unwrap() {
            let file = |key: &str| folder.path().join(frame[key].as_str().unwrap());
            let pose = DMat4::from_cols_array_2d(&serde_json::from_value(frame["transform_matrix"].clone()).unwrap())
                .transpose();
            let [depths, normals, ids] =
                ["depth_file_path", "normal_file_path", "id_file_path"].map(|key| npy(file(key)));
            let albedo = Picture::open(file("albedo_file_path")).unwrap();
            for at in 0..60 * 40 {
                let (depth, id) = (f64::from(f32::from_le_bytes(depths[at])), u32::from_le_bytes(ids[at]) as usize);
                assert_eq!(depth > 0.0, id > 0);
                let Some(centre) = id.checked_sub(1).map(|card| centres[card]) else { continue };
                let offset = DVec3::new((at % 60) as f64 + 0.5 - cx, cy - (at / 60) as f64 - 0.5, 0.0) / focal;
                let point = pose.transform_point3((offset * if ortho { 1.0 } else { depth }).with_z(-depth)) - centre;
                assert!(point.z.abs() < 1e-3 && point.abs().max_element() < 1.002, "{point}");
                assert!((f32::from_le_bytes(normals[3 * at + 2]).abs() - 1.0).abs() < 1e-5);
                assert_eq!(albedo.pixels()[at], [if id == 2 { 255 } else { 0 }, 255, 0, 255]);
                seen += 1;
            }
        }
        assert!(seen > 300, "{seen}");
    }
}
