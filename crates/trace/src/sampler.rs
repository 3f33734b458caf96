//! Random numbers that spread themselves evenly over a pixel's samples.
//!
//! Each pair is a point of Sobol's first two dimensions, with Owen's scrambling. Following Burley, every use of a pair
//! shuffles the samples and scrambles the points afresh, by hashes in which a bit depends only on those below it.
//! The numbers depend on nothing but the seed, the pixel, the sample and the use.

use stenope_core::simd::*;
use stenope_core::unroll;

#[derive(Clone, Copy)]
pub(crate) struct Sampler<S: Simd> {
    /// A hash of the seed and the pixel.
    pub(crate) key: I<S>,
    /// The sample's number, with its bits reversed.
    pub(crate) sample: I<S>,
}

impl<S: Simd> Sampler<S> {
    /// Two numbers from 0 up to 1.
    #[inline(always)]
    pub(crate) fn pair(&self, purpose: u32) -> [F<S>; 2] {
        let seed = self.key ^ purpose.wrapping_mul(0x9e37_79b9) as i32;
        let seed = (seed ^ down(seed, 16)) * 0x21f0_aaad;
        let seed = (seed ^ down(seed, 15)) * 0x735a_2d97;
        let first = scramble(self.sample, seed ^ down(seed, 15)).reverse_bits();
        // The second dimension's matrix is Pascal's triangle, which five folds apply.
        let mut second = first;
        for (shift, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)] {
            second ^= down(second, shift) & mask;
        }
        unroll!(pair in [(first, 11), (second, 21)] => {
            let bits = scramble(pair.0, down(seed, pair.1) ^ (seed << (32 - pair.1))).reverse_bits();
            down(bits, 8).to_float::<F<S>>() * (1.0 / (1 << 24) as f32)
        })
    }
}

#[inline(always)]
fn down<S: Simd>(bits: I<S>, shift: u32) -> I<S> {
    (bits.cast_unsigned() >> shift).cast_signed()
}

/// Laine and Karras's kind of permutation, with Vegdahl's constants.
#[inline(always)]
fn scramble<S: Simd>(bits: I<S>, seed: I<S>) -> I<S> {
    let bits = ((bits ^ (bits * 0x3d20_adea)) + seed) * (down(seed, 16) | 1);
    let bits = bits ^ (bits * 0x0552_6c56);
    bits ^ (bits * 0x53a2_2864)
}
