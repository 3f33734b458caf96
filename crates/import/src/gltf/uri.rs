//! The bytes that a URI stands for.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;

use crate::{Context, Error};

/// Decodes a data URI, or reads the file that a relative one names.
pub(super) fn read(uri: &str, context: &Context) -> Result<Vec<u8>, Error> {
    match uri.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
            let (_, data) = rest.split_once(";base64,").ok_or_else(|| Error::invalid("its data URI is not base64"))?;
            context.reserve(base64::decoded_len_estimate(data.len()) as u64)?;
            STANDARD_PAD_INDIFFERENT.decode(data).map_err(|error| Error::invalid(error).at("its data URI"))
        }
        Some((_, rest)) if rest.starts_with("//") => Err(Error::Unsupported("URLs are never fetched".into()).at(uri)),
        _ => context.read(&percent_decode_str(uri).decode_utf8_lossy()),
    }
}
