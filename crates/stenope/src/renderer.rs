//! A model and options, made ready to draw frames.

use stenope_core::Scene;
use stenope_raster::Rasterizer;
use stenope_shade::Materials;

use crate::{Error, ErrorKind, Model, Picture, RenderOptions, framing, machine};

pub(crate) struct Renderer<'a> {
    scene: &'a Scene,
    options: &'a RenderOptions,
    materials: Materials,
    rasterizer: Rasterizer,
    shows_something: bool,
}

impl<'a> Renderer<'a> {
    /// Does all the work that no camera changes.
    pub(crate) fn new(model: &'a Model, options: &'a RenderOptions) -> Result<Self, Error> {
        options.check()?;
        let scene = &model.0.scene;
        if scene.bounds().is_none() {
            return Err(Error::new(ErrorKind::InvalidFile, "there is nothing to draw: no triangles, lines or points"));
        }
        let rasterizer = Rasterizer::new(options.raster_settings(), machine::level()?);
        Ok(Self {
            scene,
            options,
            materials: Materials::new(scene, options.look()),
            rasterizer,
            shows_something: false,
        })
    }

    pub(crate) fn draw(&mut self) -> Result<(), Error> {
        let camera = framing::camera(self.scene, self.options)?;
        self.shows_something = self.rasterizer.draw(self.scene, &self.materials, &camera, self.options.backdrop());
        Ok(())
    }

    /// The last frame.
    pub(crate) fn finish(self) -> Picture {
        let empty = "the picture is empty: the model is out of view, seen edge on or from behind, or invisible";
        let warnings = if self.shows_something { Vec::new() } else { vec![empty.into()] };
        Picture { image: self.rasterizer.into_picture(), warnings }
    }
}
