//! Texture files to images.

mod bitmap;
mod jpeg;
mod ktx;
mod png;

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use stenope_core::Image;

use crate::containment::contain;
use crate::{Context, Error, Limits, NoFiles, limits};
use bitmap::Bitmap;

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
    Ktx,
    Bitmap(Bitmap),
}

struct Header {
    width: u32,
    height: u32,
    /// The bytes that decoding takes besides the result.
    scratch: u64,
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
        let codec = match *bytes {
            [0x89, b'P', b'N', b'G', ..] => Codec::Png,
            [0xFF, 0xD8, ..] => Codec::Jpeg,
            [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => Codec::Ktx,
            _ => Codec::Bitmap(Bitmap::of(&bytes).ok_or_else(|| {
                Error::Unsupported("it is not a PNG, JPEG, WebP, KTX2, GIF, TGA, BMP or TIFF picture".into())
            })?),
        };
        let Header { width, height, scratch } = contain(|| match codec {
            Codec::Png => png::header(&bytes),
            Codec::Jpeg => jpeg::header(&bytes),
            Codec::Ktx => ktx::header(&bytes),
            Codec::Bitmap(format) => format.header(&bytes),
        })?;
        limits::check_sides(width, height)?;
        context.reserve(scratch.saturating_add(4 * u64::from(width) * u64::from(height)))?;
        Ok(Self { bytes, codec, width, height })
    }

    /// The codecs do not say what they overlook, so a picture is first given the chance to be flawless.
    pub(crate) fn decode(self) -> Result<Decoded, Error> {
        match self.decode_with(Rigor::Strict) {
            Ok(image) => Ok(Decoded { image, damage: None }),
            Err(error) if !matches!(self.codec, Codec::Png | Codec::Jpeg) => Err(error),
            Err(damage) => Ok(Decoded { image: self.decode_with(Rigor::Lenient)?, damage: Some(damage) }),
        }
    }

    fn decode_with(&self, rigor: Rigor) -> Result<Image, Error> {
        let rgba = contain(|| match self.codec {
            Codec::Png => png::decode(&self.bytes, rigor),
            Codec::Jpeg => jpeg::decode(&self.bytes, rigor),
            Codec::Ktx => ktx::decode(&self.bytes),
            Codec::Bitmap(format) => format.decode(&self.bytes),
        })?;
        Image::new(self.width, self.height, rgba).ok_or_else(|| Error::invalid("its pixels do not match its size"))
    }
}

/// A picture on its own, and what had to be overlooked in it.
pub fn read_picture(bytes: &[u8]) -> Result<(Image, Vec<String>), Error> {
    read_texture(bytes, Limits::default()).map(|(image, warnings)| (jpeg::upright(image, bytes), warnings))
}

/// The same, with its pixels as they are stored.
pub fn read_texture(bytes: &[u8], limits: Limits) -> Result<(Image, Vec<String>), Error> {
    let mut context = Context::new(&NoFiles, limits);
    let image = Picture::open(bytes.into(), &context)?.decode()?.report("the picture", &mut context);
    Ok((Arc::unwrap_or_clone(image), context.into_warnings()))
}

fn widen<const N: usize>(samples: &[u8], to_rgba: impl Fn([u8; N]) -> [u8; 4]) -> Vec<u8> {
    samples.as_chunks().0.iter().map(|&pixel| to_rgba(pixel)).collect::<Vec<_>>().into_flattened()
}
