//! One tile's share of the picture, and the last step to bytes: background, straight alpha and encoding.

use stenope_core::glam::{Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{Image, Limit, color, each};
use stenope_shade::{Look, Rgba};

use crate::grid::{Rect, STAMP, STAMPS_ACROSS, TILE};

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Background {
    /// An sRGB value, from 0 to 1.
    pub color: Vec3,
    /// Its opacity.
    pub alpha: f32,
}

impl Background {
    /// Nothing.
    pub const TRANSPARENT: Self = Self { color: Vec3::ZERO, alpha: 0.0 };
}

/// How one frame's colours become bytes.
pub(crate) struct Output {
    encode: bool,
    /// Premultiplied, and in the same space as shaded colours.
    background: Vec4,
    /// `None` if the picture holds these bytes already.
    background_bytes: Option<[u8; 4]>,
}

impl Output {
    pub(crate) fn new(Background { color, alpha }: Background, look: &Look, picture_is_blank: bool) -> Self {
        let encode = look.encodes_output();
        let bytes = color.extend(alpha).to_array().map(|value| (value * 255.0).round_ties_even() as u8);
        let bytes = if bytes[3] == 0 { [0; 4] } else { bytes };
        Self {
            encode,
            background: if encode { color.map(color::decode) } else { color }.extend(1.0) * alpha,
            background_bytes: Some(bytes).filter(|&bytes| !(picture_is_blank && bytes == [0; 4])),
        }
    }
}

/// The pixels of one tile, which no other thread can reach.
pub(crate) struct Canvas<'a> {
    /// Its place in the picture, which may cut it short.
    pub(crate) tile: Rect,
    pub(crate) shows_something: bool,
    rows: Vec<&'a mut [[u8; 4]]>,
    output: &'a Output,
}

impl<'a> Canvas<'a> {
    /// Every tile of the picture, row by row.
    pub(crate) fn tiles(picture: &'a mut Image, output: &'a Output) -> impl Iterator<Item = Self> {
        let (width, side) = (picture.width() as usize, TILE as usize);
        let whole = Rect { min: [0; 2], max: [picture.width(), picture.height()].map(|side| side as i32 - 1) };
        picture.pixels_mut().chunks_mut(width * side).zip(0..).flat_map(move |(band, row)| {
            let mut rows: Vec<_> = band.chunks_mut(width).map(|row| row.chunks_mut(side)).collect();
            (0..width.div_ceil(side) as i32).map(move |column| {
                let mut pieces = Vec::with_capacity(side);
                pieces.extend(rows.iter_mut().filter_map(Iterator::next));
                Self { tile: Rect::tile([column, row]).intersect(whole), shows_something: false, rows: pieces, output }
            })
        })
    }

    pub(crate) fn clear(&mut self) {
        if let Some(bytes) = self.output.background_bytes {
            self.rows.iter_mut().for_each(|row| row.fill(bytes));
        }
    }

    #[inline(always)]
    pub(crate) fn clear_stamp(&mut self, stamp: usize) {
        if let Some(bytes) = self.output.background_bytes {
            self.store(stamp, &[bytes; LANES]);
        }
    }

    /// Writes an opaque stamp.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&mut self, stamp: usize, color: V3<S>) {
        self.shows_something = true;
        self.write(stamp, color, I::splat(color.x.simd, 255));
    }

    /// Writes a premultiplied stamp over the background.
    #[inline(always)]
    pub(crate) fn blend<S: Simd>(&mut self, stamp: usize, color: &Rgba<S>) {
        self.shows_something |= color.alpha.simd_gt(1.0 / 512.0).any_true();
        let background = self.output.background;
        let uncovered = (1.0 - color.alpha).at_least(0.0);
        let alpha = color.alpha + uncovered * background.w;
        let premultiplied = color.rgb + V3::grey(uncovered) * background.truncate();
        let straight = each!(channel in premultiplied / alpha => channel.between(0.0, 1.0));
        self.write(stamp, straight, round_to_int(alpha.at_most(1.0) * 255.0));
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, stamp: usize, color: V3<S>, alpha: I<S>) {
        let encoded = if self.output.encode { each!(channel in color => encode_srgb(channel)) } else { color } * 255.0;
        let words =
            round_to_int(encoded.x) | round_to_int(encoded.y) << 8 | round_to_int(encoded.z) << 16 | alpha << 24;
        self.store(stamp, &words.to_array().map(i32::to_le_bytes));
    }

    #[inline(always)]
    fn store(&mut self, stamp: usize, pixels: &[[u8; 4]; LANES]) {
        const SIDE: usize = STAMP as usize;
        let (x, y) = (stamp % STAMPS_ACROSS * SIDE, stamp / STAMPS_ACROSS * SIDE);
        let pixels = pixels.as_chunks::<SIDE>().0;
        match self.rows[y..].first_chunk_mut::<SIDE>() {
            Some(rows) if x + SIDE <= rows[0].len() => {
                rows.iter_mut().zip(pixels).for_each(|(row, pixels)| row[x..x + SIDE].copy_from_slice(pixels));
            }
            // The picture ends within this stamp.
            _ => {
                for (row, pixels) in self.rows[y..].iter_mut().zip(pixels) {
                    row[x..].iter_mut().zip(pixels).for_each(|(to, from)| *to = *from);
                }
            }
        }
    }
}
