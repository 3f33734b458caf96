//! Model files to [`Scene`]s. The format is told by content, and every repair is reported as a warning.
//!
//! This crate is internal and may change in any release. Use `stenope`.

mod context;
mod error;
mod files;
mod limits;
mod picture;

pub use context::Context;
pub use error::Error;
pub use files::{Files, Folder, NoFiles};
pub use limits::Limits;
