//! Typed arrays in buffers. Finding one checks it and can fail; reading it cannot, and may be done on any thread.

use rayon::prelude::*;

use super::buffers::Buffers;
use super::json::{self, Element, Whole};
use crate::{Context, Error};

/// Less work than this is not worth handing to another thread.
const ELEMENTS_PER_TASK: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    /// Only Draco has it.
    I32,
    U32,
    F32,
}

impl Component {
    fn new(code: Whole) -> Result<Self, Error> {
        match code.0 {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            _ => Err(Error::invalid(format!("{code} is not a component type"))),
        }
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }
}

/// Decompressed elements, tightly packed.
pub(super) struct Array {
    pub count: usize,
    pub width: usize,
    pub component: Component,
    pub bytes: Vec<u8>,
}

/// An accessor's index, and the elements that stand in for its buffer view if it is compressed.
#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub Whole, pub Option<&'a Array>);

impl From<Whole> for Source<'_> {
    fn from(index: Whole) -> Self {
        Self(index, None)
    }
}

/// Which elements to read. All of them exist.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    First(usize),
    /// In rising order.
    Listed(&'a [u32]),
}

pub(super) struct Accessor<'a> {
    pub count: usize,
    width: usize,
    component: Component,
    normalized: bool,
    /// From the first element on; `None` if all are zero.
    bytes: Option<&'a [u8]>,
    stride: usize,
    sparse: Option<Sparse<'a>>,
}

/// Elements that replace some of an accessor's.
struct Sparse<'a> {
    rows: Vec<u32>,
    values: &'a [u8],
}

impl<'a> Accessor<'a> {
    /// An accessor whose type must be one of `elements`.
    pub(super) fn find(
        source: impl Into<Source<'a>>,
        elements: &[Element],
        buffers: &'a Buffers,
        context: &Context,
    ) -> Result<Self, Error> {
        let Source(index, array) = source.into();
        let json = index.of(&buffers.document.accessors, "accessor")?;
        let accessor = if elements.contains(&json.element) {
            Self::new(json, array, buffers, context)
        } else {
            Err(Error::invalid(format!("its type must be {}", format!("{:?}", elements[0]).to_uppercase())))
        };
        accessor.map_err(|error| error.at(format!("accessor {index}")))
    }

    /// An accessor of indices. Signed integers are read as unsigned, which is the same for any valid index.
    pub(super) fn find_integers(
        source @ Source(index, array): Source<'a>,
        element: Element,
        buffers: &'a Buffers,
        context: &Context,
    ) -> Result<Self, Error> {
        let accessor = Self::find(source, &[element], buffers, context)?;
        if accessor.component == Component::F32 && array.is_none() {
            return Err(Error::invalid(format!("accessor {index}: it must hold integers")));
        }
        Ok(accessor)
    }

    fn new(
        json: &json::Accessor,
        array: Option<&'a Array>,
        buffers: &'a Buffers,
        context: &Context,
    ) -> Result<Self, Error> {
        let (count, width, component) = (json.count.0, json.element as usize, Component::new(json.component_type)?);
        if u32::try_from(count).is_err() {
            return Err(Error::invalid(format!("{count} elements are more than can be indexed")));
        }
        let mut accessor = Self { normalized: json.normalized, ..Self::zeros(count, width, component) };
        if let Some(array) = array {
            if !(1..=Element::Vec4 as usize).contains(&array.width) {
                return Err(Error::invalid(format!("its compressed elements have {} components", array.width)));
            }
            accessor = Self { normalized: json.normalized, ..Self::of(array) };
        } else if let Some(view) = json.buffer_view {
            accessor = accessor.over(view, json.byte_offset, buffers, context)?;
        }
        if let Some(sparse) = &json.sparse {
            accessor.sparse = Some(accessor.find_sparse(sparse, buffers, context).map_err(|error| error.at("sparse"))?);
        }
        Ok(accessor)
    }

    /// Compressed indices need no accessor.
    pub(super) fn of(array: &'a Array) -> Self {
        Self { bytes: Some(&array.bytes), ..Self::zeros(array.count, array.width, array.component) }
    }

    fn zeros(count: usize, width: usize, component: Component) -> Self {
        Self { count, width, component, normalized: false, bytes: None, stride: width * component.size(), sparse: None }
    }

    /// Lays the elements over a buffer view.
    fn over(self, index: Whole, offset: Whole, buffers: &'a Buffers, context: &Context) -> Result<Self, Error> {
        let view = buffers.view(index, context)?;
        let (count, size) = (self.count, self.element_size());
        let stride = if view.stride == 0 { size } else { view.stride };
        if stride < size {
            return Err(Error::invalid(format!(
                "elements of {size} bytes overlap at buffer view {index}'s stride of {stride}"
            )));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = view.bytes.get(offset.0..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            Error::invalid(format!("{count} elements do not fit the {} bytes of buffer view {index}", view.bytes.len()))
        })?;
        Ok(Self { bytes: Some(bytes), stride, ..self })
    }

