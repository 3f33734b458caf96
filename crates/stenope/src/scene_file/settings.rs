//! `[render]`, `[camera]` and `[sky]`, which become default options.

use stenope_core::glam::Vec3;
use stenope_shade::{Environment as Light, Panorama};
use toml::de::DeValue;

use super::entry::Entry;
use super::{Builder, Fault};
use crate::{Background, Environment, Error, Mode, OptionInfo, RenderOptions, machine};

impl Builder<'_> {
    pub(super) fn settings(&mut self) -> Result<RenderOptions, Fault> {
        let mut options = RenderOptions::new();
        for table in ["render", "camera"].into_iter().filter_map(|name| self.root.get(name)) {
            apply(table, RenderOptions::ALL, |name, text| options.set(name, text))?;
        }
        // A lens and the like may wait for a flag that asks for the path tracer.
        let mut traced = RenderOptions { mode: options.mode.or(Some(Mode::Trace)), ..options.clone() };
        (traced.aperture, traced.focus, traced.bounces, traced.seed, traced.denoise) = Default::default();
        if let (Err(error), Err(_)) = (RenderOptions { mode: options.mode, ..traced.clone() }.check(), traced.check()) {
            let is_camera = error.to_string().starts_with("eye");
            return Err(self.root.get(if is_camera { "camera" } else { "render" }).unwrap_or(self.root).fault(error));
        }
        let light = match self.root.get("sky") {
            None if self.root.list("lights").next().is_none() => return Ok(options),
            Some(sky) if sky.text() == "studio" => Light::Studio,
            Some(sky) if sky.value().is_table() => {
                options.background.get_or_insert(Background::Env);
                options.env_rotation = sky.get("rotation").map(Entry::number);
                self.sky(sky)?
            }
            _ => Light::None,
        };
        Ok(options.env(Environment { light, source: None }))
    }

    fn sky(&mut self, sky: Entry) -> Result<Light, Fault> {
        self.doubt_levels(sky, &["color", "bottom", "top"]);
        let strength = sky.number_or("strength", 1.0) as f32;
        let gradient = |ends: [Vec3; 2]| Ok(Light::Gradient(ends.map(|end| end * strength)));
        match (sky.light("color"), sky.light("bottom"), sky.light("top"), sky.get("file")) {
            (Some(color), None, None, None) => gradient([color; 2]),
            (None, Some(bottom), Some(top), None) => gradient([bottom, top]),
            (None, None, None, Some(file)) => {
                let mut picture = stenope_import::read_panorama(&self.read(file)?.0, self.limits)
                    .map_err(|error| file.failure(error))?;
                picture.pixels_mut().as_flattened_mut().iter_mut().for_each(|value| *value *= strength);
                Ok(Light::Panorama(Panorama::new(picture, machine::level().map_err(|error| file.fault(error))?).into()))
            }
            _ => Err(sky.fault("the sky needs one of: a color, a top and a bottom, or a file")),
        }
    }
}

/// Sets each of the table's keys that is one of the options.
pub(super) fn apply(
    table: Entry,
    all: &[OptionInfo],
    mut set: impl FnMut(&str, &str) -> Result<(), Error>,
) -> Result<(), Fault> {
    for (key, value) in
        table.pairs().into_iter().filter(|(key, _)| all.iter().any(|option| option.name == *key.get_ref()))
    {
        let separator = match *key.get_ref() {
            "size" => "x",
            "rule" => ";",
            _ => ",",
        };
        set(key.get_ref(), &spelled(value, separator)).map_err(|error| value.fault(error))?;
    }
    Ok(())
}

/// As on the command line.
fn spelled(entry: Entry, separator: &str) -> String {
    match entry.value() {
        DeValue::String(text) => text.to_string(),
        DeValue::Boolean(switch) => switch.to_string(),
        DeValue::Integer(whole) if whole.radix() == 10 => whole.as_str().into(),
        DeValue::Array(_) => Vec::from_iter(entry.items().map(|item| spelled(item, separator))).join(separator),
        _ => entry.number().to_string(),
    }
}
