//! A material's parameters, each a factor that a texture may multiply.

use std::sync::Arc;

use stenope_core::features::Mapped;
use stenope_core::glam::Vec3;
use stenope_core::simd::*;
use stenope_core::{Gamma, Texture};

use crate::Fragments;
use crate::mips::Encoding;
use crate::texture::Channels;

pub(crate) const RED: usize = 0;
pub(crate) const GREEN: usize = 1;
pub(crate) const BLUE: usize = 2;
pub(crate) const ALPHA: usize = 3;
pub(crate) const DATA: Encoding = Encoding { srgb: false, weigh_by_alpha: false };
const RGB: Channels = 0b0111;

/// A number, times one channel of a lookup if there is a map.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Scalar {
    pub(crate) factor: f32,
    pub(crate) map: Option<(usize, usize)>,
}

impl Scalar {
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, fragments: &Fragments<S>) -> F<S> {
        match self.map {
            Some((lookup, channel)) => fragments.texels[lookup][channel] * self.factor,
            None => F::splat(fragments.normal.x.simd, self.factor),
        }
    }
}

/// A colour, times a lookup if there is a map.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tint {
    pub(crate) factor: Vec3,
    pub(crate) map: Option<usize>,
}

impl Tint {
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, fragments: &Fragments<S>) -> V3<S> {
        match self.map {
            Some(lookup) => V3::truncate(fragments.texels[lookup]) * self.factor,
            None => V3::splat(fragments.normal.x.simd, self.factor),
        }
    }
}

/// A normal map's lookup and scale, if there is one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bumps(pub(crate) Option<(usize, f32)>);

impl Bumps {
    /// The unit normal to shade with.
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, fragments: &Fragments<S>) -> V3<S> {
        let Some((lookup, scale)) = self.0 else { return fragments.normal };
        let local = V3::truncate(fragments.texels[lookup]) * 2.0 - 1.0;
        let [tangent, bitangent] = fragments.tangents;
        ((tangent * local.x + bitangent * local.y) * scale + fragments.normal * local.z).normalize()
    }
}

pub(crate) struct Request<'a> {
    pub(crate) texture: &'a Texture,
    pub(crate) encoding: Encoding,
    pub(crate) channels: Channels,
}

/// The textures that one material reads. Maps that are channels of one texture share a lookup.
pub(crate) struct Requests<'a> {
    pub(crate) list: Vec<Request<'a>>,
    /// How colour maps are read.
    pub(crate) color: Encoding,
}

impl<'a> Requests<'a> {
    pub(crate) fn new(gamma: Gamma) -> Self {
        Self { list: Vec::new(), color: Encoding { srgb: gamma == Gamma::Srgb, weigh_by_alpha: false } }
    }

    pub(crate) fn scalar(
        &mut self,
        factor: f32,
        map: Option<&'a Texture>,
        encoding: Encoding,
        channel: usize,
    ) -> Scalar {
        let map = map.filter(|_| factor != 0.0).map(|texture| (self.add(texture, encoding, 1 << channel), channel));
        Scalar { factor, map }
    }

    pub(crate) fn tint(&mut self, factor: Vec3, map: Option<&'a Texture>, encoding: Encoding) -> Tint {
        Tint { factor, map: map.filter(|_| factor != Vec3::ZERO).map(|texture| self.add(texture, encoding, RGB)) }
    }

    pub(crate) fn number(&mut self, number: &'a Mapped<f32>, channel: usize) -> Scalar {
        // Alpha is never encoded, and usually shares its texture with a colour.
        let encoding = if channel == ALPHA { self.color } else { DATA };
        self.scalar(number.factor, number.map.as_ref(), encoding, channel)
    }

    pub(crate) fn color(&mut self, color: &'a Mapped<Vec3>) -> Tint {
        self.tint(color.factor, color.map.as_ref(), self.color)
    }

    pub(crate) fn bumps(&mut self, map: Option<&'a Texture>, scale: f32) -> Bumps {
        Bumps(map.map(|texture| (self.add(texture, DATA, RGB), scale)))
    }

    fn add(&mut self, texture: &'a Texture, encoding: Encoding, channels: Channels) -> usize {
        let identity =
            |texture: &Texture| (Arc::as_ptr(&texture.image), texture.sampler, texture.uv_set, texture.transform);
        let same = |request: &Request| request.encoding == encoding && identity(request.texture) == identity(texture);
        let index = self.list.iter().position(same).unwrap_or_else(|| {
            self.list.push(Request { texture, encoding, channels });
            self.list.len() - 1
        });
        self.list[index].channels |= channels;
        index
    }
}
