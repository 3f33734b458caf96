//! WebP, GIF, TGA, BMP and TIFF, whose decoders share one interface. Of several frames or pages, the first is read.

use std::io::{Cursor, Read};

use image::codecs::{bmp::BmpDecoder, gif::GifDecoder, tga::TgaDecoder, tiff::TiffDecoder, webp::WebPDecoder};
use image::{ColorType, ImageDecoder, ImageResult};
use stenope_core::color;

use super::{Header, widen};
use crate::Error;

const TGA_HEADER: usize = 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bitmap {
    WebP,
    Gif,
    Tga,
    Bmp,
    Tiff,
}

impl Bitmap {
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(Self::WebP),
            [b'G', b'I', b'F', b'8', ..] => Some(Self::Gif),
            [b'B', b'M', ..] => Some(Self::Bmp),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            // TGA has no signature, but few values are valid for its palette flag, its type and its depth.
            [_, 0 | 1, 1..=3 | 9..=11, _, _, _, _, _, _, _, _, _, _, _, _, _, 8 | 15 | 16 | 24 | 32, _, ..] => {
                Some(Self::Tga)
            }
            _ => None,
        }
    }

    pub(super) fn header(self, bytes: &[u8]) -> Result<Header, Error> {
        let decoder = self.decoder(bytes).map_err(Error::invalid)?;
        let (width, height) = decoder.dimensions();
        if self == Self::WebP && webp_frames(bytes).any(|[across, down]| across > width || down > height) {
            return Err(Error::invalid("its frame is larger than its canvas"));
        }
        Ok(Header { width, height, scratch: decoder.total_bytes() })
    }

    pub(super) fn decode(self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        let mut decoder = self.decoder(bytes).map_err(Error::invalid)?;
        // Room for the samples, and for the largest strip of a TIFF that this file can hold.
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(2 * decoder.total_bytes() + 8 * bytes.len() as u64);
        decoder.set_limits(limits).map_err(Error::invalid)?;
        let (color, mut samples) = (decoder.color_type(), vec![0; decoder.total_bytes() as usize]);
        decoder.read_image_boxed(&mut samples).map_err(Error::invalid)?;
        let mut rgba = to_rgba(samples, color);
        // Many programs fill the fourth byte of these formats with zeros, and mean nothing by it.
        let pixels = rgba.as_chunks_mut::<4>().0;
        if matches!(self, Self::Tga | Self::Bmp) && pixels.iter().all(|&[.., alpha]| alpha == 0) {
            pixels.iter_mut().for_each(|[.., alpha]| *alpha = u8::MAX);
        }
        Ok(rgba)
    }

    fn decoder(self, bytes: &[u8]) -> ImageResult<Box<dyn ImageDecoder + '_>> {
        Ok(match self {
            Self::WebP => Box::new(WebPDecoder::new(Cursor::new(bytes))?),
            Self::Tga => Box::new(TgaDecoder::new(Cursor::new(tga_header(bytes)).chain(&bytes[TGA_HEADER..]))?),
            Self::Gif => Box::new(GifDecoder::new(Cursor::new(bytes))?),
            Self::Bmp => Box::new(BmpDecoder::new(Cursor::new(bytes))?),
            Self::Tiff => Box::new(TiffDecoder::new(Cursor::new(bytes))?),
        })
    }
}

/// The header without the alpha bits that some programs declare for pixels that have no room for them.
fn tga_header(bytes: &[u8]) -> Vec<u8> {
    const ALPHA_BITS: u8 = 0x0F;
    let mut header = bytes[..TGA_HEADER].to_vec();
    if let [.., 24, descriptor] = &mut header[..] {
        *descriptor &= !ALPHA_BITS;
    }
    header
}

/// The sizes of the lossy frames, by which the decoder allocates before it compares them with the canvas.
fn webp_frames(bytes: &[u8]) -> impl Iterator<Item = [u32; 2]> {
    const ANIMATION_FRAME_HEADER: usize = 16;
    let mut rest = &bytes[12..];
    let chunks = std::iter::from_fn(move || {
        let (name, tail) = rest.split_first_chunk::<4>()?;
        let (length, body) = tail.split_first_chunk()?;
        let skip = if name == b"ANMF" {
            ANIMATION_FRAME_HEADER
        } else {
            u32::from_le_bytes(*length).checked_next_multiple_of(2)? as usize
        };
        rest = body.get(skip..).unwrap_or_default();
        Some((name, body))
    });
    chunks.filter_map(|chunk| match chunk {
        (b"VP8 ", &[_, _, _, _, _, _, a, b, c, d, ..]) => {
            Some([[a, b], [c, d]].map(|side| u32::from(u16::from_le_bytes(side) & 0x3FFF)))
        }
        _ => None,
    })
}

fn to_rgba(samples: Vec<u8>, color: ColorType) -> Vec<u8> {
    let channels = usize::from(color.channel_count());
    let samples = match color.bytes_per_pixel() / color.channel_count() {
        1 => samples,
        2 => samples.as_chunks().0.iter().map(|&sample| (u16::from_ne_bytes(sample) >> 8) as u8).collect(),
        // Floating-point colours are linear.
        _ => {
            let encode = |(index, &sample)| {
                let value = f32::from_ne_bytes(sample);
                color::level(if index % channels < 3 { color::encode(value) } else { value })
            };
            samples.as_chunks().0.iter().enumerate().map(encode).collect()
        }
    };
    match channels {
        1 => widen(&samples, |[grey]| [grey, grey, grey, u8::MAX]),
        2 => widen(&samples, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen(&samples, |[r, g, b]| [r, g, b, u8::MAX]),
        _ => samples,
    }
}
