//! From a model to files or a stream, in any format. Frames are written as they are drawn.

use std::io::Write;
use std::path::{Path, PathBuf};

use stenope_export::{Apng, Gif, Palette};

use crate::files::{self, Failure};
use crate::picture::{encode, format_of, to_stream};
use crate::renderer::Renderer;
use crate::{Error, Format, Mode, Model, RenderOptions, sheet};

/// What a path holds where a frame's number goes.
pub(crate) const FRAME: &str = "{frame}";

/// What was written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Saved {
    /// Every file.
    pub outputs: Vec<PathBuf>,
    /// Reasons to doubt them, such as that a picture is empty. Those from reading are in [`Model::warnings`].
    pub warnings: Vec<String>,
}

pub(crate) fn is_numbered(path: &Path) -> bool {
    path.to_str().is_some_and(|path| path.contains(FRAME))
}

/// Four digits at least, so that names sort and ffmpeg's `%04d` finds them.
pub(crate) fn numbered(path: &Path, frame: usize) -> PathBuf {
    path.to_str().map_or(path.into(), |path| path.replace(FRAME, &format!("{frame:04}")).into())
}

/// The format in which a path is to be saved, if the options can be.
pub(crate) fn format_for(path: &Path, options: &RenderOptions) -> Result<Format, Error> {
    let format = options.format.map_or_else(|| format_of(path), Ok)?;
    options.for_format(format)?;
    if options.moves() && !format.is_movie() && !is_numbered(path) {
        return Err(Error::option("frames need a GIF, an APNG, or {frame} in the name").in_file(path));
    }
    Ok(format)
}

pub(crate) fn save(model: &Model, path: &Path, options: &RenderOptions) -> Result<Saved, Error> {
    let mut reel = Reel::new(model, options, format_for(path, options)?)?;
    let sources = model.sources_with(options);
    if !is_numbered(path) {
        files::save(path, &sources, |out| reel.write_all(out))?;
        return Ok(Saved { outputs: vec![path.into()], warnings: reel.warnings() });
    }
    let outputs: Vec<_> = (0..reel.renderer.frames()).map(|frame| numbered(path, frame)).collect();
    // The first goes last, so that it tells that all are there.
    for frame in (1..outputs.len()).chain([0]) {
        files::save(&outputs[frame], &sources, |out| reel.write(frame, out))?;
    }
    Ok(Saved { outputs, warnings: reel.warnings() })
}

pub(crate) fn write(model: &Model, out: impl Write, options: &RenderOptions) -> Result<Vec<String>, Error> {
    let mut reel = Reel::new(model, options, options.format.unwrap_or(Format::Png))?;
    to_stream(out, |out| reel.write_all(out))?;
    Ok(reel.warnings())
}

/// A model's frames in one format.
struct Reel<'a> {
    model: &'a Model,
    renderer: Renderer<'a>,
    format: Format,
    /// For text.
    columns: u32,
    warnings: Vec<String>,
}

impl<'a> Reel<'a> {
    fn new(model: &'a Model, options: &RenderOptions, format: Format) -> Result<Self, Error> {
        let renderer = Renderer::new(model, &options.for_format(format)?)?;
        Ok(Self { model, renderer, format, columns: options.cells()[0], warnings: Vec::new() })
    }

    fn warnings(&self) -> Vec<String> {
        if self.warnings.is_empty() { self.renderer.warnings() } else { self.warnings.clone() }
    }

    /// As one animation if the format has those, and otherwise one after the other.
    fn write_all(&mut self, out: &mut dyn Write) -> Result<(), Failure> {
        let (frames, options) = (self.renderer.frames(), &self.renderer.options);
        let (size, fps) = (options.pixels(), options.frame_rate());
        match self.format {
            Format::Apng if frames > 1 => {
                let mut apng = Apng::new(out, size, frames as u32, fps)?;
                (0..frames).try_for_each(|frame| Ok::<_, Failure>(apng.push(self.renderer.draw(frame)?)?))?;
                Ok(apng.finish()?)
            }
            Format::Gif if frames > 1 => {
                let mut gif = Gif::new(out, size, self.palette()?, fps)?;
                (0..frames).try_for_each(|frame| Ok::<_, Failure>(gif.push(self.renderer.draw(frame)?)?))?;
                if fps > Gif::MOST_FPS {
                    self.warnings = self.renderer.warnings();
                    self.warnings
                        .push(format!("a GIF plays at most {} frames a second; an APNG can go faster", Gif::MOST_FPS));
                }
                Ok(gif.finish()?)
            }
            _ => (0..frames).try_for_each(|frame| self.write(frame, out)),
        }
    }

    /// From a few frames spread over the whole motion, which are then drawn twice.
    fn palette(&mut self) -> Result<Palette, Error> {
        const MOST_FRAMES: usize = 8;
        let (frames, mut colors) = (self.renderer.frames(), Vec::new());
        for frame in (0..frames).step_by(frames.div_ceil(MOST_FRAMES)) {
            colors.extend(Palette::sample(self.renderer.draw(frame)?));
        }
        Ok(Palette::new(colors))
    }

    fn write(&mut self, frame: usize, out: &mut dyn Write) -> Result<(), Failure> {
        let options = self.renderer.options.clone();
        match self.format {
            _ if options.sheet == Some(true) => {
                let picture = sheet::draw(self.model, &options)?;
                self.warnings = picture.warnings;
                encode(&picture.image, self.format, self.columns, out)
            }
            Format::Svg => {
                let lines = self.renderer.lines(frame)?;
                let groups = lines.iter().map(|(name, segments)| (name.as_str(), segments.as_slice()));
                Ok(stenope_export::svg(options.pixels(), options.ink(), groups, out)?)
            }
            Format::Exr if options.mode != Some(Mode::Wire) && options.axes != Some(true) => {
                Ok(stenope_export::exr(&self.renderer.draw_light(frame)?, out)?)
            }
            format => encode(self.renderer.draw(frame)?, format, self.columns, out),
        }
    }
}
