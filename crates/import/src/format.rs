//! Which format some bytes are in.

use std::fmt;

use crate::Error;

/// A model format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// STL, binary or text.
    Stl,
    /// Wavefront OBJ, with its MTL libraries.
    Obj,
    /// PLY, in any encoding.
    Ply,
    /// glTF or GLB.
    Gltf,
}

impl Format {
    /// The name in lower case, for programs to read.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stl => "stl",
            Self::Obj => "obj",
            Self::Ply => "ply",
            Self::Gltf => "gltf",
        }
    }

    pub(crate) fn of(bytes: &[u8], extension: Option<&str>) -> Result<Self, Error> {
        if bytes.is_empty() {
            return Err(Error::invalid("the file is empty"));
        }
        let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
        if bytes.starts_with(b"glTF") || text.starts_with(b"{") {
            return Ok(Self::Gltf);
        }
        extension.and_then(Self::from_extension).ok_or_else(|| Error::invalid("not an STL, OBJ, PLY or glTF model"))
    }

    fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "stl" => Some(Self::Stl),
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "gltf" | "glb" => Some(Self::Gltf),
            _ => None,
        }
    }
}

/// The name as people write it.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stl => "STL",
            Self::Obj => "OBJ",
            Self::Ply => "PLY",
            Self::Gltf => "glTF",
        })
    }
}
