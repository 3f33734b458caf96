//! `stenope bench`.

use std::time::{Duration, Instant};

use clap::ArgMatches;
use serde_json::json;

use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::{arguments, output};

pub(crate) fn run(matches: &ArgMatches) -> Result<Status, Failure> {
    let (loading, drawing) = (arguments::load_options(matches)?, arguments::render_options(matches)?);
    let inputs = Input::all(matches);
    let (input, paths) = (inputs[0], output::plan(matches, &inputs)?);
    let frames = matches.get_one("frames").copied().unwrap_or_default();

    let start = Instant::now();
    let model = input.load(&loading)?;
    let load = start.elapsed();
    report::warn(input, model.warnings());
    let bench = model.bench(&drawing, frames).map_err(|error| input.failure(error))?;
    report::warn(input, bench.picture.warnings());
    paths.iter().try_for_each(|path| output::save(&bench.picture, path))?;

    let milliseconds = |time: Duration| time.as_micros() as f64 / 1e3;
    let [load, prepare, min, median] = [load, bench.prepare, bench.min, bench.median].map(milliseconds);
    let (threads, simd) = (bench.threads, bench.simd);
    report::print(if matches.get_flag("json") {
        let frame = json!({ "min": min, "median": median });
        let row = json!({
            "file": input.to_string(), "frame_ms": frame, "load_ms": load, "prepare_ms": prepare,
            "frames": frames, "threads": threads, "simd": simd,
        });
        row.to_string()
    } else {
        format!(
            "frame    {min:.2} ms at best, {median:.2} ms median of {frames}\n\
             load     {load:.2} ms\nprepare  {prepare:.2} ms\nthreads  {threads}\nsimd     {simd}"
        )
    })?;
    Ok(Status::Done)
}
