//! Dice: notation, fair rolls, and scenes that show the result.
//!
//! This crate is internal and may change in any release. Use `stenope`.

pub mod classic;
mod notation;
mod numerals;
mod piece;
pub mod pips;
mod polyhedron;
mod shape;
pub mod table;
#[cfg(test)]
mod tests;

pub use notation::{Die, Formula, Refusal, Throw};
