//! Screen-space ambient occlusion (SSAO), horizon-based like HBAO (Bavoil, Sainz and Dimitrov, "Image-Space
//! Horizon-Based Ambient Occlusion", 2008).
//!
//! The search has one radius in pixels, so a row of pixels reads rows of depths and nothing is gathered. Directions are
//! interleaved over four rows, and a bilateral blur pools them. No random number is used. It runs twice: far and wide
//! on a coarse map, which gives depth to rooms and hollows, and then closely for creases.

use fearless_simd_macros::simd;
use rayon::prelude::*;
use stenope_core::glam::Vec2;
use stenope_core::simd::*;
use stenope_core::{MinMax, unroll};

use crate::pass_policy::PassPolicy;
use crate::passes::depth::{DepthMap, FAR, Projector};
use crate::scheduler::TileScheduler;
use crate::settings::Settings;
use crate::view::View;

/// An image whose shorter side is longer than this is searched at a fraction of its size.
const MAX_SHORT_SIDE: u32 = 640;
/// The search for large occluders has about this many pixels along the shorter side.
const COARSE_SHORT_SIDE: i32 = 90;
/// The radii of the two searches, as fractions of the image's shorter side.
const NEAR_RADIUS: f32 = 0.07;
const FAR_RADIUS: f32 = 0.42;
/// The far search fades out what is more than this many times as distant as it looks.
const MAX_SLOPE: f32 = 2.0;
const DIRECTIONS: usize = 8;
/// The number of steps along each direction in those searches.
const NEAR_STEPS: usize = 4;
const FAR_STEPS: usize = 10;
/// The number of rows over which the directions are interleaved.
const PHASES: usize = 4;
/// The result is kept in this many low bits of each distance, so that one lookup gives both.
const AO_BITS: u32 = 8;
const AO_MAX: i32 = (1 << AO_BITS) - 1;

/// The fraction of the sky that each pixel's surface sees, packed into a depth map.
pub(super) struct AmbientOcclusion(pub(super) DepthMap);

impl AmbientOcclusion {
    pub(super) fn new(scheduler: &mut TileScheduler, view: &View) -> Self {
        let size = view.pixels.max.map(|last| last as u32 + 1);
        let divisor = size[0].min(size[1]).div_ceil(MAX_SHORT_SIDE);
        let settings = Settings::plain(size.map(|side| side.div_ceil(divisor).max(2)));
        let map = DepthMap::new(scheduler, &view.for_pass(PassPolicy::SSAO, &view.camera, &settings), view);
        let coarse = map.coarser((map.projector.size[0].min(map.projector.size[1]) / COARSE_SHORT_SIDE).max(1));
        let far = Self::search::<FAR_STEPS>(coarse, FAR_RADIUS, None, scheduler.level);
        Self::search::<NEAR_STEPS>(map, NEAR_RADIUS, Some(&far), scheduler.level)
    }

    /// Searches a map within a fraction of its shorter side, and adds what a wider search has found.
    fn search<const STEPS: usize>(mut map: DepthMap, radius: f32, wider: Option<&Self>, level: Level) -> Self {
        let projector = map.projector;
        let radius = (radius * projector.size[0].min(projector.size[1]) as f32).at_least(3.0);
        let mut distances = PaddedImage::new(projector.size, radius as usize + 2, FAR);
        let rows = map.distances.par_chunks(projector.size[0] as usize);
        distances.rows_mut().zip(rows).for_each(|((_, row), source)| row[..source.len()].copy_from_slice(source));
        let search = HorizonSearch { distances: &distances, projector, radius, taps: taps::<STEPS>(radius), wider };
        let [mut noisy, mut smooth] = [(); 2].map(|()| PaddedImage::new(projector.size, 2, 1.0));
        noisy.rows_mut().for_each(|(y, row)| dispatch!(level, simd => search.row(simd, y, row)));
        smooth.rows_mut().for_each(|(y, row)| dispatch!(level, simd => search.blur(simd, &noisy, y, [0, 1], row)));
        noisy.rows_mut().zip(map.distances.par_chunks_mut(projector.size[0] as usize)).for_each(
            |((y, row), packed)| {
                dispatch!(level, simd => search.blur(simd, &smooth, y, [1, 0], row));
                for (packed, unoccluded) in packed.iter_mut().zip(row) {
                    let bits = packed.to_bits() as i32 & !AO_MAX | (*unoccluded * AO_MAX as f32 + 0.5) as i32;
                    *packed = f32::from_bits(bits as u32);
                }
            },
        );
        Self(map)
    }

