//! Primitives compressed with Draco. Their accessors are often wrong about counts and types, so the stream is believed.

use std::collections::BTreeMap;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointCloudDecoder, PointIndex,
};
use rayon::prelude::*;

use super::accessor::{Array, Component};
use super::buffers::Buffers;
use super::json::{self, Document, Whole};
use crate::containment::contain;
use crate::{Context, Error};

/// About what the decoder's corner tables take.
const BYTES_PER_FACE: u64 = 96;
/// Attribute values are held as integers, as decoded, and once more in the order of the points.
const COPIES_OF_VALUES: u64 = 3;
/// Where a stream says whether it holds a point cloud, which is 0, or a mesh.
const GEOMETRY_TYPE: usize = 7;

/// By buffer view, since primitives may share one.
pub(super) struct Streams(BTreeMap<Whole, Stream>);

struct Stream {
    /// `None` for a point cloud.
    indices: Option<Array>,
    /// By Draco's own numbers.
    attributes: BTreeMap<Whole, Array>,
}

/// What stands in for the buffer views of one primitive's accessors.
#[derive(Default)]
pub(super) struct Arrays<'a> {
    pub indices: Option<&'a Array>,
    pub attributes: BTreeMap<&'a str, &'a Array>,
}

/// How much a stream may hold before the decoder gives up, which it does before it allocates.
#[derive(Clone, Copy)]
struct Allowance {
    faces: u64,
    bytes: u64,
}

impl Streams {
    /// Decodes the streams of these meshes in parallel, each within what its accessors declare. The few that hold more
    /// are then tried again one by one, so that the one to meet the memory limit is always the same.
    pub(super) fn decode(
        meshes: impl Iterator<Item = Whole>,
        buffers: &Buffers,
        context: &Context,
    ) -> Result<Self, Error> {
        let document = buffers.document;
        let declare = |json| Some((draco(json)?.buffer_view, Allowance::declared(json, document)));
        let views: BTreeMap<_, _> =
            meshes.flat_map(|mesh| &document.meshes[mesh.0].primitives).filter_map(declare).collect();
        let fetch = |(view, allowance): (Whole, Allowance)| {
            let bytes = buffers.view(view, context)?.bytes;
            context.reserve(allowance.memory().saturating_add(bytes.len() as u64))?;
            Ok((view, bytes, allowance))
        };
        let jobs: Vec<_> = views.into_iter().map(fetch).collect::<Result<_, Error>>()?;
        let attempts: Vec<_> =
            jobs.par_iter().with_max_len(1).map(|&(_, bytes, allowance)| decode(bytes, allowance)).collect();
        let finish = |((view, bytes, mut allowance), mut attempt): ((Whole, &[u8], Allowance), Result<_, Error>)| loop {
            match attempt.map_err(|error| error.at(format!("the Draco data of buffer view {view}")))? {
                Some(stream) => return Ok((view, stream)),
                None => {
                    allowance = allowance.doubled();
                    attempt = context.reserve(allowance.memory()).and_then(|()| decode(bytes, allowance));
                }
            }
        };
        jobs.into_iter().zip(attempts).map(finish).collect::<Result<_, _>>().map(Self)
    }

    /// Empty for a primitive that is not compressed.
    pub(super) fn arrays<'a>(&'a self, json: &'a json::Primitive) -> Result<Arrays<'a>, Error> {
        let Some(json) = draco(json) else { return Ok(Arrays::default()) };
        let stream = &self.0[&json.buffer_view];
        let find = |(name, number): (&'a String, &Whole)| match stream.attributes.get(number) {
            Some(array) => Ok((name.as_str(), array)),
            None => Err(Error::invalid(format!("{name}: its Draco data has no usable attribute {number}"))),
        };
        // Attributes of an application's own are never read, and may have any type.
        let standard = json.attributes.iter().filter(|(name, _)| !name.starts_with('_'));
        Ok(Arrays { indices: stream.indices.as_ref(), attributes: standard.map(find).collect::<Result<_, _>>()? })
    }
}

