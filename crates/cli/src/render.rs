//! `stenope render`.

use clap::ArgMatches;
use serde_json::json;

use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::{arguments, output};

pub(crate) fn run(matches: &ArgMatches) -> Result<Status, Failure> {
    let (loading, drawing) = (arguments::load_options(matches)?, arguments::render_options(matches)?);
    let inputs = Input::all(matches);
    let mut status = Status::Done;
    for (&input, path) in inputs.iter().zip(output::plan(matches, &inputs)?) {
        let mut warnings = Vec::new();
        let outcome = input.load(&loading).and_then(|model| {
            warnings.extend_from_slice(model.warnings());
            let picture = model.render(&drawing).map_err(|error| input.failure(error))?;
            warnings.extend_from_slice(picture.warnings());
            output::save(&picture, &path)
        });
        report::warn(input, &warnings);
        let failure = outcome.err();
        status = status.max(failure.as_ref().map_or(Status::Done, Failure::report));
        if matches.get_flag("json") {
            report::print(json!({
                "file": input.to_string(),
                "outputs": failure.is_none().then(|| path.to_string_lossy()).as_slice(),
                "warnings": warnings,
                "error": failure.map(|failure| failure.message),
            }))?;
        }
    }
    Ok(status)
}
