//! The glTF reader, on small files that the tests write.

mod container;
mod file;
mod geometry;
mod limits;
mod materials;
mod motion;
mod pictures;
mod properties;
mod scenes;
