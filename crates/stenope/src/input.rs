//! A model's own bytes, within the limit on memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;

use crate::{Error, ErrorKind, machine};

const PIECE: usize = 4 << 20;

/// A large file is read on all threads, since copying it and faulting in its pages take as long as parsing it.
pub(crate) fn read_file(file: File, path: &Path, most: u64) -> Result<Vec<u8>, Error> {
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    check(size, most)?;
    if size <= 2 * PIECE as u64 {
        return read_into(Vec::with_capacity(size as usize), file, most);
    }
    let room = usize::try_from(size).ok().and_then(|length| bytemuck::try_zeroed_vec(length).ok());
    let mut bytes: Vec<u8> = room.ok_or_else(|| failed(io::ErrorKind::OutOfMemory.into()))?;
    let read_piece = |(index, piece): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE) as u64))?;
        file.read_exact(piece)
    };
    machine::in_pool(|| bytes.par_chunks_mut(PIECE).enumerate().try_for_each(read_piece).map_err(failed))?;
    Ok(bytes)
}

pub(crate) fn read(reader: impl Read, most: u64) -> Result<Vec<u8>, Error> {
    read_into(Vec::new(), reader, most)
}

fn read_into(mut bytes: Vec<u8>, reader: impl Read, most: u64) -> Result<Vec<u8>, Error> {
    reader.take(most.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
    check(bytes.len() as u64, most).map(|()| bytes)
}

fn check(size: u64, most: u64) -> Result<(), Error> {
    if size > most {
        return Err(Error::new(ErrorKind::Limit, format!("the file is over the limit of {most} bytes (--max-memory)")));
    }
    Ok(())
}

fn failed(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error)
}
