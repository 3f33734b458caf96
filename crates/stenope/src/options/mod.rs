//! Every option is defined once, here. The definition gives its builder method, its parsing, its check and its help.

#[macro_use]
mod table;
mod environment;
mod load;
mod render;
mod rules;
mod values;

pub use environment::Environment;
pub use load::LoadOptions;
pub use render::RenderOptions;
pub use table::OptionInfo;
pub use values::{Axis, Background, Color, Gamma, Mode, Shading, Tonemap, View};
