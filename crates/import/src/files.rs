//! The only door to the files that a model names.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Error;

/// Where a model's buffers, material libraries and textures come from.
pub trait Files: Sync {
    /// The content of `name`, a path relative to the model. `reserve` must accept its size before it is read.
    fn read(&self, name: &str, reserve: &dyn Fn(u64) -> Result<(), Error>) -> Result<Vec<u8>, Error>;
}

/// For a model that came as bytes, with nothing beside it.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &str, _: &dyn Fn(u64) -> Result<(), Error>) -> Result<Vec<u8>, Error> {
        Err(Error::Io("the model has no folder to look in; name one with --root".into()))
    }
}

/// The model's folder on disk. Nothing outside the root is read, by any path or link.
#[derive(Clone, Debug)]
pub struct Folder {
    home: PathBuf,
    root: PathBuf,
}

impl Folder {
    /// Names are resolved against `home`, and must end up under `root`.
    pub fn new(home: &Path, root: &Path) -> io::Result<Self> {
        Ok(Self { home: home.canonicalize()?, root: root.canonicalize()? })
    }
}

impl Files for Folder {
    fn read(&self, name: &str, reserve: &dyn Fn(u64) -> Result<(), Error>) -> Result<Vec<u8>, Error> {
        let io_error = |error: io::Error| Error::Io(error.to_string());
        let path = self.home.join(name).canonicalize().map_err(io_error)?;
        if !path.starts_with(&self.root) {
            return Err(Error::Limit("it is outside the folder that may be read (--root)".into()));
        }
        let metadata = fs::metadata(&path).map_err(io_error)?;
        if !metadata.is_file() {
            return Err(Error::Io("it is not a regular file".into()));
        }
        reserve(metadata.len())?;
        fs::read(&path).map_err(io_error)
    }
}
