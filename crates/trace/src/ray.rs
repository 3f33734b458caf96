//! Rays, and where they meet a surface.

use stenope_core::glam::Vec3;

/// A half-line in the world's space. Distances count lengths of its direction.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes.
    pub direction: Vec3,
}

/// A place along a ray. Places at one distance are ordered by what they are on, so that a ray which goes on past one
/// still meets another that lies in the same plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// From the ray's origin. Never negative.
    pub distance: f32,
    /// An index into the world's objects, or [`Self::LOOSE`].
    pub(crate) object: u32,
    /// Which triangle of a tree, or which side of a ball.
    pub(crate) slot: u32,
    /// Those of the second and third corners.
    pub(crate) weights: [f32; 2],
}

impl Hit {
    /// It is on one of the triangles that belong to no object.
    pub(crate) const LOOSE: u32 = u32::MAX - 1;
    const NOTHING: u32 = u32::MAX;

    /// A place that is on no surface.
    #[inline]
    pub const fn at(distance: f32) -> Self {
        Self { distance, object: Self::NOTHING, slot: 0, weights: [0.0; 2] }
    }

    /// Whether it is on a surface.
    #[inline]
    pub fn is_some(&self) -> bool {
        self.object != Self::NOTHING
    }

    #[inline(always)]
    fn precedes(&self, other: &Self) -> bool {
        self.distance < other.distance
            || (self.distance == other.distance && (self.object, self.slot) < (other.object, other.slot))
    }
}

/// The first hit so far, of those that come after some place.
pub(crate) struct Search<'a> {
    pub(crate) after: Hit,
    pub(crate) first: &'a mut Hit,
}

impl Search<'_> {
    /// Tells whether it is the new first.
    #[inline(always)]
    pub(crate) fn offer(&mut self, hit: Hit) -> bool {
        let is_first = self.after.precedes(&hit) && hit.precedes(self.first);
        if is_first {
            *self.first = hit;
        }
        is_first
    }
}
