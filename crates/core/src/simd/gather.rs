//! Loads from a different place for each lane. Plain loads and shuffles beat the gather instructions on AMD,
//! and most targets have none.

use fearless_simd::{f32x4, i32x4, u64x2};

use super::{Bytes, F, I, Simd, SimdBase, SimdCombine, SimdFrom};
use crate::unroll;

/// `words[index]` for each lane.
#[inline(always)]
pub fn gather<S: Simd>(words: &[[u8; 4]], indices: I<S>) -> I<S> {
    let at = indices.to_array();
    let words = unroll!(lane in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] => {
        i32::from_le_bytes(words[at[lane] as u32 as usize])
    });
    I::simd_from(indices.simd, words)
}

/// `words[index]` and `words[index + 1]` for each lane.
#[inline(always)]
pub fn gather_pairs<S: Simd>(words: &[[u8; 4]], indices: I<S>) -> [I<S>; 2] {
    let at = indices.to_array();
    let quarters = unroll!(quarter in [0, 4, 8, 12] => {
        let [low, high] = unroll!(half in [0, 2] => {
            let pairs = unroll!(lane in [0, 1] => {
                let index = at[quarter + half + lane] as u32 as usize;
                bytemuck::pod_read_unaligned::<u64>(words[index..index + 2].as_flattened())
            });
            u64x2::simd_from(indices.simd, pairs).bitcast::<i32x4<S>>()
        });
        [low.unzip_low(high), low.unzip_high(high)]
    });
    unroll!(i in [0, 1] => quarters[0][i].combine(quarters[1][i]).combine(quarters[2][i].combine(quarters[3][i])))
}

/// `rows[index]` for each lane, turned so that each vector holds one component. Components past `N` mean nothing.
#[inline(always)]
pub fn gather_rows<S: Simd, const N: usize>(simd: S, rows: &[[f32; N]], indices: &[u32; 16]) -> [F<S>; 4] {
    let values = rows.as_flattened();
    let quarters = unroll!(quarter in [0, 4, 8, 12] => {
        let [a, b, c, d] = unroll!(lane in [0, 1, 2, 3] => {
            let start = indices[quarter + lane] as usize * N;
            // One wide load reaches into the next row, which the last row does not have.
            f32x4::simd_from(simd, match values.get(start..start + 4) {
                Some(&[x, y, z, w]) => [x, y, z, w],
                _ => padded(&values[start..]),
            })
        });
        let (ac, bd) = (a.interleave(c), b.interleave(d));
        let (low, high) = (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
        [low.0, low.1, high.0, high.1]
    });
    unroll!(i in [0, 1, 2, 3] => quarters[0][i].combine(quarters[1][i]).combine(quarters[2][i].combine(quarters[3][i])))
}

#[inline(always)]
fn padded(values: &[f32]) -> [f32; 4] {
    [values[0], values[1], values.get(2).copied().unwrap_or(0.0), 0.0]
}
