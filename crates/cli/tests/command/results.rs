use std::fs::File;
use std::io::Cursor;

use serde_json::json;

use crate::{Scratch, json_lines, text};

#[test]
fn a_model_becomes_a_png_in_the_colours_asked_for() {
    let scratch = Scratch::new();
    scratch.quietly(
        "render triangle.obj -o {name}.png -s 40x20 --view front --shading unlit --color teal --background #fc0",
    );
    let mut reader = png::Decoder::new(Cursor::new(scratch.read("triangle.png"))).read_info().unwrap();
    let mut pixels = [[[0; 4]; 40]; 20];
    let frame = reader.next_frame(pixels.as_flattened_mut().as_flattened_mut()).unwrap();
    assert_eq!((frame.width, frame.height), (40, 20));
    assert_eq!([pixels[15][8], pixels[3][35]], [[0, 128, 128, 255], [255, 204, 0, 255]]);
}

#[test]
fn bytes_are_the_same_at_every_simd_level_and_thread_count() {
    let scratch = Scratch::new();
    for options in ["--samples 4", "--samples 1 --shading phong", "--samples 16 --eye 0,-3.5,0.2 --fov 120"] {
        let line = |threads| format!("render knot.glb -o - -s 203x141 {options} --threads {threads}");
        let expected = scratch.quietly(&line(1));
        for (simd, threads) in [("sse2", 2), ("sse4.2", 3), ("avx2", 7), ("avx512", 4)] {
            let output = scratch.command(&line(threads)).env("STENOPE_SIMD", simd).output().unwrap();
            assert!(output.stdout == expected, "{options} differs with {simd} on {threads} threads");
        }
    }
}

#[test]
fn standard_input_is_read_like_a_file() {
    let scratch = Scratch::new();
    let piped = scratch.command("render - -o - -s 50").stdin(File::open(scratch.path("knot.glb")).unwrap()).output();
    assert_eq!(piped.unwrap().stdout, scratch.quietly("render knot.glb -o - -s 50"));
}

#[test]
fn info_counts_and_measures() {
    let scratch = Scratch::new();
    let rows = json_lines(&scratch.quietly("info triangle.obj knot.glb --json"));
    assert_eq!(rows[0]["bounds"], json!({ "min": [0.0, 0.0, 0.0], "max": [2.0, 1.0, 0.0] }));
    assert_eq!(
        [&rows[1]["file"], &rows[1]["format"], &rows[1]["triangles"]],
        [&json!("knot.glb"), &json!("gltf"), &json!(7680)]
    );
    assert!(text(&scratch.quietly("info triangle.obj")).contains("2 x 1 x 0"));
}

#[test]
fn bench_times_the_picture_that_render_draws() {
    let scratch = Scratch::new();
    let row = &json_lines(&scratch.quietly("bench knot.glb -s 50 --frames 3 --threads 3 --json -o last.png"))[0];
    assert!(row["frame_ms"]["min"].as_f64().unwrap() <= row["frame_ms"]["median"].as_f64().unwrap());
    assert_eq!(row["threads"], 3);
    assert_eq!(scratch.read("last.png"), scratch.quietly("render knot.glb -s 50 -o -"));
}

#[test]
fn an_empty_picture_gets_a_warning() {
    let output = Scratch::new().run("render triangle.obj -o out.png -s 20 --eye 0,0,-5 --target 0,0,-9");
    assert!(output.status.success() && text(&output.stderr).starts_with("warning: triangle.obj: the picture is empty"));
}
