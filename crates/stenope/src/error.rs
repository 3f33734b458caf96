//! The one error type.

use std::fmt;
use std::path::{Path, PathBuf};

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A file is damaged, is not a model, or has nothing to draw.
    InvalidFile,
    /// A file is valid, but needs something that Stenope lacks.
    Unsupported,
    /// A model is past a limit, or refers to a file outside the root.
    Limit,
    /// An option has a wrong value, or contradicts another.
    InvalidOption,
    /// [`Progress::stop`](crate::Progress::stop) ended the work.
    Interrupted,
}

/// A failure, in words fit to show a user. It displays as `file: cause`.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    cause: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, path: None, cause: cause.to_string() }
    }

    pub(crate) fn option(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidOption, cause)
    }

    pub(crate) fn io(path: &Path, error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error).in_file(path)
    }

    pub(crate) fn import(error: stenope_import::Error) -> Self {
        let kind = match error {
            stenope_import::Error::Io(_) => ErrorKind::Io,
            stenope_import::Error::Invalid(_) => ErrorKind::InvalidFile,
            stenope_import::Error::Unsupported(_) => ErrorKind::Unsupported,
            stenope_import::Error::Limit(_) | stenope_import::Error::Forbidden(_) => ErrorKind::Limit,
        };
        Self::new(kind, error)
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file that could not be read or written, if that is the failure.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}
