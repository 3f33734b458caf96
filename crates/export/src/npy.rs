//! NumPy's array files, version 1.0.

use std::io::{self, Write};

/// Writes 32-bit values in C order. `kind` is NumPy's letter for their type, and the shape has at least two sides.
pub fn npy(
    kind: char,
    shape: &[u32],
    values: impl IntoIterator<Item = [u8; 4]>,
    mut out: impl Write,
) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let shape = shape.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let header = format!("{{'descr': '<{kind}4', 'fortran_order': False, 'shape': ({shape}), }}");
    // With its length before it and a line feed after, it ends on a multiple of 64.
    let length = (MAGIC.len() + 2 + header.len() + 1).next_multiple_of(64) - MAGIC.len() - 2;
    out.write_all(MAGIC)?;
    out.write_all(&(length as u16).to_le_bytes())?;
    writeln!(out, "{header:0$}", length - 1)?;
    out.write_all(values.into_iter().collect::<Vec<_>>().as_flattened())
}
