//! One binning task: it frustum-culls clusters, and lists them or their primitives by tile.

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd_macros::simd;
use stenope_core::budget::{Reservation, checkpoint};
use stenope_core::simd::*;
use stenope_core::{Bounds, CLUSTER_SIZE, MinMax, Topology, unroll};
use stenope_shade::Opacity;

use super::entry::BinEntry;
use crate::coverage::lines;
use crate::draw::Draw;
use crate::geometry::clip::{self, GUARD_BAND, Triangle};
use crate::geometry::edge;
use crate::geometry::setup::TrianglePacket;
use crate::layout::{Rect, STAMP_SIZE, STAMPS_ACROSS, SUBPIXELS, TILE_SIZE};
use crate::view::View;

/// A cluster that touches more tiles than this is split. Projecting it this many times costs about as much as splitting
/// it.
const MAX_TILES_PER_CLUSTER: i32 = 4;

/// The state of one binning task.
pub(super) struct Binner<'a> {
    view: &'a View<'a>,
    tiles: Rect,
    entries: &'a mut Vec<BinEntry>,
    memory: &'a Reservation,
    /// For each tile, the index of its most recent entry. An index may be stale, so it is checked before use.
    latest: Vec<u32>,
}

/// The result of frustum-culling a bounding box.
enum ScreenBounds {
    Outside,
    /// The box lies within these pixels, and is no nearer than this depth.
    Within(Rect, f32),
    /// The box crosses the near plane or reaches far off the screen, so its projected corners do not bound it.
    Unknown,
}

impl<'a> Binner<'a> {
    pub(super) fn new(view: &'a View<'a>, entries: &'a mut Vec<BinEntry>, memory: &'a Reservation) -> Self {
        Self { view, tiles: view.pixels.cells(TILE_SIZE), entries, memory, latest: Vec::new() }
    }

    /// Bins the clusters whose first primitive has one of these IDs.
    #[simd]
    pub(super) fn add_clusters<S: Simd>(&mut self, simd: S, ids: Range<i32>) {
        for instance in self.view.instance_of(ids.start)..self.view.scene.instances().len() {
            let draw = Draw::new(self.view, instance);
            if draw.ids.start >= ids.end {
                break;
            }
            if !draw.passes_filter(self.view) {
                continue;
            }
            let blended = draw.opacity == Opacity::Blended;
            let cluster_at =
                |id: i32| ((id.clamp(draw.ids.start, draw.ids.end) - draw.ids.start) as usize).div_ceil(CLUSTER_SIZE);
            for cluster in cluster_at(ids.start)..cluster_at(ids.end) {
                let primitive_mask =
                    u64::MAX >> (CLUSTER_SIZE - (draw.ids.len() - cluster * CLUSTER_SIZE).min(CLUSTER_SIZE));
                let entry = BinEntry {
                    instance: instance as u32,
                    first: (cluster * CLUSTER_SIZE) as u32,
                    primitive_mask,
                    blended,
                    ..BinEntry::default()
                };
                match screen_bounds(simd, self.view, &draw, draw.mesh.cluster_bounds()[cluster]) {
                    ScreenBounds::Outside => {}
                    ScreenBounds::Within(pixels, nearest)
                        if pixels.cells(TILE_SIZE).area() <= MAX_TILES_PER_CLUSTER =>
                    {
                        self.add(entry, pixels, nearest, |_| primitive_mask);
                    }
                    _ if draw.mesh.topology == Topology::Triangles => self.split_triangles(simd, &draw, entry),
                    _ => self.split_strokes(simd, &draw, entry),
                }
            }
        }
    }

