//! `stenope info`.

use clap::ArgMatches;
use serde::Serialize;
use serde_json::json;
use stenope::Info;

use crate::arguments;
use crate::input::Input;
use crate::report::{self, Failure, Status, plain};

#[derive(Serialize)]
struct Row<'a> {
    file: String,
    #[serde(flatten)]
    info: &'a Info,
}

pub(crate) fn run(matches: &ArgMatches) -> Result<Status, Failure> {
    let (loading, as_json) = (arguments::load_options(matches)?, matches.get_flag("json"));
    let mut status = Status::Done;
    for input in Input::all(matches) {
        match input.load(&loading).map(|model| model.info()) {
            Ok(info) => {
                report::warn(input, &info.warnings);
                let file = input.to_string();
                report::print(if as_json {
                    json!(Row { file, info: &info }).to_string()
                } else {
                    table(&file, &info)
                })?;
            }
            Err(failure) => {
                status = status.max(failure.report());
                if as_json {
                    report::print(json!({ "file": input.to_string(), "error": failure.message }))?;
                }
            }
        }
    }
    Ok(status)
}

fn table(file: &str, info: &Info) -> String {
    let mut rows = vec![("format", info.format.to_string()), ("triangles", info.triangles.to_string())];
    let rare = [("lines", info.lines), ("points", info.points)];
    rows.extend(rare.iter().filter(|(_, count)| *count > 0).map(|(label, count)| (*label, count.to_string())));
    if let Some(bounds) = info.bounds {
        let size = [0, 1, 2].map(|axis| bounds.max[axis] - bounds.min[axis]);
        let point = |at: [f64; 3]| at.map(|value| number(value, size)).join(", ");
        rows.push(("size", size.map(|value| number(value, size)).join(" x ")));
        rows.push(("bounds", format!("({}) to ({})", point(bounds.min), point(bounds.max))));
    }
    let lines = rows.iter().map(|(label, value)| format!("\n  {label:<11}{}", plain(value)));
    std::iter::once(plain(file)).chain(lines).collect()
}

/// A length, to about a hundred-thousandth of the model's size.
fn number(value: f64, size: [f64; 3]) -> String {
    let fine_enough = |&decimals: &u32| size.iter().sum::<f64>() * 10u64.pow(decimals) as f64 >= 1e5;
    let decimals = (0..15).find(fine_enough).unwrap_or(15) as usize;
    (format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0).to_string()
}
