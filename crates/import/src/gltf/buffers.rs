//! Buffers, each fetched when it is first needed, and the views into them.

use std::cell::OnceCell;

use super::json::{Document, Whole};
use super::uri;
use crate::{Context, Error};

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    glb_chunk: Option<&'a [u8]>,
    fetched: Vec<OnceCell<Result<Vec<u8>, Error>>>,
}

pub(super) struct View<'a> {
    pub bytes: &'a [u8],
    /// Zero if the elements are tightly packed.
    pub stride: usize,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, glb_chunk: Option<&'a [u8]>) -> Self {
        Self { document, glb_chunk, fetched: vec![OnceCell::new(); document.buffers.len()] }
    }

    pub(super) fn view(&self, index: Whole, context: &Context) -> Result<View<'_>, Error> {
        let view = index.of(&self.document.buffer_views, "buffer view")?;
        let buffer = self.buffer(view.buffer, context)?;
        let bytes =
            buffer.get(view.byte_offset.0..).and_then(|rest| rest.get(..view.byte_length.0)).ok_or_else(|| {
                Error::invalid(format!(
                    "buffer view {index} goes past the {} bytes of buffer {}",
                    buffer.len(),
                    view.buffer
                ))
            })?;
        Ok(View { bytes, stride: view.byte_stride.0 })
    }

    fn buffer(&self, index: Whole, context: &Context) -> Result<&[u8], Error> {
        let bytes = match &index.of(&self.document.buffers, "buffer")?.uri {
            Some(uri) => self.fetched[index.0].get_or_init(|| uri::read(uri, context)).as_deref().map_err(Error::clone),
            None => self
                .glb_chunk
                .filter(|_| index.0 == 0)
                .ok_or_else(|| Error::invalid("it has no URI and no binary chunk")),
        };
        bytes.map_err(|error| error.at(format!("buffer {index}")))
    }
}
