//! Point clouds: Morton order (Z-order) sorting, and normal estimation by principal component analysis (PCA).
//!
//! Once points are in Morton order, neighbours in the list are near in space. That keeps the boxes of their clusters
//! small, and gives their spacing and their normals with no search for neighbours. The plane fit follows Hoppe et al.,
//! "Surface Reconstruction from Unorganized Points", 1992.

use glam::Vec3;
use rayon::slice::ParallelSliceMut;

use crate::bounds::Bounds;
use crate::mesh_data::{MeshData, VERTICES_PER_TASK};
use crate::minmax::MinMax;
use crate::parallel;
use crate::simd::*;

/// Fewer points than this are taken for markers, not for samples of a surface.
const MIN_SURFACE_POINTS: usize = 200;
/// A normal is fitted to this many points before and after its own.
const HALF_WINDOW: usize = 24;
/// Three coordinates of this many bits fill a 63-bit Morton code.
const BITS_PER_AXIS: u32 = 21;

/// These methods need a mesh of points with every index in range.
impl MeshData {
    /// Puts the points in Morton order, each with a vertex of its own.
    pub(crate) fn sort_points(&mut self) {
        const LAST_CELL: f32 = ((1 << BITS_PER_AXIS) - 1) as f32;
        let point = |index: u32| Vec3::from(self.positions[index as usize]);
        let Bounds { min, max } = Bounds::around(self.indices.iter().map(|&index| point(index)));
        let scale = LAST_CELL / (max - min).max_element();
        let code = |index: u32| {
            let cell = ((point(index) - min) * scale).to_array().map(|at| at.between(0.0, LAST_CELL) as u64);
            (morton_code(cell), index)
        };
        let mut order = parallel::from_fn(self.indices.len(), VERTICES_PER_TASK, (0, 0), |i| code(self.indices[i]));
        // The index breaks ties, so an unstable sort has only one possible result.
        order.par_sort_unstable();
        let sources: Vec<u32> = order.into_iter().map(|(_, index)| index).collect();
        self.select_vertices(&sources);
        self.indices = (0..sources.len() as u32).collect();
    }

    /// The median distance from one sorted point to the next, if there are enough of them to make a surface.
    pub(crate) fn sorted_spacing(&self) -> Option<f32> {
        const SAMPLES: usize = 4001;
        let pairs = self.positions.windows(2).step_by((self.positions.len() / SAMPLES) | 1);
        let mut steps: Vec<f32> = pairs.map(|pair| Vec3::from(pair[0]).distance(pair[1].into())).collect();
        steps.retain(|&step| step > 0.0);
        steps.sort_unstable_by(f32::total_cmp);
        steps.get(steps.len() / 2).copied().filter(|_| self.positions.len() >= MIN_SURFACE_POINTS)
    }

    /// Gives each sorted point the normal, of either sign, of the plane that best fits its neighbours.
    pub(crate) fn fit_point_normals(&mut self, spacing: f32) {
        let level = widest();
        let mut normals = vec![[0.0; 3]; self.positions.len()];
        parallel::for_each_chunk(&mut normals, VERTICES_PER_TASK, |first, normals| {
            // Each coordinate gets a row of its own, so that sixteen points' neighbours are one load. Beyond the cloud's
            // ends, its first and last points repeat.
            let window = first..first + normals.len() + 2 * HALF_WINDOW + LANES;
            let point = |index: usize| self.positions[index.saturating_sub(HALF_WINDOW).min(self.positions.len() - 1)];
            let rows = [0, 1, 2].map(|axis| Vec::from_iter(window.clone().map(|index| point(index)[axis])));
            for (start, normals) in (0..).step_by(LANES).zip(normals.chunks_mut(LANES)) {
                dispatch!(level, simd => {
                    let found = least_variance_directions(simd, &rows, start, spacing);
                    normals.iter_mut().enumerate().for_each(|(lane, normal)| *normal = found.lane(lane).into());
                });
            }
        });
        self.normals = normals;
    }
}

/// Interleaves the bits of three coordinates.
///
/// ```text
/// bit  63   62  61  60  ...  5  4  3  2  1  0
///       0  z20 y20 x20  ... z1 y1 x1 z0 y0 x0
/// ```
#[inline]
fn morton_code(cell: [u64; 3]) -> u64 {
    let [x, y, z] = cell.map(spread_bits);
    x | y << 1 | z << 2
}

/// Moves each bit `i` of a coordinate to bit `3i`.
#[inline]
fn spread_bits(bits: u64) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    debug_assert!(bits < 1 << BITS_PER_AXIS);
    STEPS.iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

