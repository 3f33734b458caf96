//! Where the camera goes: the file's own, an exact one, or one that frames the model.

use stenope_core::glam::{DAffine3, DMat3, DVec3};
use stenope_core::{Axis, Camera, Lens, Limit, Scene};

use crate::{Error, RenderOptions, View};

const DEFAULT_FOV: f64 = 30.0;
/// The share of the picture's width or height that a framed model spans.
const FILL: f64 = 0.9;

/// The camera that the options ask for, in a scene that has something to draw.
pub(crate) fn camera(scene: &Scene, options: &RenderOptions) -> Result<Camera, Error> {
    if let Some(index) = options.camera {
        return file_camera(scene, index);
    }
    let (centre, radius, compass) = (scene.centre(), scene.radius(), compass(scene, options));
    let fov = options.fov.unwrap_or(DEFAULT_FOV).to_radians();
    let (slope, ortho) = (libm::tan(fov / 2.0), options.ortho == Some(true));
    let target = options.target.map(DVec3::from);

    let (pose, height) = match options.eye.map(DVec3::from) {
        Some(eye) => {
            let forward = target.unwrap_or(centre) - eye;
            (aim(eye, forward, compass)?, 2.0 * slope * forward.length())
        }
        None => {
            let axes = compass * options.view.unwrap_or_default().turn();
            let [width, height] = options.pixels().map(f64::from);
            let outline = Outline::new(scene, axes, centre, [slope * FILL * width / height, slope * FILL]);
            let target = target.map(|target| axes.transpose() * (target - centre));
            let (eye, height) =
                if ortho { outline.fit_parallel(target, radius) } else { (outline.fit(target, radius), 0.0) };
            (DAffine3 { matrix3: axes, translation: centre + axes * eye }, height)
        }
    };
    if ortho {
        return Ok(Camera { pose, lens: Lens::Orthographic { height }, near: 0.0, far: f64::INFINITY });
    }
    // Depth is just as precise with a very near plane, which matters when the camera is inside the model.
    let clearance = (pose.translation - centre).dot(pose.matrix3.z_axis) - radius;
    let focus = target.map_or(radius, |target| target.distance(pose.translation).at_most(radius));
    Ok(Camera {
        pose,
        lens: Lens::Perspective { fov },
        near: (clearance / 2.0).at_least(focus * 1e-4),
        far: f64::INFINITY,
    })
}

fn file_camera(scene: &Scene, index: usize) -> Result<Camera, Error> {
    scene.cameras.get(index).copied().ok_or_else(|| match scene.cameras.len() {
        0 => Error::option(format_args!("there is no camera {index}: the file has none")),
        count => Error::option(format_args!("there is no camera {index}: the file has {count}, numbered from 0")),
    })
}

/// The model's right, up and front.
pub(crate) fn compass(scene: &Scene, options: &RenderOptions) -> DMat3 {
    match options.up.map_or(scene.up, crate::Axis::internal) {
        Axis::X => DMat3::from_cols(DVec3::NEG_Y, DVec3::X, DVec3::Z),
        Axis::Y => DMat3::IDENTITY,
        Axis::Z => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
    }
}

fn aim(eye: DVec3, forward: DVec3, compass: DMat3) -> Result<DAffine3, Error> {
    // Straight down or up, the picture lies as in the top or bottom view.
    let overhead = compass.z_axis * forward.dot(compass.y_axis).signum();
    let pose = Camera::pose_along(eye, forward, compass.y_axis).or_else(|| Camera::pose_along(eye, forward, overhead));
    pose.ok_or_else(|| Error::option("eye and target are the same point"))
}

impl View {
    /// From the camera's axes to the model's right, up and front.
    fn turn(self) -> DMat3 {
        let (azimuth, elevation) = match self {
            Self::Angles { azimuth, elevation } => (azimuth, elevation),
            Self::Front => (0.0, 0.0),
            Self::Back => (180.0, 0.0),
            Self::Left => (-90.0, 0.0),
            Self::Right => (90.0, 0.0),
            Self::Top => (0.0, 90.0),
            Self::Bottom => (0.0, -90.0),
            Self::Iso => (45.0, libm::atan(0.5f64.sqrt()).to_degrees()),
        };
        DMat3::from_rotation_y(azimuth.to_radians()) * DMat3::from_rotation_x(-elevation.to_radians())
    }
}

/// The planes that touch the model, in the camera's axes about the model's centre.
struct Outline {
    /// Across, then up.
    spans: [Span; 2],
    /// The largest z.
    front: f64,
}

/// The model's extent along one axis of the picture.
struct Span {
    /// The slope of the sides of the view that the model should fill.
    slope: f64,
    /// The largest −x and the largest x.
    straight: [f64; 2],
    /// The largest −x + slope·z and the largest x + slope·z.
    leaning: [f64; 2],
}

impl Outline {
    fn new(scene: &Scene, axes: DMat3, centre: DVec3, slopes: [f64; 2]) -> Self {
        let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
        let [lean_x, lean_y] = slopes.map(|slope| z * slope);
        let directions = [-x, x, lean_x - x, lean_x + x, -y, y, lean_y - y, lean_y + y, z];
        let reach = scene.reach(directions);
        let from_centre = |i: usize| reach[i] - directions[i].dot(centre);
        let span = |axis: usize| Span {
            slope: slopes[axis],
            straight: [0, 1].map(|i| from_centre(4 * axis + i)),
            leaning: [2, 3].map(|i| from_centre(4 * axis + i)),
        };
        Self { spans: [span(0), span(1)], front: from_centre(8) }
    }

    /// The nearest eye that sees all of the model, with the model or else the target in the middle.
    fn fit(&self, target: Option<DVec3>, radius: f64) -> DVec3 {
        let distance =
            |axis: usize| half_width(self.spans[axis].leaning, target.map(|at| at[axis])) / self.spans[axis].slope;
        let z = distance(0).at_least(distance(1)).at_least(self.front + radius * 0.05);
        let middle = |span: &Span| {
            // On the axis with room to spare, sides that touch the model lean less: this share of the slope.
            let (straight, leaning) = (half_width(span.straight, None), half_width(span.leaning, None));
            let share = (straight / (span.slope * z - leaning + straight)).between(0.0, 1.0);
            midpoint(span.straight) * (1.0 - share) + midpoint(span.leaning) * share
        };
        target.map_or(DVec3::new(middle(&self.spans[0]), middle(&self.spans[1]), z), |target| target.with_z(z))
    }

    /// The eye, and the height of the view.
    fn fit_parallel(&self, target: Option<DVec3>, radius: f64) -> (DVec3, f64) {
        let [across, up] = &self.spans;
        let half = |axis: usize| half_width(self.spans[axis].straight, target.map(|at| at[axis]));
        let height = 2.0 * (half(0) * up.slope / across.slope).at_least(half(1)).at_least(radius * 1e-3) / FILL;
        let middle = target.unwrap_or(DVec3::new(midpoint(across.straight), midpoint(up.straight), 0.0));
        (middle.with_z(self.front + radius), height)
    }
}

fn midpoint([below, above]: [f64; 2]) -> f64 {
    (above - below) / 2.0
}

/// The farther of two reaches from a point between them, by default their midpoint.
fn half_width([below, above]: [f64; 2], from: Option<f64>) -> f64 {
    let from = from.unwrap_or(midpoint([below, above]));
    (above - from).at_least(below + from)
}
