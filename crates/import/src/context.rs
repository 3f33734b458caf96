//! What every reader has at hand: other files, the limits, and a place for warnings.

use std::path::MAIN_SEPARATOR;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use stenope_core::{Mesh, MeshData};

use crate::{Error, Files, Limits};

/// The state of reading one model. Threads share it to draw on the memory limit; warnings need `&mut`,
/// so that their order never depends on scheduling.
pub(crate) struct Context<'a> {
    files: &'a dyn Files,
    pub(crate) limits: Limits,
    reserved: AtomicU64,
    warnings: Vec<String>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(files: &'a dyn Files, limits: Limits) -> Self {
        Self { files, limits, reserved: AtomicU64::new(0), warnings: Vec::new() }
    }

    /// Counts decoded data against the memory limit. Call it before allocating.
    pub(crate) fn reserve(&self, bytes: u64) -> Result<(), Error> {
        let limit = self.limits.memory;
        let within_limit = |used: u64| used.checked_add(bytes).filter(|&total| total <= limit);
        match self.reserved.fetch_update(Relaxed, Relaxed, within_limit) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::Limit(format!("its data is over the limit of {limit} bytes (--max-memory)"))),
        }
    }

    /// The content of a file that the model names.
    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>, Error> {
        self.files.read(name.as_ref(), &|size| self.reserve(size)).map_err(|error| error.at(name))
    }

    /// For a name that cannot be read, the path and content of the file that it most likely means.
    pub(crate) fn read_nearest(&self, name: &str) -> Option<Result<(String, Vec<u8>), Error>> {
        let path = self.files.look_for(name)?;
        let found = path.as_os_str().to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let bytes = self.files.read(&path, &|size| self.reserve(size)).map_err(|error| error.at(&found));
        Some(bytes.map(|bytes| (found, bytes)))
    }

    /// The name of the model's own file, without its extension.
    pub(crate) fn model_name(&self) -> Option<&str> {
        self.files.model_name()
    }

    /// Reports a repair, or something left out, unless the same was said before.
    pub(crate) fn warn(&mut self, text: impl Into<String>) {
        const MAX_WARNINGS: usize = 100;
        let text =
            if self.warnings.len() < MAX_WARNINGS { text.into() } else { "further warnings are left out".into() };
        if !self.warnings.contains(&text) {
            self.warnings.push(text);
        }
    }

    /// Checks a mesh, leaving out with a warning what lies at NaN or infinity.
    pub(crate) fn mesh(&mut self, mut data: MeshData) -> Result<Mesh, Error> {
        let dropped = data.drop_non_finite();
        if dropped > 0 {
            self.warn(format!(
                "left out {dropped} triangles, lines or points whose coordinates are not finite numbers"
            ));
        }
        Ok(Mesh::new(data)?)
    }

    pub(crate) fn into_warnings(self) -> Vec<String> {
        self.warnings
    }
}
