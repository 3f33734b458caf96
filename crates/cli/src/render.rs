//! `stenope render`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use stenope::{Batch, RenderOptions, Report};

use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::{arguments, batch, progress, terminal};

pub(crate) fn run(matches: &ArgMatches) -> Result<Status, Failure> {
    progress::watching(matches, arguments::render_options(matches)?, |drawing| draw(matches, drawing))
}

fn draw(matches: &ArgMatches, drawing: RenderOptions) -> Result<Status, Failure> {
    let inputs = Input::all(matches);
    let output = matches.get_one::<PathBuf>("output").map(PathBuf::as_path);
    if let (None, [_, Input(last)]) = (output, &inputs[..])
        && last.extension().is_some_and(|extension| extension == "png")
    {
        return Err(Failure::usage(format!("a PNG is not a model; did you mean -o {}?", last.display())));
    }
    match output.filter(|&path| path != "-") {
        Some(path) if inputs.iter().all(|input| input.0 != "-") => {
            batch::run(Batch::pictures(inputs.iter().map(|input| input.0), path, &drawing)?, matches)
        }
        Some(_) if inputs.len() > 1 => Err(Failure::usage("standard input must be the only input")),
        Some(path)
            if path.is_dir() || path.to_string_lossy().contains("{name}") || path.to_string_lossy().ends_with('/') =>
        {
            Err(Failure::usage("standard input has no name: give -o a whole file name"))
        }
        Some(path) => one_by_one(matches, &drawing, Some(path)),
        None => one_by_one(matches, &for_stdout(matches, drawing, output.is_some())?, None),
    }
}

/// Without a format, a terminal gets the best that it can show.
fn for_stdout(matches: &ArgMatches, drawing: RenderOptions, is_asked_for: bool) -> Result<RenderOptions, Failure> {
    let given = |name| arguments::text(matches, name);
    if matches.get_flag("json") {
        return Err(Failure::usage("the picture and --json cannot both go to standard output"));
    }
    if !io::stdout().is_terminal() {
        let unasked = || Failure::usage("give -o a file's name, or - for standard output");
        return Some(drawing).filter(|_| is_asked_for || given("format").is_some()).ok_or_else(unasked);
    }
    if given("turntable").is_some() || (given("animation").is_some() && given("time").is_none()) {
        return Err(Failure::usage("frames go to a file or a pipe; stenope view plays them in a terminal"));
    }
    let is_wire = given("mode").is_some_and(|mode| mode.eq_ignore_ascii_case("wire"));
    terminal::fit(drawing, given("format"), is_wire, given("size").is_some())
}

fn one_by_one(matches: &ArgMatches, drawing: &RenderOptions, path: Option<&Path>) -> Result<Status, Failure> {
    let (loading, mut status) = (arguments::load_options(matches)?, Status::Done);
    for input in Input::all(matches) {
        let mut report = Report::default();
        report.file = input.0.into();
        let outcome = input.open(&loading).and_then(|model| {
            report.warnings = model.warnings().to_vec();
            let saved = path.map_or_else(|| model.write(io::stdout(), drawing), |path| model.save(path, drawing))?;
            report.outputs = saved.outputs;
            Ok(saved.warnings)
        });
        report.error = outcome.map(|warnings| report.warnings.extend(warnings)).err();
        status = status.max(report::outcome(&report, matches.get_flag("json")));
    }
    Ok(status)
}