    fn find_sparse(&self, json: &json::Sparse, buffers: &'a Buffers, context: &Context) -> Result<Sparse<'a>, Error> {
        let array = |array: &json::SparseArray, width, component| {
            let accessor = Self::zeros(json.count.0, width, component).over(
                array.buffer_view,
                array.byte_offset,
                buffers,
                context,
            )?;
            if accessor.stride == accessor.element_size() {
                Ok(accessor)
            } else {
                Err(Error::invalid("its arrays must not have a stride"))
            }
        };
        let indices = array(&json.indices, 1, Component::new(json.indices.component_type)?)?;
        let values = array(&json.values, self.width, self.component)?.bytes.unwrap_or_default();
        context.reserve(4 * indices.count as u64)?;
        let rows = indices.integers::<1>(indices.all()).into_flattened();
        match rows.iter().find(|&&row| row as usize >= self.count) {
            Some(row) => Err(Error::invalid(format!("element {row} is replaced, but there are only {}", self.count))),
            None => Ok(Sparse { rows, values }),
        }
    }

    fn element_size(&self) -> usize {
        self.width * self.component.size()
    }

    pub(super) fn all(&self) -> Rows<'static> {
        Rows::First(self.count)
    }

    /// The components that the accessor lacks are `fill`.
    pub(super) fn floats_or<const N: usize>(&self, rows: Rows, fill: f32) -> Vec<[f32; N]> {
        // A signed type's lowest value also stands for −1.
        let scaled =
            |value: i32, max: i32| if self.normalized { value.max(-max) as f32 / max as f32 } else { value as f32 };
        match self.component {
            Component::I8 => self.read(rows, fill, |bytes| scaled(i8::from_le_bytes(bytes).into(), i8::MAX.into())),
            Component::U8 => self.read(rows, fill, |bytes| scaled(u8::from_le_bytes(bytes).into(), u8::MAX.into())),
            Component::I16 => self.read(rows, fill, |bytes| scaled(i16::from_le_bytes(bytes).into(), i16::MAX.into())),
            Component::U16 => self.read(rows, fill, |bytes| scaled(u16::from_le_bytes(bytes).into(), u16::MAX.into())),
            Component::I32 => self.read(rows, fill, |bytes| i32::from_le_bytes(bytes) as f32),
            Component::U32 => self.read(rows, fill, |bytes| u32::from_le_bytes(bytes) as f32),
            Component::F32 => self.read(rows, fill, f32::from_le_bytes),
        }
    }

    pub(super) fn floats<const N: usize>(&self, rows: Rows) -> Vec<[f32; N]> {
        self.floats_or(rows, 0.0)
    }

    pub(super) fn integers<const N: usize>(&self, rows: Rows) -> Vec<[u32; N]> {
        match self.component.size() {
            _ if self.component == Component::F32 => self.read(rows, 0, |bytes| f32::from_le_bytes(bytes) as u32),
            1 => self.read(rows, 0, |[byte]| byte.into()),
            2 => self.read(rows, 0, |bytes| u16::from_le_bytes(bytes).into()),
            _ => self.read(rows, 0, u32::from_le_bytes),
        }
    }

    fn read<T: Copy + Default + Send + Sync, const SIZE: usize, const N: usize>(
        &self,
        rows: Rows,
        fill: T,
        convert: impl Fn([u8; SIZE]) -> T + Sync,
    ) -> Vec<[T; N]> {
        let size = self.element_size();
        let element = |bytes: &[u8]| {
            let components = bytes[..size].as_chunks().0;
            std::array::from_fn(|i| components.get(i).map_or(fill, |&component| convert(component)))
        };
        let zeros = [0; size_of::<[f32; 16]>()];
        let at = |row: usize| element(self.bytes.map_or(&zeros, |bytes| &bytes[row * self.stride..]));
        let mut elements: Vec<[T; N]> = match (rows, self.bytes) {
            (Rows::First(count), Some(bytes)) if self.width == N && self.stride == size => {
                convert_packed(bytes.as_chunks().0, count, &convert)
            }
            (Rows::First(count), _) => (0..count).into_par_iter().with_min_len(ELEMENTS_PER_TASK).map(at).collect(),
            (Rows::Listed(rows), _) => rows.iter().map(|&row| at(row as usize)).collect(),
        };
        if let Some(sparse) = &self.sparse {
            for (row, value) in sparse.rows.iter().zip(sparse.values.chunks(size)) {
                let place = match rows {
                    Rows::First(_) => elements.get_mut(*row as usize),
                    Rows::Listed(rows) => rows.binary_search(row).ok().map(|place| &mut elements[place]),
                };
                if let Some(place) = place {
                    *place = element(value);
                }
            }
        }
        elements
    }
}

/// Goes by components, not elements, so that the loop becomes a plain or widening copy.
fn convert_packed<T: Copy + Default + Send, const SIZE: usize, const N: usize>(
    components: &[[u8; SIZE]],
    count: usize,
    convert: &(impl Fn([u8; SIZE]) -> T + Sync),
) -> Vec<[T; N]> {
    let mut elements = vec![[T::default(); N]; count];
    let task = N * ELEMENTS_PER_TASK;
    elements.as_flattened_mut().par_chunks_mut(task).zip(components.par_chunks(task)).for_each(
        |(values, components)| {
            values.iter_mut().zip(components).for_each(|(value, &component)| *value = convert(component));
        },
    );
    elements
}
