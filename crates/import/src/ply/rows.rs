//! Reads the values of a PLY body through one trait for all three encodings.

use std::fmt::Display;

use super::header::{Element, Header, Property, Scalar};
use crate::error::{Error, invalid};
use crate::parallel::ROWS_PER_BLOCK;
use crate::text::Cursor;

/// A read position in the body.
pub(super) trait Rows: Copy + Send + Sync {
    /// Passes over `count` rows, or as many as are there in full, and returns how many that was.
    fn skip(&mut self, element: &Element, count: usize) -> usize;

    fn value(&mut self, scalar: Scalar) -> Result<f64, Error>;

    /// Goes to the next row after the last value of this one.
    fn end_row(&mut self) -> Result<(), Error>;

    /// Whether nothing but padding is left.
    fn is_finished(&self) -> bool;

    fn error(&self, cause: impl Display) -> Error;

    /// The bytes from here on, if the body is binary and little-endian. The usual layouts are read straight from them.
    fn little_endian_bytes(&self) -> Option<&[u8]> {
        None
    }

    /// How many values a property has in this row.
    #[inline(always)]
    fn length(&mut self, property: &Property) -> Result<usize, Error> {
        let Some(scalar) = property.length else { return Ok(1) };
        let length = self.value(scalar)?;
        as_index(length).map(|length| length as usize).ok_or_else(|| self.error(format!("a list has {length} values")))
    }
}

/// The value as an index or a count, if it is one.
#[inline(always)]
pub(super) fn as_index(value: f64) -> Option<u32> {
    let truncated = value as u32;
    (f64::from(truncated) == value).then_some(truncated)
}

/// Rows to read on one thread.
pub(super) struct Block<R> {
    pub(super) start: R,
    pub(super) count: usize,
}

/// Passes over an element and notes where its blocks start. Afterwards the element's count is known to be right.
pub(super) fn blocks<R: Rows>(rows: &mut R, element: &Element) -> Result<Vec<Block<R>>, Error> {
    let mut blocks = Vec::new();
    for first in (0..element.count).step_by(ROWS_PER_BLOCK) {
        let block = Block { start: *rows, count: ROWS_PER_BLOCK.min(element.count - first) };
        let found = rows.skip(element, block.count);
        if found < block.count {
            let present = first + found;
            let Element { name, count, .. } = element;
            return Err(rows.error(format!("file is cut short: {present} of {count} {name:?} elements present")));
        }
        blocks.push(block);
    }
    Ok(blocks)
}

/// How the rows of a text lie on its lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// One row on each line. Insisting on that catches a header that does not match its body.
    Lines,
    /// One row on each line, with values after it that the header does not declare.
    LongLines,
    /// A row's values may continue on the next line.
    Wrapped,
}

#[derive(Clone, Copy)]
pub(super) struct TextRows<'a>(Cursor<'a>, Layout);

impl<'a> TextRows<'a> {
    pub(super) fn new(mut end_of_header: Cursor<'a>, layout: Layout) -> Self {
        end_of_header.next_row();
        Self(end_of_header, layout)
    }

    fn skip_wrapped_row(&mut self, element: &Element) -> Result<(), Error> {
        for property in &element.properties {
            (0..self.length(property)?).try_for_each(|_| self.value(property.scalar).map(drop))?;
        }
        self.end_row()
    }
}

impl Rows for TextRows<'_> {
    fn skip(&mut self, element: &Element, count: usize) -> usize {
        match self.1 {
            Layout::Wrapped => (0..count).take_while(|_| self.skip_wrapped_row(element).is_ok()).count(),
            Layout::Lines | Layout::LongLines => self.0.skip_rows(count),
        }
    }

    #[inline(always)]
    fn value(&mut self, _: Scalar) -> Result<f64, Error> {
        if self.1 == Layout::Wrapped {
            self.0.seek_past_comments();
        }
        self.0.number()
    }

    #[inline(always)]
    fn end_row(&mut self) -> Result<(), Error> {
        match self.1 {
            Layout::Lines if self.0.has_word() => {
                return Err(self.error("there are more values than the header declares"));
            }
            Layout::Lines | Layout::LongLines => self.0.next_row(),
            Layout::Wrapped => self.0.seek_past_comments(),
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.0.rest().is_empty()
    }

    fn error(&self, cause: impl Display) -> Error {
        self.0.error(cause)
    }
}

#[derive(Clone, Copy)]
pub(super) struct BinaryRows<'a, const BIG_ENDIAN: bool> {
    rest: &'a [u8],
    file_size: usize,
}

impl<'a, const BIG_ENDIAN: bool> BinaryRows<'a, BIG_ENDIAN> {
    pub(super) fn new(header: &Header, file: &[u8], mut end_of_header: Cursor<'a>) -> Self {
        end_of_header.rest_of_line();
        // The data itself may start with either byte.
        if !(end_of_header.accept(b'\r') && header.lone_returns) {
            end_of_header.accept(b'\n');
        }
        Self { rest: end_of_header.rest(), file_size: file.len() }
    }

    /// The values at the start of some bytes.
    #[inline(always)]
    pub(super) fn of(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, file_size: bytes.len() }
    }

    /// The position from the start of the file.
    pub(super) fn offset(&self) -> usize {
        self.file_size - self.rest.len()
    }

    /// The next bytes, with the least significant first.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Some(bytes)
    }

    #[inline(always)]
    fn number(&mut self, scalar: Scalar) -> Option<f64> {
        Some(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.take()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.take()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    #[inline(always)]
    fn skip_row(&mut self, element: &Element) -> Option<()> {
        for property in &element.properties {
            let length = match property.length {
                None => 1,
                // Each row's start depends on this length, so the usual type avoids the conversion through a float.
                Some(Scalar::U8) => self.take::<1>()?[0].into(),
                Some(scalar) => self.number(scalar)? as usize,
            };
            self.rest = self.rest.get(length.checked_mul(property.scalar.size())?..)?;
        }
        Some(())
    }
}

impl<const BIG_ENDIAN: bool> Rows for BinaryRows<'_, BIG_ENDIAN> {
    fn skip(&mut self, element: &Element, count: usize) -> usize {
        let Some(stride) = element.stride() else {
            return (0..count).take_while(|_| self.skip_row(element).is_some()).count();
        };
        let present = count.min(self.rest.len() / stride);
        self.rest = &self.rest[present * stride..];
        present
    }

    #[inline(always)]
    fn value(&mut self, scalar: Scalar) -> Result<f64, Error> {
        self.number(scalar).ok_or_else(|| self.error("file is cut short"))
    }

    #[inline(always)]
    fn end_row(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn little_endian_bytes(&self) -> Option<&[u8]> {
        (!BIG_ENDIAN).then_some(self.rest)
    }

    fn is_finished(&self) -> bool {
        self.rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
    }

    #[cold]
    fn error(&self, cause: impl Display) -> Error {
        invalid(cause).at_byte(self.file_size.saturating_sub(self.rest.len()) as u64)
    }
}
