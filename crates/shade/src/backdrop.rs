//! The picture's background colour as glass shows it. A photographer's paper backdrop fills the view behind the model and
//! no more, so glass has the page's colour where it bends the view a little, and shows the room where it bends it far.

use stenope_core::glam::{Vec3, Vec4};
use stenope_core::simd::*;

use crate::display::Background;
use crate::settings::ShadingSettings;

/// The cosines of the angles from the line of sight, 55° and 15°, between which the backdrop fades in.
const EDGE: [f32; 2] = [0.57, 0.966];

/// The premultiplied radiance of the backdrop. By default there is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct GlassBackdrop(Vec4);

impl GlassBackdrop {
    /// The backdrop is as bright at any exposure as the background is.
    pub fn new(background: Background, settings: &ShadingSettings) -> Self {
        let color = background.color(settings).unwrap_or_default();
        Self((color.truncate() / settings.gain()).extend(color.w))
    }

    /// The premultiplied radiance.
    pub fn radiance(self) -> Vec3 {
        self.0.truncate()
    }

    /// What a ray sees once it has left the glass, given the environment's radiance along it and the cosine of the angle
    /// by which it was bent.
    #[inline(always)]
    pub fn over<S: Simd>(self, environment: V3<S>, cosine: F<S>) -> V3<S> {
        let (passed, share) = self.split(environment, cosine);
        passed + V3::broadcast(share) * self.radiance()
    }

    /// The same in two parts: the environment's light that passes the backdrop, and the share of the backdrop's own.
    #[inline(always)]
    pub fn split<S: Simd>(self, environment: V3<S>, cosine: F<S>) -> (V3<S>, F<S>) {
        let share = smoothstep((cosine - EDGE[0]) * (1.0 / (EDGE[1] - EDGE[0])));
        (environment * (1.0 - share * self.0.w), share)
    }
}