/// For sixteen points, the eigenvector of their neighbours' weighted covariance that has the smallest eigenvalue. Their
/// windows in `rows` begin at `start`. Distant neighbours, where the Morton curve jumps, get next to no weight.
#[inline(always)]
fn least_variance_directions<S: Simd>(simd: S, rows: &[Vec<f32>; 3], start: usize, spacing: f32) -> V3<S> {
    macro_rules! points_at {
        ($index:expr) => {{
            let [x, y, z] = unroll!(axis in [0, 1, 2] => F::from_slice(simd, &rows[axis][$index..][..LANES]));
            V3 { x, y, z }
        }};
    }
    let own = points_at!(start + HALF_WINDOW);
    let zero = V3::splat(simd, Vec3::ZERO);
    let (mut total, mut sum, mut squares) = (zero.x, zero, [zero; 3]);
    for index in start..start + 2 * HALF_WINDOW {
        let offset = (points_at!(index) - own) * (1.0 / spacing);
        let distance = offset.dot(offset) * (1.0 / 6.0);
        let weight = 1.0 / (distance * distance * distance + 1.0);
        let weighted = offset * weight;
        (total, sum) = (total + weight, sum + weighted);
        squares = unroll!(i in [0, 1, 2] => squares[i] + weighted * [offset.x, offset.y, offset.z][i]);
    }
    // The cofactor matrix has the inverse's eigenvectors, so its longest column is a good start for one step of inverse
    // iteration.
    let [x, y, z] = unroll!(i in [0, 1, 2] => squares[i] - sum / total * [sum.x, sum.y, sum.z][i]);
    let columns = [y.cross(z), z.cross(x), x.cross(y)];
    let mut guess = zero;
    for column in columns {
        guess = V3::select(column.dot(column).simd_gt(guess.dot(guess)), column, guess);
    }
    let guess = guess / guess.dot(guess).sqrt();
    let normal = V3 { x: columns[0].dot(guess), y: columns[1].dot(guess), z: columns[2].dot(guess) };
    let length = normal.dot(normal).sqrt();
    V3::select(length.simd_gt(0.0) & length.simd_lt(f32::INFINITY), normal / length, zero)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mesh, Topology};

    /// A Fibonacci lattice on the unit sphere, whose neighbours lie far apart in the list.
    fn sphere(count: u32) -> MeshData {
        let point = |i: u32| {
            let z = 1.0 - (2 * i + 1) as f32 / count as f32;
            let angle = f64::from(i) * 2.399_963_229_728_653;
            let radius = (1.0 - z * z).sqrt();
            [libm::cos(angle) as f32 * radius, libm::sin(angle) as f32 * radius, z]
        };
        let positions = (0..count).map(point).collect();
        MeshData { topology: Topology::Points, positions, indices: (0..count).collect(), ..MeshData::default() }
    }

    #[test]
    fn spacing_follows_the_area_that_each_point_has() {
        for count in [1000, 30_000] {
            let side = (4.0 * std::f32::consts::PI / count as f32).sqrt();
            let spacing = Mesh::new(sphere(count)).unwrap().point_spacing().unwrap();
            assert!((0.9..1.3).contains(&(spacing / side)), "{spacing} for {side}");
        }
        assert_eq!(Mesh::new(sphere(20)).unwrap().point_spacing(), None);
    }

    #[test]
    fn the_normals_of_a_sphere_are_radial() {
        let mut data = Mesh::new(sphere(10_000)).unwrap();
        data.fill_point_normals();
        let pairs = data.positions.iter().zip(&data.normals);
        assert!(pairs.filter(|&(&at, &normal)| Vec3::from(at).dot(normal.into()).abs() > 0.98).count() > 9900);
    }

    #[test]
    fn morton_codes_match_interleaving_bit_by_bit() {
        let mut random = crate::Random::new(1);
        let cells = (0..100).map(|_| [(); 3].map(|()| u64::from(random.below(1 << BITS_PER_AXIS))));
        for cell in cells.chain([[(1 << BITS_PER_AXIS) - 1; 3]]) {
            assert_eq!(morton_code(cell), (0..63).map(|bit| (cell[bit % 3] >> (bit / 3) & 1) << bit).sum());
        }
    }

    #[test]
    fn sorting_follows_the_z_curve_and_keeps_attributes_and_the_order_of_ties() {
        let sorted_ids = |positions: Vec<[f32; 3]>| {
            let mut data = MeshData { positions, ..sphere(8) };
            data.uvs[0] = (0..8).map(|id| [id as f32; 2]).collect();
            data.sort_points();
            Vec::from_iter(data.uvs[0].iter().map(|uv| uv[0] as u32))
        };
        let corners = [5, 2, 7, 0, 3, 6, 1, 4].map(|code| [0, 1, 2].map(|axis| (code >> axis & 1) as f32));
        assert_eq!(sorted_ids(corners.into()), [3, 6, 1, 4, 7, 0, 5, 2]);
        // A cloud without extent has an infinite scale, and so NaN for its cells.
        assert_eq!(sorted_ids(vec![[1.0; 3]; 8]), Vec::from_iter(0..8));
    }
}