    /// Bins a cluster's triangles one by one.
    #[simd]
    fn split_triangles<S: Simd>(&mut self, simd: S, draw: &Draw, cluster: BinEntry) {
        let count = cluster.primitive_mask.count_ones() as usize;
        for start in (0..count).step_by(LANES) {
            let triangles = (lane_indices(simd) + start as i32).at_most(count as i32 - 1) + cluster.first as i32;
            let packet = TrianglePacket::new(self.view, draw, triangles, (count - start).min(LANES), self.view.pixels);
            let nearest = packet.depth[0].at_least(packet.depth[1]).at_least(packet.depth[2]);
            let unclipped = Mask::from_bitmask(simd, packet.unclipped);
            let min = unroll!(i in [0, 1] => unclipped.select(packet.first[i], I::splat(simd, i32::MAX)).reduce_min());
            let max = unroll!(i in [0, 1] => unclipped.select(packet.last[i], I::splat(simd, 0)).reduce_max());
            let is_compact =
                packet.unclipped != 0 && Rect { min, max }.cells(TILE_SIZE).area() <= MAX_TILES_PER_CLUSTER;
            if is_compact {
                let nearest = unclipped.select(nearest, F::splat(simd, 0.0)).bitcast::<I<S>>().reduce_max();
                self.add(
                    cluster,
                    Rect { min, max },
                    f32::from_bits(nearest as u32),
                    #[inline(always)]
                    |tile| {
                        let [across, down] = unroll!(i in [0, 1] => {
                            packet.first[i].simd_lt(tile[i] + TILE_SIZE) & packet.last[i].simd_ge(tile[i])
                        });
                        ((across & down).to_bitmask() & packet.unclipped) << start
                    },
                );
            }
            for lane in set_bits(if is_compact { 0 } else { packet.unclipped }) {
                let pixels = packet.pixels(lane);
                if pixels.cells(TILE_SIZE).area() <= 2 {
                    self.add(cluster, pixels, nearest[lane], |_| 1 << (start + lane));
                } else if let Some(triangle) = Triangle::new(draw, packet.vertices(lane)) {
                    self.add(cluster, pixels, nearest[lane], |tile| {
                        u64::from(!edge::misses_tile(&triangle, tile)) << (start + lane)
                    });
                }
            }
            for lane in set_bits(packet.needs_clip) {
                for piece in clip::project(self.view, draw, triangles[lane] as usize) {
                    let pixels = piece.pixels(self.view.samples).intersect(self.view.pixels);
                    let nearest =
                        piece.vertices.iter().fold(0.0, |nearest: f32, corner| corner.depth.at_least(nearest));
                    if !pixels.is_empty() {
                        self.add(cluster, pixels, nearest, |tile| {
                            u64::from(!edge::misses_tile(&piece, tile)) << (start + lane)
                        });
                    }
                }
            }
        }
    }

    /// Bins a cluster's lines or points one by one.
    #[inline(never)]
    fn split_strokes<S: Simd>(&mut self, simd: S, draw: &Draw, cluster: BinEntry) {
        let count = cluster.primitive_mask.count_ones() as usize;
        for start in (0..count).step_by(LANES) {
            let primitives = I::from_fn(simd, |lane| (cluster.first as usize + (start + lane).min(count - 1)) as i32);
            let (strokes, shown) =
                lines::project(primitives, (count - start).min(LANES), self.view, draw, self.view.pixels);
            for lane in set_bits(shown) {
                let stroke = &strokes[lane];
                let nearest = draw.stroke_width.with_depth_bias(self.view, stroke.nearest());
                let pixels = stroke.pixels().intersect(self.view.pixels);
                self.add(cluster, pixels, nearest, |tile| u64::from(!stroke.misses_tile(tile)) << (start + lane));
            }
        }
    }

