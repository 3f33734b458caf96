//! Names of files and materials, as other machines spell them.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

/// Without the differences that other systems and exporters make to a name. macOS stores accents apart from letters.
pub(crate) fn plain(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().nfc().collect::<String>().to_lowercase().replace(' ', "_")
}

/// What is left of a name that was not saved as UTF-8: its ASCII, and a mark for each run of other letters.
pub(crate) fn outline(name: &str) -> String {
    let mut letters = Vec::from_iter(name.chars().map(|c| if c.is_ascii() { c } else { char::REPLACEMENT_CHARACTER }));
    letters.dedup_by(|a, b| a == b && !a.is_ascii());
    letters.into_iter().collect()
}
