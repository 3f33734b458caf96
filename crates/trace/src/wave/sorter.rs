//! Rays, by the sort of surface that they met.

use stenope_core::simd::LANES;

#[derive(Default)]
pub(super) struct Sorter {
    piles: Vec<Vec<u16>>,
    in_use: Vec<usize>,
}

impl Sorter {
    #[inline(always)]
    pub(super) fn push(&mut self, sort: u32, index: u16) {
        if self.piles.get(sort as usize).is_none_or(Vec::is_empty) {
            self.piles.resize(self.piles.len().max(sort as usize + 1), Vec::new());
            self.in_use.push(sort as usize);
        }
        self.piles[sort as usize].push(index);
    }

    /// Hands over all of them, up to a vector of one sort at a time.
    #[inline]
    pub(super) fn drain(&mut self, mut take: impl FnMut(usize, &[u16])) {
        for sort in self.in_use.drain(..) {
            self.piles[sort].chunks(LANES).for_each(|some| take(sort, some));
            self.piles[sort].clear();
        }
    }
}
