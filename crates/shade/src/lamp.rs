//! The light that a lamp sends to a point, by the rules of KHR_lights_punctual.

use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_core::{Lamp, LampKind, Limit, ViewSpace};

/// A lamp in view space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Light {
    intensity: Vec3,
    /// Against the direction in which it shines.
    backward: Vec3,
    /// `None` if it is infinitely far away.
    position: Option<Vec3>,
    inverse_range_squared: f32,
    /// The scale and offset that take the cosine of the angle from the axis to 0 at the cone's rim, and 1 in its core.
    cone: Option<(f32, f32)>,
}

/// Light arriving at each lane.
pub(crate) struct Incident<S: Simd> {
    /// The unit direction to its source.
    pub(crate) to_light: V3<S>,
    /// On a surface that faces it.
    pub(crate) irradiance: V3<S>,
}

impl Light {
    /// Parallel light from the unit direction `to_light`.
    pub(crate) fn distant(to_light: Vec3, intensity: Vec3) -> Self {
        Self { intensity, backward: to_light, position: None, inverse_range_squared: 0.0, cone: None }
    }

    pub(crate) fn new(lamp: &Lamp, space: &ViewSpace) -> Self {
        let distant = Self::distant(space.rotation * -lamp.direction.as_vec3(), lamp.intensity);
        let cone = match lamp.kind {
            LampKind::Directional => return distant,
            LampKind::Point => None,
            LampKind::Spot { inner, outer } => {
                let scale = 1.0 / (libm::cosf(inner) - libm::cosf(outer)).at_least(0.001);
                Some((scale, -libm::cosf(outer) * scale))
            }
        };
        let inverse_range = (space.unit / f64::from(lamp.range)) as f32;
        Self {
            intensity: (lamp.intensity.as_dvec3() / (space.unit * space.unit)).as_vec3(),
            position: Some(space.from_file.transform_point3(lamp.position).as_vec3()),
            inverse_range_squared: inverse_range * inverse_range,
            cone,
            ..distant
        }
    }

    /// Whether its light differs from place to place.
    pub(crate) fn is_near(&self) -> bool {
        self.position.is_some()
    }

    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, point: &V3<S>) -> Incident<S> {
        let simd = point.x.simd;
        let intensity = V3::splat(simd, self.intensity);
        let Some(position) = self.position else {
            return Incident { to_light: V3::splat(simd, self.backward), irradiance: intensity };
        };
        let offset = V3::splat(simd, position) - *point;
        let distance_squared = offset.dot(offset).at_least(1e-12);
        let to_light = offset / distance_squared.sqrt();
        let mut falloff =
            (1.0 - square(distance_squared * self.inverse_range_squared)).at_least(0.0) / distance_squared;
        if let Some((scale, offset)) = self.cone {
            falloff *= square((to_light.along(self.backward) * scale + offset).between(0.0, 1.0));
        }
        Incident { to_light, irradiance: intensity * falloff }
    }
}