    /// Adds the cluster to each tile under `pixels`, or merges it into the entry that it has there. `primitive_mask`
    /// takes a tile's first pixel, and returns the primitives that touch that tile.
    #[inline(always)]
    fn add(&mut self, entry: BinEntry, pixels: Rect, nearest: f32, primitive_mask: impl Fn([i32; 2]) -> u64) {
        debug_assert_eq!(pixels.intersect(self.view.pixels), pixels);
        self.latest.resize(self.tiles.area() as usize, 0);
        let tiles = pixels.cells(TILE_SIZE);
        let nearest = nearest.to_bits() as i32;
        for row in tiles.min[1]..=tiles.max[1] {
            for column in tiles.min[0]..=tiles.max[0] {
                let square = Rect::tile([column, row]);
                let entry = BinEntry { primitive_mask: primitive_mask(square.min), ..entry };
                if entry.primitive_mask == 0 {
                    continue;
                }
                let Rect { min, max } = pixels.intersect(square).relative_to(square.min).cells(STAMP_SIZE);
                debug_assert!((0..2).all(|i| 0 <= min[i] && min[i] <= max[i] && max[i] < STAMPS_ACROSS as i32));
                let stamps = unroll!(at in [min[0], min[1], max[0], max[1]] => at as u8);
                let tile = (row * (self.tiles.max[0] + 1) + column) as u32;
                let latest = &mut self.latest[tile as usize];
                match self.entries.get_mut(*latest as usize) {
                    Some(open) if (open.tile, open.instance, open.first) == (tile, entry.instance, entry.first) => {
                        let [left, top, right, bottom] = open.stamps;
                        open.stamps =
                            [left.min(stamps[0]), top.min(stamps[1]), right.max(stamps[2]), bottom.max(stamps[3])];
                        open.primitive_mask |= entry.primitive_mask;
                        open.nearest = open.nearest.max(nearest);
                    }
                    _ => {
                        *latest = self.entries.len() as u32;
                        if self.entries.len() == self.entries.capacity() {
                            self.grow_entries();
                        }
                        self.entries.push(BinEntry { nearest, stamps, tile, ..entry });
                    }
                }
            }
        }
    }

    /// A few large triangles can make a great many entries, so their memory is counted as it grows.
    #[cold]
    fn grow_entries(&mut self) {
        let added = (self.entries.len() / 2).max(64);
        checkpoint();
        self.memory.grow(2 * added * size_of::<BinEntry>());
        self.entries.reserve_exact(added);
    }
}

#[inline(always)]
fn screen_bounds<S: Simd>(simd: S, view: &View, draw: &Draw, bounds: Bounds) -> ScreenBounds {
    /// An allowance for rounding in the projection, in subpixels.
    const MARGIN: f32 = 64.0;
    let max_margin = MARGIN + draw.stroke_width.max_radius * SUBPIXELS as f32;
    let corners = unroll!(axis in [0, 1, 2] => {
        let (low, high) = (bounds.min[axis], bounds.max[axis]);
        f32x8::simd_from(simd, unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] => if i >> axis & 1 == 0 { low } else { high }))
    });
    let matrix = &draw.to_clip;
    let [x, y, z, w] = unroll!(row in [0, 1, 2, 3] => {
        corners[0] * matrix.x_axis[row] + corners[1] * matrix.y_axis[row] + corners[2] * matrix.z_axis[row] + matrix.w_axis[row]
    });
    let [right, bottom] = unroll!(axis in [0, 1] => w * (view.centre[axis] as f32 + max_margin));
    let beyond = [z.simd_gt(w), x.simd_gt(right), x.simd_lt(-right), y.simd_gt(bottom), y.simd_lt(-bottom)];
    if unroll!(side in [0, 1, 2, 3, 4] => beyond[side].all_true()).contains(&true) {
        return ScreenBounds::Outside;
    }
    let inverse_w = 1.0 / w;
    let [x, y, depth] = unroll!(value in [x, y, z] => value * inverse_w);
    if !(z.simd_le(w) & (x.abs() + y.abs() + depth.abs()).simd_lt(GUARD_BAND * 64.0)).all_true() {
        return ScreenBounds::Unknown;
    }
    let pixel = |at: f32, axis: usize| (at as i32 + view.centre[axis]).div_euclid(SUBPIXELS);
    let nearest = depth.reduce_max().abs();
    let margin = MARGIN + draw.stroke_width.radius(nearest) * SUBPIXELS as f32;
    let min = [pixel(x.reduce_min() - margin, 0), pixel(y.reduce_min() - margin, 1)];
    let max = [pixel(x.reduce_max() + margin, 0), pixel(y.reduce_max() + margin, 1)];
    let pixels = Rect { min, max }.intersect(view.pixels);
    if pixels.is_empty() {
        ScreenBounds::Outside
    } else {
        ScreenBounds::Within(pixels, draw.stroke_width.with_depth_bias(view, nearest))
    }
}