fn draco(json: &json::Primitive) -> Option<&json::Draco> {
    json.extensions.draco.as_ref()
}

impl Allowance {
    fn declared(json: &json::Primitive, document: &Document) -> Self {
        let accessor = |index: &Whole| document.accessors.get(index.0);
        let size = |accessor: &json::Accessor| (accessor.count.0 as u64).saturating_mul(4 * accessor.element as u64);
        let corners = json.indices.as_ref().and_then(accessor).map_or(0, |indices| indices.count.0);
        let bytes = json.attributes.values().filter_map(accessor).map(size).fold(0, u64::saturating_add);
        Self { faces: (corners as u64 / 3).max(1), bytes: bytes.max(1) }
    }

    /// Twice the memory. Either count may be the one that fell short, so they get equal shares.
    fn doubled(self) -> Self {
        Self { faces: self.memory() / BYTES_PER_FACE, bytes: self.memory() / COPIES_OF_VALUES }
    }

    fn memory(self) -> u64 {
        self.faces.saturating_mul(BYTES_PER_FACE).saturating_add(self.bytes.saturating_mul(COPIES_OF_VALUES))
    }
}

/// `None` if the stream holds more than is allowed.
fn decode(bytes: &[u8], allowance: Allowance) -> Result<Option<Stream>, Error> {
    let limits = DecodeLimits::default()
        .with_max_faces(allowance.faces)
        .with_max_points(allowance.bytes)
        .with_max_decoded_bytes(allowance.bytes);
    let is_cloud = bytes.get(GEOMETRY_TYPE) == Some(&0);
    contain(|| {
        let (buffer, mut mesh) = (&mut DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
        let status = if is_cloud {
            PointCloudDecoder::new().decode(buffer, &mut mesh)
        } else {
            MeshDecoder::new().decode(buffer, &mut mesh)
        };
        match status {
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Ok(None),
            status => status.map_err(Error::invalid)?,
        }
        let attributes = || (0..mesh.num_attributes()).map(|index| mesh.attribute(index));
        let bytes_per_point: u64 = attributes().map(|attribute| attribute.byte_stride() as u64).sum();
        if bytes_per_point.saturating_mul(mesh.num_points() as u64) > allowance.bytes {
            return Ok(None);
        }
        let numbered = |attribute: &PointAttribute| {
            Some((Whole(attribute.unique_id() as usize), values(attribute, mesh.num_points())?))
        };
        Ok(Some(Stream {
            indices: (!is_cloud).then(|| indices(&mesh)),
            attributes: attributes().filter_map(numbered).collect(),
        }))
    })
}

fn indices(mesh: &Mesh) -> Array {
    let corners = mesh.faces().as_flattened();
    let bytes = corners.iter().map(|corner| corner.0.to_le_bytes()).collect::<Vec<_>>().into_flattened();
    Array { count: corners.len(), width: 1, component: Component::U32, bytes }
}

/// One value for each point. `None` if some are missing, or their type is not one of glTF's.
fn values(attribute: &PointAttribute, count: usize) -> Option<Array> {
    let component = match attribute.data_type() {
        DataType::Int8 => Component::I8,
        DataType::Uint8 => Component::U8,
        DataType::Int16 => Component::I16,
        DataType::Uint16 => Component::U16,
        DataType::Int32 => Component::I32,
        DataType::Uint32 => Component::U32,
        DataType::Float32 => Component::F32,
        _ => return None,
    };
    let width = usize::from(attribute.num_components());
    let (size, stride) = (width * component.size(), attribute.byte_stride() as usize);
    let mut bytes = Vec::with_capacity(count * size);
    for point in 0..count {
        let start = (attribute.mapped_index(PointIndex(point as u32)).0 as usize).checked_mul(stride)?;
        bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..size)?);
    }
    Some(Array { count, width, component, bytes })
}
