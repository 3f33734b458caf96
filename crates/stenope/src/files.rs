//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::Error;

pub(crate) const IS_INPUT: &str = "it is one of the inputs, so it is not overwritten";

/// Has `write` fill a file. Nothing of it has a name until it is complete, so an interrupt leaves no trace.
///
/// It refuses to replace any of `sources`, which are canonical paths.
pub(crate) fn save(
    path: &Path,
    sources: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
) -> Result<(), Error> {
    const MOST_IN_MEMORY: usize = 16 << 20;
    let attempt = || {
        // A link is followed: a rename would replace it.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if sources.contains(&path) {
            return Err(io::Error::other(IS_INPUT).into());
        }
        let folder = path
            .parent()
            .filter(|folder| folder.is_dir())
            .ok_or_else(|| io::Error::other("its folder does not exist"))?;
        let mut content = BufWriter::new(tempfile::spooled_tempfile_in(MOST_IN_MEMORY, folder));
        write(&mut content)?;
        content.rewind()?;
        Ok(publish(content.get_mut(), folder, &path)?)
    };
    attempt().map_err(|failure: Failure| failure.about(path))
}

pub(crate) fn make_folder_for(path: &Path) -> Result<(), Error> {
    path.parent().map_or(Ok(()), |folder| fs::create_dir_all(folder).map_err(|error| Error::io(folder, error)))
}

fn publish(content: &mut impl Read, folder: &Path, path: &Path) -> io::Result<()> {
    let mut copy_to = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 20, file);
        io::copy(content, &mut out).and_then(|_| out.flush())
    };
    // Nor may a device or a pipe be replaced.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return copy_to(&File::create(path)?);
    }
    // Created as any new file is, not with a temporary file's private permissions.
    let draft = tempfile::Builder::new().prefix(".stenope").make_in(folder, |draft| File::create_new(draft))?;
    copy_to(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

/// A failure to draw, or to write to a place that only the caller knows.
pub(crate) enum Failure {
    Drawing(Error),
    Writing(io::Error),
}

impl Failure {
    fn about(self, path: &Path) -> Error {
        match self {
            Self::Drawing(error) => error,
            Self::Writing(error) => Error::io(path, error),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Drawing(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Writing(error)
    }
}
