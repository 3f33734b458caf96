//! From a model to files or a stream, in any format. Frames are written as they are drawn.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use stenope_export::{Apng, Gif, Palette};

use crate::files::{self, Failure};
use crate::picture::{encode, format_of, to_stream};
use crate::renderer::Renderer;
use crate::target::Target;
use crate::{Error, ErrorKind, Format, Mode, Model, RenderOptions, sheet};

/// What was written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Saved {
    /// Every file.
    pub outputs: Vec<PathBuf>,
    /// Reasons to doubt them, such as that a picture is empty. Those from reading are in [`Model::warnings`].
    pub warnings: Vec<String>,
}

/// The format in which a path is to be saved.
pub(crate) fn format_for(path: &Path, options: &RenderOptions) -> Result<Format, Error> {
    let format = options.format.map_or_else(|| format_of(path), Ok)?;
    if options.moves() && !format.is_movie() && !Target::new(path, None).is_numbered() {
        return Err(Error::option("frames need a GIF, an APNG, or {frame} in the name").in_file(path));
    }
    Ok(format)
}

pub(crate) fn save(model: &Model, target: &Target, format: Format, options: &RenderOptions) -> Result<Saved, Error> {
    let (mut reel, sources) = (Reel::new(model, options, format)?, model.sources_with(options));
    save_reel(&mut reel, target, &sources).or_else(|error| {
        if error.kind() != ErrorKind::Interrupted || options.sheet == Some(true) {
            return Err(error);
        }
        let partial = target.path(0).with_extension("partial.png");
        files::save(&partial, &sources, |out| Ok(stenope_export::png(reel.renderer.picture(), out)?))?;
        Err(Error::new(ErrorKind::Interrupted, format_args!("{error}; the picture so far is {}", partial.display())))
    })
}

fn save_reel(reel: &mut Reel, target: &Target, sources: &[PathBuf]) -> Result<Saved, Error> {
    if !target.is_numbered() {
        files::save(&target.path(0), sources, |out| reel.write_all(out))?;
        return Ok(Saved { outputs: vec![target.path(0)], warnings: reel.warnings() });
    }
    let outputs: Vec<_> = (0..reel.renderer.frames()).map(|frame| target.path(frame)).collect();
    // The first goes last, so that it tells that all are there. One from an earlier run would vouch for a mixture.
    if outputs.len() > 1 && outputs[0].canonicalize().is_ok_and(|first| !sources.contains(&first)) {
        std::fs::remove_file(&outputs[0]).map_err(|error| Error::io(&outputs[0], error))?;
    }
    for frame in (1..outputs.len()).chain([0]) {
        files::make_folder_for(&outputs[frame])?;
        files::save(&outputs[frame], sources, |out| reel.write(frame, out))?;
    }
    let (mut warnings, next) = (reel.warnings(), target.path(outputs.len()));
    if next.exists() {
        warnings.push(format!("{} and any frames after it are left from an earlier run", next.display()));
    }
    Ok(Saved { outputs, warnings })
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
        let options = model.settle(options, Some(format));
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

    /// From a few frames, which are then drawn twice, and from the colours that only small pictures of the rest show.
    fn palette(&mut self) -> Result<Palette, Error> {
        const WHOLE_FRAMES: usize = 4;
        const SMALL_SIDE: u32 = 128;
        let (frames, mut colors) = (self.renderer.frames(), Vec::new());
        for frame in (0..frames).step_by(frames.div_ceil(WHOLE_FRAMES)) {
            colors.extend(Palette::sample(self.renderer.draw(frame)?));
        }
        let coarse = |color: &[u8; 3]| color.map(|level| level / 8);
        let (mut seen, size) = (BTreeSet::from_iter(colors.iter().map(coarse)), self.renderer.options.pixels());
        let size = size.map(|side| side.div_ceil(size[0].max(size[1]).div_ceil(SMALL_SIDE)));
        let mut small = self.renderer.resized(size)?;
        for frame in 0..frames {
            colors.extend(Palette::sample(small.draw(frame)?).filter(|color| seen.insert(coarse(color))));
        }
        Ok(Palette::new(colors))
    }

    fn write(&mut self, frame: usize, out: &mut dyn Write) -> Result<(), Failure> {
        let options = self.renderer.options.clone();
        match self.format {
            _ if options.sheet == Some(true) => {
                let picture = sheet::draw(self.model, &options)?;
                if options.is_stopped() {
                    return Err(Error::new(ErrorKind::Interrupted, "interrupted").into());
                }
                self.warnings = picture.warnings;
                encode(&picture.image, self.format, self.columns, out)
            }
            Format::Glsl => self.renderer.write_shader(out),
            Format::Svg => {
                let lines = self.renderer.lines(frame)?;
                let groups = lines.iter().map(|(name, segments)| (name.as_str(), segments.as_slice()));
                Ok(stenope_export::svg(options.pixels(), options.ink(), groups, out)?)
            }
            Format::Exr if options.mode != Some(Mode::Wire) => {
                Ok(stenope_export::exr(&self.renderer.draw_light(frame)?, out)?)
            }
            format => encode(self.renderer.draw(frame)?, format, self.columns, out),
        }
    }
}
