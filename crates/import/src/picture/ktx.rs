//! KTX2 with Basis Universal data. Only the largest level of the first layer is read.
//!
//! The transcoder believes the offsets and sizes in the container, so they are checked here first.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};

use super::Header;
use crate::Error;

// Where the fields lie.
const VULKAN_FORMAT: usize = 12;
const WIDTH: usize = 20;
const HEIGHT: usize = 24;
const LAYERS: usize = 32;
const SUPERCOMPRESSION: usize = 44;
const DESCRIPTOR: usize = 48;
const GLOBAL_DATA: usize = 64;
const FIRST_LEVEL: usize = 80;
const INFLATED_LENGTH: usize = 96;

const ZSTANDARD: u64 = 2;
const MAX_LAYERS: u64 = 2048;

pub(super) fn header(bytes: &[u8]) -> Result<Header, Error> {
    let field = |offset, size| number(bytes, offset, size);
    if field(VULKAN_FORMAT, 4)? != 0 {
        return Err(unsupported());
    }
    let section = |place: usize, size: usize| {
        let (offset, length) = (field(place, size)?, field(place + size, size)?);
        let end = offset.checked_add(length).filter(|&end| end <= bytes.len() as u64).ok_or_else(cut_short)?;
        Ok::<_, Error>(&bytes[offset as usize..end as usize])
    };
    section(DESCRIPTOR, 4)?;
    section(GLOBAL_DATA, 8)?;
    let level = section(FIRST_LEVEL, 8)?;
    if field(LAYERS, 4)? > MAX_LAYERS {
        return Err(damaged());
    }
    let scratch = match field(SUPERCOMPRESSION, 4)? {
        ZSTANDARD => field(INFLATED_LENGTH, 8)?.saturating_add(zstandard_window(level)?),
        _ => 0,
    };
    Ok(Header { width: field(WIDTH, 4)? as u32, height: field(HEIGHT, 4)? as u32, scratch })
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let transcoder = Transcoder::new(bytes).map_err(|_| damaged())?;
    if !matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
        return Err(unsupported());
    }
    transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(|_| damaged())
}

/// How much output the decoder of a frame holds back, by RFC 8878.
fn zstandard_window(frame: &[u8]) -> Result<u64, Error> {
    const SINGLE_SEGMENT: u64 = 0x20;
    let descriptor = number(frame, 4, 1)?;
    if descriptor & SINGLE_SEGMENT == 0 {
        let window = number(frame, 5, 1)?;
        return Ok((8 + (window & 7)) << (7 + (window >> 3)));
    }
    let dictionary = [0, 1, 2, 4][descriptor as usize & 3];
    number(frame, 5 + dictionary, 1 << (descriptor >> 6))
}

fn number(bytes: &[u8], offset: usize, size: usize) -> Result<u64, Error> {
    let little_endian = bytes.get(offset..offset + size).ok_or_else(cut_short)?;
    Ok(little_endian.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn cut_short() -> Error {
    Error::invalid("its KTX2 data is cut short")
}

fn damaged() -> Error {
    Error::invalid("its KTX2 data is damaged")
}

fn unsupported() -> Error {
    Error::Unsupported("only ETC1S and UASTC are supported in KTX2".into())
}
