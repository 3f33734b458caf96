//! Ray streams: many rays that are traced together, sixteen at a time.

use stenope_core::glam::Vec4;
use stenope_core::simd::*;

use crate::ray::{Hit, HitQuery, HitSite, Ray};

/// Rays with the state of their queries.
#[derive(Default)]
pub struct RayStream {
    /// Each ray's origin, and the start of the interval that is searched.
    origins: Vec<[f32; 4]>,
    /// Each ray's direction, and the end of that interval. It is negative once the ray is done.
    directions: Vec<[f32; 4]>,
    /// The hit that each search starts from.
    starts: Vec<Hit>,
    hits: Vec<Hit>,
    /// The lists of rays that wait at nodes of a BVH, one after another.
    pub(super) lists: Vec<i32>,
}

/// One ray of a stream in each lane.
pub(super) struct RayPacket<S: Simd> {
    /// The rays' indices in the stream.
    pub(super) indices: I<S>,
    pub(super) origin: [F<S>; 3],
    pub(super) direction: [F<S>; 3],
    pub(super) t_min: F<S>,
    /// It is negative in unused lanes, so that they hit nothing.
    pub(super) t_max: F<S>,
}

impl RayStream {
    /// Replaces the rays. Each comes with the hit that its search starts from, and the distance at which it ends.
    #[inline(always)]
    pub fn load<'a>(&mut self, rays: impl ExactSizeIterator<Item = (&'a Ray, Hit, f32)>) {
        self.origins.resize(rays.len(), [0.0; 4]);
        self.directions.resize(rays.len(), [0.0; 4]);
        self.starts.resize(rays.len(), Hit::at(0.0));
        self.hits.resize(rays.len(), Hit::at(0.0));
        let slots = self.origins.iter_mut().zip(&mut self.directions).zip(self.starts.iter_mut().zip(&mut self.hits));
        for (((origin, direction), (start, hit)), (ray, after, max_distance)) in slots.zip(rays) {
            *origin = ray.origin.extend(HitQuery::start_of_search(ray, &after)).into();
            *direction = ray.direction.extend(max_distance).into();
            (*start, *hit) = (after, Hit::at(max_distance));
        }
    }

    /// What each ray has hit, in their order. A miss lies at the end of the search.
    #[inline]
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    #[inline(always)]
    pub(super) fn ray(&self, index: usize) -> Ray {
        Ray {
            origin: Vec4::from(self.origins[index]).truncate(),
            direction: Vec4::from(self.directions[index]).truncate(),
        }
    }

    #[inline(always)]
    pub(super) fn is_done(&self, index: usize) -> bool {
        self.directions[index][3] < 0.0
    }

    /// Loads up to sixteen rays of a list, which starts at `first` and has `count` left.
    #[inline(always)]
    pub(super) fn packet<S: Simd>(&self, simd: S, first: usize, count: usize) -> RayPacket<S> {
        let is_used = lane_indices(simd).simd_lt(count as i32);
        let indices = I::from_slice(simd, &self.lists[first..][..LANES]) & is_used.to_vector();
        let [x, y, z, t_min] = gather_rows(&self.origins, indices);
        let [dx, dy, dz, t_max]: [F<S>; 4] = gather_rows(&self.directions, indices);
        let t_max = is_used.select(t_max, F::splat(simd, -1.0));
        RayPacket { indices, origin: [x, y, z], direction: [dx, dy, dz], t_min, t_max }
    }

    /// Goes on with one ray's query. With `ANY_HIT`, the ray is done once it has a hit.
    #[inline(always)]
    pub(super) fn resume<const ANY_HIT: bool>(
        &mut self,
        index: usize,
        wins_tie: TieBreaker,
        search: impl FnOnce(&Ray, &mut HitQuery),
    ) {
        let ray = self.ray(index);
        let wins_tie = |first, second| wins_tie(&ray, first, second);
        let interval = [self.origins[index][3], self.directions[index][3]];
        let mut query = HitQuery::new(&ray, self.starts[index], &mut self.hits[index], interval, &wins_tie);
        search(&ray, &mut query);
        self.directions[index][3] = if ANY_HIT && query.closest.is_some() { -1.0 } else { query.t_max };
    }
}

/// Whether the first of two coplanar hits along a ray counts as nearer.
pub(super) type TieBreaker<'a> = &'a dyn Fn(&Ray, HitSite, HitSite) -> bool;
