//! Rasterization of lines and points as screen-space capsules.
//!
//! A stroke (a line or a point) covers every sample within some radius of a segment, which for a point has no length.
//! So caps and joins are round, and nothing is turned into triangles.

use fearless_simd_macros::simd;
use stenope_core::glam::{Vec2, Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};

use crate::draw::{DEPTH_BIAS, Draw};
use crate::framebuffer::sample_block::SampleSink;
use crate::geometry::clip::{self, GUARD_BAND};
use crate::geometry::setup::{corner_indices, to_clip};
use crate::layout::{Rect, STAMP_SIZE, STAMPS_ACROSS, SUBPIXELS, TILE_SIZE, lane_pixels};
use crate::view::View;

/// A line or a point on the image.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stroke {
    /// The end points, in pixels from the top left.
    ends: [Vec2; 2],
    depths: [f32; 2],
    radius: f32,
}

impl Stroke {
    /// The depth of the nearer end.
    #[inline(always)]
    pub(crate) fn nearest(&self) -> f32 {
        self.depths[0].at_least(self.depths[1])
    }

    /// The stroke's bounding box, in pixels.
    #[inline(always)]
    pub(crate) fn pixels(&self) -> Rect {
        let [from, to] = self.ends;
        // Truncation differs from the floor only outside the image.
        Rect {
            min: (from.min(to) - self.radius).to_array().map(|at| at as i32),
            max: (from.max(to) + self.radius).to_array().map(|at| at as i32),
        }
    }

    /// Whether the stroke passes wholly to one side of the tile that starts at this pixel.
    #[inline]
    pub(crate) fn misses_tile(&self, tile: [i32; 2]) -> bool {
        let half = TILE_SIZE as f32 / 2.0;
        let across = (self.ends[1] - self.ends[0]).perp();
        let middle = Vec2::from(tile.map(|at| at as f32 + half));
        across.dot(middle - self.ends[0]).abs() > across.abs().element_sum() * (half + self.radius)
    }

    /// Sends the samples of the tile that the stroke covers to the sink.
    #[simd]
    pub(crate) fn rasterize<S: Simd>(&self, simd: S, view: &View, id: i32, tile: Rect, sink: &mut impl SampleSink) {
        let stamps = self.pixels().intersect(tile).relative_to(tile.min).cells(STAMP_SIZE);
        if stamps.is_empty() {
            return;
        }
        let start = self.ends[0] - Vec2::from(tile.min.map(|at| at as f32));
        let along = self.ends[1] - self.ends[0];
        let axis = Segment { along, inverse: along / along.length_squared().at_least(1e-12) };
        let radius_squared = self.radius * self.radius;
        let reach = self.radius + 0.75 * STAMP_SIZE as f32;
        let is_point = along == Vec2::ZERO;
        let bias_per_radius = view.depth_per_pixel(self.depths[0].at_most(self.depths[1])) * self.radius;
        let first = self.depths[0] + bias_per_radius * DEPTH_BIAS;
        let rise = self.depths[1] - self.depths[0];
        let bias_falloff = bias_per_radius / radius_squared;

        let [x, y] = lane_pixels(simd);
        let (x, y) = (x.to_float::<F<S>>() - start.x, y.to_float::<F<S>>() - start.y);
        let middles = (lane_indices(simd) * STAMP_SIZE + STAMP_SIZE / 2).to_float::<F<S>>() - start.x;
        let offsets = view.samples.offsets();
        for row in stamps.min[1]..stamps.max[1] + 1 {
            let mut columns = (2 << stamps.max[0]) - (1 << stamps.min[0]);
            if stamps.max[0] - stamps.min[0] > 1 {
                let middle = F::splat(simd, (row * STAMP_SIZE + STAMP_SIZE / 2) as f32 - start.y);
                columns &= axis.nearest(middles, middle).1.simd_lt(reach * reach).to_bitmask();
            }
            for column in set_bits(columns) {
                let first_block = (row as usize * STAMPS_ACROSS + column) * offsets.len();
                for (sample, offset) in offsets.iter().enumerate() {
                    let corner = [column as i32, row];
                    let [dx, dy] = unroll!(i in [0, 1] => {
                        (corner[i] * STAMP_SIZE * SUBPIXELS + offset[i]) as f32 / SUBPIXELS as f32
                    });
                    let (t, distance_squared) = if is_point {
                        (F::splat(simd, 0.0), square(x + dx) + square(y + dy))
                    } else {
                        axis.nearest(x + dx, y + dy)
                    };
                    let depth = t * rise + first - distance_squared * bias_falloff;
                    sink.write(first_block + sample, distance_squared.simd_lt(radius_squared), depth.bitcast(), id);
                }
            }
        }
    }
}

