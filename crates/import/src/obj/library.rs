//! Finds the MTL files that an OBJ names.

use std::collections::{BTreeMap, BTreeSet};

use super::mtl::{self, Definition};
use crate::{Context, companions, text};

/// The materials of all libraries by name. Where a name is used twice, the first library that has it wins.
pub(super) struct Library {
    pub(super) definitions: BTreeMap<Vec<u8>, Definition>,
    /// Whether some file could not be read, which has been reported.
    pub(super) incomplete: bool,
}

impl Library {
    /// `statements` holds the rest of each `mtllib` line.
    pub(super) fn read(statements: &[String], context: &mut Context) -> Self {
        let mut library = Self { definitions: BTreeMap::new(), incomplete: false };
        let mut tried = BTreeSet::new();
        for name in statements.iter().flat_map(|statement| file_names(statement)) {
            // A backslash before a space is an escape, not a separator.
            let path = companions::path(&name.replace("\\ ", " "));
            if !tried.insert(path.clone()) {
                continue;
            }
            match companions::open(&path, context) {
                Ok(file) => {
                    companions::report_move(&path, &file.path, context);
                    for (name, definition) in mtl::read(&text::decode(&file.bytes), &file.path, context) {
                        library.definitions.entry(name).or_insert(definition);
                    }
                }
                Err(error) => {
                    context.warn(format!("left out the material library {error}"));
                    library.incomplete = true;
                }
            }
        }
        library
    }
}

/// Spaces part names and also stand inside them, so only `.mtl` can tell where one ends.
fn file_names(statement: &str) -> Vec<String> {
    let words: Vec<&str> =
        statement.split_inclusive(char::is_whitespace).take_while(|word| word.trim() != "#").collect();
    let ends_name = |word: &&str| word.trim().trim_end_matches('"').to_ascii_lowercase().ends_with(".mtl");
    words
        .split_inclusive(ends_name)
        .map(|name| name.concat().trim().to_owned())
        .filter(|name| !name.is_empty())
        .collect()
}
