//! Validated meshes, with a bounding box for each cluster of primitives. A mesh is checked once, so that drawing it
//! cannot fail.

use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::Vec3;

use crate::bounds::Bounds;
use crate::diagnostic::{Code, Diagnostic};
use crate::memo::HeapSize;
use crate::mesh_data::{MeshData, Topology, VERTICES_PER_TASK, VertexColors, all_finite};
use crate::minmax::MinMax;
use crate::parallel;
use crate::simd::{F, SimdBase, narrowest, unroll};

/// The number of consecutive primitives in a cluster, which share one bounding box. One bit for each fits a `u64`.
pub const CLUSTER_SIZE: usize = 64;

/// The steps of validation.
impl MeshData {
    fn check_lengths(&self) -> Result<(), MeshError> {
        let corners = self.topology.corners();
        let colors = self.colors.as_ref().map_or(self.positions.len(), |colors| match colors {
            VertexColors::Srgb(colors) => colors.len(),
            VertexColors::Linear(colors) => colors.len(),
        });
        let mut optional = self.uvs.iter().map(Vec::len).chain([self.normals.len(), self.tangents.len()]);
        let agree = self.indices.len().is_multiple_of(corners)
            && colors == self.positions.len()
            && self.fields.iter().all(|field| field.values.len() == self.positions.len())
            && self.splats.as_ref().is_none_or(|splats| splats.splats.len() == self.positions.len())
            && optional.all(|length| length == 0 || length == self.positions.len())
            && [0, self.indices.len() / corners].contains(&self.inner_edges.len());
        if agree { Ok(()) } else { Err(MeshError::Lengths) }
    }

    /// Bounds and framing read positions without the indices, so unused vertices must go.
    fn drop_unused_vertices(&mut self) -> Result<(), MeshError> {
        let vertices = self.positions.len();
        let used: Vec<AtomicBool> = (0..vertices).map(|_| AtomicBool::new(false)).collect();
        let mark = |index: u32| used.get(index as usize).map(|flag| flag.store(true, Relaxed));
        let first_invalid = |_, indices: &[u32]| indices.iter().copied().find(|&index| mark(index).is_none());
        if let Some(index) =
            parallel::map_chunks(&self.indices, VERTICES_PER_TASK, first_invalid).into_iter().flatten().next()
        {
            return Err(MeshError::Index { index, vertices });
        }
        if used.iter().all(|flag| flag.load(Relaxed)) {
            return Ok(());
        }
        let kept: Vec<u32> = (0..vertices as u32).filter(|&i| used[i as usize].load(Relaxed)).collect();
        let mut renumbered = vec![0; vertices];
        kept.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
        parallel::update(&mut self.indices, VERTICES_PER_TASK, |_, i| *i = renumbered[*i as usize]);
        self.select_vertices(&kept);
        Ok(())
    }
}

/// The bounding box of some vertices. Four boxes grow side by side, so that no comparison waits for the one before.
fn bounds_of(positions: &[[f32; 3]], indices: &[u32]) -> Bounds {
    // Reading on into the next vertex makes this one load. The fourth number is never used.
    let row = |index: u32| match positions.as_flattened()[3 * index as usize..] {
        [x, y, z, next, ..] => [x, y, z, next],
        _ => Vec3::from(positions[index as usize]).extend(0.0).to_array(),
    };
    let (fours, rest) = indices.as_chunks::<4>();
    let (mut min, mut max) = (F::splat(narrowest(), f32::INFINITY), F::splat(narrowest(), f32::NEG_INFINITY));
    for four in fours.iter().copied().chain(rest.iter().map(|&index| [index; 4])) {
        let rows = F::from_slice(narrowest(), unroll!(i in [0, 1, 2, 3] => row(four[i])).as_flattened());
        (min, max) = (min.at_most(rows), max.at_least(rows));
    }
    Bounds::around([min, max].iter().flat_map(|rows| rows.as_slice().chunks(4).map(Vec3::from_slice)))
}

