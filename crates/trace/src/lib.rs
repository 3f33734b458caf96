//! A wavefront path tracer.
//!
//! Rays go through an eight-wide BVH in streams, sixteen at a time (`accel`). Shading
//! runs on sixteen hits at a time. To fill those lanes, all paths of a tile advance together, and their hits are queued
//! by material (`integrator`). The `film` accumulates the samples, `adaptive` decides how many each tile gets, and
//! `denoise` can filter them. [`trace_glass`] lends the rays to the rasterizer.
//!
//! Build a [`RayScene`], with a [`BvhCache`] if the scene is rendered more than once, and pass it to [`trace`].
//!
//! This crate is internal and may change in any release. Use `stenope`.

mod accel;
mod adaptive;
mod camera;
mod denoise;
mod film;
mod integrator;
mod lights;
mod planes;
mod ray;
mod ray_scene;
mod render;
mod sampler;
mod settings;
mod shadow_catcher;
#[cfg(test)]
mod tests;

pub use self::accel::cache::BvhCache;
pub use self::film::Film;
pub use self::integrator::trace_glass;
pub use self::ray_scene::RayScene;
pub use self::render::{record_paths, trace};
pub use self::settings::Settings;
// These three are public only for `examples/rays.rs`, which times bare rays.
pub use self::{
    accel::stream::RayStream,
    ray::{Hit, Ray},
};
