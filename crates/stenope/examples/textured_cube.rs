//! A fragment shader as a closure: a cube with one texture for each axis of its faces' normals.
//!
//! `cargo run --release -p stenope --example textured_cube` writes `textured-cube.gif`.

use stenope::{Background, Color, Gamma, LoadOptions, Model, Picture, RenderOptions, Shader, Shading, Texture};

const CUBE: &str = "version = 1\nobjects = [{ type = 'box', material = { color = 'white' } }]";

/// Two colours, parted by a pattern of the column and the row.
fn texture(colors: [[u8; 4]; 2], pattern: impl Fn(u32, u32) -> bool) -> Texture {
    Texture::new(
        &Picture::from_fn([256; 2], |[x, y]| colors[usize::from(pattern(x, y))]).expect("a valid size"),
        Gamma::Srgb,
    )
}

fn main() -> Result<(), stenope::Error> {
    let textures = [
        texture([[178, 74, 52, 255], [225, 215, 200, 255]], |x, y| y % 32 < 4 || (x + y / 32 % 2 * 32) % 64 < 4),
        texture([[240, 240, 235, 255], [40, 60, 90, 255]], |x, y| (x / 32 + y / 32) % 2 == 1),
        texture([[222, 170, 96, 255], [150, 96, 44, 255]], |x, y| (x * x + y * y).isqrt() % 24 < 8),
    ];
    let shader = Shader::new(move |fragment| {
        let axis = fragment.normal().iter().position(|component| component.abs() > 0.7).unwrap_or(0);
        let (texel, light) = (fragment.sample(&textures[axis]), fragment.color());
        [0, 1, 2].map(|channel| texel[channel] * light[channel])
    });
    let options = RenderOptions::new().size([400; 2]).shading(Shading::Lambert).shader(shader).turntable(60);
    let options = options.background(Background::Color(Color::rgb(24, 26, 32)));
    Model::from_reader(CUBE.as_bytes(), &LoadOptions::new())?.save("textured-cube.gif", &options).map(drop)
}
