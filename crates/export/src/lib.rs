//! Pictures to bytes.
//!
//! This crate is internal and may change in any release. Use `stenope`.

use std::io::{self, Write};

use stenope_core::Image;

/// Writes an 8-bit RGBA PNG, with no time or other metadata that could differ between runs.
pub fn png(image: &Image, out: impl Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    // The next setting up takes about twenty times as long, which is more than drawing the picture.
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(into_io)?;
    writer.write_image_data(image.pixels().as_flattened()).map_err(into_io)?;
    writer.finish().map_err(into_io)
}

/// Keeps the kind of an I/O error, so that a closed pipe can be told from a full disk.
fn into_io(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
