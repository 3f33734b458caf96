//! Parameters to shapes and pictures.
//!
//! This crate is internal and may change in any release. Use `stenope`.

pub mod shapes;