/// A segment from the origin.
struct Segment {
    along: Vec2,
    /// `along`, over its squared length.
    inverse: Vec2,
}

impl Segment {
    /// The parameter of the segment's point nearest to (x, y), from 0 to 1, and the squared distance to that point.
    #[inline(always)]
    fn nearest<S: Simd>(&self, x: F<S>, y: F<S>) -> (F<S>, F<S>) {
        let t = (x * self.inverse.x + y * self.inverse.y).between(0.0, 1.0);
        (t, square(x - t * self.along.x) + square(y - t * self.along.y))
    }
}

/// Projects the first `count` lines or points. Returns them, and a mask of the lanes that may touch `within`.
#[simd]
pub(crate) fn project<S: Simd>(
    primitives: I<S>,
    count: usize,
    view: &View,
    draw: &Draw,
    within: Rect,
) -> ([Stroke; LANES], u64) {
    let indices = corner_indices(draw.mesh, primitives);
    let ends =
        unroll!(end in [0, 1] => to_clip(&draw.to_clip, V3::truncate(gather_rows(&draw.mesh.positions, indices[end]))));
    let mut is_inside = Mask::splat(primitives.simd, true);
    let screen = unroll!(end in [ends[0], ends[1]] => {
        let [x, y, z, w] = end;
        is_inside &= z.simd_le(w) & x.abs().at_least(y.abs()).simd_lt(w * GUARD_BAND) & w.simd_lt(f32::INFINITY);
        to_screen(end, view)
    });
    let mut strokes = [Stroke::default(); LANES];
    let mut shown = 0;
    let is_inside = is_inside.to_bitmask();
    for (lane, stroke) in strokes.iter_mut().enumerate().take(count) {
        let mut on_screen = unroll!(end in [0, 1] => Vec3::from(unroll!(i in [0, 1, 2] => screen[end][i][lane])));
        if is_inside >> lane & 1 == 0 {
            let ends = unroll!(end in [0, 1] => Vec4::from(unroll!(i in [0, 1, 2, 3] => ends[end][i][lane])));
            let Some(clipped) = clip_to_guard_band(ends, view) else { continue };
            on_screen = clipped;
        }
        let [from, to] = on_screen;
        *stroke = Stroke {
            ends: [from.truncate(), to.truncate()],
            depths: [from.z, to.z],
            radius: draw.stroke_width.radius(from.z),
        };
        shown |= 1 << lane;
    }
    // A stroke that needed no clipping is tested against `within` here, sixteen at once.
    let radius = (screen[0][2] * draw.stroke_width.perspective)
        .between(draw.stroke_width.min_radius, draw.stroke_width.max_radius);
    let [beside, above_or_below] = unroll!(i in [0, 1] => {
        let (low, high) = (screen[0][i].at_most(screen[1][i]) - radius, screen[0][i].at_least(screen[1][i]) + radius);
        low.simd_ge((within.max[i] + 1) as f32) | high.simd_lt(within.min[i] as f32)
    });
    shown &= !((beside | above_or_below).to_bitmask() & is_inside);
    for lane in set_bits(shown & !is_inside) {
        shown ^= u64::from(strokes[lane].pixels().intersect(within).is_empty()) << lane;
    }
    (strokes, shown)
}

/// Takes points from clip space to pixels from the top left, and their depths.
#[inline(always)]
fn to_screen<S: Simd>([x, y, z, w]: [F<S>; 4], view: &View) -> [F<S>; 3] {
    let inverse_w = 1.0 / w;
    let [x, y] = unroll!(i in [0, 1] => ([x, y][i] * inverse_w + view.centre[i] as f32) * (1.0 / SUBPIXELS as f32));
    [x, y, z * inverse_w]
}

/// Clips a segment in clip space to the near plane and the guard band, and gives what is left as [`to_screen`] does.
#[cold]
fn clip_to_guard_band(ends: [Vec4; 2], view: &View) -> Option<[Vec3; 2]> {
    let clipped = clip::CLIP_PLANES.into_iter().try_fold(ends.map(Vec4::as_dvec4), clip::clip_segment)?;
    let lanes = clipped.map(|end| end.as_vec4().to_array().map(|value| F::splat(narrowest(), value)));
    let on_screen = lanes.map(|end| Vec3::from(to_screen(end, view).map(|value| value[0])));
    on_screen.iter().all(|end| end.is_finite()).then_some(on_screen)
}
