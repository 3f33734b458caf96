//! The material libraries and textures that a model names, however another machine spelled or stored them.

use std::sync::Arc;

use rayon::prelude::*;
use stenope_core::Image;

use crate::picture::{Decoded, Picture};
use crate::{Context, Error};

/// A file, and the path at which it was found.
pub(crate) struct Companion {
    pub(crate) path: String,
    pub(crate) bytes: Vec<u8>,
}

/// A name from a file, as a path with forward slashes.
pub(crate) fn path(name: &str) -> String {
    name.trim_matches(['"', '\'']).replace('\\', "/")
}

/// Reads the file at `path`, or else the one that it most likely means.
pub(crate) fn open(path: &str, context: &Context) -> Result<Companion, Error> {
    let as_named = context.read(path).map(|bytes| (path.into(), bytes));
    let (path, bytes) = as_named.or_else(|error| context.read_nearest(path).unwrap_or(Err(error)))?;
    Ok(Companion { path, bytes })
}

/// Warns if `found` is not the path that the model gave.
pub(crate) fn report_move(path: &str, found: &str, context: &mut Context) {
    if path != found {
        context.warn(format!("used {found} in place of {path}"));
    }
}

/// Decodes pictures in parallel. One that cannot be had is left out with a warning.
pub(crate) fn pictures(names: &[String], context: &mut Context) -> Vec<Option<Arc<Image>>> {
    let check = |name: &String| {
        let Companion { path, bytes } = open(&path(name), context)?;
        Ok((Picture::open(bytes.into(), context).map_err(|error| error.at(&path))?, path))
    };
    let decode = |checked: Result<(Picture, String), Error>| {
        let (picture, path) = checked?;
        let decoded = picture.decode().map_err(|error| error.at(&path))?;
        Ok((path, decoded))
    };
    let checked: Vec<_> = names.iter().map(check).collect();
    let loaded: Vec<Result<_, Error>> = checked.into_par_iter().map(decode).collect();
    let report = |(name, loaded): (&String, Result<(String, Decoded), _>)| {
        let (found, decoded) = loaded.map_err(|error| context.warn(format!("left out the texture {error}"))).ok()?;
        report_move(&path(name), &found, context);
        Some(decoded.report(format_args!("the texture {found}"), context))
    };
    names.iter().zip(loaded).map(report).collect()
}
