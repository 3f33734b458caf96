//! Pictures that are made from parameters, and not from a model.

mod fit;
mod lsystem;
mod mandelbrot;
mod noise;
mod reel;
mod tree;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use stenope_core::Image;

pub(crate) use self::fit::Fit;
pub(crate) use self::lsystem::Lsystem;
use self::reel::Reel;
use crate::files::Failure;
use crate::machine::in_pool;
use crate::options::{Canvas, Presets};
use crate::output::{self, Source};
use crate::picture::format_of;
use crate::target::Target;
use crate::{
    CanvasOptions, ClothOptions, Error, Format, LsystemOptions, MandelbrotOptions, NoiseOptions, OptionInfo,
    ParticlesOptions, Picture, RigidOptions, Saved, Simulation, State, TreeOptions,
};

/// Draws the picture at some seconds. They never go back.
pub(crate) type Painter<'a> = Box<dyn FnMut(f64) -> Result<Image, Error> + 'a>;

pub(crate) trait Subject: Send + Sync {
    fn painter(&self, canvas: Canvas) -> Result<Painter<'_>, Error>;

    /// Writes it otherwise than as a picture's pixels, if it has a way of its own for this format.
    fn write(&self, _: Canvas, _: Format, _: &mut dyn Write) -> Option<Result<(), Failure>> {
        None
    }

    fn simulation(&self) -> Option<&Simulation> {
        None
    }
}

/// A procedural picture, or the film of a simulation.
///
/// ```
/// use stenope::{CanvasOptions, Drawing, MandelbrotOptions};
///
/// let seahorses = Drawing::mandelbrot(&MandelbrotOptions::new().center([-0.75, 0.1]).zoom(20.0))?;
/// let picture = seahorses.picture(&CanvasOptions::new().size([300, 200]))?;
/// assert_eq!(picture.width(), 300);
/// # Ok::<(), stenope::Error>(())
/// ```
#[derive(Clone)]
pub struct Drawing {
    subject: Arc<dyn Subject>,
    preset: CanvasOptions,
}

/// Describes one kind of drawing, for a front end such as a command line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawingInfo {
    /// What [`Drawing::from_text`] takes.
    pub name: &'static str,
    /// What it is.
    pub help: &'static str,
    /// Its own options, besides those of the canvas.
    pub options: &'static [OptionInfo],
    /// Whether it is a simulation.
    pub is_simulation: bool,
    presets: &'static [(&'static str, &'static str)],
    make: Maker,
}

type Maker = fn(&[(&str, &str)]) -> Result<Drawing, Error>;

impl DrawingInfo {
    /// Each preset's name, and the settings that set it apart. The first is the default.
    pub fn presets(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.presets.iter().copied()
    }
}

macro_rules! kind {
    ($owner:ident::$name:ident, $options:ident, $help:literal) => {
        DrawingInfo {
            name: stringify!($name),
            help: $help,
            options: $options::ALL,
            is_simulation: matches!(stringify!($owner).as_bytes(), b"Simulation"),
            presets: $options::PRESETS,
            make: |pairs| $owner::$name(&$options::from_text(pairs)?).map(Drawing::from),
        }
    };
}

impl Drawing {
    /// Every kind.
    pub const ALL: &[DrawingInfo] = &[
        kind!(Drawing::tree, TreeOptions, "A tree that forks again and again"),
        kind!(Drawing::lsystem, LsystemOptions, "A curve or a plant that grows by rules"),
        kind!(Drawing::mandelbrot, MandelbrotOptions, "The Mandelbrot set and Julia sets"),
        kind!(Drawing::noise, NoiseOptions, "Noise, and textures that are made of it"),
        kind!(Simulation::particles, ParticlesOptions, "Sparks, drops and stars"),
        kind!(Simulation::cloth, ClothOptions, "A cloth that hangs, flies or drapes"),
        kind!(Simulation::rigid, RigidOptions, "Discs and polygons that collide"),
    ];

    pub(crate) fn new(subject: impl Subject + 'static, preset: CanvasOptions) -> Self {
        Self { subject: Arc::new(subject), preset }
    }

    /// From a kind's name, and its options' names and values as the command line spells them.
    pub fn from_text(kind: &str, options: &[(&str, &str)]) -> Result<Self, Error> {
        let names = || Vec::from_iter(Self::ALL.iter().map(|info| info.name)).join(", ");
        let info = Self::ALL.iter().find(|info| info.name == kind);
        (info.ok_or_else(|| Error::option(format_args!("the kind must be one of {}, not '{kind}'", names())))?.make)(
            options,
        )
    }

    /// Draws it. Of what moves, this is the last frame.
    pub fn picture(&self, options: &CanvasOptions) -> Result<Picture, Error> {
        in_pool(|| {
            let mut reel = Reel::new(self, options, Format::Png, false)?;
            Ok(Picture { image: reel.draw(0)?.clone(), warnings: reel.warnings() })
        })
    }

    /// Draws to a file, as [`Model::save`](crate::Model::save) does. A GIF, an APNG or a path with `{frame}` gets every
    /// frame, and any other file the last.
    pub fn save(&self, path: impl AsRef<Path>, options: &CanvasOptions) -> Result<Saved, Error> {
        let (path, target) = (path.as_ref(), Target::new(path.as_ref(), None));
        let format = options.format.map_or_else(|| format_of(path), Ok)?;
        in_pool(|| {
            output::save(
                &mut Reel::new(self, options, format, format.is_movie() || target.is_numbered())?,
                &target,
                &[],
            )
        })
    }

    /// Draws to a stream, in the options' format or else as PNG, and returns any warnings.
    pub fn write(&self, out: impl Write + Send, options: &CanvasOptions) -> Result<Vec<String>, Error> {
        let format = options.format.unwrap_or(Format::Png);
        in_pool(|| output::write(&mut Reel::new(self, options, format, format.is_movie())?, out))
    }

    /// A simulation's state at each frame. Any other drawing has none.
    pub fn states(&self, options: &CanvasOptions) -> Result<impl Iterator<Item = State> + use<>, Error> {
        let (canvas, mut simulation) = (options.settle(&self.preset, Format::Png)?, self.subject.simulation().cloned());
        let start = simulation.as_ref().map_or(0.0, Simulation::time);
        Ok((0..canvas.frames()).map_while(move |frame| {
            let simulation = simulation.as_mut()?;
            simulation.run_to(start + canvas.time_of(frame));
            Some(simulation.state())
        }))
    }
}

impl std::fmt::Debug for Drawing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Drawing").finish_non_exhaustive()
    }
}

impl Canvas {
    pub(crate) fn blank(&self) -> Image {
        let mut image = Image::blank(self.size[0], self.size[1]);
        image.pixels_mut().fill(self.background);
        image
    }
}

/// An opaque pixel.
pub(crate) fn shade(ramp: &stenope_generate::Ramp, share: f32) -> [u8; 4] {
    ramp.at(share).extend(1.0).to_array().map(|level| (level * 255.0 + 0.5) as u8)
}
