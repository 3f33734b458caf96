//! Numbers for distinct values: what turns loose corners into shared vertices.
//!
//! Neighbours in a file mostly share their vertices, so each chunk is welded first in a table that fits the cache,
//! and only what is left goes through the large one.

use std::hash::{BuildHasher, RandomState};

use rayon::prelude::*;

const KEYS_PER_CHUNK: usize = 1 << 16;

/// Some keys, with each distinct one stored once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Welded<const N: usize> {
    /// In the order of their first appearance.
    pub keys: Vec<[u32; N]>,
    /// Where each of the original keys is among them.
    pub indices: Vec<u32>,
}

/// Welds the keys `key(0)` to `key(count - 1)`. `count` must be below 2³².
pub fn weld<const N: usize>(count: usize, key: impl Fn(usize) -> [u32; N] + Sync) -> Welded<N> {
    // The result does not depend on the seed. It only keeps a file from making its keys collide.
    let seed = RandomState::new().hash_one(count);
    let mut indices = vec![0; count];
    let weld_chunk = |(chunk, indices): (usize, &mut [u32])| {
        let mut table = Table::new(indices.len(), seed);
        indices.iter_mut().zip(chunk * KEYS_PER_CHUNK..).for_each(|(index, i)| *index = table.number(key(i)));
        table.keys.to_vec()
    };
    let mut chunks: Vec<_> = indices.par_chunks_mut(KEYS_PER_CHUNK).enumerate().map(weld_chunk).collect();
    if chunks.len() <= 1 {
        return Welded { keys: chunks.pop().unwrap_or_default(), indices };
    }
    let mut table = Table::new(chunks.iter().map(Vec::len).sum(), seed);
    let numbers: Vec<Vec<u32>> = chunks.into_iter().map(|keys| table.number_all(&keys)).collect();
    indices.par_chunks_mut(KEYS_PER_CHUNK).zip(numbers).for_each(|(indices, numbers)| {
        indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
    });
    Welded { keys: table.keys, indices }
}

/// A key that is the same for equal coordinates, 0 and −0 included.
#[inline]
pub fn position_key(position: [f32; 3]) -> [u32; 3] {
    position.map(|x| (x + 0.0).to_bits())
}

/// An open-addressed hash table that never grows.
struct Table<const N: usize> {
    /// A key's number plus one, or zero where there is none.
    slots: Vec<u32>,
    keys: Vec<[u32; N]>,
    seed: u64,
}

impl<const N: usize> Table<N> {
    fn new(capacity: usize, seed: u64) -> Self {
        Self { slots: vec![0; 2 * capacity], keys: Vec::with_capacity(capacity), seed }
    }

    #[inline(always)]
    fn home(&self, key: [u32; N]) -> usize {
        const GOLDEN_RATIO: u128 = 0x9E37_79B9_7F4A_7C15;
        let mix = |hash: u64, pair: &[u32]| {
            let word = pair.iter().fold(0, |word, &half| word << 32 | u64::from(half));
            let product = u128::from(hash ^ word) * GOLDEN_RATIO;
            product as u64 ^ (product >> 64) as u64
        };
        let hash = key.chunks(2).fold(self.seed, mix).wrapping_mul(GOLDEN_RATIO as u64);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn number(&mut self, key: [u32; N]) -> u32 {
        let mut slot = self.home(key);
        loop {
            match self.slots[slot].checked_sub(1) {
                Some(number) if self.keys[number as usize] == key => return number,
                Some(_) => slot = if slot + 1 < self.slots.len() { slot + 1 } else { 0 },
                None => {
                    self.keys.push(key);
                    self.slots[slot] = self.keys.len() as u32;
                    return self.slots[slot] - 1;
                }
            }
        }
    }

    fn number_all(&mut self, keys: &[[u32; N]]) -> Vec<u32> {
        keys.iter().map(|&key| self.number(key)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_numbered_by_first_appearance_across_chunks() {
        const DISTINCT: usize = KEYS_PER_CHUNK + 17;
        let key = |i: usize| [7, !(i % DISTINCT) as u32, 7];
        let welded = weld(3 * KEYS_PER_CHUNK, key);
        assert!(welded.keys.into_iter().eq((0..DISTINCT).map(key)));
        assert!(welded.indices.into_iter().eq((0..3 * KEYS_PER_CHUNK).map(|i| (i % DISTINCT) as u32)));
    }

    #[test]
    fn the_two_zeros_are_one_place() {
        assert_eq!(weld(2, |i| position_key([[0.0, -0.0][i]; 3])).indices, [0, 0]);
    }
}
