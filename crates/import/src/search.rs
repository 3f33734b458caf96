//! Finds the file that a path from another machine stands for.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::names::{self, plain};

/// The folder may be a whole disk. Past this many entries, deeper folders are not opened.
const MAX_ENTRIES: usize = 20_000;
/// Textures are often converted without the model being told.
const PICTURE_EXTENSIONS: [&str; 10] = ["png", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "dds", "psd"];

/// The files in some folders and below them, nearest first, by their [`family`].
#[derive(Clone, Debug)]
pub(crate) struct Listing(BTreeMap<String, Vec<PathBuf>>);

impl Listing {
    /// Links to folders are not followed.
    pub(crate) fn new(home: &Path, root: &Path) -> Self {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        let mut folders = VecDeque::from([home.to_owned()]);
        folders.extend((root != home).then(|| root.to_owned()));
        let mut seen = 0;
        while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_ENTRIES) {
            let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            seen += entries.len();
            for entry in entries {
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    files.entry(family(&entry.file_name().to_string_lossy())).or_default().push(entry.path());
                } else if entry.path() != home {
                    folders.push_back(entry.path());
                }
            }
        }
        Self(files)
    }

    /// Of the files of that name, the nearest one that has most of the end of `path`.
    pub(crate) fn find(&self, path: &str) -> Option<&Path> {
        let wanted: Vec<String> = path.rsplit('/').map(plain).collect();
        let shared_parts = |file: &&PathBuf| {
            let parts = file.iter().rev().map(|part| plain(&part.to_string_lossy()));
            parts.zip(&wanted).take_while(|(part, wanted)| part == *wanted).count()
        };
        // The name of a picture may lack its extension.
        let family = family(path.rsplit('/').next()?);
        if !family.contains(char::REPLACEMENT_CHARACTER) {
            let files = self.0.get(&family).or_else(|| self.0.get(&format!("{family}.png")))?;
            return Some(files.iter().rev().max_by_key(shared_parts)?);
        }
        // Its letters were lost, so it is found only if it could be no other.
        let outline = names::outline(&family);
        let mut files = self
            .0
            .iter()
            .filter(|(name, _)| !name.is_ascii() && names::outline(name) == outline)
            .flat_map(|(_, files)| files);
        Some(files.next().filter(|_| files.next().is_none())?)
    }
}

/// The same for all names that may stand for one file.
fn family(name: &str) -> String {
    let name = plain(name);
    match name.rsplit_once('.') {
        Some((stem, extension)) if PICTURE_EXTENSIONS.contains(&extension) => format!("{stem}.png"),
        _ => name,
    }
}
