//! A summary of a model.

use serde::Serialize;
use stenope_core::Topology;

/// What a file holds. It serializes as `stenope info --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The format's usual extension, such as `stl`. GLB counts as `gltf`.
    pub format: &'static str,
    /// As drawn: every instance counts, a polygon of n corners is n − 2, and degenerate ones count too.
    pub triangles: u64,
    /// Line segments, as drawn.
    pub lines: u64,
    /// Points, as drawn.
    pub points: u64,
    /// `None` if nothing is drawn.
    pub bounds: Option<Bounds>,
    /// What was repaired or left out.
    pub warnings: Vec<String>,
}

/// The tight box around all that is drawn, in the file's own axes and units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// The lowest x, y and z.
    pub min: [f64; 3],
    /// The highest x, y and z.
    pub max: [f64; 3],
}

impl Info {
    pub(crate) fn of(model: &stenope_import::Model) -> Self {
        let scene = &model.scene;
        Self {
            format: model.format.name(),
            triangles: model.triangles(),
            lines: scene.count(Topology::Lines),
            points: scene.count(Topology::Points),
            bounds: scene.bounds().map(|[min, max]| Bounds { min: min.into(), max: max.into() }),
            warnings: model.warnings.clone(),
        }
    }
}
