//! The `vertex` element.

use stenope_core::{Code, Field, MeshData, VertexColors};

use super::header::{Element, Property, Scalar};
use super::rows::{Block, Rows};
use crate::colors::{self, NO_COLOR, RawColor};
use crate::context::Context;
use crate::error::{Error, invalid};
use crate::limits::MAX_FIELDS;
use crate::uniform_vec::UniformVec;
use crate::{origin, parallel};

// Where each property lands in a `Row`.
const POSITION: usize = 0;
const NORMAL: usize = 3;
const UV: usize = 6;
const COLOR: usize = 8;
const FIELDS: usize = 12;
const UNUSED: usize = FIELDS + MAX_FIELDS;

type Row = [f64; UNUSED + 1];

fn slot(property: &Property) -> usize {
    match property.name.as_str() {
        "x" => POSITION,
        "y" => POSITION + 1,
        "z" => POSITION + 2,
        "nx" | "normal_x" => NORMAL,
        "ny" | "normal_y" => NORMAL + 1,
        "nz" | "normal_z" => NORMAL + 2,
        "u" | "s" | "texture_u" | "texture_s" => UV,
        "v" | "t" | "texture_v" | "texture_t" => UV + 1,
        _ => property.color_channel().map_or(UNUSED, |channel| COLOR + channel),
    }
}

#[inline(always)]
fn field<const N: usize>(row: &Row, first: usize) -> [f64; N] {
    std::array::from_fn(|i| row[first + i])
}

/// Hands each row of a block to `visit`, with its number in the block.
#[inline(always)]
fn each_row(
    block: &Block<impl Rows>,
    layout: &[(&Property, usize)],
    mut visit: impl FnMut(usize, &Row),
) -> Result<(), Error> {
    let mut rows = block.start;
    let mut row = Row::default();
    row[COLOR..FIELDS].copy_from_slice(&NO_COLOR.map(f64::from));
    let are_floats =
        layout.iter().all(|(property, _)| matches!(property, Property { length: None, scalar: Scalar::F32, .. }));
    if let Some(bytes) = block.start.little_endian_bytes().filter(|_| are_floats) {
        for (index, values) in bytes.as_chunks().0.chunks_exact(layout.len()).take(block.count).enumerate() {
            layout.iter().zip(values).for_each(|(&(_, slot), &value)| row[slot] = f32::from_le_bytes(value).into());
            visit(index, &row);
        }
        return Ok(());
    }
    for index in 0..block.count {
        for &(property, slot) in layout {
            for _ in 0..rows.length(property)? {
                row[slot] = rows.value(property.scalar)?;
            }
        }
        rows.end_row()?;
        visit(index, &row);
    }
    Ok(())
}

pub(super) fn read(element: &Element, blocks: &[Block<impl Rows>], context: &mut Context) -> Result<MeshData, Error> {
    let mut layout: Vec<_> = element.properties.iter().map(|property| (property, slot(property))).collect();
    let others = layout.iter_mut().filter(|(property, slot)| *slot == UNUSED && property.length.is_none());
    let mut field_names = Vec::new();
    for ((property, slot), free) in others.zip(FIELDS..UNUSED) {
        field_names.push(property.name.clone());
        *slot = free;
    }
    let has = |first: usize, count: usize| (first..first + count).all(|slot| layout.iter().any(|used| used.1 == slot));
    if !has(POSITION, 2) {
        return Err(invalid("the vertices have no properties \"x\" and \"y\""));
    } else if !has(POSITION, 3) {
        context.warn(Code::Repaired, "the vertices have no property \"z\", so it is zero");
    }
    if element.properties.iter().any(|property| property.name == "f_dc_0") {
        context.warn(Code::Unsupported, "Gaussian splats are not supported; their centres are drawn as points");
    }
    let mut sample = Vec::new();
    for block in origin::sample(blocks.len()).map(|index| &blocks[index]) {
        let start = Block { count: block.count.min(64), ..*block };
        each_row(&start, &layout, |_, row| sample.push(field(row, POSITION)))?;
    }
    let origin = origin::choose(sample);

    let count_if = |present: bool| if present { element.count } else { 0 };
    let [normals, uvs, colors] = [has(NORMAL, 3), has(UV, 2), element.has_color()].map(count_if);
    let bytes = (element.count + normals) * size_of::<[f32; 3]>() + uvs * size_of::<[f32; 2]>();
    let field_bytes = 2 * field_names.len() * element.count * size_of::<f32>();
    context.reserve((bytes + field_bytes + colors * size_of::<RawColor>()) as u64)?;
    let mut data = MeshData { origin, ..MeshData::default() };
    data.positions = vec![[0.0; 3]; element.count];
    data.normals = vec![[0.0; 3]; normals];
    data.uvs[0] = vec![[0.0; 2]; uvs];

    let mut positions = &mut data.positions[..];
    let mut normals = &mut data.normals[..];
    let mut uvs = &mut data.uvs[0][..];
    let split = |count| {
        (
            parallel::split_front(&mut positions, count),
            parallel::split_front(&mut normals, count),
            parallel::split_front(&mut uvs, count),
        )
    };
    let outputs = blocks.iter().map(|block| block.count).map(split);
    let rest = parallel::try_map(blocks.iter().zip(outputs), |(block, (positions, normals, uvs))| {
        let (mut raw_colors, mut fields) = (UniformVec::default(), vec![Vec::new(); field_names.len()]);
        each_row(block, &layout, |index, row| {
            positions[index] = origin::relative(field(row, POSITION), origin);
            if let Some(normal) = normals.get_mut(index) {
                *normal = field(row, NORMAL).map(|x| x as f32);
            }
            if let Some(uv) = uvs.get_mut(index) {
                *uv = [row[UV] as f32, (1.0 - row[UV + 1]) as f32];
            }
            if colors > 0 {
                raw_colors.push(field(row, COLOR).map(|x| x as f32));
            }
            fields.iter_mut().zip(&row[FIELDS..]).for_each(|(values, &value)| values.push(value as f32));
        })
        .map(|()| (raw_colors, fields))
    })?;
    let (raw_colors, fields): (Vec<_>, Vec<_>) = rest.into_iter().unzip();
    let joined =
        |(index, name)| Field { name, values: fields.iter().flat_map(|block| &block[index]).copied().collect() };
    data.fields = field_names.into_iter().enumerate().map(joined).collect();
    data.colors =
        colors::to_bytes(&UniformVec::join(raw_colors), element.has_fractional_color(), colors::DEFAULT_COLOR, context)
            .map(VertexColors::Srgb);
    Ok(data)
}