    /// Bilateral upsampling: a blend of the neighbouring pixels that are at about the point's own distance. If there
    /// are none, the point is unoccluded.
    #[simd]
    #[inline(never)]
    pub(super) fn at<S: Simd>(&self, simd: S, point: &V3<S>) -> F<S> {
        let screen = self.0.projector.project_same_camera(*point);
        let at = self.0.clamp_to_map(screen.at, 0.0);
        self.0.prefetch_below(self.0.index(at));
        let (distances, weights) = self.0.bilinear_taps(at);
        let inverse_tolerance = 1.0 / (screen.pixel * 3.0 + screen.distance.abs() * 1e-4);
        let (mut sum, mut total) = (F::splat(simd, 1e-3 * AO_MAX as f32), F::splat(simd, 1e-3));
        for (distance, weight) in distances.into_iter().zip(weights) {
            // A power of a parabola makes a bell curve with no division.
            let gap = (distance - screen.distance) * inverse_tolerance;
            let weight = weight * square(square(square((1.0 - gap * gap * 0.06).at_least(0.0))));
            sum += (distance.bitcast::<I<S>>() & AO_MAX).to_float::<F<S>>() * weight;
            total += weight;
        }
        sum / (total * AO_MAX as f32)
    }
}

/// An image with a border, so that rows can be read past its sides.
struct PaddedImage {
    values: Vec<f32>,
    size: [usize; 2],
    border: usize,
}

impl PaddedImage {
    fn new(size: [i32; 2], border: usize, value: f32) -> Self {
        let size = [(size[0] as usize).next_multiple_of(LANES), size[1] as usize];
        Self { values: vec![value; (size[0] + 2 * border) * (size[1] + 2 * border)], size, border }
    }

    fn rows_mut(&mut self) -> impl IndexedParallelIterator<Item = (usize, &mut [f32])> {
        let border = self.border;
        let [width, height] = self.size;
        let rows = self.values.par_chunks_mut(width + 2 * border).skip(border).take(height);
        rows.map(move |row| &mut row[border..][..width]).enumerate().with_min_len(8)
    }

    /// Loads sixteen values of a row, starting at an offset from a pixel.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, pixel: [usize; 2], offset: [i32; 2]) -> F<S> {
        let [x, y] = [0, 1].map(|axis| (pixel[axis] + self.border).wrapping_add_signed(offset[axis] as isize));
        F::from_slice(simd, &self.values[y * (self.size[0] + 2 * self.border) + x..][..LANES])
    }
}

type Taps<const STEPS: usize> = [[[[i32; 2]; STEPS]; DIRECTIONS]; PHASES];

/// The pixel offsets of each phase, direction and step. Steps lengthen outward, since a crease changes fastest near its
/// bottom.
fn taps<const STEPS: usize>(radius: f32) -> Taps<STEPS> {
    std::array::from_fn(|phase| {
        std::array::from_fn(|direction| {
            let turns = (direction as f32 + [0.125, 0.625, 0.375, 0.875][phase]) / DIRECTIONS as f32;
            let start = ((phase + direction / 2 + 2 * (direction % 2)) % PHASES) as f32 / PHASES as f32 + 0.25;
            std::array::from_fn(|step| {
                let fraction = (step as f32 + start) / STEPS as f32;
                let offset =
                    Vec2::from_angle(turns * std::f32::consts::TAU) * (1.5 + (radius - 1.5) * fraction * fraction);
                offset.to_array().map(|length| length.round() as i32)
            })
        })
    })
}

struct HorizonSearch<'a, const STEPS: usize> {
    distances: &'a PaddedImage,
    projector: Projector,
    /// The search radius, in pixels.
    radius: f32,
    taps: Taps<STEPS>,
    wider: Option<&'a AmbientOcclusion>,
}

/// The sixteen pixels of a row that are being searched around.
struct Centre<S: Simd> {
    pixel: [usize; 2],
    /// The position, in a pixel's heights from the principal point, with y up.
    screen: [F<S>; 2],
    point: V3<S>,
}

