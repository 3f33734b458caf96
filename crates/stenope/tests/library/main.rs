//! The library through its public door, against formulas worked out here.

mod framing;
mod shading;
mod stage;
mod strokes;
mod surfaces;
mod transparency;
