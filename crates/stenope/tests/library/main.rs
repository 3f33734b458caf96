//! The library through its public door, against formulas worked out here.

mod environment;
mod explain;
mod framing;
mod motion;
mod occlusion;
mod scene_files;
mod shading;
mod stage;
mod strokes;
mod surfaces;
mod trace;
mod transparency;
mod wire;