impl<const STEPS: usize> HorizonSearch<'_, STEPS> {
    /// The surface in view space, at an offset from the centre.
    #[inline(always)]
    fn point<S: Simd>(&self, pixel: [usize; 2], screen: [F<S>; 2], offset: [i32; 2]) -> V3<S> {
        let distance = self.distances.load(screen[0].simd, pixel, offset);
        let side = self.projector.pixel_size_at(distance);
        let across = offset[0] as f32 * self.projector.pixel_aspect;
        V3 { x: (screen[0] + across) * side, y: (screen[1] - offset[1] as f32) * side, z: -distance }
    }

    /// A tangent for normal reconstruction: one pixel's step along the surface, on the side where the surface is
    /// straighter.
    #[inline(always)]
    fn slope<S: Simd>(&self, centre: &Centre<S>, [dx, dy]: [i32; 2]) -> V3<S> {
        let [(ahead, ahead_bend), (behind, behind_bend)] = unroll!(sign in [1, -1] => {
            let near = self.point(centre.pixel, centre.screen, [sign * dx, sign * dy]);
            let far = self.distances.load(near.x.simd, centre.pixel, [2 * sign * dx, 2 * sign * dy]);
            let step = near - centre.point;
            (step * sign as f32, (step.z + near.z + far).abs() + step.z.abs() * 0.1)
        });
        V3::select(ahead_bend.simd_lt(behind_bend), ahead, behind)
    }

    /// Searches for the horizons of one row of pixels.
    #[simd]
    fn row<S: Simd>(&self, simd: S, y: usize, row: &mut [f32]) {
        let [left, above] = self.projector.centre().map(|at| at - 0.5);
        for (x, result) in (0..).step_by(LANES).zip(row.as_chunks_mut::<LANES>().0) {
            let across = (lane_indices(simd) + x as i32).to_float::<F<S>>() - left;
            let screen = [across * self.projector.pixel_aspect, F::splat(simd, above - y as f32)];
            let centre = Centre { pixel: [x, y], screen, point: self.point([x, y], screen, [0, 0]) };
            if centre.point.z.simd_le(-FAR).all_true() {
                continue;
            }
            let side = self.projector.pixel_size_at(-centre.point.z);
            let [down, right] = unroll!(step in [[0, 1], [1, 0]] => (self.slope(&centre, step) / side).normalize());
            let normal = down.cross(right).normalize();
            let inverse_reach = 1.0 / square(side * (self.radius * 1.3));
            // The bias hides vertex snapping, and the facets of a curved surface.
            let bias = side * 0.15;
            let mut occlusion = F::splat(simd, 0.0);
            for steps in &self.taps[y % PHASES] {
                let mut highest = F::splat(simd, 0.0);
                let mut sum = F::splat(simd, 0.0);
                for &offset in steps {
                    let to = self.point(centre.pixel, screen, offset) - centre.point;
                    let length_squared = to.dot(to);
                    // A horizon blocks the square of its sine of the sky's light. Far occluders fade out, or they would
                    // leave halos.
                    let sine_squared = square((to.dot(normal) - bias).at_least(0.0)) / length_squared;
                    let mut fraction = (sine_squared * (1.0 - length_squared * inverse_reach)).at_least(0.0);
                    if STEPS == FAR_STEPS {
                        // What lies far more in front than aside most likely floats, and has no wall beneath it.
                        let aside = (offset[0] * offset[0] + offset[1] * offset[1]) as f32 * MAX_SLOPE * MAX_SLOPE;
                        fraction *= square((square(side) * aside / length_squared).at_most(1.0));
                    }
                    (highest, sum) = (highest.at_least(fraction), sum + fraction);
                }
                // A wall is met at every step, and a wire at only one.
                occlusion += highest * 0.6 + sum * (0.9 / STEPS as f32);
            }
            let mut open = (1.0 - occlusion * (1.0 / DIRECTIONS as f32)).between(0.0, 1.0);
            if let Some(wider) = self.wider {
                open *= wider.at(simd, &centre.point);
            }
            open.store_array(result);
        }
    }

    /// One axis of the bilateral blur. The kernel gives each of the four phases the same weight.
    #[simd]
    fn blur<S: Simd>(&self, simd: S, source: &PaddedImage, y: usize, [dx, dy]: [i32; 2], row: &mut [f32]) {
        for (x, result) in (0..).step_by(LANES).zip(row.as_chunks_mut::<LANES>().0) {
            let distance = self.distances.load(simd, [x, y], [0, 0]);
            let tolerance = self.projector.pixel_size_at(distance) * 5.0;
            let (mut sum, mut total) = (source.load(simd, [x, y], [0, 0]), F::splat(simd, 1.0));
            for (step, weight) in [(-2, 0.5), (-1, 1.0), (1, 1.0), (2, 0.5)] {
                let offset = [step * dx, step * dy];
                let gap = (self.distances.load(simd, [x, y], offset) - distance).abs();
                let weight = gap.simd_lt(tolerance / weight).select(F::splat(simd, weight), F::splat(simd, 0.0));
                (sum, total) = (sum + source.load(simd, [x, y], offset) * weight, total + weight);
            }
            (sum / total).store_array(result);
        }
    }
}
