use serde_json::json;
use stenope::{Background, Color, Gamma, Shading};
use stenope_core::glam::DVec3;

use crate::stage::{SQUARE, Stage, assert_within_a_level, head_on, hits, paint};

/// The square, leaning far back.
fn ramp() -> ([[f32; 3]; 6], DVec3) {
    (SQUARE.map(|[x, y, _]| [x, y, -2.0 * y]), DVec3::new(0.0, 2.0, 1.0))
}

#[test]
fn colours_are_interpolated_in_perspective() {
    let ((corners, normal), mut stage) = (ramp(), Stage::new());
    stage.primitive(&corners, paint([1.0; 4]));
    stage.attribute(0, "COLOR_0", &corners.map(|[x, y, _]| [(x + 1.0) / 2.0, (y + 1.0) / 2.0, 0.0]));
    for (color, point) in hits(&stage.render(&head_on(Shading::Unlit)), normal) {
        assert_within_a_level(color, ((point + 1.0) / 2.0).with_z(0.0));
    }
}

#[test]
fn textures_are_mapped_in_perspective() {
    let ((corners, normal), mut stage) = (ramp(), Stage::new());
    let texture = stage.texture(2, &[[0, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [255, 255, 0, 255]]);
    stage.primitive(&corners, json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } }));
    // From one texel's centre to the next.
    stage.attribute(0, "TEXCOORD_0", &corners.map(|[x, y, _]| [0.5 + x / 4.0, 0.5 + y / 4.0]));
    for (color, point) in hits(&stage.render(&head_on(Shading::Unlit)), normal) {
        assert_within_a_level(color, ((point + 1.0) / 2.0).with_z(0.0));
    }
}

#[test]
fn a_fine_pattern_fades_to_its_mean_light() {
    let mut stage = Stage::new();
    let texture = stage.texture(2, &[[0, 0, 0, 255], [255; 4], [255; 4], [0, 0, 0, 255]]);
    stage.primitive(&SQUARE, json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } }));
    stage.attribute(0, "TEXCOORD_0", &SQUARE.map(|[x, y, _]| [x * 77.7, y * 77.7]));
    for (color, _) in hits(&stage.render(&head_on(Shading::Unlit).gamma(Gamma::Srgb)), DVec3::Z) {
        assert_within_a_level(color, DVec3::splat(187.5 / 255.0));
    }
}

#[test]
fn normals_stay_perpendicular_under_uneven_and_mirroring_scales() {
    for x_scale in [1.0, -1.0] {
        let ((corners, normal), mut stage) = (ramp(), Stage::new());
        stage.primitive(&corners, paint([1.0; 4]));
        stage.attribute(0, "NORMAL", &[normal.normalize().as_vec3().into(); 6]);
        stage.json["nodes"][0]["scale"] = json!([x_scale, 1.0, 0.25]);
        let flattened = DVec3::new(0.0, 0.5, 1.0).normalize();
        for (color, _) in hits(&stage.render(&head_on(Shading::Normals)), flattened) {
            assert_within_a_level(color, (flattened + 1.0) / 2.0);
        }
    }
}

#[test]
fn a_back_face_is_culled_unless_its_material_has_two_sides() {
    let mut stage = Stage::new();
    stage.primitive(&SQUARE.map(|[x, y, z]| [-x, y, z]), paint([1.0; 4]));
    let culled = stage.render(&head_on(Shading::Normals));
    assert!(culled.pixels().iter().all(|&pixel| pixel == [0; 4]));
    assert!(culled.warnings()[0].contains("empty"));

    stage.json["materials"][0]["doubleSided"] = true.into();
    for (color, _) in hits(&stage.render(&head_on(Shading::Normals)), DVec3::Z) {
        assert_within_a_level(color, DVec3::new(0.5, 0.5, 1.0));
    }
}

#[test]
fn edges_are_resolved_in_linear_light_with_straight_alpha() {
    let mut stage = Stage::new();
    stage.primitive(&[[-1.0, -0.9, 0.0], [1.0, -0.3, 0.0], [0.1, 1.0, 0.0]], paint([1.0; 4]));
    for samples in [4, 16] {
        let options = head_on(Shading::Unlit).gamma(Gamma::Srgb).samples(samples);
        let clear = stage.render(&options);
        let on_black = stage.render(&options.background(Background::Color(Color::rgb(0, 0, 0))));
        let mut alphas = std::collections::BTreeSet::new();
        for (&[red, green, blue, alpha], on_black) in clear.pixels().iter().zip(on_black.pixels()) {
            assert_eq!([red, green, blue], [if alpha == 0 { 0 } else { 255 }; 3]);
            let light = libm::pow((f64::from(on_black[0]) / 255.0 + 0.055) / 1.055, 2.4);
            assert!((light - f64::from(alpha) / 255.0).abs() < 0.01);
            alphas.insert(alpha);
        }
        assert!(alphas.len() >= samples as usize);
    }
}

#[test]
fn a_normal_map_tilts_toward_the_right_and_top_of_its_image_however_that_lies() {
    let tilted = DVec3::new(0.6, 0.48, 0.64);
    let texel = ((tilted + 1.0) * 127.5).extend(255.0).round().to_array().map(|level| level as u8);
    let light = DVec3::new(0.3, 0.5, 0.8).normalize();
    // The scale of u, of the node's x, and of x in the mesh, which turns the back to the camera.
    for [u_scale, node_scale, mesh_scale] in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0]] {
        for has_normals in [false, true] {
            let mut stage = Stage::new();
            let material = json!({ "normalTexture": stage.texture(1, &[texel]), "doubleSided": true });
            stage.primitive(&SQUARE.map(|[x, y, z]| [x * mesh_scale, y, z]), material);
            stage.attribute(0, "TEXCOORD_0", &SQUARE.map(|[x, y, _]| [x * u_scale, -y]));
            if has_normals {
                stage.attribute(0, "NORMAL", &[[0.0, 0.0, mesh_scale]; 6]);
            }
            stage.json["nodes"][0]["scale"] = json!([node_scale, 1, 1]);
            // Seen from the back, the whole normal is reversed.
            let normal = tilted * DVec3::new((u_scale * node_scale).into(), mesh_scale.into(), 1.0);
            let options = head_on(Shading::Lambert).light(light.into()).ka(0.0).kd(1.0);
            let (color, _) = hits(&stage.render(&options), DVec3::Z)[100];
            assert!((color.x - normal.dot(light)).abs() < 0.01, "{color} for {u_scale}, {node_scale}, {mesh_scale}");
        }
    }
}
