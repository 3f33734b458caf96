//! 3D pictures without a GPU: the same bytes on every machine, with no driver or display.
//!
//! ```
//! use stenope::{Model, RenderOptions};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (knot, picture_file) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/knot.glb"), folder.path().join("knot.png"));
//! let model = Model::open(knot)?;
//! let picture = model.render(&RenderOptions::new().size([640, 480]))?;
//! picture.save(picture_file)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing here prints. Look at [`Model::warnings`] and [`Picture::warnings`]: they tell of all that was repaired,
//! left out, or not visible.

mod axes;
mod bench;
mod error;
mod framing;
mod info;
mod machine;
mod model;
mod options;
mod picture;
mod renderer;
mod stage;

pub use bench::Bench;
pub use error::{Error, ErrorKind};
pub use info::{AnimationInfo, Bounds, CameraInfo, Info, LampInfo, MaterialInfo, SceneInfo, TextureInfo, VariantInfo};
pub use machine::with_threads;
pub use model::Model;
pub use options::{
    Axis, Background, Color, Environment, Gamma, LoadOptions, Mode, OptionInfo, RenderOptions, Shading, Tonemap, View,
};
pub use picture::Picture;
