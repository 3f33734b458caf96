//! Arrays that are read in parallel pieces.

use rayon::prelude::*;

/// How many rows of a file one thread reads at a time.
pub(crate) const ROWS_PER_BLOCK: usize = 1 << 14;

/// A list that takes no memory while all its values are the same, as most things said of each face are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column<T> {
    len: usize,
    first: T,
    /// Empty, or all the values.
    values: Vec<T>,
}

impl<T: Copy + Default + PartialEq + Send + Sync> Column<T> {
    pub(crate) fn repeat(value: T, len: usize) -> Self {
        Self { len, first: value, values: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The value that all entries have, if there is one.
    pub(crate) fn constant(&self) -> Option<T> {
        self.values.is_empty().then_some(self.first)
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> T {
        self.values.get(index).copied().unwrap_or(self.first)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len).map(|index| self.get(index))
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        if !self.values.is_empty() {
            self.values.push(value);
        } else if self.len == 0 {
            self.first = value;
        } else if value != self.first {
            self.values.resize(self.len, self.first);
            self.values.push(value);
        }
        self.len += 1;
    }

    /// Adds `count` copies of a value.
    #[inline(always)]
    pub(crate) fn push_many(&mut self, value: T, count: usize) {
        if count > 0 {
            self.push(value);
            self.len += count - 1;
            if !self.values.is_empty() {
                self.values.resize(self.len, value);
            }
        }
    }

    pub(crate) fn join(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::default();
        for piece in pieces {
            match piece.constant() {
                Some(value) => whole.push_many(value, piece.len),
                None => piece.values.into_iter().for_each(|value| whole.push(value)),
            }
        }
        whole
    }
}

impl<T: Copy + Default + PartialEq + Send + Sync> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut column = Self::default();
        values.into_iter().for_each(|value| column.push(value));
        column
    }
}

/// Splits the first `count` values off for one piece to fill, or none from an array that is not in use.
pub(crate) fn share<'a, T>(values: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    values.split_off_mut(..count).unwrap_or_default()
}

/// Joins pieces on all threads, which then share the cost of touching fresh memory.
pub(crate) fn concat<T: Copy + Default + Send + Sync>(pieces: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let pieces: Vec<Vec<T>> = pieces.into_iter().collect();
    let mut whole = vec![T::default(); pieces.iter().map(Vec::len).sum()];
    let mut rest = &mut whole[..];
    let shares: Vec<&mut [T]> = pieces.iter().map(|piece| share(&mut rest, piece.len())).collect();
    shares.into_par_iter().zip(pieces).for_each(|(share, piece)| share.copy_from_slice(&piece));
    whole
}

/// The results of parallel work, or the error that comes first in the file, whichever thread met it first.
///
/// Work after an error is dropped: each error counts the lines before it, so a file full of them would take ages.
pub(crate) fn in_order<T: Send, E: Send>(
    results: impl IndexedParallelIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, E> {
    let mut values: Vec<Option<T>> = (0..results.len()).map(|_| None).collect();
    let error = results.zip(&mut values).find_map_first(|(result, value)| result.map(|ok| *value = Some(ok)).err());
    error.map_or_else(|| Ok(values.into_iter().flatten().collect()), Err)
}
