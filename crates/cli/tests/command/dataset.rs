//! The export for nerfstudio, read as its dataparser reads it.

use serde_json::{Value, from_value};

use crate::{Scratch, text};

/// A square in the plane z = `shift`, from `shift` to `shift` + 2 along x and y.
fn square(shift: f64) -> String {
    let far = shift + 2.0;
    let corners = [[shift, shift], [far, shift], [far, far], [shift, far]];
    String::from_iter(corners.map(|[x, y]| format!("v {x} {y} {shift}\n"))) + "f 1 2 3 4\n"
}

fn export(scratch: &Scratch, shift: f64, flags: &str) -> Value {
    scratch.write("square.obj", square(shift));
    let output = scratch.run(&format!("dataset square.obj -o out -s 24x16 {flags}"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    serde_json::from_slice(&scratch.read("out/square.obj/transforms.json")).unwrap()
}

fn file(scratch: &Scratch, name: &Value) -> Vec<u8> {
    scratch.read(&format!("out/square.obj/{}", name.as_str().unwrap()))
}

fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes.chunks(4).map(|it| f32::from_le_bytes(it.try_into().unwrap()).into()).collect()
}

#[test]
fn nerfstudio_finds_depth_and_points_on_the_surface_at_any_distance_from_the_origin() {
    for shift in [0.0, 5e6] {
        let scratch = Scratch::new();
        let index = export(&scratch, shift, "--views 10 --nerfstudio");
        let moved = [0, 1, 2].map(|row| index["applied_transform"][row][3].as_f64().unwrap_or(0.0));
        assert_eq!(moved == [0.0; 3], shift == 0.0);
        let assert_on_square = |saved: &[f64]| {
            let [x, y, z] = [0, 1, 2].map(|axis| saved[axis] - moved[axis] - shift);
            assert!((x - 1.0).abs() < 1.01 && (y - 1.0).abs() < 1.01 && z.abs() < 0.01, "{x} {y} {z}");
        };

        let [focal, cx, cy] = ["fl_x", "cx", "cy"].map(|key| index[key].as_f64().unwrap());
        let mut covered = 0;
        for frame in index["frames"].as_array().unwrap() {
            assert!(frame.get("mask_path").is_none() && !file(&scratch, &frame["mask_file_path"]).is_empty());
            let pose: [[f32; 4]; 4] = from_value(frame["transform_matrix"].clone()).unwrap();
            let npy = file(&scratch, &frame["depth_file_path"]);
            for (pixel, depth) in (0..).zip(floats(&npy[npy.len() - 4 * 24 * 16..])).filter(|&(_, depth)| depth > 0.0) {
                let ray =
                    [(f64::from(pixel % 24) + 0.5 - cx) / focal, (cy - f64::from(pixel / 24) - 0.5) / focal, -1.0];
                let along = |row: [f64; 4]| row[3] + (0..3).map(|i| row[i] * ray[i] * depth * 0.001).sum::<f64>();
                assert_on_square(&pose.map(|row| along(row.map(f64::from))));
                covered += 1;
            }
        }

        let ply = file(&scratch, &index["ply_file_path"]);
        let (header, points) = ply.split_at(ply.len() - 15 * covered);
        assert!(covered > 200 && text(header).ends_with("end_header\n"));
        points.chunks(15).for_each(|point| assert_on_square(&floats(&point[..12])));
        let info = crate::json_lines(&scratch.quietly("info out/square.obj/points.ply --json"));
        assert_eq!((&info[0]["points"], index.get("val_filenames")), (&covered.into(), None));
    }
}

#[test]
fn the_default_keys_stay_and_few_views_all_serve_for_evaluation() {
    let plain = export(&Scratch::new(), 0.0, "--views 2");
    assert!(plain["frames"][0]["mask_path"] == "000.mask.png" && plain.get("ply_file_path").is_none());
    let few = export(&Scratch::new(), 0.0, "--views 2 --nerfstudio");
    assert_eq!(few["frames"][1]["transform_matrix"], plain["frames"][1]["transform_matrix"]);
    for split in ["train_filenames", "val_filenames", "test_filenames"] {
        assert_eq!(few[split], serde_json::json!(["000.png", "001.png"]));
    }
}

#[test]
fn what_nerfstudio_cannot_train_on_is_refused() {
    let scratch = Scratch::new();
    for flags in ["--ortho", "--views 1", "--passes depth"] {
        let output = scratch.run(&format!("dataset triangle.obj -o out --nerfstudio {flags}"));
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains("nerfstudio "), "{flags}");
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn a_pose_alone_is_one_view() {
    let scratch = Scratch::new();
    let camera = "--intrinsics 10,10,11.5,7.5 --pose 1,0,0,-1,0,1,0,-1,0,0,1,5,0,0,0,1";
    let index = export(&scratch, 0.0, camera);
    let [frame] = &index["frames"].as_array().unwrap()[..] else { panic!("{index}") };
    let position = [0, 1, 2].map(|row| frame["transform_matrix"][row][3].as_f64().unwrap());
    assert!(position.iter().zip([1.0, 1.0, -5.0]).all(|(found, expected)| (found - expected).abs() < 1e-9));
    let refused = scratch.run(&format!("dataset square.obj -o more --views 3 {camera}"));
    assert!(text(&refused.stderr).contains("a pose is one view"));
}
