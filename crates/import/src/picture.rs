//! Texture files to images.

use std::borrow::Cow;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageReader};
use stenope_core::{Image, MAX_SIDE};

use crate::{Context, Error};

/// Decodes a picture of any supported format, after checking its size against the limits.
pub(crate) fn decode(bytes: &[u8], context: &Context) -> Result<Image, Error> {
    Picture::open(bytes.into(), context)?.decode()
}

/// A picture whose size has been checked, and whose memory is reserved. Open pictures in order and then decode them in
/// parallel, so that the one to meet a limit is always the same.
pub(crate) struct Picture<'a> {
    bytes: Cow<'a, [u8]>,
}

impl<'a> Picture<'a> {
    pub(crate) fn open(bytes: Cow<'a, [u8]>, context: &Context) -> Result<Self, Error> {
        let ((width, height), size) = decoder(&bytes).map(|decoder| (decoder.dimensions(), decoder.total_bytes()))?;
        if width.max(height) > MAX_SIDE {
            return Err(Error::Limit(format!("{width}x{height} is over the limit of {MAX_SIDE} pixels a side")));
        }
        context.reserve(size.max(4 * u64::from(width) * u64::from(height)))?;
        Ok(Self { bytes })
    }

    pub(crate) fn decode(self) -> Result<Image, Error> {
        let pixels = DynamicImage::from_decoder(decoder(&self.bytes)?).map_err(Error::invalid)?.into_rgba8();
        Image::new(pixels.width(), pixels.height(), pixels.into_raw())
            .ok_or_else(|| Error::invalid("the picture has no pixels"))
    }
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, Error> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Error::invalid)?;
    reader.into_decoder().map_err(Error::invalid)
}
