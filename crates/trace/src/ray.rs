//! Rays, hits, and the state of a closest-hit query.

use stenope_core::MinMax;
use stenope_core::glam::Vec3;

/// A ray in trace space (see [`RayScene::transform`](crate::RayScene::transform)).
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// The starting point.
    pub origin: Vec3,
    /// The direction. Distances along the ray are in multiples of its length.
    pub direction: Vec3,
}

/// A ray's intersection with a surface, or a bare distance along the ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The distance from the ray's origin. It is never negative.
    pub distance: f32,
    /// An index into the TLAS's objects, or [`Self::FLATTENED`], or [`Self::MISS`].
    pub(crate) object: u32,
    /// A triangle's slot in its BVH. On a sphere, 0 is the near side and 1 the far side.
    pub(crate) slot: u32,
    /// The weights of a triangle's second and third vertices. On a capsule, the first is the weight of its second end.
    pub(crate) barycentrics: [f32; 2],
}

impl Hit {
    /// The `object` of a hit on the flattened triangles, which are outside the TLAS.
    pub(crate) const FLATTENED: u32 = u32::MAX - 1;
    /// The `object` of a bare distance.
    const MISS: u32 = u32::MAX;

    /// A distance along a ray, on no surface.
    #[inline]
    pub const fn at(distance: f32) -> Self {
        Self { distance, object: Self::MISS, slot: 0, barycentrics: [0.0; 2] }
    }

    /// Whether the hit is on a surface.
    #[inline]
    pub fn is_some(&self) -> bool {
        self.object != Self::MISS
    }
}

/// The `object` and the `slot` of a hit. They fit in registers, so passing them keeps the hit itself out of memory.
pub(crate) type HitSite = (u32, u32);

/// Two distances within this fraction of the coordinates' size may differ by rounding alone.
const TIE_TOLERANCE: f32 = 1.0 / (1 << 20) as f32;

/// The open interval of a ray that is still being searched.
///
/// Surfaces at all but the same distance are coplanar, and are ordered by a rule and not by rounding. So the same one
/// wins for every ray, and a ray that continues past that one still hits the other.
pub(crate) struct HitQuery<'a> {
    /// The start of the interval. Only later hits count.
    after: Hit,
    /// The closest hit so far, which ends the interval.
    pub(crate) closest: &'a mut Hit,
    /// No hit outside these distances can be accepted.
    pub(crate) t_min: f32,
    pub(crate) t_max: f32,
    /// The size of the coordinates at the ray's origin.
    magnitude: f32,
    /// Whether the first of two coplanar hits counts as nearer.
    wins_tie: &'a dyn Fn(HitSite, HitSite) -> bool,
}

impl<'a> HitQuery<'a> {
    /// `interval` holds the distances `t_min` and `t_max`.
    #[inline(always)]
    pub(crate) fn new(
        ray: &Ray,
        after: Hit,
        closest: &'a mut Hit,
        [t_min, t_max]: [f32; 2],
        wins_tie: &'a dyn Fn(HitSite, HitSite) -> bool,
    ) -> Self {
        Self { after, t_min, t_max, closest, magnitude: ray.origin.abs().max_element(), wins_tie }
    }

    /// The least distance at which a hit can follow `after`.
    #[inline(always)]
    pub(crate) fn start_of_search(ray: &Ray, after: &Hit) -> f32 {
        if !after.is_some() {
            return after.distance;
        }
        (after.distance - (ray.origin.abs().max_element() + after.distance) * TIE_TOLERANCE).at_least(0.0)
    }

    /// Makes `hit` the closest hit if it lies within the interval, and returns whether it did.
    #[inline(always)]
    pub(crate) fn try_accept(&mut self, hit: Hit) -> bool {
        let is_closest = self.precedes(&self.after, &hit) && self.precedes(&hit, self.closest);
        if is_closest {
            *self.closest = hit;
            self.t_max = hit.distance + self.tolerance(hit.distance);
        }
        is_closest
    }

    #[inline(always)]
    fn precedes(&self, first: &Hit, second: &Hit) -> bool {
        let gap = second.distance - first.distance;
        if first.is_some() && second.is_some() && gap.abs() <= self.tolerance(first.distance) {
            return (self.wins_tie)((first.object, first.slot), (second.object, second.slot));
        }
        gap > 0.0
    }

    #[inline(always)]
    fn tolerance(&self, distance: f32) -> f32 {
        (self.magnitude + distance) * TIE_TOLERANCE
    }
}
