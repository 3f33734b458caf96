//! Texture files to images.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageReader};
use stenope_core::{Image, MAX_SIDE};

use crate::{Context, Error};

/// Decodes a picture of any supported format, after checking its size against the limits.
pub(crate) fn decode(bytes: &[u8], context: &Context) -> Result<Image, Error> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Error::invalid)?;
    let decoder = reader.into_decoder().map_err(Error::invalid)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE {
        return Err(Error::Limit(format!("{width}x{height} is over the limit of {MAX_SIDE} pixels a side")));
    }
    context.reserve(decoder.total_bytes().max(4 * u64::from(width) * u64::from(height)))?;
    let pixels = DynamicImage::from_decoder(decoder).map_err(Error::invalid)?.into_rgba8();
    Image::new(width, height, pixels.into_raw()).ok_or_else(|| Error::invalid("the picture has no pixels"))
}
