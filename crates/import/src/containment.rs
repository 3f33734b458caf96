//! A last defence around other people's codecs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Error;

/// Turns a panic into an error, where the target can unwind. `decode` must change nothing that outlives it.
pub(crate) fn contain<T>(decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(Error::invalid("the decoder failed on its data")))
}
