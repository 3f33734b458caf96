use stenope_core::AlphaMode;

use crate::{assert_warns, colors, corners, counts, error, read};

const FACES: &str = "element face 1\nproperty list uchar int vertex_indices\n";

/// A square's corners, each with the same extra values, and then other elements.
fn square(properties: &str, values: &str, elements: &str, rows: &str) -> String {
    let vertices = ["0 0 0", "1 0 0", "1 1 0", "0 1 0"].map(|position| format!("{position} {values}\n")).concat();
    format!(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
         {properties}{elements}end_header\n{vertices}{rows}"
    )
}

fn rgb(scalar: &str) -> String {
    ["red", "green", "blue"].map(|name| format!("property {scalar} {name}\n")).concat()
}

#[test]
fn colours_are_scaled_by_their_type_and_range() {
    let kinds = [("uchar", "255 51 0"), ("float", "1 .2 0"), ("double", "255 51 0"), ("ushort", "65535 13107 0")];
    for (scalar, values) in kinds {
        assert_eq!(colors(&read(square(&rgb(scalar), values, "", ""))), [[255, 51, 0, 255]; 4]);
        let faces = read(square("", "", &format!("{FACES}{}", rgb(scalar)), &format!("3 0 1 2 {values}")));
        assert_eq!(colors(&faces), [[255, 51, 0, 255]; 3]);
    }
}

#[test]
fn alpha_blends_unless_nothing_would_show() {
    let with_alpha = |values| read(square(&(rgb("uchar") + "property uchar alpha\n"), values, FACES, "3 0 1 2"));
    assert_eq!(with_alpha("9 9 9 128").scene.materials[0].alpha_mode, AlphaMode::Blend);
    assert_eq!(colors(&with_alpha("9 9 9 1")), [[9, 9, 9, 255]; 3]);
    assert_eq!(colors(&with_alpha("9 9 9 0")), [[9, 9, 9, 255]; 3]);
    assert_warns(&with_alpha("9 9 9 0"), "drawn opaque");
}

#[test]
fn strips_alternate_and_restart() {
    let strips = "element tristrips 1\nproperty list int int vertex_indices\n";
    let model = read(square("", "", strips, "9 0 1 3 2 -1 2 2 3 0"));
    assert_eq!(model.scene.parts[0].mesh.indices[..6], [0, 1, 3, 3, 1, 2]);
    assert_eq!(counts(&model), [3, 0, 0]);
}

#[test]
fn edges_are_lines_and_other_elements_are_passed_over() {
    let elements = "element camera 1\nproperty list uchar float view\nelement edge 1\nproperty int vertex1\nproperty int vertex2\n";
    let model =
        read(square("property list uchar int near\n", "2 7 7", &format!("{elements}{FACES}"), "1 5\n0 2\n4 0 1 2 3"));
    assert_eq!((counts(&model), model.warnings.len()), ([2, 1, 0], 0));
}

#[test]
fn texture_coordinates_may_belong_to_vertices_or_faces() {
    let by_vertex = read(square("property float s\nproperty float t\n", "0.5 0.25", FACES, "3 0 1 2"));
    assert_eq!(by_vertex.scene.parts[0].mesh.uvs[0], [[0.5, 0.75]; 3]);
    let elements = format!("{FACES}property list uchar float texcoord\ncomment TextureFile my skin.png\n");
    let by_face = read(square("", "", &elements, "3 2 1 0 6 0 0 1 0 1 1"));
    assert_eq!(by_face.scene.parts[0].mesh.uvs[0], [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0]]);
    assert_warns(&by_face, "my skin.png");
}

#[test]
fn binary_data_may_start_with_a_line_feed() {
    let header = "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty uchar x\nproperty uchar y\nproperty uchar z\nend_header\n";
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(corners(&read(header.replace('\n', ending) + "\n\r\x01"))[0].to_array(), [10.0, 13.0, 1.0]);
    }
}

#[test]
fn a_header_that_does_not_match_its_body_is_reported() {
    let good = square("", "", FACES, "3 0 1 2\n");
    assert!(error(good.replace("face 1", "face 4000000000")).contains("cut short: 1 of 4000000000"));
    assert_eq!(error(good.replace("3 0 1 2", "3 0 1 4")), "line 14: vertex 4 is used, but there are 4, counted from 0");
    assert_eq!(error(good.replace("1 1 0 ", "1 1")), "line 12: the line ends where a number should be");
    assert_eq!(error(good.replace("float y", "real y")), "line 5: expected a number type, found \"real\"");
    assert_warns(&read(good + "the end\n"), "counts may be too low");
}

#[test]
fn slips_of_the_header_are_repaired() {
    let good = square("", "", FACES, "3 0 1 2\n");
    let slips = [
        ("face 1", "face 0", "but there are 1"),
        ("face 1", "face 2", "may be cut short"),
        ("1 1 0 ", "1 1 0 1", "does not declare"),
        ("end_header\n", "", "no \"end_header\""),
    ];
    for (right, wrong, warning) in slips {
        let model = read(good.replace(right, wrong));
        assert_eq!(corners(&model), corners(&read(&good)));
        assert_warns(&model, warning);
    }
}

#[test]
fn text_is_read_however_it_is_laid_out() {
    let good = square("", "", FACES, "3 0 1 2\n");
    for (usual, other) in [("end_header", "end header"), ("3 0 1 2", "3\n0 1\n2"), ("0 \n", "0 "), ("face", "faces")] {
        let model = read(good.replace(usual, other));
        assert_eq!((corners(&model), model.warnings), (corners(&read(&good)), vec![]));
    }
}

#[test]
fn a_binary_body_survives_a_byte_order_mark_and_a_low_count() {
    let position = "property char x\nproperty char y\nproperty char z\n";
    let header = format!(
        "\u{FEFF}ply\nformat binary_little_endian 1.0\nelement vertex 1\n{position}{}end_header\n",
        rgb("char")
    );
    let model = read([header.as_bytes(), &[1, 2, 3, 255, 200, 0].repeat(2)].concat());
    assert_eq!(colors(&model), [[255, 200, 0, 255]; 2]);
    assert_warns(&model, "but there are 2");
}
