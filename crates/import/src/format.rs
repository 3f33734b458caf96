//! Which format some bytes are in.

use std::fmt;

use crate::text::{self, Cursor};
use crate::{Error, off, stl};

/// A model format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// STL, binary or text.
    Stl,
    /// Wavefront OBJ, with its MTL libraries.
    Obj,
    /// PLY, in any encoding.
    Ply,
    /// OFF, in text or binary.
    Off,
    /// glTF or GLB.
    Gltf,
    /// 3MF.
    ThreeMf,
}

impl Format {
    /// The name in lower case, for programs to read.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stl => "stl",
            Self::Obj => "obj",
            Self::Ply => "ply",
            Self::Off => "off",
            Self::Gltf => "gltf",
            Self::ThreeMf => "3mf",
        }
    }

    pub(crate) fn of(bytes: &[u8], extension: Option<&str>) -> Result<Self, Error> {
        // A binary STL's header is free text, so its size is asked before any word.
        if stl::binary::has_exact_size(bytes) {
            return Ok(Self::Stl);
        }
        if bytes.starts_with(b"PK\x03\x04") {
            return Ok(Self::ThreeMf);
        }
        let text = text::decode(bytes);
        let mut start = Cursor::new(&text);
        if !start.seek_word() {
            return Err(Error::invalid("the file is empty"));
        }
        let named = extension.and_then(Self::from_extension);
        let found = if bytes.starts_with(b"glTF") || (start.rest().starts_with(b"{") && is_text(&text)) {
            Some(Self::Gltf)
        } else if start.clone().word().eq_ignore_ascii_case(b"ply") {
            Some(Self::Ply)
        } else if off::header::has_keyword(start) {
            Some(Self::Off)
        } else if is_text(&text) {
            let is_bare_off = || off::header::has_bare_counts(start, named == Some(Self::Off));
            Self::by_keywords(start).or_else(|| is_bare_off().then_some(Self::Off))
        } else {
            stl::binary::has_triangles(bytes).then_some(Self::Stl)
        };
        match (found, named) {
            (Some(format), _) => Ok(format),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err(Error::invalid("this is a Git LFS pointer, not the model; fetch that with \"git lfs pull\""))
            }
            // An OBJ of an empty scene has only comments.
            (None, Some(Self::Obj)) if start.rest().starts_with(b"#") && is_text(&text) => Ok(Self::Obj),
            (None, Some(named @ (Self::Stl | Self::Obj | Self::Off))) => {
                Err(Error::invalid(format!("not an {named} model")))
            }
            (None, Some(named)) => Err(Error::invalid(format!("not a {named} model"))),
            (None, None) => Err(Error::invalid("not an STL, OBJ, PLY, OFF, glTF or 3MF model")),
        }
    }

    /// Neither OBJ nor text STL has a signature: the first line that only one of them could have decides.
    fn by_keywords(mut cursor: Cursor) -> Option<Self> {
        while cursor.seek_word() {
            match cursor.keyword().as_str() {
                "solid" | "facet" => return Some(Self::Stl),
                "mtllib" | "usemtl" => return Some(Self::Obj),
                "v" if cursor.optional_number().is_some() => return Some(Self::Obj),
                _ => cursor.rest_of_line(),
            };
        }
        None
    }

    /// The format that a name without its dot stands for, in any letter case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "stl" => Some(Self::Stl),
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "off" => Some(Self::Off),
            "gltf" | "glb" => Some(Self::Gltf),
            "3mf" => Some(Self::ThreeMf),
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
            Self::Off => "OFF",
            Self::Gltf => "glTF",
            Self::ThreeMf => "3MF",
        })
    }
}

/// Whether the start is free of zero bytes, which a binary STL's count and numbers never are. Padding may follow.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    const SAMPLE: usize = 512;
    let start = &bytes[..bytes.len().min(SAMPLE)];
    start.iter().skip_while(|&&byte| byte != 0).all(|&byte| byte == 0)
}
