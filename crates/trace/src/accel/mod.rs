//! Acceleration structures: bounding volume hierarchies (BVHs) over a scene's geometry.
//!
//! Most triangles are *flattened*: transformed into trace space and put in one BVH. In a large scene, a mesh with
//! several instances gets a bottom-level BVH (BLAS) of its own instead. A top-level BVH (TLAS) holds those instances,
//! and all spheres, lines and points.
//!
//! Nothing here depends on prepared materials or shading settings, so [`cache`] can keep it all between renders.

pub(crate) mod bvh;
pub(crate) mod cache;
pub(crate) mod geometry;
pub(crate) mod scene;
pub(crate) mod shapes;
pub(crate) mod stream;
pub(crate) mod tlas;
pub(crate) mod triangles;
mod visitors;
