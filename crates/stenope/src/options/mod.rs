//! Every option is defined once, here. The definition gives its builder method, its parsing, its check and its help.

#[macro_use]
mod table;
mod canvas;
mod conflicts;
mod dataset;
mod dice;
mod drawing;
mod environment;
mod format;
mod load;
mod palette;
mod presets;
mod render;
mod rules;
mod simulation;
mod text;
mod values;

pub(crate) use canvas::Canvas;
pub use canvas::CanvasOptions;
pub use dataset::{DatasetOptions, Pass};
pub use dice::DiceOptions;
pub use drawing::{Basis, LsystemOptions, MandelbrotOptions, NoiseOptions, Pattern, TreeOptions};
pub use environment::Environment;
pub use format::Format;
pub use load::LoadOptions;
pub use palette::Palette;
pub(crate) use presets::{Presets, settings};
pub use render::RenderOptions;
pub(crate) use rules::MAX_FRAMES;
pub use simulation::{ClothOptions, ParticlesOptions, RigidOptions};
pub use table::OptionInfo;
pub use text::TextOptions;
pub use values::{Axis, Background, Color, Gamma, Hidden, Lang, Mode, Shading, Tonemap, View};
