//! Shading for both engines: textures, materials, the BSDF, lights and tone mapping, in SIMD packets of sixteen points.
//! The crate knows nothing of triangles or rays.
//!
//! [`Materials`] holds what does not depend on the camera. The rasterizer gives it to a [`Shader`], which adds the
//! lights of one view and turns [`Fragments`] into colours. The shader asks the engine's [`SceneQueries`] for shadows,
//! ambient occlusion and the scene behind glass.
//!
//! The path tracer uses [`MaterialGroups`], their [`Bsdf`] and a [`LightSampler`] instead.
//!
//! This crate is internal and may change in any release. Use `stenope`.

mod backdrop;
mod bsdf;
mod custom;
mod display;
mod fog;
mod forward;
mod fragments;
mod frame_window;
mod light;
mod light_sampler;
mod material;
mod observer;
pub mod path_history;
mod settings;
mod texture;

pub use backdrop::GlassBackdrop;
pub use bsdf::BsdfSample;
pub use bsdf::sampling::Bsdf;
pub use bsdf::transmission::Refraction;
pub use custom::{Fragment, FragmentPacket, FragmentShader, UserTexture};
pub use display::{Background, OutputTransform, composite_over, cover_glow, expose_and_tone_map};
pub use fog::{FogSpan, Veil, ViewFog};
pub use forward::pbr::SceneQueries;
pub use forward::shader::Shader;
pub use fragments::{AttributeMask, Fragments, Rgba, Uv};
pub use frame_window::{FrameWindow, GlassPixels, TracedGlass};
pub use light::environment::Environment;
pub use light::environment::panorama::Panorama;
pub use light::environment::studio::Studio;
pub use light::punctual::IncidentLight;
pub use light::punctual::ViewLight;
pub use light_sampler::{LightSample, LightSampler};
pub use material::Materials;
pub use material::alpha::Opacity;
pub use material::groups::MaterialGroups;
pub use observer::{Quantity, ShadeObserver};
pub use settings::{Phong, Shading, ShadingSettings, Tonemap};
pub use texture::mips::MipCache;
