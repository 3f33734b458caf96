//! The hooks through which the pixel history watches shading. Ordinary frames pass `()`, which compiles to nothing.

use stenope_core::simd::*;
use stenope_shade::{Rgba, ShadeObserver};

use crate::framebuffer::accumulator::{Coverage, PacketLayout};

/// A [`ShadeObserver`] that is also told which fragments the lanes hold.
pub(crate) trait PixelObserver: ShadeObserver {
    /// Whether the observer records anything.
    const IS_RECORDING: bool = false;

    /// Announces the fragments that the next values belong to.
    #[inline(always)]
    fn begin_packet<S: Simd>(&self, _ids: I<S>, _coverage: Coverage<S>, _layout: PacketLayout) {}

    /// Reports the accumulated colour of a stamp, before it goes over the background.
    #[inline(always)]
    fn total<S: Simd>(&self, _stamp: usize, _sums: &Rgba<S>) {}
}

impl PixelObserver for () {}
