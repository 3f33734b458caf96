//! The only door to the files that a model names.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use crate::Error;
use crate::search::Listing;

/// Where a model's buffers, material libraries and textures come from.
pub trait Files: Sync {
    /// The content of `name`, a path relative to the model. `reserve` must accept its size before it is read.
    fn read(&self, name: &str, reserve: &dyn Fn(u64) -> Result<(), Error>) -> Result<Vec<u8>, Error>;

    /// For a `name` that cannot be read, a name that can and that probably means the same file.
    fn look_for(&self, _name: &str) -> Option<String> {
        None
    }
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
    listing: OnceLock<Listing>,
}

impl Folder {
    /// Names are resolved against `home`, and must end up under `root`.
    pub fn new(home: &Path, root: &Path) -> io::Result<Self> {
        Ok(Self { home: home.canonicalize()?, root: root.canonicalize()?, listing: OnceLock::new() })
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

    fn look_for(&self, name: &str) -> Option<String> {
        let nearest = if self.home.starts_with(&self.root) { &self.home } else { &self.root };
        let found = self.listing.get_or_init(|| Listing::new(nearest, &self.root)).find(name)?;
        let mut ancestors = self.home.ancestors().enumerate();
        let (steps_up, below) = ancestors.find_map(|(steps, above)| Some((steps, found.strip_prefix(above).ok()?)))?;
        Some("../".repeat(steps_up) + &below.to_str()?.replace(MAIN_SEPARATOR, "/"))
    }
}
