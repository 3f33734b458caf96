//! Colours, and the sRGB curve between the values in files and linear light.

use glam::{Vec3, Vec4};

/// Whether sRGB values are converted on the way in and out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gamma {
    /// Colours are decoded to linear light, and the picture is encoded.
    #[default]
    Srgb,
    /// Values are used and written as they are, as in textbooks.
    None,
}

/// A colour as its source gave it. It is decoded late, because [`Gamma::None`] must leave it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    /// Proportional to light, as glTF's factors are.
    Linear(Vec3),
    /// A display value from 0 to 1, as in CSS, MTL and 3MF.
    Srgb(Vec3),
}

impl Color {
    /// The value to compute with.
    pub fn resolve(self, gamma: Gamma) -> Vec3 {
        match (self, gamma) {
            (Self::Srgb(encoded), Gamma::Srgb) => encoded.map(decode),
            (Self::Srgb(value) | Self::Linear(value), _) => value,
        }
    }
}

/// From an sRGB value to linear light.
pub fn decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

/// From linear light to an sRGB value.
pub fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// The nearest of the 256 levels to a value from 0 to 1.
#[inline]
pub fn level(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// A pixel, from display values and alpha.
#[inline]
pub fn pixel(values: Vec4) -> [u8; 4] {
    values.to_array().map(level)
}

/// An opaque pixel, from display values.
#[inline]
pub fn opaque(values: Vec3) -> [u8; 4] {
    pixel(values.extend(1.0))
}
