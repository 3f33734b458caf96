use serde_json::json;
use stenope::Shading;
use stenope_core::glam::DVec3;

use crate::stage::{SQUARE, Stage, head_on, hits, paint};

/// A white square whose alpha is a row of texels, repeated this often from left to right.
fn cut_out(alphas: &[u8], cutoff: f64, repeats: f32) -> Stage {
    let mut stage = Stage::new();
    let texels: Vec<_> = alphas.iter().map(|&alpha| [255, 255, 255, alpha]).collect();
    let base = json!({ "baseColorTexture": stage.texture(texels.len() as u32, &texels) });
    stage.primitive(&SQUARE, json!({ "pbrMetallicRoughness": base, "alphaMode": "MASK", "alphaCutoff": cutoff }));
    stage.attribute(0, "TEXCOORD_0", &SQUARE.map(|[x, ..]| [0.5 + x / 2.0 * repeats, 0.0]));
    stage
}

#[test]
fn a_cut_out_shows_what_is_behind_it_where_alpha_is_below_the_cut_off() {
    let mut stage = cut_out(&[0, 255], 0.75, 0.5);
    stage.primitive(&SQUARE.map(|[x, y, _]| [x, y, -0.001]), paint([0.0, 0.0, 0.0, 1.0]));
    for (color, point) in hits(&stage.render(&head_on(Shading::Unlit)), DVec3::Z) {
        assert_eq!(color.x == 1.0, point.x >= 0.5, "{point}");
    }
}

#[test]
fn the_edge_of_a_cut_out_is_anti_aliased() {
    let picture = cut_out(&[0, 255], 0.51, 0.5).render(&head_on(Shading::Unlit).samples(16));
    // The cut is at x = 0.02, which is 0.66 of a pixel right of the middle.
    let row = &picture.pixels()[48 * 96..];
    assert!(row[47][3] == 0 && row[48][3].abs_diff(87) <= 16 && row[49][3] == 255, "{:?}", &row[47..50]);
}

#[test]
fn a_fence_with_bars_thinner_than_a_pixel_does_not_vanish() {
    let picture = cut_out(&[255, 255, 0, 0, 0, 0, 0, 0], 0.5, 61.0).render(&head_on(Shading::Unlit).samples(16));
    let mean = picture.pixels()[48 * 96..][20..76].iter().map(|pixel| f64::from(pixel[3])).sum::<f64>() / 56.0;
    assert!((mean / 255.0 - 0.25).abs() < 0.08, "{mean}");
}
