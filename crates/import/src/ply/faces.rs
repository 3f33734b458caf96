//! The elements that join vertices: `face`, `tristrips` and `edge`.

use std::mem::take;

use stenope_core::{Code, MeshData, weld};

use super::header::{Element, Property, Scalar};
use super::rows::{Block, Rows, as_index};
use crate::colors::{self, NO_COLOR, RawColor};
use crate::context::Context;
use crate::error::Error;
use crate::parallel;
use crate::polygons::{self, Polygons};
use crate::uniform_vec::UniformVec;

/// What a property means.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Corners,
    /// Corners of triangle strips, with −1 between one strip and the next.
    Strips,
    Uvs,
    Texture,
    Color(usize),
    Unused,
}

impl Role {
    fn of(element: &Element, property: &Property) -> Self {
        match (element.name.as_str(), property.name.as_str()) {
            ("face" | "edge", "vertex_indices" | "vertex_index" | "vertex_ids" | "vertices" | "indices")
            | ("edge", "vertex1" | "vertex2") => Self::Corners,
            ("tristrips", "vertex_indices" | "vertex_index") => Self::Strips,
            ("face", "texcoord") => Self::Uvs,
            ("face", "texnumber") => Self::Texture,
            _ => property.color_channel().map_or(Self::Unused, Self::Color),
        }
    }
}

#[derive(Default)]
pub(super) struct Faces {
    corners: Vec<u32>,
    /// The texture coordinates of each corner.
    uvs: UniformVec<Option<[f32; 2]>>,
    sizes: UniformVec<u32>,
    colors: UniformVec<RawColor>,
    fractional_colors: bool,
    textures: UniformVec<u32>,
}

/// The faces in each block. There are none in an element that means something else.
pub(super) fn read(
    element: &Element,
    blocks: &[Block<impl Rows>],
    vertices: usize,
    context: &mut Context,
) -> Result<Vec<Faces>, Error> {
    let layout: Vec<_> = element.properties.iter().map(|property| (property, Role::of(element, property))).collect();
    if !layout.iter().any(|(_, role)| matches!(role, Role::Corners | Role::Strips)) {
        if ["face", "tristrips", "edge"].contains(&element.name.as_str()) {
            context.warn_about(
                format!("element {}", element.name),
                Code::GeometryLeftOut,
                format!("left out the element {:?}, which has no vertex indices", element.name),
            );
        } else if element.name == "material" && element.has_color() {
            context.warn_about(
                "element material",
                Code::MaterialLeftOut,
                "left out the colours of the element \"material\", which are not supported",
            );
        }
        return Ok(Vec::new());
    }
    parallel::try_map(blocks, |block| match plain_triangles(&layout, block, vertices) {
        Some(faces) => Ok(faces),
        None => read_block(element, &layout, block, vertices),
    })
}

/// Reads a block that holds nothing but valid triangles of 32-bit indices, as most binary files do.
fn plain_triangles(layout: &[(&Property, Role)], block: &Block<impl Rows>, vertices: usize) -> Option<Faces> {
    let [(Property { length: Some(Scalar::U8), scalar: Scalar::I32 | Scalar::U32, .. }, Role::Corners)] = layout else {
        return None;
    };
    let rows = block.start.little_endian_bytes()?.as_chunks::<13>().0.get(..block.count)?;
    let triangle = |row: &[u8; 13]| [1, 5, 9].map(|at| u32::from_le_bytes([0, 1, 2, 3].map(|byte| row[at + byte])));
    let corners = Vec::from_iter(rows.iter().map(triangle)).into_flattened();
    let highest = corners.iter().fold(0, |highest, &index| index.max(highest));
    (rows.iter().all(|row| row[0] == 3) && (highest as usize) < vertices.min(i32::MAX as usize)).then(|| Faces {
        uvs: UniformVec::repeat(None, corners.len()),
        sizes: UniformVec::repeat(3, rows.len()),
        colors: UniformVec::repeat(NO_COLOR, rows.len()),
        fractional_colors: false,
        textures: UniformVec::repeat(0, rows.len()),
        corners,
    })
}

