//! The history of one pixel, as [`Rasterizer::record`](crate::Rasterizer::record) returns it.

use stenope_core::glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec4};
use stenope_shade::Quantity;

/// All that went into one pixel.
#[derive(Clone, Debug, Default)]
pub struct PixelHistory {
    /// The matrix from the file's space to the camera's.
    pub view: DMat4,
    /// The matrix from the camera's space to clip space, in which x/w and y/w run from −1 to 1, and z/w falls from 1
    /// with distance.
    pub projection: DMat4,
    /// The pixel's sample positions, in pixels from the image's top left corner.
    pub samples: Vec<DVec2>,
    /// Every primitive that covers a sample, the nearest first.
    pub covering: Vec<CoveringPrimitive>,
    /// The fragments, in the order in which they were shaded.
    pub fragments: Vec<Fragment>,
    /// The fragments' premultiplied sum, unless one fragment was written directly.
    pub total: Option<Vec4>,
    /// The pixel's final value.
    pub bytes: [u8; 4],
}

/// A primitive, by its instance's index and its number in its mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Primitive {
    pub instance: usize,
    pub number: usize,
}

/// A primitive that covers some of the pixel's samples.
#[derive(Clone, Debug)]
pub struct CoveringPrimitive {
    /// The primitive's identity.
    pub primitive: Primitive,
    /// The index of each covered sample, and the primitive's depth there.
    pub depths: Vec<(usize, f32)>,
    /// The outcome of the visibility tests.
    pub result: TestResult,
}

/// What became of a primitive in a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestResult {
    /// The primitive was shaded.
    Shown,
    /// The primitive holds a sample, but a neighbour on the same smooth surface was shaded in its place.
    Merged,
    /// The primitive failed the depth test.
    Hidden,
    /// The primitive is a back face of a single-sided material.
    Culled,
    /// The primitive failed the alpha test.
    CutOut,
    /// The primitive lies beyond the far plane.
    TooFar,
}

/// A primitive that was shaded in the pixel.
#[derive(Clone, Debug, Default)]
pub struct Fragment {
    /// The primitive's identity.
    pub primitive: Primitive,
    /// The coverage mask, with one bit for each sample.
    pub samples: u32,
    /// Whether it stands for the pixel's other samples too.
    pub is_merged: bool,
    /// The matrix from the mesh's space to the file's.
    pub model: DMat4,
    /// The matrix from the mesh's normals to the camera's axes, up to a scale.
    pub normal_matrix: DMat3,
    /// Each vertex, in the mesh's space and in clip space.
    pub corners: Vec<(DVec3, DVec4)>,
    /// The triangle on the screen. It is `None` for a line or a point.
    pub outline: Option<ScreenTriangle>,
    /// The values that interpolation and shading reported, in order. Directions are in the camera's axes.
    pub notes: Vec<(Quantity, Vec<f64>)>,
}

/// A triangle on the image.
#[derive(Clone, Debug)]
pub struct ScreenTriangle {
    /// Whether this is only a piece that clipping left of the triangle.
    pub is_clipped: bool,
    /// The vertices, in pixels, after snapping.
    pub corners: [DVec2; 3],
    /// The function of the edge opposite each corner, in square pixels: at each sample, and last where it was shaded.
    pub edges: Vec<DVec3>,
}

/// An edge of a wireframe that passes a pixel.
#[derive(Clone, Debug)]
pub struct EdgeHistory {
    /// The index of the instance that it belongs to.
    pub instance: usize,
    /// Its ends in the file's space.
    pub ends: [DVec3; 2],
    /// Its ends in pixels from the top left, after clipping.
    pub on_screen: [DVec2; 2],
    /// The parts of that segment which lie behind a surface, as shares of its length.
    pub hidden_spans: Vec<[f64; 2]>,
    /// The share of its length at which it is nearest to the pixel's centre.
    pub along: f64,
    /// How many pixels lie between them there.
    pub distance: f64,
}

impl EdgeHistory {
    /// Whether it is hidden where it passes the pixel.
    pub fn is_hidden(&self) -> bool {
        self.hidden_spans.iter().any(|&[start, end]| (start..=end).contains(&self.along))
    }
}