/// Why some arrays are not a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshError {
    /// The arrays disagree about the number of vertices or primitives.
    Lengths,
    /// An index points past the last vertex.
    Index {
        /// The first such index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A position in use is NaN or infinite.
    NotFinite,
}

impl fmt::Display for MeshError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lengths => write!(f, "a mesh's arrays differ in length"),
            Self::Index { index, vertices } => write!(f, "vertex {index} is used, but there are only {vertices}"),
            Self::NotFinite => write!(f, "a vertex is not a finite number"),
        }
    }
}

impl std::error::Error for MeshError {}

impl From<MeshError> for Diagnostic {
    fn from(error: MeshError) -> Self {
        Self::new(Code::InvalidFile, error)
    }
}

/// A valid mesh, which may be empty: its arrays agree, every index is in range, and every position is finite and in
/// use. Each point has a vertex of its own, in the same order.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    data: MeshData,
    cluster_bounds: Vec<Bounds>,
    bounds: Bounds,
    point_spacing: Option<f32>,
}

impl Mesh {
    /// Checks the arrays, drops the vertices that no primitive uses, and sorts plain points into Morton order.
    pub fn new(mut data: MeshData) -> Result<Self, MeshError> {
        data.check_lengths()?;
        data.drop_unused_vertices()?;
        if !all_finite(&data.positions) || !data.origin.is_finite() {
            return Err(MeshError::NotFinite);
        }
        let mut point_spacing = None;
        if data.topology == Topology::Points && data.splats.is_none() {
            data.sort_points();
            point_spacing = data.sorted_spacing();
        }
        let stride = CLUSTER_SIZE * data.topology.corners();
        let clusters = data.indices.len().div_ceil(stride);
        let cluster_bounds = parallel::from_fn(clusters, VERTICES_PER_TASK / CLUSTER_SIZE, Bounds::EMPTY, |cluster| {
            let rest = &data.indices[cluster * stride..];
            bounds_of(&data.positions, &rest[..stride.min(rest.len())])
        });
        let bounds = cluster_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        Ok(Self { data, cluster_bounds, bounds, point_spacing })
    }

    /// A copy without the primitives that have these indices.
    pub fn without_primitives(&self, removed: &[u32]) -> Self {
        let mut keep = vec![true; self.primitives()];
        removed.iter().for_each(|&index| keep[index as usize] = false);
        let mut data = MeshData { is_sphere: false, ..self.data.clone() };
        data.retain_primitives(&keep);
        Self::new(data).expect("a part of a valid mesh is valid")
    }

    /// How many triangles, lines or points there are.
    #[inline]
    pub fn primitives(&self) -> usize {
        self.data.indices.len() / self.data.topology.corners()
    }

    /// Whether the mesh is lit. Lines and points are lit only if they have normals.
    #[inline]
    pub fn is_lit(&self) -> bool {
        self.topology == Topology::Triangles || !self.normals.is_empty()
    }

    /// The box around all positions.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The median distance between neighbouring points, if the mesh is a point cloud that samples a surface.
    #[inline]
    pub fn point_spacing(&self) -> Option<f32> {
        self.point_spacing
    }

    /// The minimum and maximum radius, in pixels, of the mesh's lines or points in a picture of this size. Markers grow
    /// with the picture. Within the range, a point cloud's points are as large as it takes to close the gaps between
    /// them.
    pub fn stroke_radii(&self, size: [u32; 2], line_width: f32, point_size: Option<f32>) -> [f32; 2] {
        /// No narrower stroke is sure to cover a pixel's centre.
        const MIN_RADIUS: f32 = 0.75;
        let side = size[0].min(size[1]) as f32;
        match (self.topology, point_size, self.point_spacing) {
            (Topology::Lines, ..) => [line_width / 2.0; 2],
            (_, Some(size), _) => [size / 2.0; 2],
            (_, None, None) => [(side / 120.0).at_least(2.0 * MIN_RADIUS); 2],
            (_, None, Some(_)) => [MIN_RADIUS, (side / 30.0).at_least(MIN_RADIUS)],
        }
    }

