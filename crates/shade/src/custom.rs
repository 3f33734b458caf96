//! User fragment shaders: a callback that replaces each fragment's colour, and the textures that it can sample.

use std::sync::Arc;

use fearless_simd_macros::simd;
use stenope_core::glam::{Affine3, Mat3, Vec2, Vec3};
use stenope_core::simd::*;
use stenope_core::{Image, Sampler, unroll};

use crate::fragments::{Fragments, Uv};
use crate::texture::mips::{Encoding, MipChain};
use crate::texture::sample::BoundTexture;

/// One point of a surface, in the file's space.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    /// The position.
    pub position: Vec3,
    /// The unit normal of the visible side.
    pub normal: Vec3,
    /// The unit direction to the viewer.
    pub to_eye: Vec3,
    /// The first set of texture coordinates, and their change one pixel to the right and one down.
    pub uv: [Vec2; 3],
    /// The colour from the built-in shading model.
    pub color: Vec3,
}

/// Sixteen [`Fragment`]s, with an array for each of their numbers.
#[expect(missing_docs, reason = "the fields are those of a fragment")]
pub struct FragmentPacket {
    pub position: [[f32; LANES]; 3],
    pub normal: [[f32; LANES]; 3],
    pub to_eye: [[f32; LANES]; 3],
    pub uv: [[[f32; LANES]; 2]; 3],
    pub color: [[f32; LANES]; 3],
}

/// A fragment shader, which replaces a packet's colours. It equals only its clones.
#[derive(Clone)]
pub struct FragmentShader(pub Arc<dyn Fn(&mut FragmentPacket) + Send + Sync>);

impl FragmentShader {
    /// A shader that calls `shade` for each fragment of a packet.
    pub fn per_fragment(shade: impl Fn(Fragment) -> [f32; 3] + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |packet| {
            for lane in 0..LANES {
                let vector = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
                let fragment = Fragment {
                    position: vector(&packet.position),
                    normal: vector(&packet.normal),
                    to_eye: vector(&packet.to_eye),
                    uv: unroll!(i in [0, 1, 2] => Vec2::new(packet.uv[i][0][lane], packet.uv[i][1][lane])),
                    color: vector(&packet.color),
                };
                [packet.color[0][lane], packet.color[1][lane], packet.color[2][lane]] = shade(fragment);
            }
        }))
    }

    /// Calls the shader. `to_file` takes points, and `to_file_axes` directions, from view space to the file's.
    #[simd]
    #[inline(never)]
    pub(crate) fn apply<S: Simd>(
        &self,
        color: V3<S>,
        fragments: &Fragments<S>,
        to_file: &Affine3,
        to_file_axes: &Mat3,
    ) -> V3<S> {
        let position = fragments.position.transform(&to_file.matrix3) + to_file.translation;
        let [normal, to_eye] =
            unroll!(direction in [fragments.normal, fragments.to_eye] => direction.transform(to_file_axes));
        let [position, normal, to_eye, colors] =
            unroll!(it in [position, normal, to_eye, color] => [it.x.to_array(), it.y.to_array(), it.z.to_array()]);
        let Uv { at, dx, dy } = &fragments.uvs[0];
        let uv = unroll!(pair in [at, dx, dy] => [pair[0].to_array(), pair[1].to_array()]);
        let mut packet = FragmentPacket { position, normal, to_eye, uv, color: colors };
        self.0(&mut packet);
        let [x, y, z] = unroll!(channel in [0, 1, 2] => F::simd_from(color.x.simd, packet.color[channel]));
        V3 { x, y, z }
    }
}

impl PartialEq for FragmentShader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for FragmentShader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Custom")
    }
}

/// A repeating texture that a [`FragmentShader`] samples one point at a time.
#[derive(Clone)]
pub struct UserTexture(BoundTexture);

impl UserTexture {
    /// Builds the image's mip chain. With `srgb`, colours are decoded when they are sampled.
    pub fn new(image: Image, srgb: bool) -> Self {
        let mips = MipChain::new(image.into(), Encoding { srgb, alpha_weighted: true }).into();
        Self(BoundTexture {
            mips,
            sampler: Sampler::default(),
            uv_set: 0,
            transform: None,
            channels: 0b1111,
            footprint_scale: 1.0,
        })
    }

    /// The trilinearly filtered texel, for coordinates and derivatives as in [`Fragment::uv`].
    pub fn at(&self, uv: [Vec2; 3]) -> [f32; 4] {
        let simd = narrowest();
        let [at, dx, dy] = uv.map(|pair| pair.to_array().map(|value| F::splat(simd, value)));
        let mut texel = [F::splat(simd, 0.0); 4];
        self.0.sample(simd, &Uv { at, dx, dy }, &mut texel);
        texel.map(|channel| channel[0])
    }
}
