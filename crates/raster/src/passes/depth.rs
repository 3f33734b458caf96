//! The depth-only pass, which gives the linear depth maps that shadows and ambient occlusion read.

use fearless_simd_macros::simd;
use stenope_core::budget::Reservation;
use stenope_core::glam::{Mat3, Vec2, Vec3};
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};

use crate::framebuffer::sample_block::{EMPTY, SampleBlock};
use crate::framebuffer::tile_view::TileView;
use crate::scheduler::TileScheduler;
use crate::view::View;

/// The distance where there is nothing. Its fourth power is still finite.
pub(super) const FAR: f32 = 1e9;

/// Projects points from the main view's space into the image of another pass.
#[derive(Clone, Copy)]
pub(super) struct Projector {
    pub(super) size: [i32; 2],
    /// The rotation to the pass's own view space.
    pub(super) rotation: Mat3,
    translation: Vec3,
    pub(super) perspective: bool,
    pub(super) pixel_size: f32,
    pub(super) pixel_aspect: f32,
    /// How far the principal point lies from the image's centre, in pixels.
    offset: Vec2,
}

/// Points projected into a pass.
pub(super) struct ProjectedPoints<S: Simd> {
    /// The position, in pixels from the top left corner.
    pub(super) at: [F<S>; 2],
    /// The distance along the pass's view axis.
    pub(super) distance: F<S>,
    /// The side of a pixel at that distance.
    pub(super) pixel: F<S>,
}

impl Projector {
    pub(super) fn new(pass: &View, main_view: &View) -> Self {
        let to_pass = pass.space.from_file * main_view.space.from_file.inverse();
        Self {
            size: pass.pixels.max.map(|last| last + 1),
            rotation: to_pass.matrix3.as_mat3(),
            translation: to_pass.translation.as_vec3(),
            perspective: pass.perspective,
            pixel_size: pass.pixel_size,
            pixel_aspect: pass.pixel_aspect(),
            offset: pass.principal_offset,
        }
    }

    /// The principal point, in pixels from the top left corner.
    #[inline(always)]
    pub(super) fn centre(&self) -> [f32; 2] {
        [0, 1].map(|axis| self.size[axis] as f32 / 2.0 + self.offset[axis])
    }

    /// Projects into a pass that has the main view's camera.
    #[inline(always)]
    pub(super) fn project_same_camera<S: Simd>(&self, point: V3<S>) -> ProjectedPoints<S> {
        let pixel = self.pixel_size_at(-point.z);
        let scale = 1.0 / pixel;
        let [left, above] = self.centre();
        let at = [point.x * scale * (1.0 / self.pixel_aspect) + left, above - point.y * scale];
        ProjectedPoints { at, distance: -point.z, pixel }
    }

    /// Projects into a pass that has any camera.
    #[inline(always)]
    pub(super) fn project<S: Simd>(&self, point: V3<S>) -> ProjectedPoints<S> {
        self.project_same_camera(point.transform(&self.rotation) + self.translation)
    }

    #[inline(always)]
    pub(super) fn pixel_size_at<S: Simd>(&self, distance: F<S>) -> F<S> {
        if self.perspective {
            distance.at_least(1e-9) * self.pixel_size
        } else {
            F::splat(distance.simd, self.pixel_size)
        }
    }
}

/// The distance to the nearest opaque surface at each pixel. A map is at least two pixels across and down.
pub(super) struct DepthMap {
    pub(super) projector: Projector,
    /// The distances along the view axis, row by row.
    pub(super) distances: Vec<f32>,
    _memory: Reservation,
}

impl DepthMap {
    /// Draws a pass that has one sample in each pixel.
    pub(super) fn new(scheduler: &mut TileScheduler, pass: &View, main_view: &View) -> Self {
        let level = scheduler.level;
        let _memory = Reservation::new(pass.pixels.area() as usize * size_of::<f32>());
        let mut distances = vec![0.0; pass.pixels.area() as usize];
        scheduler.for_each_tile(pass, &mut distances, |worker, tile_queue| {
            while let Some((mut tile_view, entries)) = tile_queue.take() {
                if entries.is_empty() {
                    tile_view.fill(FAR);
                    continue;
                }
                dispatch!(level, simd => {
                    worker.visibility.draw(simd, pass, tile_view.tile, entries);
                    store(simd, &worker.visibility.blocks, pass, &mut tile_view);
                });
            }
            true
        });
        Self { projector: Projector::new(pass, main_view), distances, _memory }
    }

