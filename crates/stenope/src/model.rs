//! A loaded model.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use stenope_import::{Files, Folder, NoFiles};

use crate::machine::in_pool;
use crate::renderer::Renderer;
use crate::{Bench, Error, ErrorKind, Info, LoadOptions, Picture, RenderOptions};

/// A model in memory, with its textures. Load it once, and render it from any number of views and threads.
#[derive(Clone, Debug)]
pub struct Model(pub(crate) stenope_import::Model);

impl Model {
    /// Reads a model file, and the files beside or below it that it names. The format is told by content.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, &LoadOptions::new())
    }

    /// Like [`Model::open`], with other options.
    pub fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        options.check()?;
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let home = path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
        let folder = folder(home, options.root.as_deref().unwrap_or(home))?.of_model(path);
        let extension = path.extension().and_then(|extension| extension.to_str());
        Self::read(file, size, extension, &folder, options).map_err(|error| error.in_file(path))
    }

    /// Reads a model from bytes or a stream. Files that it names are looked for in [`LoadOptions::root`], if that is set.
    pub fn from_reader(reader: impl Read, options: &LoadOptions) -> Result<Self, Error> {
        options.check()?;
        match &options.root {
            Some(root) => Self::read(reader, 0, None, &folder(root, root)?, options),
            None => Self::read(reader, 0, None, &NoFiles, options),
        }
    }

    fn read(
        reader: impl Read,
        size: u64,
        extension: Option<&str>,
        files: &dyn Files,
        options: &LoadOptions,
    ) -> Result<Self, Error> {
        let limits = options.limits();
        let mut bytes = Vec::new();
        if size <= limits.memory {
            bytes.try_reserve_exact(size as usize).map_err(|error| Error::new(ErrorKind::Io, error))?;
            let mut capped = reader.take(limits.memory.saturating_add(1));
            capped.read_to_end(&mut bytes).map_err(|error| Error::new(ErrorKind::Io, error))?;
        }
        if size.max(bytes.len() as u64) > limits.memory {
            let cause = format!("the file is over the limit of {} bytes (--max-memory)", limits.memory);
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        in_pool(|| {
            stenope_import::read_chosen(bytes, extension, files, limits, options.choice())
                .map(Self)
                .map_err(Error::import)
        })
    }

    /// What was repaired or left out while reading.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// What the file holds.
    pub fn info(&self) -> Info {
        Info::of(&self.0)
    }

    /// Draws a picture. A model with nothing to draw is an error.
    pub fn render(&self, options: &RenderOptions) -> Result<Picture, Error> {
        in_pool(|| {
            let mut renderer = Renderer::new(self, options)?;
            renderer.draw()?;
            Ok(renderer.finish())
        })
    }

    /// Draws the same picture once to warm up, then `frames` times against the clock.
    pub fn bench(&self, options: &RenderOptions, frames: usize) -> Result<Bench, Error> {
        in_pool(|| Bench::run(self, options, frames))
    }
}

fn folder(home: &Path, root: &Path) -> Result<Folder, Error> {
    Folder::new(home, root).map_err(|error| Error::io(root, error))
}
