//! Numbers for distinct values: what turns loose corners into shared vertices.
//!
//! Neighbours in a file mostly share their vertices, so each chunk is welded first in a table that fits the cache,
//! and what is left is dealt by hash into shards, whose tables fit it too.

use std::hash::{BuildHasher, RandomState};

use rayon::prelude::*;

const KEYS_PER_CHUNK: usize = 1 << 16;
/// So many are hashed before any is looked up, since each lookup ends at a branch that is hard to predict.
const KEYS_AHEAD: usize = 64;
const SHARDS: usize = 64;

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
        let mut ahead = [([0; N], 0); KEYS_AHEAD];
        for (indices, first) in indices.chunks_mut(KEYS_AHEAD).zip((chunk * KEYS_PER_CHUNK..).step_by(KEYS_AHEAD)) {
            for (ahead, i) in ahead.iter_mut().zip(first..first + indices.len()) {
                let key = key(i);
                *ahead = (key, table.slot(key));
            }
            indices.iter_mut().zip(&ahead).for_each(|(index, &(key, slot))| *index = table.number(key, slot));
        }
        table.keys.to_vec()
    };
    let mut chunks: Vec<_> = indices.par_chunks_mut(KEYS_PER_CHUNK).enumerate().map(weld_chunk).collect();
    if chunks.len() <= 1 {
        return Welded { keys: chunks.pop().unwrap_or_default(), indices };
    }
    let (keys, numbers) = merge(&chunks, seed);
    indices.par_chunks_mut(KEYS_PER_CHUNK).zip(numbers).for_each(|(indices, numbers)| {
        indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
    });
    Welded { keys, indices }
}

/// A chunk, and a place among its distinct keys.
type Place = [u16; 2];

/// The distinct keys of all chunks, and where each chunk's keys are among them.
fn merge<const N: usize>(chunks: &[Vec<[u32; N]>], seed: u64) -> (Vec<[u32; N]>, Vec<Vec<u32>>) {
    let deal = |keys: &Vec<[u32; N]>| {
        let mut shards: [Vec<u16>; SHARDS] = std::array::from_fn(|_| Vec::with_capacity(keys.len() / SHARDS * 5 / 4));
        keys.iter().enumerate().for_each(|(i, &key)| shards[scale(hash(key, !seed), SHARDS)].push(i as u16));
        shards
    };
    let dealt: Vec<_> = chunks.par_iter().map(deal).collect();
    let repeats_in = |shard: usize| {
        let mut table = Table::new(dealt.iter().map(|shards| shards[shard].len()).sum(), seed);
        let (mut firsts, mut repeats) = (Vec::<Place>::new(), Vec::new());
        for (chunk, (keys, shards)) in chunks.iter().zip(&dealt).enumerate() {
            // Fetched ahead of the probing, whose branches would make these cache misses wait for each other.
            let members: Vec<_> = shards[shard].iter().map(|&i| (keys[usize::from(i)], [chunk as u16, i])).collect();
            for (key, place) in members {
                match firsts.get(table.number(key, table.slot(key)) as usize) {
                    Some(&first) => repeats.push((place, first)),
                    None => firsts.push(place),
                }
            }
        }
        repeats
    };
    let mut repeats: Vec<(Place, Place)> = (0..SHARDS).into_par_iter().flat_map_iter(repeats_in).collect();
    repeats.par_sort_unstable();

    let mut distinct = Vec::with_capacity(chunks.iter().map(Vec::len).sum::<usize>() - repeats.len());
    let (mut numbers, mut repeats) = (Vec::<Vec<u32>>::new(), repeats.into_iter().peekable());
    for (chunk, keys) in chunks.iter().enumerate() {
        let number = |(i, &key)| match repeats.next_if(|&(place, _)| place == [chunk as u16, i as u16]) {
            Some((_, [chunk, i])) => numbers[usize::from(chunk)][usize::from(i)],
            None => {
                distinct.push(key);
                distinct.len() as u32 - 1
            }
        };
        let own = keys.iter().enumerate().map(number).collect();
        numbers.push(own);
    }
    (distinct, numbers)
}

#[inline(always)]
fn hash<const N: usize>(key: [u32; N], seed: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |hash: u64, word: u32| (hash ^ u64::from(word)).wrapping_mul(GOLDEN_RATIO).rotate_left(32);
    key.into_iter().fold(seed, mix).wrapping_mul(GOLDEN_RATIO)
}

/// A hash as a number below `count`.
#[inline(always)]
fn scale(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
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

    /// Where the search for a key starts.
    #[inline(always)]
    fn slot(&self, key: [u32; N]) -> usize {
        let slot = scale(hash(key, self.seed), self.slots.len());
        crate::simd::prefetch(self.slots.get(slot));
        slot
    }

    #[inline(always)]
    fn number(&mut self, key: [u32; N], mut slot: usize) -> u32 {
        loop {
            match self.slots[slot].checked_sub(1) {
                Some(number) if (0..N).all(|i| self.keys[number as usize][i] == key[i]) => return number,
                Some(_) => slot = if slot + 1 < self.slots.len() { slot + 1 } else { 0 },
                None => {
                    self.keys.push(key);
                    self.slots[slot] = self.keys.len() as u32;
                    return self.slots[slot] - 1;
                }
            }
        }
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