    /// Estimates normals for a point cloud that samples a surface and has none. Any other mesh is left as it is.
    pub fn fill_point_normals(&mut self) {
        if let Some(spacing) = self.point_spacing.filter(|_| self.normals.is_empty()) {
            self.data.fit_point_normals(spacing);
        }
    }

    /// The bounding box of each cluster of [`CLUSTER_SIZE`] primitives.
    #[inline]
    pub fn cluster_bounds(&self) -> &[Bounds] {
        &self.cluster_bounds
    }
}

impl HeapSize for Mesh {
    fn heap_size(&self) -> usize {
        self.data.heap_size() + self.cluster_bounds.heap_size()
    }
}

impl Deref for Mesh {
    type Target = MeshData;

    #[inline]
    fn deref(&self) -> &MeshData {
        &self.data
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(positions: &[[f32; 3]], indices: &[u32]) -> MeshData {
        MeshData { positions: positions.to_vec(), indices: indices.to_vec(), ..MeshData::default() }
    }

    #[test]
    fn unused_vertices_leave_with_their_attributes() {
        let mut data = data(&[[0.0; 3], [f32::NAN; 3], [1.0; 3], [9.0; 3], [2.0; 3]], &[4, 0, 2]);
        data.uvs[1] = (0..5).map(|i| [i as f32; 2]).collect();
        let mesh = Mesh::new(data).unwrap();
        assert_eq!(mesh.indices, [2, 0, 1]);
        assert_eq!(mesh.uvs[1], [[0.0; 2], [2.0; 2], [4.0; 2]]);
        assert_eq!(mesh.bounds(), Bounds { min: Vec3::ZERO, max: Vec3::splat(2.0) });
    }

    #[test]
    fn invalid_arrays_are_refused() {
        assert_eq!(Mesh::new(data(&[[0.0; 3]], &[0, 0])), Err(MeshError::Lengths));
        assert_eq!(Mesh::new(data(&[[0.0; 3]], &[0, 7, 0])), Err(MeshError::Index { index: 7, vertices: 1 }));
        assert_eq!(Mesh::new(data(&[[f32::INFINITY; 3]], &[0, 0, 0])), Err(MeshError::NotFinite));
    }

    #[test]
    fn only_primitives_that_touch_nan_are_dropped() {
        let mut data = data(&[[0.0; 3], [f32::NAN; 3], [1.0; 3]], &[0, 1, 2, 2, 0, 0]);
        data.inner_edges = vec![1, 2];
        assert_eq!(data.drop_non_finite(), 1);
        assert_eq!((data.indices, data.inner_edges), (vec![2, 0, 0], vec![2]));
    }

    #[test]
    fn each_cluster_has_the_tight_box_of_its_own_triangles() {
        let positions = Vec::from_iter((0..450).map(|i| [i as f32, (i * 7 % 31) as f32, -(i % 5) as f32]));
        let mesh = Mesh::new(data(&positions, &Vec::from_iter(0..450))).unwrap();
        let expected = positions.chunks(3 * CLUSTER_SIZE).map(|own| Bounds::around(own.iter().map(|&at| at.into())));
        assert_eq!(mesh.cluster_bounds(), Vec::from_iter(expected));
    }

    #[test]
    fn heap_size_counts_every_array() {
        let mesh = MeshData {
            normals: vec![[0.0; 3]; 3],
            tangents: vec![[0.0; 4]; 3],
            uvs: std::array::from_fn(|_| vec![[0.0; 2]; 3]),
            colors: Some(VertexColors::Srgb(vec![[0; 4]; 3])),
            inner_edges: vec![0],
            ..data(&[[0.0; 3]; 3], &[0, 1, 2])
        };
        let per_vertex = 12 + 12 + 16 + 4 * 8 + 4;
        assert_eq!(Mesh::new(mesh).unwrap().heap_size(), 3 * per_vertex + 12 + 1 + size_of::<Bounds>());
    }
}
