//! Every option is defined once, here. The definition gives its builder method, its parsing, its check and its help.

#[macro_use]
mod table;
mod conflicts;
mod dataset;
mod dice;
mod environment;
mod format;
mod load;
mod render;
mod rules;
mod text;
mod values;

pub use dataset::{DatasetOptions, Pass};
pub use dice::DiceOptions;
pub use environment::Environment;
pub use format::Format;
pub use load::LoadOptions;
pub use render::RenderOptions;
pub(crate) use rules::MAX_FRAMES;
pub use table::OptionInfo;
pub use text::TextOptions;
pub use values::{Axis, Background, Color, Gamma, Hidden, Lang, Mode, Shading, Tonemap, View};
