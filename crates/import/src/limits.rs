//! How much one model may ask for.

use stenope_core::MAX_SIDE;

use crate::Error;

/// The limits that a user can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Triangles, lines and points as drawn.
    pub primitives: u64,
    /// Bytes of decoded data: buffers, archive parts and textures.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { primitives: 500_000_000, memory: 8 << 30 }
    }
}

impl Limits {
    /// Refuses a count of triangles, lines and points that is past the limit.
    pub fn check_primitives(&self, count: u64) -> Result<(), Error> {
        let limit = self.primitives;
        if count <= limit {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "{count} triangles, lines and points are over the limit of {limit} (--max-primitives)"
        )))
    }
}

pub(crate) fn check_sides(width: u32, height: u32) -> Result<(), Error> {
    if width.max(height) > MAX_SIDE {
        return Err(Error::Limit(format!("{width}x{height} is over the limit of {MAX_SIDE} pixels a side")));
    }
    Ok(())
}

/// Refuses a hierarchy with too many instances, or too many levels.
pub(crate) fn check_hierarchy(instances: u64, depth: usize) -> Result<(), Error> {
    const MAX_INSTANCES: u64 = 10_000_000;
    const MAX_DEPTH: usize = 1024;
    if instances > MAX_INSTANCES {
        Err(Error::Limit(format!("there are more than the limit of {MAX_INSTANCES} instances")))
    } else if depth > MAX_DEPTH {
        Err(Error::Limit(format!("objects are nested deeper than the limit of {MAX_DEPTH} levels")))
    } else {
        Ok(())
    }
}
