//! From frames to files or a stream. They are written as they are drawn.

use std::io::Write;
use std::path::PathBuf;

use stenope_core::Image;
use stenope_export::{Apng, Gif, Palette};

use crate::files::{self, Failure};
use crate::picture::to_stream;
use crate::target::Target;
use crate::{Error, Format};

/// What was written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Saved {
    /// Every file. A stream has none.
    pub outputs: Vec<PathBuf>,
    /// Reasons to doubt them, such as that a picture is empty. Those from reading are in [`Model::warnings`](crate::Model::warnings).
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Film {
    pub(crate) format: Format,
    pub(crate) size: [u32; 2],
    pub(crate) frames: usize,
    pub(crate) fps: f64,
}

/// What draws frames: a model, or a drawing.
pub(crate) trait Source {
    fn film(&self) -> Film;
    fn draw(&mut self, frame: usize) -> Result<&Image, Error>;
    fn warnings(&self) -> Vec<String>;
    /// One for all the frames of a GIF.
    fn palette(&mut self) -> Result<Palette, Error>;
    /// One frame by itself.
    fn write(&mut self, frame: usize, out: &mut dyn Write) -> Result<(), Failure>;
}

/// No file of `kept` is written over.
pub(crate) fn save(source: &mut dyn Source, target: &Target, kept: &[PathBuf]) -> Result<Saved, Error> {
    if !target.is_numbered() {
        files::save(&target.path(0), kept, |out| write_all(source, out))?;
        return Ok(Saved { outputs: vec![target.path(0)], warnings: warnings_of_all(source) });
    }
    let outputs: Vec<_> = (0..source.film().frames).map(|frame| target.path(frame)).collect();
    // The first goes last, so that it tells that all are there. One from an earlier run would vouch for a mixture.
    if outputs.len() > 1 && outputs[0].canonicalize().is_ok_and(|first| !kept.contains(&first)) {
        std::fs::remove_file(&outputs[0]).map_err(|error| Error::io(&outputs[0], error))?;
    }
    for frame in (1..outputs.len()).chain([0]) {
        files::make_folder_for(&outputs[frame])?;
        files::save(&outputs[frame], kept, |out| source.write(frame, out))?;
    }
    let (mut warnings, next) = (source.warnings(), target.path(outputs.len()));
    if next.exists() {
        warnings.push(format!("{} and any frames after it are left from an earlier run", next.display()));
    }
    Ok(Saved { outputs, warnings })
}

pub(crate) fn write(source: &mut dyn Source, out: impl Write) -> Result<Saved, Error> {
    to_stream(out, |out| write_all(source, out))?;
    Ok(Saved { outputs: Vec::new(), warnings: warnings_of_all(source) })
}

/// As one animation if the format has those, and otherwise one after the other.
fn write_all(source: &mut dyn Source, out: &mut dyn Write) -> Result<(), Failure> {
    let Film { format, size, frames, fps } = source.film();
    match format {
        Format::Apng if frames > 1 => {
            let mut apng = Apng::new(out, size, frames as u32, fps)?;
            (0..frames).try_for_each(|frame| Ok::<_, Failure>(apng.push(source.draw(frame)?)?))?;
            Ok(apng.finish()?)
        }
        Format::Gif if frames > 1 => {
            let mut gif = Gif::new(out, size, source.palette()?, fps)?;
            (0..frames).try_for_each(|frame| Ok::<_, Failure>(gif.push(source.draw(frame)?)?))?;
            Ok(gif.finish()?)
        }
        _ => (0..frames).try_for_each(|frame| source.write(frame, out)),
    }
}

fn warnings_of_all(source: &dyn Source) -> Vec<String> {
    let (Film { format, frames, fps, .. }, mut warnings) = (source.film(), source.warnings());
    if format == Format::Gif && frames > 1 && fps > Gif::MOST_FPS {
        warnings.push(format!("a GIF plays at most {} frames a second; an APNG can go faster", Gif::MOST_FPS));
    }
    warnings
}
