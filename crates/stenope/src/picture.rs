//! A finished picture, and saving it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use stenope_core::Image;

use crate::Error;

/// A finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub(crate) image: Image,
    pub(crate) warnings: Vec<String>,
}

impl Picture {
    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.image.width()
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.image.height()
    }

    /// Red, green, blue and straight alpha, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.image.pixels()
    }

    /// Reasons to doubt the picture, such as that it is empty.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Writes it as a PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        stenope_export::png(&self.image, &mut out)?;
        out.flush()
    }

    /// Saves it under a name that ends in `.png`. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
            return Err(Error::option("pictures are saved as PNG, so the name must end in .png").in_file(path));
        }
        write_whole(path, |file| self.write_png(file)).map_err(|error| Error::io(path, error))
    }
}

/// Writes beside the file, then renames.
fn write_whole(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // A link is followed, and a device or a pipe is written to: a rename would replace them.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write(&File::create(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    if !folder.is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
    }
    // Created as any new file is, not with a temporary file's private permissions.
    let draft = tempfile::Builder::new().prefix(".stenope").make_in(folder, |draft| File::create_new(draft))?;
    write(draft.as_file())?;
    draft.persist(&path)?;
    Ok(())
}
