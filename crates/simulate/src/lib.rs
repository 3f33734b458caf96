//! States to next states, in steps of a fixed length. Nothing here draws. Time is in seconds, and y is up.
//!
//! This crate is internal and may change in any release. Use `stenope`.

pub mod cloth;
pub mod particles;
pub mod rigid;

use stenope_core::glam::DVec2;

/// The far corner of the box that flat simulations take place in. The near one is the origin.
pub const ROOM: DVec2 = DVec2::new(800.0, 600.0);
