//! Rasterization: the samples of a tile that each primitive covers, and their depths.
//!
//! Triangles take one of three paths by their size: `micro`, `small` or `large`. All three find the same coverage.

mod large;
pub(crate) mod lines;
mod micro;
mod small;

use fearless_simd_macros::simd;
use stenope_core::Topology;
use stenope_core::simd::*;

use self::small::{SizeClasses, SmallTriangles};
use crate::draw::Draw;
use crate::framebuffer::sample_block::SampleSink;
use crate::geometry::clip::{self, Triangle};
use crate::geometry::setup::TrianglePacket;
use crate::layout::{Rect, Samples};
use crate::view::View;

/// Sends the sink the samples that the first `count` primitives cover. Returns the lanes that may have covered any.
#[inline(always)]
pub(crate) fn rasterize<S: Simd>(
    primitives: I<S>,
    count: usize,
    view: &View,
    draw: &Draw,
    tile: Rect,
    sink: &mut impl SampleSink,
) -> u64 {
    let simd = primitives.simd;
    let ids = primitives + draw.ids.start;
    if draw.mesh.topology != Topology::Triangles {
        let (strokes, shown) = lines::project(primitives, count, view, draw, tile);
        set_bits(shown).for_each(|lane| strokes[lane].rasterize(simd, view, ids[lane], tile, sink));
        return shown;
    }
    let packet = TrianglePacket::new(view, draw, primitives, count, tile);
    match view.samples {
        _ if packet.unclipped | packet.needs_clip == 0 => {}
        Samples::One => rasterize_triangles::<S, _, 1>(simd, view, draw, &packet, ids, tile, sink),
        Samples::Four => rasterize_triangles::<S, _, 4>(simd, view, draw, &packet, ids, tile, sink),
        Samples::Sixteen => rasterize_triangles::<S, _, 16>(simd, view, draw, &packet, ids, tile, sink),
    }
    packet.unclipped | packet.needs_clip
}

#[simd]
#[inline(never)]
fn rasterize_triangles<S: Simd, K: SampleSink, const N: usize>(
    simd: S,
    view: &View,
    draw: &Draw,
    packet: &TrianglePacket<S>,
    ids: I<S>,
    tile: Rect,
    sink: &mut K,
) {
    let classes = SizeClasses::new(packet, draw);
    if classes.small != 0 {
        let small = SmallTriangles::<S, N>::new(packet, &classes, ids, tile);
        let mut lanes = classes.small;
        if const { K::IS_OPAQUE && N <= micro::MAX_SAMPLES }
            && let Some(opaque) = sink.as_opaque()
        {
            lanes = small.rasterize_micro(lanes, opaque);
        }
        if lanes != 0 {
            small.rasterize(lanes, sink);
        }
    }
    for lane in set_bits(classes.large) {
        if let Some(triangle) = Triangle::new(draw, packet.vertices(lane)) {
            large::rasterize::<S, N>(simd, &triangle, ids[lane], tile, sink);
        }
    }
    for lane in set_bits(packet.needs_clip) {
        for piece in clip::project(view, draw, (ids[lane] - draw.ids.start) as usize) {
            large::rasterize::<S, N>(simd, &piece, ids[lane], tile, sink);
        }
    }
}
