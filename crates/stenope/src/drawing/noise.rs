//! `draw noise`.

use std::io::Write;

use stenope_generate::Ramp;
use stenope_generate::noise::Noise;

use super::{Drawing, Painter, Subject};
use crate::files::Failure;
use crate::options::{Canvas, Presets};
use crate::{Basis, Error, Format, NoiseOptions, Pattern, machine};

impl Drawing {
    /// Noise, or a texture that is made of it.
    pub fn noise(options: &NoiseOptions) -> Result<Self, Error> {
        options.filled().map(|(options, canvas)| Self::new(options, canvas))
    }
}

impl NoiseOptions {
    pub(crate) fn field(&self) -> Result<(Noise, Ramp), Error> {
        let (options, _) = self.filled()?;
        let [scale, gain, lacunarity] =
            [options.scale, options.gain, options.lacunarity].map(|it| it.unwrap_or_default() as f32);
        let noise = Noise {
            basis: options.basis.unwrap_or(Basis::Perlin).internal(),
            pattern: options.pattern.unwrap_or(Pattern::Fbm).internal(),
            scale,
            gain,
            lacunarity,
            octaves: options.octaves.unwrap_or_default(),
            seed: options.seed.unwrap_or_default(),
            z: options.z.map(|z| z as f32),
            tiles: options.tile == Some(true),
        };
        Ok((noise, options.palette.unwrap_or_default().ramp()))
    }
}

impl Subject for NoiseOptions {
    fn painter(&self, canvas: Canvas) -> Result<Painter<'_>, Error> {
        let ((noise, ramp), level) = (self.field()?, machine::level()?);
        Ok(Box::new(move |_| Ok(noise.draw(canvas.size, &ramp, level))))
    }

    fn write(&self, canvas: Canvas, format: Format, out: &mut dyn Write) -> Option<Result<(), Failure>> {
        (self.bits == Some(16)).then(|| {
            if format != Format::Png {
                return Err(Error::option("only a PNG has 16 bits").into());
            }
            Ok(stenope_export::heights_png(canvas.size, &self.field()?.0.values(canvas.size, machine::level()?), out)?)
        })
    }
}
