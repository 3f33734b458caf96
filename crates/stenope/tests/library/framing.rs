use stenope::{ErrorKind, LoadOptions, Model, Picture, RenderOptions, Shading, View};

use crate::stage::KNOT;

/// The first and last column, then row, in which anything shows.
pub(crate) fn extent(picture: &Picture) -> [[u32; 2]; 2] {
    let drawn = || picture.pixels().iter().zip(0..).filter(|(pixel, _)| pixel[3] > 0).map(|(_, index)| index);
    let places = || drawn().map(|index| [index % picture.width(), index / picture.width()]);
    [0, 1].map(|axis| [places().map(|at| at[axis]).min().unwrap(), places().map(|at| at[axis]).max().unwrap()])
}

/// An uneven tetrahedron, as text.
fn obj(scale: f64, offset: f64) -> Model {
    let corners = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]];
    let vertices = corners.map(|at| at.map(|value| (value * scale + offset).to_string()).join(" ")).join("\nv ");
    let text = format!("v {vertices}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4");
    Model::from_reader(text.as_bytes(), &LoadOptions::new()).unwrap()
}

#[test]
fn a_model_is_centred_and_fills_nine_tenths_of_any_picture() {
    for model in [Model::open(KNOT).unwrap(), obj(1.0, 0.0)] {
        for (size, view) in [([200, 100], View::Top), ([100, 200], View::default()), ([150, 150], View::Left)] {
            for ortho in [false, true] {
                let options = RenderOptions::new().size(size).view(view).ortho(ortho).samples(16);
                let extent = extent(&model.render(&options).unwrap());
                let margins = [0, 1].map(|axis| [extent[axis][0], size[axis] - 1 - extent[axis][1]]);
                assert!(margins.iter().all(|[before, after]| before.abs_diff(*after) <= 2), "{margins:?}");
                assert!((0..2).any(|axis| margins[axis][0].abs_diff(size[axis] / 20) <= 1), "{margins:?}");
            }
        }
    }
}

#[test]
fn neither_size_nor_distance_from_the_origin_changes_the_picture() {
    let options = RenderOptions::new().size([64; 2]);
    let usual = obj(1.0, 0.0).render(&options).unwrap();
    for (scale, offset) in [(1.0 / 4096.0, 0.0), (4096.0, 0.0), (1.0, 6_000_000.0)] {
        let picture = obj(scale, offset).render(&options).unwrap();
        let mut channels = picture.pixels().as_flattened().iter().zip(usual.pixels().as_flattened());
        assert!(channels.all(|(a, b)| a.abs_diff(*b) <= 1), "{scale} times as large, {offset} away");
    }
}

#[test]
fn named_views_look_along_the_files_axes() {
    let views = [(View::Back, [128, 128, 0]), (View::Left, [0, 128, 128]), (View::Bottom, [128, 0, 128])];
    for (view, normal) in views {
        let options = RenderOptions::new().size([32; 2]).samples(1).view(view).ortho(true).shading(Shading::Normals);
        let picture = obj(1.0, 0.0).render(&options).unwrap();
        let drawn: Vec<_> = picture.pixels().iter().filter(|pixel| pixel[3] > 0).collect();
        assert!(!drawn.is_empty() && drawn.iter().all(|pixel| (0..3).all(|i| pixel[i].abs_diff(normal[i]) <= 1)));
    }
}

#[test]
fn builder_values_are_checked_before_drawing() {
    let new = RenderOptions::new;
    for options in [new().size([0, 5]), new().samples(3), new().fov(f64::NAN), new().ka(1.0)] {
        assert_eq!(obj(1.0, 0.0).render(&options).unwrap_err().kind(), ErrorKind::InvalidOption);
    }
}
