//! A model and options, made ready to draw frames.

use stenope_core::simd::Level;
use stenope_raster::Rasterizer;

use crate::stage::Stage;
use crate::{Error, ErrorKind, Model, Picture, RenderOptions, axes, framing, machine};

pub(crate) struct Renderer<'a> {
    stage: Stage<'a>,
    options: &'a RenderOptions,
    level: Level,
    rasterizer: Rasterizer,
    shows_something: bool,
}

impl<'a> Renderer<'a> {
    /// Does all the work that no camera changes.
    pub(crate) fn new(model: &'a Model, options: &'a RenderOptions) -> Result<Self, Error> {
        options.check()?;
        let (scene, level) = (&model.0.scene, machine::level()?);
        if scene.bounds().is_none() {
            return Err(Error::new(ErrorKind::InvalidFile, "there is nothing to draw: no triangles, lines or points"));
        }
        let (stage, rasterizer) =
            (Stage::new(scene, options, level)?, Rasterizer::new(options.raster_settings(), level));
        Ok(Self { stage, options, level, rasterizer, shows_something: false })
    }

    pub(crate) fn draw(&mut self) -> Result<(), Error> {
        let camera = framing::camera(&self.stage.scene, self.options)?;
        self.shows_something = self.rasterizer.draw(&*self.stage.seen_from(&camera)?, &self.stage.materials, &camera);
        if self.options.axes == Some(true) {
            axes::draw(self.rasterizer.picture_mut(), &camera, self.level);
        }
        Ok(())
    }

    /// The last frame.
    pub(crate) fn finish(self) -> Picture {
        let empty = "the picture is empty: the model is out of view, seen edge on or from behind, or invisible";
        let mut warnings = if self.shows_something { Vec::new() } else { vec![empty.into()] };
        if self.stage.scene.lamps.is_empty() && self.options.lacks_sky() {
            warnings.push("nothing lights the model: env is none, and the file has no lamps".into());
        }
        Picture { image: self.rasterizer.into_picture(), warnings }
    }
}
