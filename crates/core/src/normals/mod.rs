//! Vertex normal generation with a crease angle: smooth over curved surfaces, sharp at creases.
//!
//! A back face is lit by the opposite of its normal, so every normal must lie on the counter-clockwise side of its own
//! triangle. Corners that need different normals get vertices of their own; the triangles keep their order.

mod crease_split;
mod smooth_simd;

use glam::{DVec3, Vec3};

pub(crate) use self::crease_split::COS_CREASE;
use self::crease_split::Fan;
use crate::budget::Reservation;
use crate::mesh_data::MeshData;
use crate::parallel;
use crate::simd::{I, LANES, SimdFrom, dispatch, widest};
use crate::weld::{position_key, weld};

const ITEMS_PER_TASK: usize = 1 << 13;
/// What a corner that is split off takes at the peak: its record, its key while welding, and its new vertex.
const BYTES_PER_SPLIT: usize = 72;

/// Which neighbours a triangle shares its vertex normals with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smoothing {
    /// Neighbours that meet it at under 35°.
    #[default]
    ByAngle,
    /// Neighbours in the same smoothing group, unless they meet it at nearly a right angle or more.
    Group(u32),
    /// No neighbours: the triangle is shaded flat.
    Flat,
}

/// A corner, and the normal that it needs in place of its vertex's.
type CornerNormal = (u32, [f32; 3]);

/// These methods need a triangle mesh with every index in range, and fewer than 2³² corners.
impl MeshData {
    /// Computes the normals that are absent or zero. `smoothing` is empty, or has one entry for each triangle.
    pub fn fill_normals(&mut self, smoothing: &[Smoothing]) {
        let any_absent = |_, normals: &[[f32; 3]]| normals.iter().any(is_absent);
        if !self.normals.is_empty() && !parallel::map_chunks(&self.normals, ITEMS_PER_TASK, any_absent).contains(&true)
        {
            return;
        }
        self.has_guessed_normals = self.normals.is_empty() && smoothing.iter().all(|&it| it == Smoothing::ByAngle);
        let welded = weld(self.positions.len(), |vertex| position_key(self.positions[vertex]));
        let (shared, splits) = self.normals_at(welded.keys.len(), |vertex| welded.indices[vertex], smoothing);
        self.normals.resize(self.positions.len(), [0.0; 3]);
        let absent = self.normals.iter_mut().zip(welded.indices).filter(|(normal, _)| is_absent(normal));
        absent.for_each(|(normal, position)| *normal = shared[position as usize]);
        self.split_vertices(&splits);
    }

    /// A faster [`Self::fill_normals`] for a mesh that has no normals, and no two vertices at one position.
    pub fn fill_welded_normals(&mut self) {
        let (shared, splits) = self.normals_at(self.positions.len(), |vertex| vertex as u32, &[]);
        (self.normals, self.has_guessed_normals) = (shared, true);
        self.split_vertices(&splits);
    }

    /// Normalizes a file's normals, zeroes unusable ones, and flips those that point behind their triangle. Returns how
    /// many triangles had their normals flipped.
    pub fn align_normals(&mut self) -> usize {
        if self.normals.is_empty() {
            return 0;
        }
        parallel::update(&mut self.normals, ITEMS_PER_TASK, |_, normal| {
            *normal = Vec3::from(*normal).normalize_or_zero().into()
        });
        let triangles = self.indices.as_chunks::<3>().0;
        let normal = |vertex: u32| Vec3::from(self.normals[vertex as usize]);
        let is_behind = |&triangle: &usize| {
            let [a, b, c] = triangles[triangle];
            let first = self.point(a as usize);
            let front = (self.point(b as usize) - first).cross(self.point(c as usize) - first);
            front.dot((normal(a) + normal(b) + normal(c)).as_dvec3()) < 0.0
        };
        let behind_in =
            |first: usize, chunk: &[[u32; 3]]| Vec::from_iter((first..first + chunk.len()).filter(is_behind));
        let behind = parallel::map_chunks(triangles, ITEMS_PER_TASK, behind_in).concat();
        let corners = behind.iter().flat_map(|triangle| 3 * triangle..3 * triangle + 3);
        let splits: Vec<CornerNormal> =
            corners.map(|corner| (corner as u32, (-normal(self.indices[corner])).into())).collect();
        self.split_vertices(&splits);
        behind.len()
    }

