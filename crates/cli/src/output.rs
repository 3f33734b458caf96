//! Where each picture goes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use stenope::Picture;

use crate::input::Input;
use crate::report::{self, Failure};

/// One path for each input, or none if no output was asked for. No picture may replace an input or another picture.
pub(crate) fn plan(matches: &ArgMatches, inputs: &[Input]) -> Result<Vec<PathBuf>, Failure> {
    let Some(pattern) = matches.get_one::<PathBuf>("output") else { return Ok(Vec::new()) };
    if pattern == "-" && matches.get_flag("json") {
        return Err(Failure::usage("the picture and --json cannot both go to standard output"));
    }
    if pattern == "-" && std::io::stdout().is_terminal() {
        return Err(Failure::usage("a PNG is not written to a terminal: redirect it, or give -o a file's name"));
    }
    let sources: HashSet<PathBuf> = inputs.iter().filter_map(|input| input.0.canonicalize().ok()).collect();
    let mut taken = HashSet::new();
    let place = |input: &Input| {
        let path = fill_in(pattern, input.0);
        if path.canonicalize().is_ok_and(|path| sources.contains(&path)) {
            Err(Failure::usage(format!("{}: the picture would overwrite a model", path.display())))
        } else if !taken.insert(path.clone()) {
            Err(Failure::usage(format!(
                "{}: several pictures would go there; {{name}} in -o tells models apart by name",
                path.display()
            )))
        } else {
            Ok(path)
        }
    };
    inputs.iter().map(place).collect()
}

fn fill_in(pattern: &Path, input: &Path) -> PathBuf {
    let Some(pattern) = pattern.to_str() else { return pattern.into() };
    let pieces: Vec<OsString> = pattern.split("{name}").map(OsString::from).collect();
    pieces.join(input.file_stem().unwrap_or_default()).into()
}

pub(crate) fn save(picture: &Picture, path: &Path) -> Result<(), Failure> {
    if path == "-" { report::to_stdout(|out| picture.write_png(out)) } else { Ok(picture.save(path)?) }
}
