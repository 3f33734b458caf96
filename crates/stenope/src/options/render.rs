//! Options for drawing a model.

use stenope_core::glam::{DVec3, Mat3};
use stenope_raster::{Samples, Settings};
use stenope_shade::{Look, Phong};

use super::{Axis, Background, Color, Environment, Gamma, Mode, Shading, Tonemap, View, rules};
use crate::Error;

options! {
    /// How a model is drawn. Positions and directions are in the file's own axes and units.
    RenderOptions {
        "Picture" {
            /// Width and height in pixels. Default: 1024.
            size: [u32; 2] = "N|WxH", rules::size;
            /// The engine that draws: raster. Default: raster.
            mode: Mode = "MODE";
            /// Coverage samples in each pixel: 1, 4 or 16. Default: 4.
            samples: u32 = "N", rules::samples;
            /// What shows behind the model: transparent, a CSS colour, or env. Default: transparent.
            background: Background = "COLOR";
            /// srgb, or none to leave textures, colours and the picture unconverted. Default: srgb.
            gamma: Gamma = "GAMMA";
        }
        "Camera" {
            /// The axis that points up: x, y or z. Default: z for STL, otherwise y.
            up: Axis = "AXIS";
            /// Azimuth and elevation in degrees, or front, back, left, right, top, bottom or iso. Default: 30,25.
            view: View = "VIEW", rules::view;
            /// Where the camera stands. Default: as near as shows the whole model.
            eye: [f64; 3] = "X,Y,Z", rules::point;
            /// What the camera looks at. Default: the middle of the model.
            target: [f64; 3] = "X,Y,Z", rules::point;
            /// The vertical field of view in degrees. Default: 30.
            fov: f64 = "DEGREES", rules::fov;
            /// Parallel projection. With an eye, it shows as much at the target as perspective would.
            ortho: bool;
            /// Use the file's own camera with this number, counted from 0.
            camera: usize = "N";
        }
        "Shading" {
            /// pbr, phong, lambert, unlit or normals. Default: pbr.
            shading: Shading = "SHADING";
            /// The CSS colour of a mesh that has none. Default: #86a0be.
            color: Color = "COLOR";
            /// The diameter of points in pixels. Default: what closes the gaps of a point cloud.
            point_size: f64 = "PIXELS", rules::width;
            /// Put a floor under the model that shows nothing but its soft shadow.
            ground: bool;
            /// Draw creases, borders and outlines as lines.
            edges: bool;
            /// Draw the file's axes in the lower left corner.
            axes: bool;
        }
        "Physically based shading" {
            /// From 0 to 1, for a material that does not say. Default: 0.4.
            roughness: f64 = "R", rules::share;
            /// From 0 to 1, for a material that does not say. Default: 0.
            metallic: f64 = "M", rules::share;
            /// The light around the model: studio, an .hdr or .exr panorama, or none. Default: studio.
            env: Environment = "ENV";
            /// Turn the environment counter-clockwise, as seen from above. Default: 0.
            env_rotation: f64 = "DEGREES", rules::angle;
            /// Leave out ambient occlusion.
            no_ao: bool;
            /// Leave out the shadows of lamps.
            no_shadows: bool;
            /// neutral, aces or none. Default: neutral.
            tonemap: Tonemap = "CURVE";
            /// Brighten by this many stops. Default: 0.
            exposure: f64 = "EV", rules::stops;
        }
        "Phong and Lambert" {
            /// The direction to the light. Default: the file's lamps, or else from above the camera's left.
            light: [f64; 3] = "X,Y,Z", rules::direction;
            /// The ambient term. Default: 0.15.
            ka: f64 = "K", rules::strength;
            /// The diffuse term. Default: 0.85.
            kd: f64 = "K", rules::strength;
            /// The specular term. Default: 0.6.
            ks: f64 = "K", rules::strength;
            /// The specular exponent. Default: 32.
            shininess: f64 = "P", rules::strength;
        }
    }
}

impl RenderOptions {
    /// Finds wrong values and contradictions without a model. Rendering does this too.
    pub fn check(&self) -> Result<(), Error> {
        self.check_each()?;
        let placed = self.view.is_some() || self.eye.is_some() || self.target.is_some();
        let textbook = matches!(self.shading, Some(Shading::Phong | Shading::Lambert));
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
        ];
        contradictions.iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, cause)| Err(Error::option(cause)))
    }

    pub(crate) fn pixels(&self) -> [u32; 2] {
        self.size.unwrap_or([1024; 2])
    }

    pub(crate) fn raster_settings(&self) -> Settings {
        let samples = match self.samples {
            Some(1) => Samples::One,
            Some(16) => Samples::Sixteen,
            _ => Samples::Four,
        };
        let background = match self.background.unwrap_or_default() {
            Background::Transparent => stenope_raster::Background::TRANSPARENT,
            Background::Color(color) => stenope_raster::Background::Color(color.split().0, color.split().1),
            Background::Env => stenope_raster::Background::Sky,
        };
        Settings {
            size: self.pixels(),
            samples,
            point_size: self.point_size.map(|size| size as f32),
            line_width: None,
            background,
            shadows: self.no_shadows != Some(true),
            occlusion: self.no_ao != Some(true),
        }
    }

    /// Whether only a model's own lamps can light it.
    pub(crate) fn lacks_sky(&self) -> bool {
        self.env == Some(Environment::NONE) && self.shading.is_none_or(|shading| shading == Shading::Pbr)
    }

    pub(crate) fn look(&self, compass: Mat3) -> Look {
        let usual = Look::default();
        let number = |option: Option<f64>, usual: f32| option.map_or(usual, |value| value as f32);
        Look {
            shading: self.shading.map_or(usual.shading, Shading::internal),
            phong: Phong {
                light: self.light.map(|light| DVec3::from(light).normalize().as_vec3()),
                ambient: number(self.ka, usual.phong.ambient),
                diffuse: number(self.kd, usual.phong.diffuse),
                specular: number(self.ks, usual.phong.specular),
                shininess: number(self.shininess, usual.phong.shininess),
            },
            gamma: self.gamma.map_or(usual.gamma, Gamma::internal),
            tonemap: self.tonemap.map_or(usual.tonemap, Tonemap::internal),
            exposure: number(self.exposure, usual.exposure),
            color: self.color.map(|color| stenope_core::Color::Srgb(color.split().0)),
            roughness: self.roughness.map(|value| value as f32),
            metallic: self.metallic.map(|value| value as f32),
            environment: self.env.clone().unwrap_or_default().0,
            environment_turn: (self.env_rotation.unwrap_or(0.0) % 360.0).to_radians() as f32,
            compass,
        }
    }
}
