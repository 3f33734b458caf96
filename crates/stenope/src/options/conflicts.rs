//! Options that cannot go together, and how a scene file's settings give way to the user's.

use super::{Background, Format, Mode, RenderOptions, Shading};

impl RenderOptions {
    pub(super) fn contradictions(&self) -> impl Iterator<Item = &'static str> {
        let placed = self.view.is_some() || self.eye.is_some() || self.target.is_some();
        let textbook = matches!(self.shading, Some(Shading::Phong | Shading::Lambert));
        let [is_svg, is_exr] = [Format::Svg, Format::Exr].map(|format| self.format == Some(format));
        let (is_wire, is_traced) = (is_svg || self.mode == Some(Mode::Wire), self.mode == Some(Mode::Trace));
        let (is_sheet, has_lens) = (self.sheet == Some(true), self.aperture.or(self.focus).is_some());
        let has_overlay = is_sheet || self.axes == Some(true);
        let contradictions = [
            (self.eye.is_some() && self.eye == self.target, "eye and target are the same point"),
            (self.eye.is_some() && self.view.is_some(), "eye and view both place the camera: give one of them"),
            (
                self.camera.is_some() && (placed || self.fov.is_some() || self.ortho == Some(true)),
                "the file's camera is used as it is: leave out view, eye, target, fov and ortho",
            ),
            (
                !textbook && (self.light.is_some() || self.ka.or(self.kd).or(self.ks).or(self.shininess).is_some()),
                "light, ka, kd, ks and shininess apply only when shading is phong or lambert",
            ),
            (
                is_svg && (has_overlay || self.mode.is_some_and(|mode| mode != Mode::Wire)),
                "SVG holds only a wireframe: leave out mode, sheet and axes",
            ),
            (
                self.format == Some(Format::Glsl)
                    && (is_wire
                        || is_traced
                        || has_overlay
                        || self.moves()
                        || [self.ground, self.edges].contains(&Some(true))),
                "GLSL holds only the mesh, and turns by itself: leave out mode, sheet, axes, ground, edges and motion",
            ),
            (self.shader.is_some() && (is_wire || is_traced), "a shader applies only when mode is raster"),
            (is_exr && has_overlay, "EXR holds only light: leave out sheet and axes"),
            (
                is_wire
                    && (self.ground == Some(true)
                        || self.background == Some(Background::Env)
                        || self.point_size.is_some()),
                "a wireframe is only lines: leave out ground, point-size and the env background",
            ),
            (!is_wire && self.hidden.is_some(), "hidden applies only when mode is wire"),
            (
                !is_traced && self.samples.is_some_and(|count| ![1, 4, 16].contains(&count)),
                "samples must be 1, 4 or 16, unless mode is trace",
            ),
            (
                !is_traced && (has_lens || self.bounces.is_some() || self.seed.is_some() || self.denoise == Some(true)),
                "bounces, seed, denoise, aperture and focus apply only when mode is trace",
            ),
            (
                is_traced && self.shading.is_some_and(|shading| shading != Shading::Pbr),
                "trace has only the pbr shading",
            ),
            (
                is_sheet && (self.moves() || has_lens || self.eye.or(self.target).is_some() || self.camera.is_some()),
                "a sheet places its own cameras and stands still: leave out eye, target, camera, aperture, focus and motion",
            ),
        ];
        contradictions.into_iter().filter_map(|(holds, cause)| holds.then_some(cause))
    }

    /// With a file's settings where these have none, but for those that would contradict them.
    pub(crate) fn over(&self, settings: &Self, format: Format) -> Self {
        let mut settings = settings.clone();
        // These two mean something else to another engine, and in text.
        settings.size.take_if(|_| format.is_text());
        let admits = |before: &Self, after: &Self| {
            let is_same_engine = after.mode.unwrap_or(Mode::Raster) == settings.mode.unwrap_or(Mode::Raster);
            (is_same_engine || after.samples == before.samples)
                && after.contradictions().all(|new| before.contradictions().any(|old| old == new))
        };
        Self { format: Some(format), ..self.clone() }.or(&settings, admits)
    }
}
