//! An entry in a tile's list, and the order in which entries are drawn.

/// The primitives of one cluster that may touch one tile.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BinEntry {
    pub(crate) instance: u32,
    /// The index in the mesh of the cluster's first primitive.
    pub(crate) first: u32,
    /// Bit `i` is set if the entry includes primitive `first + i`.
    pub(crate) primitive_mask: u64,
    /// The float bits of a depth that no included primitive is nearer than.
    pub(crate) nearest: i32,
    /// The bounding box within the tile, in stamps: left, top, right and bottom, all inclusive.
    pub(crate) stamps: [u8; 4],
    /// Whether the primitives are alpha-blended, and so drawn after all others.
    pub(super) blended: bool,
    pub(super) tile: u32,
}

impl BinEntry {
    /// A key whose ascending order is the drawing order. `index` breaks ties, and finds the entry again.
    ///
    /// ```text
    /// bits  63        62..32           31..0
    ///     | blended | inverted depth | index |
    /// ```
    #[inline]
    pub(super) fn sort_key(&self, index: u64) -> u64 {
        debug_assert!(index >> 32 == 0);
        u64::from(self.blended) << 63 | ((!self.nearest & i32::MAX) as u64) << 32 | index
    }
}
