//! The render passes. Each runs the tile pipeline for its own view and output.

pub(crate) mod aov;
pub(crate) mod color;
mod depth;
pub(crate) mod effects;
mod fog;
pub(crate) mod ground_shadow;
pub(crate) mod inputs;
mod pcss;
mod penumbra;
mod shadow;
mod shadow_fit;
mod shadow_taps;
mod ssao;
pub(crate) mod transmission;
