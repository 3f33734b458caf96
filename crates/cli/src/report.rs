//! Everything that is printed, and the exit status.

use std::fmt::Display;
use std::io::{self, Write};

use serde_json::json;
use stenope::Report;

use crate::input::Input;

/// The exit status. Of several, the highest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Done = 0,
    Failed = 1,
    WrongArguments = 2,
    /// As a shell reports an end by SIGINT.
    Interrupted = 130,
}

/// An error that has not been shown yet.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) message: String,
    pub(crate) status: Status,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), status: Status::Failed }
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), status: Status::WrongArguments }
    }

    pub(crate) fn report(&self) -> Status {
        complain("error", &self.message);
        self.status
    }
}

impl From<stenope::Error> for Failure {
    fn from(error: stenope::Error) -> Self {
        if error.kind() == stenope::ErrorKind::InvalidOption { Self::usage(error) } else { Self::new(error) }
    }
}

pub(crate) fn warn(file: impl Display, warnings: &[String]) {
    warnings.iter().for_each(|warning| complain("warning", &format!("{file}: {warning}")));
}

/// Tells what became of one input.
pub(crate) fn outcome(report: &Report, as_json: bool) -> Status {
    let input = Input(&report.file);
    warn(input, &report.warnings);
    let failure = report.error.clone().map(|error| input.failure(error));
    let status = failure.as_ref().map_or(Status::Done, Failure::report);
    let row = json!({
        "file": input.to_string(),
        "outputs": Vec::from_iter(report.outputs.iter().map(|path| path.to_string_lossy())),
        "warnings": report.warnings,
        "error": failure.map(|failure| failure.message),
        "skipped": report.skipped,
    });
    as_json.then(|| print(row)).and_then(Result::err).map_or(status, |failure| status.max(failure.report()))
}

fn complain(severity: &str, message: &str) {
    remark(&format!("{severity}: {}", plain(message)));
}

pub(crate) fn remark(line: &str) {
    // If this cannot be printed, neither can a complaint about it.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Text from a file or its name, with nothing in it that a terminal would obey.
pub(crate) fn plain(text: &str) -> String {
    let reorders_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if c.is_control() || reorders_text(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Writes a result to standard output. A reader that has seen enough and left is not a failure.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn print(line: impl Display) -> Result<(), Failure> {
    to_stdout(|out| writeln!(out, "{line}"))
}
