//! Screen layout: tiles, stamps, subpixels and the MSAA sample patterns. The crate's documentation defines the terms.
//!
//! A stamp fills one SIMD vector, and so does a row of stamps. Larger tiles would overflow the 32-bit edge functions.

use stenope_core::simd::*;
use stenope_core::unroll;

/// The fractional bits of a fixed-point screen coordinate.
pub(crate) const SUBPIXEL_BITS: u32 = 8;
/// Subpixels along a pixel's side.
pub(crate) const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;
/// Pixels along a stamp's side.
pub(crate) const STAMP_SIZE: i32 = 4;
/// Pixels along a tile's side.
pub(crate) const TILE_SIZE: i32 = 64;
/// Stamps along a tile's side.
pub(crate) const STAMPS_ACROSS: usize = (TILE_SIZE / STAMP_SIZE) as usize;
/// Stamps in a tile.
pub(crate) const STAMPS_PER_TILE: usize = STAMPS_ACROSS * STAMPS_ACROSS;

/// The MSAA sample pattern: the points in each pixel that are tested for coverage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    /// One sample, at the pixel's centre.
    One,
    /// Direct3D's standard pattern.
    #[default]
    Four,
    /// Direct3D's standard pattern, moved by 1/32 pixel so that its mean is the centre.
    Sixteen,
}

impl Samples {
    /// The sample positions, in subpixels from the pixel's top left corner.
    #[inline]
    pub const fn offsets(self) -> &'static [[i32; 2]] {
        match self {
            Self::One => &[[128, 128]],
            Self::Four => &[[96, 32], [224, 96], [32, 160], [160, 224]],
            #[rustfmt::skip]
            Self::Sixteen => &[
                [152, 152], [120, 88], [88, 168], [200, 120], [56, 104], [168, 216], [216, 184], [184, 56],
                [104, 232], [136, 24], [72, 40], [40, 200], [8, 136], [248, 72], [232, 248], [24, 8],
            ],
        }
    }

    /// The pattern with `N` samples.
    pub(crate) const fn of<const N: usize>() -> Self {
        match N {
            1 => Self::One,
            4 => Self::Four,
            _ => Self::Sixteen,
        }
    }

    /// The least distance from a sample to a side of its pixel, in subpixels.
    #[inline]
    pub(crate) const fn inset(self) -> i32 {
        SUBPIXELS / 2 / self.offsets().len() as i32
    }
}

/// A rectangle of pixels, stamps or tiles. Both bounds are inclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rect {
    pub(crate) min: [i32; 2],
    pub(crate) max: [i32; 2],
}

impl Rect {
    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.min[0] > self.max[0] || self.min[1] > self.max[1]
    }

    #[inline(always)]
    pub(crate) fn area(self) -> i32 {
        (self.max[0] - self.min[0] + 1) * (self.max[1] - self.min[1] + 1)
    }

    pub(crate) fn size(self) -> [u32; 2] {
        [0, 1].map(|i| (self.max[i] - self.min[i] + 1) as u32)
    }

    /// The rectangle with a margin added on every side.
    pub(crate) fn grown(self, margin: i32) -> Self {
        Self { min: self.min.map(|at| at - margin), max: self.max.map(|at| at + margin) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: [0, 1].map(|i| self.min[i].min(other.min[i])), max: [0, 1].map(|i| self.max[i].max(other.max[i])) }
    }

    #[inline(always)]
    pub(crate) fn intersect(self, other: Self) -> Self {
        Self {
            min: unroll!(i in [0, 1] => self.min[i].max(other.min[i])),
            max: unroll!(i in [0, 1] => self.max[i].min(other.max[i])),
        }
    }

    /// The cells that the rectangle touches, in a grid whose cell size is a power of two.
    #[inline(always)]
    pub(crate) fn cells(self, side: i32) -> Self {
        Self {
            min: unroll!(i in [0, 1] => self.min[i] >> side.ilog2()),
            max: unroll!(i in [0, 1] => self.max[i] >> side.ilog2()),
        }
    }

    /// The rectangle in coordinates that start at `origin`.
    #[inline(always)]
    pub(crate) fn relative_to(self, origin: [i32; 2]) -> Self {
        Self {
            min: unroll!(i in [0, 1] => self.min[i] - origin[i]),
            max: unroll!(i in [0, 1] => self.max[i] - origin[i]),
        }
    }

    /// The column and the row of the last stamp that holds these pixels, which start at a tile's corner.
    #[inline(always)]
    pub(crate) fn last_stamp(self) -> [usize; 2] {
        unroll!(i in [0, 1] => ((self.max[i] - self.min[i]) / STAMP_SIZE) as usize)
    }

    /// The indices of the stamps that hold these pixels, which start at a tile's corner.
    #[inline(always)]
    pub(crate) fn stamps(self) -> impl Iterator<Item = usize> + use<> {
        let [right, bottom] = self.last_stamp();
        (0..(bottom + 1) * STAMPS_ACROSS).filter(move |stamp| stamp % STAMPS_ACROSS <= right)
    }

    /// The pixels of the tile in this column and row, whether or not the image reaches that far.
    #[inline(always)]
    pub(crate) fn tile(place: [i32; 2]) -> Self {
        Self { min: place.map(|at| at * TILE_SIZE), max: place.map(|at| at * TILE_SIZE + TILE_SIZE - 1) }
    }
}

/// The column and the row of each lane within a stamp.
#[inline(always)]
pub(crate) fn lane_pixels<S: Simd>(simd: S) -> [I<S>; 2] {
    [lane_indices(simd) & (STAMP_SIZE - 1), lane_indices(simd) >> STAMP_SIZE.ilog2()]
}

/// The centres of a stamp's pixels, in a tile whose top left corner is at `origin`.
#[inline(always)]
pub(crate) fn pixel_centres<S: Simd>(simd: S, origin: [f32; 2], stamp: usize) -> [F<S>; 2] {
    let pixels = stamp_pixels(simd, stamp);
    unroll!(i in [0, 1] => pixels[i] + (0.5 + origin[i]))
}

/// The column and the row of each lane of a stamp, within its tile.
#[inline(always)]
pub(crate) fn stamp_pixels<S: Simd>(simd: S, stamp: usize) -> [F<S>; 2] {
    const STARTS: [f32; STAMPS_ACROSS] = [0., 4., 8., 12., 16., 20., 24., 28., 32., 36., 40., 44., 48., 52., 56., 60.];
    let corner = [stamp, stamp / STAMPS_ACROSS];
    unroll!(i in [0, 1] => lane_pixels(simd)[i].to_float::<F<S>>() + STARTS[corner[i] % STAMPS_ACROSS])
}

/// One value for each pixel of a stamp, on a cache line of its own.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct StampValues<T>(pub(crate) [T; LANES]);
