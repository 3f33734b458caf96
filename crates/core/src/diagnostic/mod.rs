//! Errors and warnings as values: a stable code, a message, a location and an underlying cause.

mod code;

use std::error::Error;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

pub use self::code::Code;

/// Where a problem lies. Each part is given if it is known, and is the innermost of its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// A file by the name that the user or the model gave it, or an entry of an archive.
    pub file: Option<PathBuf>,
    /// A line of that file, counted from 1.
    pub line: Option<u64>,
    /// An offset in that file, counted from 0.
    pub byte: Option<u64>,
    /// An element of the file's own structure, such as `mesh 3`.
    pub item: Option<String>,
}

/// An error or a warning. It is one pointer wide, so that a parser's `Result` stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    location: Location,
    option: Option<&'static str>,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

impl Diagnostic {
    /// A diagnostic with a message for the user. The message must not name a command-line flag.
    #[cold]
    pub fn new(code: Code, message: impl fmt::Display) -> Self {
        let message = abridged(&message.to_string());
        Self(Box::new(Details { code, message, location: Location::default(), option: None, source: None }))
    }

    /// A diagnostic that reports a library's error, and keeps that as its source.
    pub fn caused_by(code: Code, source: impl Error + Send + Sync + 'static) -> Self {
        Self::new(code, &source).with_source(source)
    }

    /// The error for a job that needs a Cargo feature which is switched off.
    pub fn feature_disabled(what: impl fmt::Display, feature: &str) -> Self {
        Self::new(Code::FeatureDisabled, format_args!("{what} needs the feature \"{feature}\", which this build lacks"))
    }

    /// Turns an error that was survived into a warning of another code, as in `left out a texture: …`.
    /// The warning keeps the error's location and option, and has the error as its source.
    #[must_use]
    pub fn into_warning(self, code: Code, message: impl fmt::Display) -> Self {
        let mut warning = Self::new(code, message);
        warning.0.location = self.0.location.clone();
        warning.0.option = self.0.option;
        warning.with_source(self)
    }

    /// Keeps the underlying error.
    #[must_use]
    pub fn with_source(mut self, source: impl Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// Names the option that bears on the problem, as `set` takes it. Each front end spells it in its own way.
    #[must_use]
    pub fn with_option(mut self, option: &'static str) -> Self {
        self.0.option = Some(option);
        self
    }

    /// Rewords the message, and keeps all else.
    #[must_use]
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = abridged(&reword(&self.0.message));
        self
    }

    /// Says in which file it lies, as in `paint.mtl: …`.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        let file = file.into();
        self.0.location.file.get_or_insert_with(|| file.clone());
        self.prefixed(file.display())
    }

    /// Says on which line it lies, as in `line 12: …`.
    #[must_use]
    pub fn at_line(self, line: u64) -> Self {
        self.located(|location| _ = location.line.get_or_insert(line)).prefixed(format_args!("line {line}"))
    }

    /// Says at which offset it lies, as in `byte 80: …`.
    #[must_use]
    pub fn at_byte(self, byte: u64) -> Self {
        self.located(|location| _ = location.byte.get_or_insert(byte)).prefixed(format_args!("byte {byte}"))
    }

    /// Says in which element it lies, as in `mesh 3: …`.
    #[must_use]
    pub fn in_item(self, item: impl fmt::Display) -> Self {
        self.located(|location| _ = location.item.get_or_insert_with(|| item.to_string())).prefixed(item)
    }

    /// Adds to the location and leaves the message alone. Once the location names a file it is complete, since any
    /// further place would lie in the file that refers to that one.
    #[must_use]
    pub fn located(mut self, add: impl FnOnce(&mut Location)) -> Self {
        if self.0.location.file.is_none() {
            add(&mut self.0.location);
        }
        self
    }

    fn prefixed(self, place: impl fmt::Display) -> Self {
        self.reworded(|message| format!("{place}: {message}"))
    }

    /// What kind of thing it reports.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The words for the user, without the option.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the problem lies.
    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// The option that bears on the problem.
    pub fn option(&self) -> Option<&'static str> {
        self.0.option
    }

    /// The message with the option's name, which `spell` writes as a front end has it. A message about an option starts
    /// with that name, and any other gets it in brackets at the end.
    pub fn to_string_with(&self, spell: &dyn Fn(&str) -> String) -> String {
        let Details { message, option: Some(option), .. } = &*self.0 else { return self.0.message.clone() };
        match message.strip_prefix(option).filter(|rest| rest.starts_with(' ')) {
            Some(rest) => spell(option) + rest,
            None => format!("{message} (option {})", spell(option)),
        }
    }
}

/// Cuts the middle out of a text that repeats a huge value. Its ends say what is wrong, and no real path is this long.
pub fn abridged(text: &str) -> String {
    const MAX_BYTES: usize = 4096;
    const KEPT_LETTERS: usize = 200;
    if text.len() <= MAX_BYTES {
        return text.into();
    }
    let mut starts = text.char_indices().map(|(start, _)| start);
    let head = starts.nth(KEPT_LETTERS).unwrap_or(0);
    let tail = starts.nth_back(KEPT_LETTERS - 1).unwrap_or(head);
    format!("{}…{}", &text[..head], &text[tail..])
}

/// Names the option as the library does.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_string_with(&str::to_owned))
    }
}

impl Error for Diagnostic {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// Sources cannot be compared, and the message already holds their words.
impl PartialEq for Diagnostic {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [&self.0, &other.0].map(|it| (it.code, &it.message, &it.location, it.option));
        ours == theirs
    }
}

impl Eq for Diagnostic {}

// The source is never changed, so a panic cannot leave it half updated.
impl UnwindSafe for Diagnostic {}
impl RefUnwindSafe for Diagnostic {}

impl From<io::Error> for Diagnostic {
    fn from(error: io::Error) -> Self {
        let code = match error.kind() {
            io::ErrorKind::NotFound => Code::NotFound,
            io::ErrorKind::PermissionDenied => Code::PermissionDenied,
            _ => Code::Io,
        };
        Self::caused_by(code, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_stays_within_the_innermost_file() {
        let inner = Diagnostic::new(Code::InvalidFile, "no number").at_byte(7).in_file("wheel.stl");
        let outer = inner.at_line(12).in_file("car.toml");
        assert_eq!(outer.message(), "car.toml: line 12: wheel.stl: byte 7: no number");
        assert_eq!(
            *outer.location(),
            Location { file: Some("wheel.stl".into()), byte: Some(7), ..Location::default() }
        );
    }

    #[test]
    fn a_huge_value_is_not_repeated_whole() {
        let error = Diagnostic::new(Code::InvalidFile, format!("no {} here", "é".repeat(1 << 20))).at_line(3);
        assert!(error.message().len() < 1000 && error.message().starts_with("line 3: no é"));
        assert!(error.message().ends_with("é here"));
    }

    #[test]
    fn a_warning_keeps_the_error_that_caused_it() {
        let error = Diagnostic::from(io::Error::from(io::ErrorKind::NotFound)).in_file("wood.png").with_option("root");
        let warning = error.clone().into_warning(Code::TextureLeftOut, "left out a texture");
        assert_eq!(warning.to_string(), "left out a texture (option root)");
        assert_eq!(warning.location(), error.location());
        assert_eq!(
            warning.source().and_then(|source| source.downcast_ref()).map(Diagnostic::code),
            Some(Code::NotFound)
        );
    }
}
