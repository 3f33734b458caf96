//! Keeping a library of pictures: framing, several outputs, updating and pruning.

use serde_json::{Value, json};
use stenope::Picture;

use crate::{Scratch, TRIANGLE, json_lines, text};

const RECORD: &str = "out/.stenope-record.json";

/// The larger of the shares of a picture's width and height that the model spans.
fn span(scratch: &Scratch, name: &str) -> f64 {
    let picture = Picture::from_bytes(&scratch.read(name)).unwrap();
    let side = picture.width() as usize;
    let solid = || {
        picture.pixels().iter().enumerate().filter(|(_, pixel)| pixel[3] > 127).map(|(at, _)| [at % side, at / side])
    };
    let extent =
        |axis: usize| solid().map(|at| at[axis]).max().unwrap() + 1 - solid().map(|at| at[axis]).min().unwrap();
    extent(0).max(extent(1)) as f64 / side as f64
}

fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries =
        scratch.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(entries.filter(|name| !name.starts_with('.')));
    names.sort();
    names
}

/// A scratch folder with `models/a.obj`, `b.obj` and `c.obj`, of which the first names `paint.mtl`.
fn library() -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("models")).unwrap();
    scratch.write("models/a.obj", format!("mtllib paint.mtl\nusemtl red\n{TRIANGLE}"));
    scratch.write("models/paint.mtl", "newmtl red\nKd 1 0 0");
    scratch.write("models/b.obj", TRIANGLE);
    scratch.write("models/c.obj", TRIANGLE.replace('2', "3").replace("1 3 3", "1 2 3"));
    scratch
}

