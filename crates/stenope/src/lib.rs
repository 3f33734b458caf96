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
//! left out, or not visible. A program can filter the same warnings by their codes, as [`Diagnostic`]s.
//!
//! # Cargo features
//!
//! All are on by default. Without any, Stenope rasterizes STL, OBJ, PLY, OFF, glTF and 3MF with PNG textures, and writes
//! PNG. A file or an option that needs a missing feature gives an error or a warning with the code `feature_disabled`.
//!
//! | Feature | What it adds |
//! |---|---|
//! | `trace` | The path tracer |
//! | `images` | JPEG, WebP, GIF and EXR, and reading BMP, TGA, TIFF and HDR |
//! | `jpeg-textures` | JPEG as a texture, which `images` includes |
//! | `step`, `fbx`, `usd`, `collada`, `amf`, `vrml`, `vox`, `gcode`, `las`, `e57` | The format of that name |
//! | `splats`, `scans`, `archives` | Gaussian splats; PCD, XYZ and PTS; ZIP and gzip |
//! | `draco`, `meshopt`, `ktx2` | glTF's compressed meshes and textures, and Draco files |
//! | `font` | The font for sheets and legends |
//! | `convert` | `Model::convert` |
//! | `procedural` | `Drawing` and `Simulation` |
//! | `scene-files` | Scene files, physics in 3D, and `Scene`. It turns on `procedural` |
//! | `explain` | `Model::explain` |
//! | `dice` | `Roll`. It turns on `explain` |

mod budget;
mod camera;
mod cancel;
mod diagnostic;
#[cfg(feature = "dice")]
mod dice;
#[cfg(feature = "procedural")]
mod drawing;
mod error;
#[doc(hidden)]
pub mod gallery;
mod info;
mod io;
mod jobs;
mod load;
mod measure;
mod mesh;
mod model;
mod options;
mod picture;
mod pose;
mod progress;
mod runtime;
#[cfg(feature = "scene-files")]
mod scene;
#[cfg(feature = "scene-files")]
mod scene_file;
mod shader;
mod spelling;
mod texture;

pub use camera::Camera;
pub use cancel::CancelHandle;
pub use diagnostic::{Diagnostic, Location};
pub use error::{Error, ErrorKind};
pub use info::{
    AnimationInfo, Bounds, CameraInfo, Info, LightInfo, MaterialInfo, NodeInfo, PartInfo, PlateInfo, SceneInfo,
    TextureInfo, VariantInfo,
};
pub use io::Saved;
#[cfg(feature = "explain")]
pub use jobs::Explanation;
#[doc(hidden)]
pub use jobs::Run as BatchRun;
pub use jobs::{Batch, Bench, Diff, Frames, ObjectLabel, Passes, Report};
pub use measure::{Bed, Measure};
pub use mesh::Mesh;
pub use model::Model;
#[doc(hidden)]
pub use options::parse_bytes;
pub use options::{
    Axis, Background, BackgroundImage, Cameras, Color, DatasetOptions, Environment, Fit, Format, Gamma, Hidden, Lang,
    LoadOptions, Mode, OptionInfo, Palette, Pass, Randomize, RenderOptions, Shading, TextOptions, Tonemap, ValueType,
    View,
};
pub use picture::Picture;
pub use progress::Progress;
pub use runtime::with_threads;
pub use shader::{Fragment, Shader};
pub use texture::Texture;
#[cfg(feature = "dice")]
pub use {
    dice::{Die, Outcome, Roll},
    options::DiceOptions,
};
#[cfg(feature = "procedural")]
pub use {
    drawing::{Body, Drawing, DrawingInfo, Simulation, State},
    options::{
        Basis, CanvasOptions, ClothOptions, LsystemOptions, MandelbrotOptions, NoiseOptions, ParticlesOptions, Pattern,
        RigidOptions, TreeOptions,
    },
};
#[cfg(feature = "scene-files")]
pub use {
    options::{BodyOptions, LampKind, LampOptions, MaterialOptions},
    scene::{Node, NodeLabel, Scene},
};
#[doc(hidden)]
pub use {stenope_core::abridged, stenope_import::Lender};
