//! The classic die's fragment shader: a pip's colour within one of a face's circles, and the lit colour elsewhere.

use std::sync::Arc;

use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};
use stenope_shade::{FragmentPacket, FragmentShader};

const RADIUS: f32 = 0.09;
const GREY: f32 = 0.05;
/// The centres of the pips on each face of [`FACES`](crate::classic::FACES), from the face's top left corner.
const PIPS: [&[[f32; 2]]; 6] = [
    &[[0.5, 0.5]],
    &[[0.25, 0.2], [0.25, 0.5], [0.25, 0.8], [0.75, 0.2], [0.75, 0.5], [0.75, 0.8]],
    &[[0.25, 0.25], [0.75, 0.75]],
    &[[0.25, 0.25], [0.25, 0.75], [0.5, 0.5], [0.75, 0.25], [0.75, 0.75]],
    &[[0.25, 0.25], [0.5, 0.5], [0.75, 0.75]],
    &[[0.25, 0.25], [0.25, 0.75], [0.75, 0.25], [0.75, 0.75]],
];

/// The shader, with sharp or with anti-aliased rims.
pub fn shader(is_smooth: bool) -> FragmentShader {
    let (level, rim_pixels) = (widest(), if is_smooth { 0.7 } else { 0.0 });
    FragmentShader(Arc::new(move |packet| dispatch!(level, simd => shade(simd, packet, rim_pixels))))
}

#[inline(always)]
fn shade<S: Simd>(simd: S, packet: &mut FragmentPacket, rim_pixels: f32) {
    let [[u, v], across, down] =
        unroll!(i in [0, 1, 2] => unroll!(axis in [0, 1] => F::simd_from(simd, packet.uv[i][axis])));
    let faces = round_to_int(u.between(0.0, 5.0).floor());
    let mut nearest = F::splat(simd, 1.0);
    for face in faces.reduce_min()..faces.reduce_max() + 1 {
        for &[x, y] in PIPS[face as usize] {
            let distance_squared = square(u - face as f32 - x) + square(v - y);
            nearest = faces.simd_eq(face).select(distance_squared.at_most(nearest), nearest);
        }
    }
    // Near a pip's rim, this approximates the signed distance from it.
    let outside = (nearest - RADIUS * RADIUS) * (0.5 / RADIUS);
    let rim = (across[0].abs() + down[0].abs()).at_least(across[1].abs() + down[1].abs()) * rim_pixels;
    let share = (outside / rim.between(1e-9, RADIUS) + 0.5).between(0.0, 1.0);
    for channel in &mut packet.color {
        (F::simd_from(simd, *channel) * share + (1.0 - share) * GREY).store_array(channel);
    }
}