    /// A map with one pixel for about this many each way.
    pub(super) fn coarser(&self, factor: i32) -> Self {
        let Projector { size, pixel_size, offset, .. } = self.projector;
        let coarse = size.map(|side| (side.cast_unsigned().div_ceil(factor as u32) as i32).max(2));
        // Both maps have the same centre.
        let fine =
            |axis: usize, at: i32| (((2 * at + 1 - coarse[axis]) * factor + size[axis]) / 2).clamp(0, size[axis] - 1);
        let pixels =
            (0..coarse[1]).flat_map(|y| (0..coarse[0]).map(move |x| (fine(1, y) * size[0] + fine(0, x)) as usize));
        Self {
            projector: Projector {
                size: coarse,
                pixel_size: pixel_size * factor as f32,
                offset: offset / factor as f32,
                ..self.projector
            },
            distances: pixels.map(|pixel| self.distances[pixel]).collect(),
            _memory: Reservation::default(),
        }
    }

    /// Converts positions to map coordinates, which count from the centre of the first pixel, and clamps them to
    /// `margin` pixels inside the edges.
    #[inline(always)]
    pub(super) fn clamp_to_map<S: Simd>(&self, at: [F<S>; 2], margin: f32) -> [F<S>; 2] {
        unroll!(axis in [0, 1] => (at[axis] - 0.5).between(margin, self.projector.size[axis] as f32 - 1.01 - margin))
    }

    /// The index of the pixel nearest to each pair of map coordinates.
    #[inline(always)]
    pub(super) fn index<S: Simd>(&self, [x, y]: [F<S>; 2]) -> I<S> {
        round_to_int(y) * self.projector.size[0] + round_to_int(x)
    }

    #[inline(always)]
    pub(super) fn read<S: Simd>(&self, indices: I<S>) -> F<S> {
        gather(bytemuck::cast_slice(&self.distances), indices).bitcast()
    }

    /// Prefetches what the stamp below will read, given a stamp's indices. A map is far larger than a core's cache.
    #[inline(always)]
    pub(super) fn prefetch_below<S: Simd>(&self, indices: I<S>) {
        let at = indices.to_array();
        let down = 2 * (at[12] - at[0]);
        unroll!(lane in [0, 5, 10, 15] => prefetch(self.distances.get((at[lane] + down) as usize)));
    }

    /// The four distances around each pair of map coordinates, and their bilinear weights.
    #[inline(always)]
    pub(super) fn bilinear_taps<S: Simd>(&self, at: [F<S>; 2]) -> ([F<S>; 4], [F<S>; 4]) {
        let size = self.projector.size;
        let words = bytemuck::cast_slice(&self.distances);
        let [(x, right), (y, lower)] = unroll!(axis in [0, 1] => floor_to_int(at[axis]));
        let [[a, b], [c, d]] = unroll!(row in [y, y + 1] => gather_pairs(words, row * size[0] + x));
        let (left, upper) = (1.0 - right, 1.0 - lower);
        (unroll!(bits in [a, b, c, d] => bits.bitcast()), [upper * left, upper * right, lower * left, lower * right])
    }
}

#[simd]
fn store<S: Simd>(simd: S, blocks: &[SampleBlock], view: &View, tile_view: &mut TileView<f32>) {
    for stamp in tile_view.tile.stamps() {
        let distance = view.distance(I::simd_from(simd, blocks[stamp].depth.0).bitcast()).at_most(FAR);
        let is_empty = I::simd_from(simd, blocks[stamp].id.0).simd_eq(EMPTY);
        tile_view.store(stamp, &is_empty.select(F::splat(simd, FAR), distance).to_array());
    }
}
