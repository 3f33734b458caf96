//! Names of files and materials, as other machines spell them.

use std::borrow::Cow;

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

/// What Windows writes names in, besides Western Europe's code page.
const CODE_PAGES: [&Encoding; 6] = [GBK, SHIFT_JIS, EUC_KR, BIG5, WINDOWS_1251, WINDOWS_1250];

/// A name that is not UTF-8 gets a letter for each byte, so that it stays distinct whatever its code page is.
pub(crate) fn decode(name: &[u8]) -> Cow<'_, str> {
    str::from_utf8(name).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(name).0, Cow::from)
}

/// Without the differences that other systems and exporters make to a name. macOS stores accents apart from letters.
pub(crate) fn plain(name: &str) -> String {
    let unescaped: Cow<[u8]> = percent_decode_str(name).into();
    decode(&unescaped).nfc().collect::<String>().to_lowercase().replace(' ', "_")
}

/// What [`decode`] gives for this name as each code page that has its letters would write it.
pub(crate) fn in_code_pages(name: &str) -> Vec<String> {
    let name: String = name.nfc().collect();
    let written = CODE_PAGES.iter().filter(|_| !name.is_ascii()).map(|code_page| code_page.encode(&name));
    written.filter(|&(_, _, lacks_letters)| !lacks_letters).map(|(bytes, ..)| decode(&bytes).into()).collect()
}
