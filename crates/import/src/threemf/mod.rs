//! 3MF.

use stenope_core::SceneData;

use crate::{Context, Error};

pub(crate) fn read(_: Vec<u8>, _: &mut Context) -> Result<SceneData, Error> {
    Err(Error::Unsupported("3MF is not supported".into()))
}
