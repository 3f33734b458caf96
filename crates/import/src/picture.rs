//! Texture files to images.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;
use std::sync::Arc;

use stenope_core::{Image, MAX_SIDE};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::{Context, Error};

/// A picture whose size has been checked, and whose memory is reserved. Open pictures in order and then decode them in
/// parallel, so that the one to meet a limit is always the same.
pub(crate) struct Picture<'a> {
    bytes: Cow<'a, [u8]>,
    codec: Codec,
    width: u32,
    height: u32,
}

pub(crate) struct Decoded {
    image: Image,
    /// What had to be overlooked.
    damage: Option<Error>,
}

impl Decoded {
    /// Gives the image, with a warning if it was damaged.
    pub(crate) fn report(self, name: impl Display, context: &mut Context) -> Arc<Image> {
        if let Some(damage) = self.damage {
            context.warn(format!("{name} is damaged, and may look wrong: {damage}"));
        }
        self.image.into()
    }
}

#[derive(Clone, Copy)]
enum Codec {
    Png,
    Jpeg,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rigor {
    Strict,
    /// Overlooks a PNG's checksums, and a JPEG's broken or missing data.
    Lenient,
}

impl<'a> Picture<'a> {
    /// The format is told by content, since names and media types are often wrong.
    pub(crate) fn open(bytes: Cow<'a, [u8]>, context: &Context) -> Result<Self, Error> {
        let (codec, (width, height)) = match *bytes {
            [0x89, b'P', b'N', b'G', ..] => {
                (Codec::Png, png_decoder(&bytes, Rigor::Lenient).read_header_info().map_err(Error::invalid)?.size())
            }
            [0xFF, 0xD8, ..] => {
                let size = jpeg_decoder(&bytes, Rigor::Lenient)?.dimensions().unwrap_or_default();
                (Codec::Jpeg, (size.0 as u32, size.1 as u32))
            }
            _ => return Err(Error::Unsupported("it is not a PNG or JPEG picture".into())),
        };
        if width.max(height) > MAX_SIDE {
            return Err(Error::Limit(format!("{width}x{height} is over the limit of {MAX_SIDE} pixels a side")));
        }
        context.reserve(4 * u64::from(width) * u64::from(height))?;
        Ok(Self { bytes, codec, width, height })
    }

    /// The codecs do not say what they overlook, so a picture is first given the chance to be flawless.
    pub(crate) fn decode(self) -> Result<Decoded, Error> {
        match self.decode_with(Rigor::Strict) {
            Ok(image) => Ok(Decoded { image, damage: None }),
            Err(damage) => Ok(Decoded { image: self.decode_with(Rigor::Lenient)?, damage: Some(damage) }),
        }
    }

    fn decode_with(&self, rigor: Rigor) -> Result<Image, Error> {
        let rgba = match self.codec {
            Codec::Png => decode_png(&self.bytes, rigor)?,
            Codec::Jpeg => decode_jpeg(&self.bytes, rigor)?,
        };
        Image::new(self.width, self.height, rgba).ok_or_else(|| Error::invalid("its pixels do not match its size"))
    }
}

fn png_decoder(bytes: &[u8], rigor: Rigor) -> png::Decoder<Cursor<&[u8]>> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_crc(rigor == Rigor::Lenient);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = png::Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    decoder
}

fn decode_png(bytes: &[u8], rigor: Rigor) -> Result<Vec<u8>, Error> {
    let mut reader = png_decoder(bytes, rigor).read_info().map_err(Error::invalid)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    Ok(match reader.next_frame(&mut samples).map_err(Error::invalid)?.color_type {
        png::ColorType::GrayscaleAlpha => widen(&samples, |[grey, alpha]| [grey, grey, grey, alpha]),
        _ => samples,
    })
}

/// A decoder that has read the headers. Its SIMD paths give the same pixels as its scalar one, so they stay on.
fn jpeg_decoder(bytes: &[u8], rigor: Rigor) -> Result<JpegDecoder<ZCursor<&[u8]>>, Error> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(rigor == Rigor::Strict));
    decoder.decode_headers().map_err(Error::invalid)?;
    Ok(decoder)
}

fn decode_jpeg(bytes: &[u8], rigor: Rigor) -> Result<Vec<u8>, Error> {
    let mut decoder = jpeg_decoder(bytes, rigor)?;
    // The decoder adds alpha only while it converts colours.
    let is_rgb = decoder.input_colorspace() == Some(ColorSpace::RGB);
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(if is_rgb {
        ColorSpace::RGB
    } else {
        ColorSpace::RGBA
    }));
    let samples = decoder.decode().map_err(Error::invalid)?;
    Ok(if is_rgb { widen(&samples, |[r, g, b]| [r, g, b, u8::MAX]) } else { samples })
}

fn widen<const N: usize>(samples: &[u8], to_rgba: impl Fn([u8; N]) -> [u8; 4]) -> Vec<u8> {
    samples.as_chunks().0.iter().map(|&pixel| to_rgba(pixel)).collect::<Vec<_>>().into_flattened()
}
