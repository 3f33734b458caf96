use serde_json::json;
use stenope::Shading;
use stenope_core::Limit;
use stenope_core::glam::DVec3;

use crate::stage::{EYE, SQUARE, Stage, assert_within_a_level, head_on, hits, paint};

const BASE: DVec3 = DVec3::new(0.8, 0.4, 0.2);

fn square() -> Stage {
    let mut stage = Stage::new();
    stage.primitive(&SQUARE, paint(BASE.extend(1.0).into()));
    stage
}

#[test]
fn phong_and_lambert_follow_the_textbook() {
    let light = DVec3::new(0.2, 0.3, 1.0);
    for (shading, ks, power) in [(Shading::Phong, 0.4, 32.0), (Shading::Phong, 0.4, 50.5), (Shading::Lambert, 0.0, 1.0)]
    {
        let options = head_on(shading).light(light.into()).ka(0.1).kd(0.5).ks(0.4).shininess(power);
        for (color, point) in hits(&square().render(&options), DVec3::Z) {
            let halfway = (light.normalize() + (EYE - point).normalize()).normalize();
            let highlight = ks * libm::pow(halfway.z.at_least(0.0), power);
            assert_within_a_level(color, BASE * (0.1 + 0.5 * light.normalize().z) + highlight);
        }
    }
}

#[test]
fn a_point_lamp_falls_off_with_the_square_of_the_distance() {
    let (place, mut stage) = (DVec3::new(0.5, 0.0, 0.8), square());
    stage.lamp(json!({ "type": "point", "intensity": 0.7 }), json!({ "translation": place.to_array() }));
    for (color, point) in hits(&stage.render(&head_on(Shading::Lambert).ka(0.0).kd(1.0)), DVec3::Z) {
        let to_lamp = place - point;
        assert_within_a_level(color, BASE * 0.7 * to_lamp.normalize().z / to_lamp.length_squared());
    }
}