    /// Returns a normal for each welded position, and the corners that need a different one.
    fn normals_at(
        &self,
        position_count: usize,
        position_of: impl Fn(usize) -> u32 + Sync,
        smoothing: &[Smoothing],
    ) -> (Vec<[f32; 3]>, Vec<CornerNormal>) {
        debug_assert!(u32::try_from(self.indices.len()).is_ok(), "links must fit 32 bits");
        // Each position has a linked list of its corners. A link is a corner's index plus one, so zeroed memory is an
        // empty list.
        let mut heads = vec![0_u32; position_count];
        let mut links = vec![0_u32; self.indices.len()];
        for (corner, (&vertex, link)) in self.indices.iter().zip(&mut links).enumerate().rev() {
            if self.normals.get(vertex as usize).is_none_or(is_absent) {
                *link = std::mem::replace(&mut heads[position_of(vertex as usize) as usize], corner as u32 + 1);
            }
        }
        let triangles = self.indices.as_chunks::<3>().0;
        let mut shared = vec![[0.0; 3]; position_count];
        let (memory, level) = (Reservation::default(), widest());
        let splits = parallel::map_chunks_mut(&mut shared, ITEMS_PER_TASK, |first, shared| {
            let heads = &heads[first..][..shared.len()];
            let mut fan = Fan::default();
            let mut splits = Vec::new();
            let mut found = vec![0; heads.len().div_ceil(LANES)];
            let groups = shared.chunks_mut(LANES).zip(heads.chunks(LANES)).zip(&mut found);
            for ((shared, heads), found) in
                groups.filter(|_| smoothing.is_empty() && i32::try_from(links.len()).is_ok())
            {
                let heads: [i32; LANES] = std::array::from_fn(|lane| heads.get(lane).map_or(0, |&head| head as i32));
                *found = dispatch!(level, simd => {
                    let (normals, lanes) = smooth_simd::normals(self, &links, I::simd_from(simd, heads));
                    shared.iter_mut().enumerate().for_each(|(lane, normal)| *normal = normals.lane(lane).into());
                    lanes
                });
            }
            let rest =
                shared.iter_mut().zip(heads).enumerate().filter(|(i, _)| found[i / LANES] >> (i % LANES) & 1 == 0);
            for (_, (normal, &head)) in rest {
                let mut link = head;
                while let Some(corner) = link.checked_sub(1) {
                    let triangle = corner as usize / 3;
                    let local_corner = corner as usize % 3;
                    let vertex = |step: usize| triangles[triangle][[0, 1, 2, 0, 1][local_corner + step]] as usize;
                    let at = vertex(0);
                    let next = vertex(1);
                    let previous = vertex(2);
                    let edges = [self.point(next) - self.point(at), self.point(previous) - self.point(at)];
                    let smoothing = smoothing.get(triangle).copied().unwrap_or_default();
                    fan.add(corner, edges, [position_of(next), position_of(previous)], smoothing);
                    link = links[corner as usize];
                }
                *normal = fan.finish(&mut splits);
            }
            memory.grow(splits.len() * BYTES_PER_SPLIT);
            splits
        });
        (shared, splits.concat())
    }

    /// A vertex's position in `f64`, so that areas neither vanish nor overflow at any scale.
    #[inline(always)]
    fn point(&self, vertex: usize) -> DVec3 {
        Vec3::from(self.positions[vertex]).as_dvec3()
    }

    /// Splits vertices: each listed corner moves to a copy of its vertex that has the corner's normal.
    fn split_vertices(&mut self, splits: &[CornerNormal]) {
        if splits.is_empty() {
            return;
        }
        let copies = weld(splits.len(), |i| {
            let (corner, normal) = splits[i];
            let [x, y, z] = position_key(normal);
            [self.indices[corner as usize], x, y, z]
        });
        let first_copy = self.positions.len() as u32;
        let sources: Vec<u32> = (0..first_copy).chain(copies.keys.iter().map(|key| key[0])).collect();
        self.select_vertices(&sources);
        for (normal, [_, bits @ ..]) in self.normals[first_copy as usize..].iter_mut().zip(copies.keys) {
            *normal = bits.map(f32::from_bits);
        }
        for (&(corner, _), copy) in splits.iter().zip(copies.indices) {
            self.indices[corner as usize] = first_copy + copy;
        }
    }
}

#[inline]
fn is_absent(normal: &[f32; 3]) -> bool {
    *normal == [0.0; 3]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_simd_path_agrees_with_the_general_one() {
        let height = |x: f32, y: f32| libm::sinf(x * 0.3) * libm::cosf(y * 0.2);
        let positions = (0..81).map(|i| [(i % 9) as f32, (i / 9) as f32]).map(|[x, y]| [x, y, height(x, y)]).collect();
        let indices = (0..72).filter(|i| i % 9 < 8).flat_map(|i| [i, i + 1, i + 10, i, i + 10, i + 9]).collect();
        let mut fast = MeshData { positions, indices, ..MeshData::default() };
        let mut general = fast.clone();
        fast.fill_normals(&[]);
        // Explicit smoothing turns the SIMD path off.
        general.fill_normals(&[Smoothing::ByAngle; 128]);
        assert_eq!(fast.indices, general.indices);
        assert!(fast.normals.iter().zip(general.normals).all(|(&a, b)| Vec3::from(a).abs_diff_eq(b.into(), 1e-5)));
    }
}
