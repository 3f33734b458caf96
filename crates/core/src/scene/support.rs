//! The support function: how far a scene reaches in a direction. Bounds, cameras and shadow maps are fitted with it.

use glam::{DVec3, Vec3};

use super::{Instance, Scene};
use crate::mesh::{CLUSTER_SIZE, Mesh};
use crate::minmax::MinMax;
use crate::parallel;

impl Scene {
    /// The scene's support function: for each direction, the largest dot product with any vertex.
    pub fn support<const N: usize>(&self, directions: [DVec3; N]) -> [f64; N] {
        self.support_without(&[], directions)
    }

    /// The support function of all but some parts, whose indices are sorted.
    pub fn support_without<const N: usize>(&self, parts: &[u32], directions: [DVec3; N]) -> [f64; N] {
        let support = self.support_along(&self.instances, &directions, parts);
        std::array::from_fn(|i| support[i])
    }

    /// The body of [`Self::support`], which is compiled once for any number of directions.
    pub(super) fn support_along(
        &self,
        instances: &[Instance],
        directions: &[DVec3],
        skipped_parts: &[u32],
    ) -> Vec<f64> {
        const MAX_TASKS: usize = 256;
        let empty = || vec![f64::NEG_INFINITY; directions.len()];
        let support_of = |_, instances: &[Instance]| {
            let mut support = empty();
            for &instance in instances.iter().filter(|instance| skipped_parts.binary_search(&instance.part).is_err()) {
                let mesh = &self.part(instance).mesh;
                let transform = self.world_transform(instance);
                for (largest, &direction) in support.iter_mut().zip(directions) {
                    let local = transform.matrix3.transpose() * direction;
                    // The direction is scaled to at most 1, so that any transform fits an f32.
                    let scale = local.abs().max_element().at_least(f64::MIN_POSITIVE);
                    let own = f64::from(mesh_support(mesh, (local / scale).as_vec3()));
                    *largest = largest.at_least(own * scale + direction.dot(transform.translation) + 0.0);
                }
            }
            support
        };
        let chunk_len = instances.len().div_ceil(MAX_TASKS).max(1);
        parallel::map_chunks(instances, chunk_len, support_of).into_iter().fold(empty(), |mut all, chunk| {
            all.iter_mut().zip(chunk).for_each(|(largest, own)| *largest = largest.at_least(own));
            all
        })
    }
}

/// The support function of one mesh. It skips each cluster whose box cannot beat the vertices seen so far.
#[inline]
fn mesh_support(mesh: &Mesh, direction: Vec3) -> f32 {
    let along_an_axis = direction.cmpeq(Vec3::ZERO).bitmask().count_ones() >= 2;
    if along_an_axis {
        return direction.dot(mesh.bounds().corner_toward(direction));
    }
    let clusters = || mesh.indices.chunks(CLUSTER_SIZE * mesh.topology.corners());
    let farther = |largest: f32, &index: &u32| direction.dot(mesh.positions[index as usize].into()).at_least(largest);
    let first_guess = clusters().step_by(16).map(|cluster| &cluster[0]).fold(f32::NEG_INFINITY, farther);
    clusters().zip(mesh.cluster_bounds()).fold(first_guess, |largest, (cluster, bounds)| {
        if direction.dot(bounds.corner_toward(direction)) > largest {
            cluster.iter().fold(largest, farther)
        } else {
            largest
        }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::DAffine3;

    use super::*;
    use crate::{Axis, Material, MeshData, Node, Part, SceneData};

    #[test]
    fn the_support_function_matches_trying_every_vertex() {
        let mut random = crate::Random::new(1);
        let mut vector = || DVec3::from([(); 3].map(|()| random.between(-1.0, 1.0)));
        let positions = (0..600).map(|_| vector().as_vec3().into()).collect();
        let mesh =
            Arc::new(Mesh::new(MeshData { positions, indices: (0..600).collect(), ..MeshData::default() }).unwrap());
        let node = |_| {
            let transform = DAffine3::from_cols(vector(), vector(), vector(), vector());
            Node { transform, parts: 0..1, ..Node::default() }
        };
        let nodes = Vec::from_iter((0..301).map(node));
        let flat = SceneData::flat(vec![Part { mesh: mesh.clone(), material: 0 }], vec![Material::default()], Axis::Y);
        let scene = Scene::new(SceneData { nodes, ..flat }).unwrap();
        let directions = [DVec3::NEG_Y, vector(), vector()];
        for (direction, support) in directions.into_iter().zip(scene.support(directions)) {
            let vertices = scene.nodes.iter().flat_map(|node| {
                mesh.positions.iter().map(|&at| node.transform.transform_point3(Vec3::from(at).into()))
            });
            let expected = vertices.map(|at| at.dot(direction)).fold(f64::NEG_INFINITY, f64::at_least);
            assert!((support - expected).abs() < 1e-5);
        }
    }
}
