//! Pictures of 8-bit pixels: textures on the way in, frames on the way out.

/// The longest side of a picture or a texture, in pixels.
pub const MAX_SIDE: u32 = 16_384;

/// RGBA pixels with straight alpha, row by row from the top left. Each side is from 1 to [`MAX_SIDE`].
#[derive(Clone, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    bytes: Vec<u8>,
    /// How many of those come before the first pixel.
    start: usize,
}

impl Image {
    /// `None` if a side is out of range or `bytes` does not hold four for each pixel.
    pub fn new(width: u32, height: u32, bytes: Vec<u8>) -> Option<Self> {
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        (fits && bytes.len() == 4 * width as usize * height as usize).then_some(Self { width, height, bytes, start: 0 })
    }

    /// A transparent picture, with its sides held to the valid range.
    pub fn blank(width: u32, height: u32) -> Self {
        let [width, height] = [width, height].map(|side| side.clamp(1, MAX_SIDE));
        // Tiles then begin on cache lines, in a picture of the usual widths.
        const LINE: usize = 64;
        let length = 4 * width as usize * height as usize;
        let mut bytes = vec![0_u8; length + LINE];
        let start = bytes.as_ptr().addr().wrapping_neg() % LINE;
        bytes.truncate(start + length);
        Self { width, height, bytes, start }
    }

    /// Pixels in a row.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// All the pixels.
    #[inline]
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.bytes[self.start..].as_chunks().0
    }

    /// All the pixels, to draw on.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        self.bytes[self.start..].as_chunks_mut().0
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && self.pixels() == other.pixels()
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}