/// The first letters of the models that an update draws.
fn updated(scratch: &Scratch, options: &str) -> String {
    let output = scratch.run(&format!("render models -o out/ --update --json {options}"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    let drawn = json_lines(&output.stdout).into_iter().filter(|row| row["skipped"] == false);
    let mut letters = Vec::from_iter(drawn.map(|row| row["file"].as_str().unwrap().as_bytes()["models/".len()]));
    letters.sort_unstable();
    text(&letters).into()
}

#[test]
fn the_margin_and_the_span_set_the_model_s_size() {
    let scratch = Scratch::new();
    for (options, expected) in
        [("--margin 0", 1.0), ("--margin 0.3", 0.4), ("--span 4", 0.5), ("--span 4000 --unit m", 0.5)]
    {
        for lens in ["--ortho", "--fov 40"] {
            scratch.quietly(&format!("render triangle.obj -s 200 --view front {lens} {options} -o a.png"));
            assert!((span(&scratch, "a.png") - expected).abs() < 0.02, "{options} {lens}");
        }
    }
}

#[test]
fn one_scale_holds_the_largest_model_and_follows_it() {
    let (scratch, options) = (library(), "-s 200 --view front --same-scale");
    assert_eq!(updated(&scratch, &format!("{options} --ortho")), "abc");
    assert!((span(&scratch, "out/b.obj.png") - 0.6).abs() < 0.02);
    assert_eq!(updated(&scratch, options), "abc");
    assert!(
        (span(&scratch, "out/c.obj.png") - 0.9).abs() < 0.02 && (span(&scratch, "out/b.obj.png") - 0.6).abs() < 0.02
    );
    assert_eq!(updated(&scratch, options), "");
    std::fs::remove_file(scratch.path("models/c.obj")).unwrap();
    assert_eq!(updated(&scratch, options), "ab");
    assert!((span(&scratch, "out/b.obj.png") - 0.9).abs() < 0.02);
}

#[test]
fn every_combination_is_the_picture_that_it_would_be_alone() {
    let scratch = Scratch::new();
    scratch.quietly("render knot.glb -s 16,24x20 --view top,30,-10 -o out/{view}/{size}.png -o all/");
    assert_eq!(
        names(&scratch, "all"),
        ["30_-10.16", "30_-10.24x20", "top.16", "top.24x20"].map(|it| format!("knot.glb.{it}.png"))
    );
    assert_eq!(scratch.read("out/30_-10/24x20.png"), scratch.quietly("render knot.glb -s 24x20 --view 30,-10 -o -"));
    assert_eq!(scratch.read("out/top/16.png"), scratch.read("all/knot.glb.top.16.png"));

    let refused = scratch.run("render knot.glb -s 16,24 -o a.png");
    assert!(
        refused.status.code() == Some(2) && text(&refused.stderr).contains("{size}") && !scratch.path("a.png").exists()
    );
    assert!(text(&scratch.run("render knot.glb -s 16 -o {sise}.png").stderr).contains("{sise} is not filled in"));
}

#[test]
fn each_variant_gets_a_safe_name_of_its_own() {
    let scratch = Scratch::new();
    let paint = |color: [u8; 4]| json!({ "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 } });
    let mappings = json!([{ "material": 0, "variants": [0] }, { "material": 1, "variants": [1] }]);
    let model = json!({
        "asset": { "version": "2.0" },
        "extensions": { "KHR_materials_variants": { "variants": [{ "name": "../Red" }, { "name": "Blue" }] } },
        "buffers": [{ "byteLength": 36, "uri": "points.bin" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "materials": [paint([1, 0, 0, 1]), paint([0, 0, 1, 1])],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": { "KHR_materials_variants": { "mappings": mappings } } }] }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
    });
    scratch.write("points.bin", [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat());
    scratch.write("shoe.gltf", model.to_string());
    assert!(
        scratch.run("render shoe.gltf triangle.obj --variant all -s 16 -o out/{name}-{variant}.png").status.success()
    );
    assert_eq!(names(&scratch, "out"), ["shoe-Blue.png", "shoe-___Red.png", "triangle-default.png"]);
    assert_eq!(scratch.read("out/shoe-Blue.png"), scratch.quietly("render shoe.gltf --variant Blue -s 16 -o -"));
    assert!(text(&scratch.run("render shoe.gltf --variant all -o a.png").stderr).contains("{variant}"));
}

#[test]
fn an_update_draws_just_what_has_changed() {
    let scratch = library();
    assert_eq!([updated(&scratch, "-s 16"), updated(&scratch, "-s 16 --timeout 99")], ["abc", ""]);
    // The size and perhaps the time stay the same.
    scratch.write("models/paint.mtl", "newmtl red\nKd 0 1 0");
    scratch.write("models/b.obj", TRIANGLE);
    assert_eq!(updated(&scratch, "-s 16"), "a");
    std::fs::remove_file(scratch.path("out/b.obj.png")).unwrap();
    scratch.write("out/c.obj.png", "damaged");
    assert_eq!(updated(&scratch, "-s 16"), "bc");
    assert_eq!([updated(&scratch, "-s 20"), updated(&scratch, "-s 16")], ["abc", "abc"]);
    assert_eq!([updated(&scratch, "-s 16 --format webp"), updated(&scratch, "-s 16")], ["abc", ""]);

    let moved = Scratch::new();
    ["models", "out"].iter().for_each(|name| std::fs::rename(scratch.path(name), moved.path(name)).unwrap());
    assert_eq!(updated(&moved, "-s 16"), "");
}

#[test]
fn an_update_notices_a_missing_file_that_turns_up() {
    let scratch = library();
    std::fs::rename(scratch.path("models/paint.mtl"), scratch.path("paint.mtl")).unwrap();
    assert_eq!([updated(&scratch, "-s 16"), updated(&scratch, "-s 16")], ["abc", ""]);
    std::fs::rename(scratch.path("paint.mtl"), scratch.path("models/paint.mtl")).unwrap();
    assert_eq!(updated(&scratch, "-s 16"), "a");
}

#[test]
fn pruning_removes_only_unchanged_pictures_of_models_that_are_gone() {
    let scratch = library();
    updated(&scratch, "-s 16 --format webp");
    updated(&scratch, "-s 16");
    ["models/b.obj", "models/c.obj"].iter().for_each(|name| std::fs::remove_file(scratch.path(name)).unwrap());
    scratch.write("out/c.obj.png", "retouched");
    scratch.write("out/mine.png", "the user's own");
    // A run over another folder says nothing about this one.
    scratch.run("render knot.glb -s 16 -o out/ --prune");
    assert_eq!(names(&scratch, "out").len(), 8);
    let rows = json_lines(&scratch.run("render models -s 16 -o out/ --update --prune --json").stdout);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["removed"].as_array().map_or(0, Vec::len))), [0, 2, 1]);
    assert_eq!(names(&scratch, "out"), ["a.obj.png", "a.obj.webp", "c.obj.png", "knot.glb.png", "mine.png"]);
}

#[test]
fn a_damaged_record_draws_again_and_removes_nothing() {
    for damage in ["", "{\"version\": 1, \"models\": {\"a", "{\"version\": 1, \"models\": 7}"] {
        let scratch = library();
        updated(&scratch, "-s 16");
        std::fs::remove_file(scratch.path("models/c.obj")).unwrap();
        scratch.write(RECORD, damage);
        assert!(text(&scratch.run("render models -s 16 -o out/ --prune").stderr).contains("the record was damaged"));
        assert_eq!((names(&scratch, "out").len(), updated(&scratch, "-s 16")), (3, "".into()));
    }
    let scratch = library();
    updated(&scratch, "-s 16");
    scratch.write(RECORD, "{\"version\": 2}");
    assert!(
        !scratch.run("render models -o out/ --update").status.success() && scratch.read(RECORD) == b"{\"version\": 2}"
    );
}

/// This is how version 1 is stored, which every later release must go on reading.
#[test]
fn a_record_of_version_1_prunes_within_the_output_folder_alone() {
    const HASH_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let scratch = library();
    std::fs::create_dir(scratch.path("out")).unwrap();
    let stamp = |path: &str| -> Value {
        scratch.write(&format!("out/{path}"), "abc");
        json!({ "path": path, "size": 3, "modified": [1_700_000_000, 5], "sha256": HASH_OF_ABC })
    };
    let drawing = json!({ "outputs": [stamp("gone.png"), stamp("../outside.png")], "span": 2.5, "listing": null });
    let entry =
        json!({ "sources": [], "folder_listing": null, "drawings": { "0": drawing }, "earlier": [stamp("older.png")] });
    scratch.write(RECORD, json!({ "version": 1, "models": { "../models/gone.stl": entry } }).to_string());
    updated(&scratch, "-s 16 --prune");
    assert!(names(&scratch, "out") == ["a.obj.png", "b.obj.png", "c.obj.png"] && scratch.path("outside.png").exists());
}

#[test]
fn the_gallery_never_replaces_a_page_of_the_user_s_own() {
    let scratch = library();
    std::fs::create_dir(scratch.path("out")).unwrap();
    scratch.write("out/index.html", "mine");
    assert!(
        !scratch.run("render models -s 16 -o out/ --index").status.success()
            && scratch.read("out/index.html") == b"mine"
    );
}

#[test]
fn an_update_that_leaves_the_gallery_behind_says_so() {
    let scratch = library();
    let warns =
        |flags: &str| text(&scratch.run(&format!("render models -o out/ -s 8 {flags}")).stderr).contains("gallery");
    assert_eq!(["--update", "--update --index", "--update"].map(warns), [false, false, true]);
}
