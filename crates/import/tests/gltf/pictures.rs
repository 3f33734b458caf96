//! The kinds of PNG and JPEG. Each file in `jpeg/` is 32 pixels square and of one colour, written by Pillow.

use png::BitDepth::{Eight, One, Sixteen};
use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};

use crate::file::{File, png, red_png};

const RED: [u8; 4] = [255, 0, 0, 255];
const YCBCR: &[u8] = include_bytes!("jpeg/ycbcr.jpg");

#[track_caller]
fn pixels(picture: &[u8], warnings: &[&str]) -> Option<Vec<[u8; 4]>> {
    let model = File::textured(picture).warned(warnings);
    model.scene.materials[0].base_color_map.as_ref().map(|map| map.image.pixels().to_vec())
}

#[test]
fn every_png_becomes_rgba() {
    let kinds: [(_, _, &[u8], _); 8] = [
        (Grayscale, One, &[0x80], [255; 4]),
        (Grayscale, Sixteen, &[9, 9], [9, 9, 9, 255]),
        (GrayscaleAlpha, Eight, &[9, 8], [9, 9, 9, 8]),
        (Indexed, Eight, &[0], [1, 2, 3, 7]),
        (Indexed, One, &[0x80], [4, 5, 6, 255]),
        (Rgb, Eight, &[1, 2, 3], [1, 2, 3, 255]),
        (Rgb, Sixteen, &[1, 1, 2, 2, 3, 3], [1, 2, 3, 255]),
        (Rgba, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 4]),
    ];
    for (color, depth, row, expected) in kinds {
        assert_eq!(pixels(&png(1, color, depth, row), &[]).unwrap(), [expected], "{color:?} {depth:?}");
    }
}

#[test]
fn every_jpeg_becomes_rgba() {
    let kinds: [(&[u8], _); 5] = [
        (YCBCR, RED),
        (include_bytes!("jpeg/progressive.jpg"), RED),
        (include_bytes!("jpeg/rgb.jpg"), RED),
        (include_bytes!("jpeg/cmyk.jpg"), RED),
        (include_bytes!("jpeg/grey.jpg"), [100, 100, 100, 255]),
    ];
    for (file, expected) in kinds {
        let last = pixels(file, &[]).unwrap()[32 * 32 - 1];
        assert!(last.iter().zip(expected).all(|(got, expected)| got.abs_diff(expected) <= 1), "{last:?}");
    }
}

#[test]
fn damage_is_overlooked_with_a_warning() {
    const HEADER_CHECKSUM: usize = 29;
    let mut file = red_png();
    file[HEADER_CHECKSUM] ^= 1;
    assert_eq!(pixels(&file, &["image 0 is damaged"]).unwrap(), [RED]);
    assert_eq!(pixels(&YCBCR[..YCBCR.len() - 8], &["image 0 is damaged"]).unwrap().len(), 32 * 32);
}

#[test]
fn a_picture_without_its_pixels_is_left_out() {
    assert_eq!(pixels(&red_png()[..44], &["image 0 was left out"]), None);
    assert_eq!(pixels(&YCBCR[..30], &["image 0 was left out"]), None);
}
