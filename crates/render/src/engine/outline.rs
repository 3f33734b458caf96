//! A hairline along the silhouette of a white or a black part, so that it does not fade into a page of its own colour.
//!
//! A real part has rounded edges, which mirror the studio's flags and rim lights. A model's edges are mostly sharp, so that
//! line is drawn instead: where the picture is nearly white or black along its outline, it is made a little greyer.

use stenope_core::glam::{Vec3, Vec4};
use stenope_core::{Diagnostic, FloatImage, Image, MinMax, Part, Topology, VertexColors, color, parallel};
use stenope_draw2d::overlay;
use stenope_shade::{Environment, Shading};

use super::{Engine, EngineError};
use crate::frame::{Frame, PreparedFrame};
use crate::plan::{Backdrop, EnginePlan, RenderPlan};
use crate::sequence::Sequence;

/// A part counts as black if no channel of its linear colour is above the first, and as white if none is below the second.
const EXTREME_COLORS: [f32; 2] = [0.04, 0.7];
/// The sRGB brightness to which the outline is lifted, and that to which it is lowered.
const OUTLINE_LEVELS: [f32; 2] = [80.0, 200.0];
/// The line is one pixel wide for each this many of the picture's shorter side.
const SIDE_PER_PIXEL: u32 = 700;

pub(super) struct OutlineEngine<'a> {
    /// The engine for a frame that needs no outline.
    pub(super) plain: Box<dyn Engine + 'a>,
    /// An engine with a transparent background, whose alpha shows where the silhouette is.
    pub(super) transparent: Box<dyn Engine + 'a>,
    pub(super) plan: RenderPlan,
}

/// Whether any frame of a plan could get an outline. It belongs to the studio's look.
pub(super) fn suits(plan: &RenderPlan) -> bool {
    let shading = &plan.shading;
    matches!(shading.environment, Environment::Studio(_))
        && (shading.shading == Shading::Pbr && shading.encodes_output() && shading.custom.is_none())
        && !(plan.edges || plan.background == Backdrop::Environment || matches!(plan.engine, EnginePlan::Wire(_)))
}

/// Whether a frame has a black part that may lie on a dark page, and a white one that may lie on a light page.
pub(crate) fn is_needed(frame: &PreparedFrame, plan: &RenderPlan) -> [bool; 2] {
    let page = plan.background.pixel();
    // Glass and fog must be drawn over the page's own colour, which leaves no alpha to find the silhouette by.
    if !suits(plan) || frame.scene.fog.is_some() || (page[3] > 0 && frame.has_glass()) {
        return [false; 2];
    }
    let is_surface = |part: &&Part| {
        part.mesh.topology == Topology::Triangles
            && frame.materials.is_pbr(part.material)
            && !frame.materials.is_transmissive(part.material)
    };
    let colors = frame.scene.parts.iter().filter(is_surface).map(|part| mean_color(part, frame));
    let [has_black, has_white] = colors.fold([false; 2], |[black, white], color| {
        [black || color.max_element() < EXTREME_COLORS[0], white || color.min_element() > EXTREME_COLORS[1]]
    });
    let is_known = page[3] == u8::MAX;
    [
        has_black && (!is_known || luma(page) < OUTLINE_LEVELS[0] - 24.0),
        has_white && (!is_known || luma(page) > OUTLINE_LEVELS[1] + 24.0),
    ]
}

/// A part's linear base colour, from a few of its texels and vertices.
fn mean_color(part: &Part, frame: &PreparedFrame) -> Vec3 {
    fn mean<T: Copy>(values: &[T], color: impl Fn(T) -> Vec4) -> Vec3 {
        const SAMPLES: usize = 32;
        let spread = (0..SAMPLES).map(|index| (index as f64 * 0.618_034).fract() * values.len() as f64);
        spread.filter_map(|at| values.get(at as usize)).map(|&value| color(value).truncate()).sum::<Vec3>()
            / SAMPLES as f32
    }
    let map = frame.scene.materials[part.material].base_color_map.as_ref();
    let of_vertices = part.mesh.colors.as_ref().map_or(Vec3::ONE, |colors| match colors {
        VertexColors::Srgb(colors) => mean(colors, color::decode_pixel),
        VertexColors::Linear(colors) => mean(colors, Vec4::from),
    });
    let factor = if part.mesh.colors.is_some() && frame.materials.has_fallback_color(part.material) {
        Vec3::ONE
    } else {
        frame.materials.color_factor(part.material)
    };
    factor * of_vertices * map.map_or(Vec3::ONE, |map| mean(map.image.pixels(), color::decode_pixel))
}

