//! Fragment shaders as plain closures.

use stenope_shade::FragmentShader;

/// Your own code for the colour of each fragment.
///
/// ```
/// use stenope::{Model, RenderOptions, Shader};
///
/// # let knot = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/knot.glb");
/// let stripes = Shader::new(|at| if at.position()[1].rem_euclid(0.2) < 0.1 { at.color() } else { [1.0; 3] });
/// let picture = Model::open(knot)?.render(&RenderOptions::new().size([64, 64]).shader(stripes))?;
/// assert!(picture.pixels().contains(&[255; 4]));
/// # Ok::<(), stenope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shader(pub(crate) FragmentShader);

impl Shader {
    /// Makes a shader of a closure that gives red, green and blue from 0 to 1, as linear light unless gamma is none. It runs on all threads, in
    /// any order, and also for some points that do not end up in the picture.
    pub fn new(shade: impl Fn(&Fragment) -> [f32; 3] + Send + Sync + 'static) -> Self {
        Self(FragmentShader::per_fragment(move |fragment| shade(&Fragment(fragment))))
    }
}

/// The point of a surface that a [`Shader`] colours. Positions and directions are in the file's own axes and units.
#[derive(Clone, Copy, Debug)]
pub struct Fragment(pub(crate) stenope_shade::Fragment);

impl Fragment {
    /// The point's position.
    #[inline]
    pub fn position(&self) -> [f32; 3] {
        self.0.position.into()
    }

    /// The unit normal of the side that is seen.
    #[inline]
    pub fn normal(&self) -> [f32; 3] {
        self.0.normal.into()
    }

    /// The unit direction to the viewer.
    #[inline]
    pub fn to_eye(&self) -> [f32; 3] {
        self.0.to_eye.into()
    }

    /// The texture coordinates, from a texture's top left corner. They are zero if the mesh has none.
    #[inline]
    pub fn uv(&self) -> [f32; 2] {
        self.0.uv[0].into()
    }

    /// The colour that the chosen shading gave the fragment.
    #[inline]
    pub fn color(&self) -> [f32; 3] {
        self.0.color.into()
    }
}
