use serde_json::json;
use stenope::{LoadOptions, Model, Picture, RenderOptions, Shading, View};
use stenope_core::glam::{DVec2, DVec3};

use crate::stage::{EYE, SIDE, SQUARE, Stage, head_on, paint};

const POINTS: u32 = 0;
const LINES: u32 = 1;

fn add(stage: &mut Stage, mode: u32, positions: &[[f32; 3]], color: [f64; 4]) {
    let mesh = stage.primitive(positions, paint(color));
    stage.json["meshes"][mesh]["primitives"][0]["mode"] = json!(mode);
}

/// Where a point is in a [`head_on`] picture.
fn project(point: DVec3) -> DVec2 {
    let slope = point.truncate() / (EYE.z - point.z) / libm::tan(20f64.to_radians());
    (DVec2::new(slope.x, -slope.y) + 1.0) * f64::from(SIDE) / 2.0
}

fn pixels(picture: &Picture) -> impl Iterator<Item = (DVec2, [u8; 4])> {
    let centre = |index: u32| DVec2::new((index % SIDE).into(), (index / SIDE).into()) + 0.5;
    picture.pixels().iter().zip(0..).map(move |(&pixel, index)| (centre(index), pixel))
}

#[test]
fn a_point_is_a_smooth_disc_of_the_size_asked_for() {
    let mut stage = Stage::new();
    // On the border of two tiles.
    add(&mut stage, POINTS, &[[0.5, 0.1, 0.0]], [1.0; 4]);
    let picture = stage.render(&head_on(Shading::Pbr).point_size(21.0).samples(16));
    for (place, pixel) in pixels(&picture) {
        let expected = (11.0 - place.distance(project(DVec3::new(0.5, 0.1, 0.0)))).clamp(0.0, 1.0);
        assert!((f64::from(pixel[3]) / 255.0 - expected).abs() < 0.2, "{place}: {pixel:?}");
    }
}

#[test]
fn a_line_through_the_near_plane_is_clipped_and_coloured_in_perspective() {
    let (from, to, mut stage) = (DVec3::new(-1.0, 0.9, -3.0), DVec3::new(0.6, -0.3, 9.0), Stage::new());
    add(&mut stage, LINES, &[from, to].map(|end| end.as_vec3().into()), [1.0; 4]);
    stage.attribute(0, "COLOR_0", &[[0.0; 3], [1.0; 3]]);
    let visible: Vec<_> = (0..5800).map(|step| f64::from(step) / 1e4).map(|t| (t, project(from.lerp(to, t)))).collect();
    let mut drawn = 0;
    for (place, pixel) in pixels(&stage.render(&head_on(Shading::Unlit))) {
        let (t, nearest) = visible.iter().min_by(|a, b| a.1.distance(place).total_cmp(&b.1.distance(place))).unwrap();
        let distance = nearest.distance(place);
        assert!((0.7..0.8).contains(&distance) || (pixel[3] == 255) == (distance < 0.75), "{place}");
        assert!(pixel[3] == 0 || (f64::from(pixel[0]) / 255.0 - t).abs() < 0.02, "{place}: {pixel:?}, not {t}");
        drawn += u32::from(pixel[3] > 0);
    }
    assert!(drawn > 40);
}

#[test]
fn a_line_shows_on_a_surface_and_hides_behind_it() {
    for (offset, shows) in [(0.0, true), (-0.3, false)] {
        let mut stage = Stage::new();
        stage.primitive(&SQUARE.map(|[x, y, _]| [x, y, -y]), paint([0.0, 0.0, 1.0, 1.0]));
        add(&mut stage, LINES, &[[-0.5, 0.0, offset], [0.5, 0.0, offset]], [1.0, 0.0, 0.0, 1.0]);
        let red = stage.render(&head_on(Shading::Unlit)).pixels().iter().filter(|pixel| pixel[0] == 255).count();
        assert_eq!([red > 60, red == 0], [shows, !shows]);
    }
}

#[test]
fn a_cloud_reads_as_a_closed_and_lit_surface() {
    let vertex = |i: u32| {
        let (y, angle) = (1.0 - f64::from(2 * i + 1) / 5000.0, f64::from(i) * 2.399_963);
        let radius = (1.0 - y * y).sqrt();
        format!("v {} {y} {}\n", libm::cos(angle) * radius, libm::sin(angle) * radius)
    };
    let model = Model::from_reader((0..5000).map(vertex).collect::<String>().as_bytes(), &LoadOptions::new()).unwrap();
    let options = RenderOptions::new().size([SIDE; 2]).view(View::Front).ortho(true).shading(Shading::Normals);
    let picture = model.render(&options).unwrap();
    let on_sphere = |(place, pixel): (DVec2, [u8; 4])| ((place / f64::from(SIDE) - 0.5) / 0.45, pixel);
    let inside: Vec<_> = pixels(&picture).map(on_sphere).filter(|(at, _)| at.length() < 0.9).collect();
    assert!(inside.iter().all(|(_, pixel)| pixel[3] == 255));
    let errors = inside.iter().map(|(at, pixel)| (f64::from(pixel[0]) / 127.5 - 1.0 - at.x).abs());
    assert!(errors.sum::<f64>() / (inside.len() as f64) < 0.06);
}
