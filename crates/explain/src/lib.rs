//! The pipeline's recorded values to lessons. `pixel` and `dice` choose the words, and the rest set them in each form.
//!
//! This crate is internal and may change in any release. Use `stenope`.

pub mod dice;
mod formula;
mod html;
mod json;
mod markdown;
pub mod pixel;
mod step;
mod text;

pub use step::{Figure, Lang, Lesson};