fn read_block(
    element: &Element,
    layout: &[(&Property, Role)],
    block: &Block<impl Rows>,
    vertices: usize,
) -> Result<Faces, Error> {
    let has_color = element.has_color();
    let fractional_colors = element.has_fractional_color();
    let mut faces = Faces { corners: Vec::with_capacity(3 * block.count), fractional_colors, ..Faces::default() };
    let mut rows = block.start;
    let mut uvs = Vec::new();
    let vertex = |value: f64| {
        let index = as_index(value).filter(|&index| (index as usize) < vertices);
        index.ok_or_else(|| format!("vertex {value} is used, but there are {vertices}, counted from 0"))
    };
    for _ in 0..block.count {
        let first_corner = faces.corners.len();
        let mut color = NO_COLOR;
        let mut texture = 0;
        let mut strip = None;
        uvs.clear();
        for &(property, role) in layout {
            for _ in 0..rows.length(property)? {
                let value = rows.value(property.scalar)?;
                match role {
                    Role::Corners => faces.corners.push(vertex(value).map_err(|cause| rows.error(cause))?),
                    Role::Strips if value == -1.0 || value == f64::from(u32::MAX) => strip = Some(Strip::default()),
                    Role::Strips => {
                        let next = vertex(value).map_err(|cause| rows.error(cause))?;
                        faces.corners.extend(strip.get_or_insert_default().advance(next).into_iter().flatten());
                    }
                    Role::Uvs => uvs.push(value as f32),
                    Role::Texture => texture = as_index(value).unwrap_or(u32::MAX),
                    Role::Color(channel) if has_color => color[channel] = value as f32,
                    Role::Color(_) | Role::Unused => {}
                }
            }
        }
        rows.end_row()?;
        let corners = faces.corners.len() - first_corner;
        let (size, count) = if strip.is_some() { (3, corners / 3) } else { (corners as u32, corners.min(1)) };
        faces.sizes.push_many(size, count);
        faces.colors.push_many(color, count);
        faces.textures.push_many(texture, count);
        if uvs.len() == 2 * corners {
            uvs.as_chunks().0.iter().for_each(|&[u, v]| faces.uvs.push(Some([u, 1.0 - v])));
        } else {
            faces.uvs.push_many(None, corners);
        }
    }
    Ok(faces)
}

#[derive(Default)]
struct Strip {
    last: [u32; 2],
    length: usize,
}

impl Strip {
    /// The triangle that a vertex completes, unless it repeats a vertex only to turn or to reach the next strip.
    fn advance(&mut self, next: u32) -> Option<[u32; 3]> {
        let [a, b] = self.last;
        *self = Self { last: [b, next], length: self.length + 1 };
        let triangle = if self.length.is_multiple_of(2) { [b, a, next] } else { [a, b, next] };
        (self.length >= 3 && a != b && b != next && next != a).then_some(triangle)
    }
}

impl Faces {
    pub(super) fn join(mut blocks: Vec<Self>, context: &Context) -> Result<Self, Error> {
        let sizes = UniformVec::join(blocks.iter_mut().map(|block| take(&mut block.sizes)));
        polygons::reserve(sizes.len(), blocks.iter().map(|block| block.corners.len()).sum(), context)?;
        Ok(Self {
            sizes,
            uvs: UniformVec::join(blocks.iter_mut().map(|block| take(&mut block.uvs))),
            colors: UniformVec::join(blocks.iter_mut().map(|block| take(&mut block.colors))),
            fractional_colors: blocks.iter().any(|block| block.fractional_colors),
            textures: UniformVec::join(blocks.iter_mut().map(|block| take(&mut block.textures))),
            corners: parallel::concat(blocks.into_iter().map(|block| block.corners).collect()),
        })
    }

    pub(super) fn into_polygons(self, vertices: MeshData, context: &mut Context) -> Result<Polygons, Error> {
        if self.corners.is_empty() {
            return Polygons::point_cloud(vertices, context);
        }
        let data = MeshData { indices: self.corners, ..vertices };
        let mut polygons = Polygons { data, sizes: self.sizes, materials: self.textures, ..Polygons::default() };
        if polygons.prefers_face_colors(self.colors.constant().is_none())
            && let Some(colors) = colors::to_bytes(&self.colors, self.fractional_colors, colors::DEFAULT_COLOR, context)
        {
            polygons.set_face_colors(&colors);
        }
        if self.uvs.constant() != Some(None) {
            let uvs = weld(self.uvs.len(), |corner| self.uvs.get(corner).unwrap_or_default().map(f32::to_bits));
            let used = polygons.split_vertices(|corner| uvs.indices[corner]);
            polygons.data.uvs[0] = used.into_iter().map(|uv| uvs.keys[uv as usize].map(f32::from_bits)).collect();
        }
        Ok(polygons)
    }
}
