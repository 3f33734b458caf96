//! What follows from the registry of formats: its list, a folder's files, and the desktop's media types.

use crate::{Scratch, json_lines, text};

const STAGE: &str = include_str!("../../../../fuzz/seeds/usd/stage.usda");

#[test]
fn the_thumbnailer_names_every_format() {
    let thumbnailer = include_str!("../../../../packaging/stenope.thumbnailer");
    let formats = json_lines(&Scratch::new().quietly("formats --json"));
    assert!(formats.len() > 20);
    for format in formats {
        // Most archives hold no model, and would each start a process.
        let is_archive = ["zip", "gz"].contains(&format["name"].as_str().unwrap());
        assert_eq!(thumbnailer.contains(&format!("{};", format["mime"].as_str().unwrap())), !is_archive, "{format}");
    }
}

#[test]
fn files_that_hold_no_model_are_counted_and_fail_nothing() {
    let scratch = Scratch::new();
    scratch.write("empty.zip", [&b"PK\x05\x06"[..], &[0; 18]].concat());
    scratch.write("water.xyz", "3\nwater\nO 0 0 0\nH 1 0 0\nH 0 1 0\n");
    scratch.write("notes.txt", "");
    let output = scratch.run("render . -s 16 -o out/");
    assert_eq!(output.status.code(), Some(0));
    assert!(
        text(&output.stderr).starts_with("2 done") && text(&output.stderr).ends_with("1 .txt, 1 .xyz, 1 .zip\n"),
        "{output:?}"
    );
    assert_eq!(scratch.run("render empty.zip -o out.png").status.code(), Some(1));
}

#[test]
fn a_worker_gives_the_same_picture_and_report_as_a_single_run() {
    let scratch = Scratch::new();
    scratch.write("a.usda", STAGE.replace("startTimeCode = 0", "subLayers = [@../outside.usda@]"));
    scratch.write("b.usda", &STAGE[..200]);
    let run = |inputs: &str| json_lines(&scratch.run(&format!("render {inputs} -s 32 --json -o {{name}}.png")).stdout);
    let (together, picture) = (run("a.usda b.usda"), scratch.read("a.png"));
    assert_eq!(together, [run("a.usda"), run("b.usda")].concat());
    assert_eq!(
        (&together[0]["diagnostics"][0]["option"], &together[1]["code"]),
        (&"root".into(), &"invalid_file".into())
    );
    assert!(picture == scratch.read("a.png"));
}

#[test]
fn a_negative_up_axis_turns_the_model_over() {
    let scratch = Scratch::new();
    scratch.write("over.obj", "v 0 0 0\nv 2 0 0\nv 0 -1 0\nf 1 2 3\n");
    let picture = |line: &str| scratch.quietly(&format!("render {line} -s 32 --shading unlit -o -"));
    assert!(picture("over.obj --up -y") == picture("triangle.obj"));
}
