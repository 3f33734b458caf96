//! Vertex and face colours, on whatever scale a file keeps them.

use stenope_core::Limit;

use crate::column::Column;

/// Red, green, blue and alpha as the file has them.
pub(crate) type RawColor = [f32; 4];

/// A channel that the file leaves out is at full strength.
pub(crate) const NO_COLOR: RawColor = [f32::INFINITY; 4];

/// The colours as bytes, or none if the file gave none. `fractional` tells whether their type can hold 0 to 1.
///
/// The largest value picks the scale, since floats up to 255 and 16-bit integers up to 255 are both common.
pub(crate) fn to_bytes(colors: &Column<RawColor>, fractional: bool) -> Option<Vec<[u8; 4]>> {
    if colors.len() == 0 || colors.constant() == Some(NO_COLOR) {
        return None;
    }
    let larger = |largest: f32, value: f32| if value.is_finite() { value.at_least(largest) } else { largest };
    let largest = colors.iter().fold([0.0; 4], |largest, color| std::array::from_fn(|i| larger(largest[i], color[i])));
    let full_scale = |largest: f32, fractional: bool| match largest {
        // Baked light overshoots a little.
        ..2.0 if fractional => 1.0,
        ..256.0 => 255.0,
        ..65_536.0 => 65_535.0,
        _ => u32::MAX as f32,
    };
    let color_scale = full_scale(largest[..3].iter().copied().fold(0.0, larger), fractional);
    // An alpha of 1 never means one part in 255.
    let factors = [color_scale, color_scale, color_scale, full_scale(largest[3], true)].map(|scale| 255.0 / scale);
    Some(colors.iter().map(|color| std::array::from_fn(|i| (color[i] * factors[i] + 0.5) as u8)).collect())
}
