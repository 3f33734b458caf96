//! Finds the MTL files that an OBJ names.

use std::collections::{BTreeMap, BTreeSet};

use super::mtl::{self, Definition};
use crate::companions::{self, Companion};
use crate::{Context, names, text};

/// The materials of all libraries by name. Where a name is used twice, the first library that has it wins.
#[derive(Default)]
pub(super) struct Library {
    pub(super) definitions: BTreeMap<Vec<u8>, Definition>,
    /// The names above, by their [`loose`] forms.
    spellings: BTreeMap<String, Vec<u8>>,
    /// Whether some file could not be read, which has been reported.
    pub(super) incomplete: bool,
}

impl Library {
    /// `statements` holds the rest of each `mtllib` line. `is_needed` tells whether any face names a material.
    pub(super) fn read(statements: &[String], is_needed: bool, context: &mut Context) -> Self {
        let mut library = Self::default();
        let (mut tried, mut errors) = (BTreeSet::new(), Vec::new());
        for name in statements.iter().flat_map(|statement| file_names(statement)) {
            // A backslash before a space is an escape, not a separator.
            let path = companions::path(&name.replace("\\ ", " "));
            if tried.insert(path.clone()) {
                match companions::open(&path, context) {
                    Ok(file) => {
                        companions::report_move(&path, &file.path, context);
                        library.add(&file, context);
                    }
                    Err(error) => errors.push(error),
                }
            }
        }
        library.incomplete = !errors.is_empty();
        errors.iter().for_each(|error| context.warn(format!("left out the material library {error}")));
        // People rename a model and its library, and do not know that one names the other.
        if errors.len() == tried.len()
            && (is_needed || library.incomplete)
            && let Some(name) = context.model_name()
            && let Ok(file) = companions::open(&format!("{name}.mtl"), context)
        {
            context.warn(format!("used the material library {}, which has the model's name", file.path));
            library.add(&file, context);
        }
        library
    }

    fn add(&mut self, file: &Companion, context: &mut Context) {
        for (name, definition) in mtl::read(&text::decode(&file.bytes), &file.path, context) {
            self.spellings.entry(loose(&name)).or_insert_with(|| name.clone());
            self.definitions.entry(name).or_insert(definition);
        }
    }

    pub(super) fn get(&self, name: &[u8]) -> Option<&Definition> {
        self.definitions.get(name).or_else(|| self.definitions.get(self.spellings.get(&loose(name))?))
    }
}

/// The same for names that differ in case, quotes, spaces for underscores, or a comment.
fn loose(name: &[u8]) -> String {
    names::plain(text::before_comment(&String::from_utf8_lossy(name)).trim_matches('"'))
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
