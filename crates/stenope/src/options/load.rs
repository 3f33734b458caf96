//! Options for reading a model.

use std::path::PathBuf;

use stenope_import::{Choice, Limits};

use super::rules;
use crate::Error;

options! {
    /// How a model is read.
    LoadOptions {
        "Loading" {
            /// Which of a glTF file's scenes to read, by name or by number from 0. Default: the file's own choice.
            scene: String as impl Into<String> = "NAME|N";
            /// Which of a glTF file's material variants to read, by name or by number from 0. Default: none.
            variant: String as impl Into<String> = "NAME|N";
            /// The folder in and below which the files that a model names may be read. Default: the model's own.
            root: PathBuf as impl Into<PathBuf> = "DIR";
            /// The most triangles, lines and points that a model may draw. Default: 500M.
            max_primitives: u64 = "N", rules::positive;
            /// The most bytes of decoded buffers and textures that a model may hold. Default: 8GiB.
            max_memory: u64 = "BYTES", rules::positive;
        }
    }
}

impl LoadOptions {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_each()
    }

    pub(crate) fn choice(&self) -> Choice<'_> {
        Choice { scene: self.scene.as_deref(), variant: self.variant.as_deref() }
    }

    pub(crate) fn limits(&self) -> Limits {
        let usual = Limits::default();
        Limits {
            primitives: self.max_primitives.unwrap_or(usual.primitives),
            memory: self.max_memory.unwrap_or(usual.memory),
        }
    }
}