fn luma([red, green, blue, _]: [u8; 4]) -> f32 {
    0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue)
}

/// The pixels of some rows that the outline changes, with their new colours.
fn outline(image: &Image, first: usize, rows: &[[u8; 4]], [lifts, lowers]: [bool; 2]) -> Vec<(usize, [u8; 4])> {
    const SPAN: isize = 64;
    let [width, height] = [image.width(), image.height()].map(|side| side as isize);
    let radius = (image.width().min(image.height()) / SIDE_PER_PIXEL).max(1) as isize;
    let mut changes = Vec::new();
    for (row, y) in rows.chunks(width as usize).zip(first as isize / width..) {
        let [above, below] =
            [-radius, radius].map(|step| &image.pixels()[((y + step).clamp(0, height - 1) * width) as usize..]);
        // Most of a row lies where alpha is the same all around, which a whole span can be checked for at once.
        let is_level = |&start: &isize| {
            let span = (start - radius).max(0) as usize..(start + SPAN + radius).min(width) as usize;
            let alpha = row[start as usize][3];
            let differences = |row: &[[u8; 4]]| {
                row.iter().fold(0, |all, &pixel| all | (u32::from_le_bytes(pixel) >> 24) ^ u32::from(alpha))
            };
            [above, row, below].iter().all(|row| differences(&row[span.clone()]) == 0)
        };
        let spans = (0..width).step_by(SPAN as usize).filter(|start| !is_level(start));
        let columns = spans.flat_map(|start| start..width.min(start + SPAN));
        for (x, pixel) in columns.map(|x| (x, row[x as usize])).filter(|(_, pixel)| pixel[3] > 0) {
            let [left, right] = [-radius, radius].map(|step| row[(x + step).clamp(0, width - 1) as usize]);
            let alphas = [pixel[3], left[3], right[3], above[x as usize][3], below[x as usize][3]];
            // A shadow on the ground is nowhere opaque, and so gets no line.
            let (lowest, is_solid) = (alphas.into_iter().fold(u8::MAX, u8::min), alphas.contains(&u8::MAX));
            if lowest == pixel[3] || !is_solid {
                continue;
            }
            let [darkest, lightest] =
                [if lifts { OUTLINE_LEVELS[0] } else { 0.0 }, if lowers { OUTLINE_LEVELS[1] } else { 255.0 }];
            let share = f32::from(pixel[3] - lowest) / f32::from(pixel[3]);
            let change = (luma(pixel).between(darkest, lightest) - luma(pixel)) * share;
            let [red, green, blue, _] = pixel.map(|level| (f32::from(level) + change + 0.5) as u8);
            changes.push(((y * width + x) as usize, [red, green, blue, pixel[3]]));
        }
    }
    changes
}

impl Engine for OutlineEngine<'_> {
    fn render(&mut self, frame: &PreparedFrame, recycled: Option<Image>) -> Result<Frame<Image>, EngineError> {
        let ends = is_needed(frame, &self.plan);
        if ends == [false; 2] {
            return self.plain.render(frame, recycled);
        }
        let (page, task_size) = (self.plan.background.pixel(), 32 * self.plan.size[0] as usize);
        let finish = |image: &mut Image| {
            let changes =
                parallel::map_chunks(image.pixels(), task_size, |first, rows| outline(image, first, rows, ends));
            changes.into_iter().flatten().for_each(|(index, pixel)| image.pixels_mut()[index] = pixel);
            if page[3] > 0 {
                parallel::update(image.pixels_mut(), task_size, |_, pixel| *pixel = overlay::over(*pixel, page));
            }
        };
        let mut drawn = self.transparent.render(frame, recycled);
        match &mut drawn {
            Ok(Frame { pixels, .. }) => finish(pixels),
            Err(EngineError::Interrupted(interruption)) => finish(&mut interruption.partial),
            Err(EngineError::Failed(_)) => {}
        }
        drawn
    }

    fn render_hdr(&mut self, frame: &PreparedFrame) -> Result<Frame<FloatImage>, EngineError> {
        self.plain.render_hdr(frame)
    }

    fn warm_up(&mut self, sequence: &mut Sequence) -> Result<(), Diagnostic> {
        self.plain.warm_up(sequence)
    }
}
