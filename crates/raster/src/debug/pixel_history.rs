//! Pixel history, as in a graphics debugger: every value that went into one pixel.
//!
//! The pixel's tile is drawn once more by the same code, compiled with a [`PixelObserver`] that records. The pipeline
//! counts in subpixels and scene radii, and these are converted back to pixels and the file's units.

use std::sync::Mutex;

use stenope_core::glam::{DMat4, DVec2, DVec3, DVec4, Vec3, Vec4};
use stenope_core::simd::*;
use stenope_core::{Image, Topology};
use stenope_shade::{AttributeMask, Opacity, Quantity, Rgba, ShadeObserver};

use crate::attributes::fetch::InstanceContext;
use crate::coverage;
use crate::debug::record::{CoveringPrimitive, Fragment, PixelHistory, Primitive, ScreenTriangle, TestResult};
use crate::draw::Draw;
use crate::framebuffer::accumulator::{Coverage, PacketLayout, unpack_coverage};
use crate::framebuffer::sample_block::SampleSink;
use crate::geometry::clip::{self, Triangle};
use crate::geometry::edge;
use crate::geometry::setup::to_clip;
use crate::layout::{Rect, STAMP_SIZE, STAMPS_ACROSS, SUBPIXELS, TILE_SIZE};
use crate::passes::inputs::ColorPassInputs;
use crate::scheduler::{TileScheduler, Worker};
use crate::settings::Settings;
use crate::shading::TileShader;
use crate::shading::observer::PixelObserver;
use crate::shading::resolve::{OutputFormat, TileResolver};
use crate::view::View;

/// An observer that records one pixel of a tile.
struct Recorder {
    /// The pixel's index in the tile, `stamp * LANES + lane`.
    pixel: usize,
    state: Mutex<Recording>,
}

#[derive(Default)]
struct Recording {
    /// The lanes of the current packet that are on the pixel. They match the last elements of `fragments`.
    lanes: Vec<usize>,
    fragments: Vec<(i32, Fragment)>,
    total: Option<Vec4>,
}

impl Recorder {
    fn with(&self, change: impl FnOnce(&mut Recording)) {
        if let Ok(mut state) = self.state.lock() {
            change(&mut state);
        }
    }
}

impl ShadeObserver for Recorder {
    fn numbers<S: Simd>(&self, quantity: Quantity, values: &[F<S>]) {
        self.with(|Recording { lanes, fragments, .. }| {
            for (&lane, (_, fragment)) in lanes.iter().rev().zip(fragments.iter_mut().rev()) {
                fragment.notes.push((quantity, values.iter().map(|value| value[lane].into()).collect()));
            }
        });
    }
}

impl PixelObserver for Recorder {
    const IS_RECORDING: bool = true;

    fn begin_packet<S: Simd>(&self, ids: I<S>, Coverage(coverage): Coverage<S>, layout: PacketLayout) {
        let count = if let PacketLayout::Scattered(length) = layout { length } else { LANES };
        let is_merged = matches!(layout, PacketLayout::MergedStamp(_));
        self.with(|Recording { lanes, fragments, .. }| {
            lanes.clear();
            for lane in 0..count {
                let (pixel, samples) = unpack_coverage(coverage[lane]);
                if pixel == self.pixel && samples != 0 {
                    lanes.push(lane);
                    fragments.push((ids[lane], Fragment { samples, is_merged, ..Fragment::default() }));
                }
            }
        });
    }

    fn total<S: Simd>(&self, stamp: usize, sums: &Rgba<S>) {
        let lane = self.pixel % LANES;
        self.with(|state| {
            state.total =
                state.total.or((stamp == self.pixel / LANES).then(|| sums.rgb.lane(lane).extend(sums.alpha[lane])))
        });
    }
}

/// A sink that keeps every covered sample of one pixel, with no depth test.
struct CoverageProbe {
    pixel: usize,
    samples: usize,
    depths: Vec<(i32, usize, f32)>,
}

impl SampleSink for CoverageProbe {
    fn write<S: Simd>(&mut self, block: usize, covered: Mask<S>, depth: I<S>, id: i32) {
        if block / self.samples == self.pixel / LANES && covered.test(self.pixel % LANES) {
            self.depths.push((id, block % self.samples, f32::from_bits(depth[self.pixel % LANES] as u32)));
        }
    }
}

/// Records a pixel of a frame. The pixel must be in the image.
pub(crate) fn record(
    scheduler: &mut TileScheduler,
    inputs: &ColorPassInputs,
    settings: &Settings,
    at: [u32; 2],
) -> PixelHistory {
    let ColorPassInputs { view, shader, effects } = inputs;
    let output = OutputFormat::new(settings.background, view.materials.settings(), true);
    let at = at.map(|at| at as i32);
    let [[column, x], [row, y]] = at.map(|at| [at % TILE_SIZE / STAMP_SIZE, at % STAMP_SIZE].map(|it| it as usize));
    let recorder = Recorder {
        pixel: (row * STAMPS_ACROSS + column) * LANES + y * STAMP_SIZE as usize + x,
        state: Mutex::default(),
    };
    let mut image = Image::blank(settings.size[0], settings.size[1]);
    let tile = Rect::tile(at.map(|at| at / TILE_SIZE)).intersect(view.pixels);
    scheduler.for_each_tile(view, image.pixels_mut(), |Worker { visibility, scratch }, tile_queue| {
        while let Some((tile_view, entries)) = tile_queue.take() {
            if tile_view.tile == tile {
                let resolver = TileResolver::new(view, shader, &output);
                let mut tile_shader = TileShader::new(narrowest(), resolver, &**effects, scratch, &recorder);
                tile_shader.resolver.begin_tile(tile_view);
                visibility.draw(narrowest(), view, tile, entries);
                tile_shader.shade_tile(narrowest(), visibility);
            }
        }
        true
    });
    let Recording { fragments, total, .. } = recorder.state.into_inner().unwrap_or_default();

    let bytes = image.pixels()[(at[1] * image.width() as i32 + at[0]) as usize];
    let corner = DVec2::from(at.map(f64::from));
    let samples = view
        .samples
        .offsets()
        .iter()
        .map(|offset| corner + DVec2::from(offset.map(f64::from)) / f64::from(SUBPIXELS))
        .collect();
    let unit = DMat4::from_scale(DVec3::splat(view.space.unit));
    let projection = to_standard_clip(view) * view.projection * unit.inverse();
    let mut record = PixelHistory {
        view: unit * DMat4::from(view.space.from_file),
        projection,
        samples,
        total,
        bytes,
        ..PixelHistory::default()
    };
    record.fragments =
        fragments.into_iter().map(|(id, fragment)| complete_fragment(view, id, fragment, &record.samples)).collect();
    record.covering = covering(view, tile, recorder.pixel, &record.fragments);
    record
}

/// The matrix that takes the viewport and the scene's radius out of the pipeline's clip space.
fn to_standard_clip(view: &View) -> DMat4 {
    let [across, down] = view.centre.map(|half| 1.0 / f64::from(half));
    DMat4::from_diagonal(DVec4::new(across, -down, 1.0, 1.0)) * if view.perspective { view.space.unit } else { 1.0 }
}

fn primitive(view: &View, id: i32) -> Primitive {
    let instance = view.instance_of(id);
    Primitive { instance, number: id as usize - view.scene.instances()[instance].first_primitive as usize }
}

/// Adds a recorded fragment's geometry, and converts its values to pixels and the file's units.
fn complete_fragment(view: &View, id: i32, mut fragment: Fragment, samples: &[DVec2]) -> Fragment {
    let Primitive { instance, number } = primitive(view, id);
    let draw = Draw::new(view, instance);
    let mut position =
        DVec2::from(view.centre.map(f64::from)) / f64::from(SUBPIXELS) + view.principal_offset.as_dvec2();
    for (quantity, values) in &mut fragment.notes {
        match *quantity {
            Quantity::Position => values.iter_mut().for_each(|value| *value *= view.space.unit),
            Quantity::ScreenPosition => {
                position += DVec2::from_slice(values);
                *values = position.to_array().into();
            }
            _ => {}
        }
    }
    let corner = |&index: &u32| {
        let position = Vec3::from(draw.mesh.positions[index as usize]);
        let clip = to_clip(&draw.to_clip, V3::splat(narrowest(), position)).map(|lanes| f64::from(lanes[0]));
        (position.as_dvec3(), to_standard_clip(view) * DVec4::from(clip))
    };
    let corners = Vec::from_iter(
        draw.mesh.indices.chunks(draw.mesh.topology.corners()).nth(number).into_iter().flatten().map(corner),
    );
    let first = samples[fragment.samples.trailing_zeros() as usize];
    let pieces =
        if draw.mesh.topology == Topology::Triangles { clip::project(view, &draw, number) } else { Vec::new() };
    let is_clipped = corners.iter().any(|(_, clip)| clip.z > clip.w) || pieces.len() > 1;
    let outline = pieces.iter().find(|piece| edges(piece, first).min_element() >= 0.0).map(|piece| {
        // Undo the reordering that made the vertices run clockwise.
        let order = if piece.front == draw.mirrored { [0, 1, 2] } else { [0, 2, 1] };
        let corners = order.map(|i| DVec2::from(piece.vertices[i].at.map(f64::from)) / f64::from(SUBPIXELS));
        let edges = samples
            .iter()
            .chain([&position])
            .map(|&point| DVec3::from(order.map(|i| edges(piece, point)[i])))
            .collect();
        ScreenTriangle { is_clipped, corners, edges }
    });
    let model = view.scene.world_transform(view.scene.instances()[instance]).into();
    let normal_matrix = InstanceContext::new(draw, view, AttributeMask::default()).normal_to_view.as_dmat3();
    Fragment { primitive: Primitive { instance, number }, model, normal_matrix, corners, outline, ..fragment }
}

fn edges(triangle: &Triangle, point: DVec2) -> DVec3 {
    let [a, b, c] = triangle.vertices;
    let [x, y] = (point * f64::from(SUBPIXELS)).round().to_array().map(|at| at as i64);
    let values = [(b, c), (c, a), (a, b)].map(|(from, to)| edge::edge_function(from, to, [0; 2]));
    DVec3::from(values.map(|(value, [across, down])| (value + across * x + down * y) as f64))
        / f64::from(SUBPIXELS * SUBPIXELS)
}

/// Finds the primitives that cover the pixel, including those that the real pass culls.
fn covering(view: &View, tile: Rect, pixel: usize, shaded: &[Fragment]) -> Vec<CoveringPrimitive> {
    let mut found = Vec::new();
    let simd = narrowest();
    for instance in 0..view.scene.instances().len() {
        let covered_samples = |draw: &Draw| {
            let mut probe = CoverageProbe { pixel, samples: view.samples.offsets().len(), depths: Vec::new() };
            for first in (0..draw.ids.len()).step_by(LANES) {
                let numbers = I::from_fn(simd, |lane| (first + lane).min(draw.ids.len() - 1) as i32);
                coverage::rasterize(numbers, (draw.ids.len() - first).min(LANES), view, draw, tile, &mut probe);
            }
            probe.depths.sort_by_key(|&(id, sample, _)| (id, sample));
            probe.depths
        };
        let draw = Draw::new(view, instance);
        let all = covered_samples(&Draw { double_sided: true, ..draw.clone() });
        let drawn = if all.is_empty() || draw.double_sided { all.clone() } else { covered_samples(&draw) };
        for own in all.chunk_by(|a, b| a.0 == b.0) {
            let primitive = primitive(view, own[0].0);
            let depths = own.iter().map(|&(_, sample, depth)| (sample, depth)).collect();
            let result = match own[0] {
                _ if shaded.iter().any(|fragment| fragment.primitive == primitive) => TestResult::Shown,
                (id, ..) if drawn.binary_search_by_key(&id, |&(id, ..)| id).is_err() => TestResult::Culled,
                (.., depth) if depth < view.far_depth => TestResult::TooFar,
                _ if matches!(draw.opacity, Opacity::Cutout(_)) => TestResult::CutOut,
                _ => TestResult::Hidden,
            };
            found.push(CoveringPrimitive { primitive, depths, result });
        }
    }
    found.sort_by(|a, b| b.depths[0].1.total_cmp(&a.depths[0].1));
    if shaded.iter().any(|fragment| fragment.is_merged) {
        mark_merged(&mut found, view.samples.offsets().len());
    }
    // A cut-out behind what was shown lost by its depth, whatever its alpha.
    let last_shown = found.iter().rposition(|candidate| candidate.result == TestResult::Shown).unwrap_or(found.len());
    found[last_shown..]
        .iter_mut()
        .filter(|it| it.result == TestResult::CutOut)
        .for_each(|candidate| candidate.result = TestResult::Hidden);
    found
}

/// Marks the primitives that are nearest at a sample of a merged pixel, but were not shaded.
fn mark_merged(covering: &mut [CoveringPrimitive], samples: usize) {
    for sample in 0..samples {
        let drawn = covering.iter_mut().filter(|it| it.result != TestResult::Culled);
        let here = drawn.filter_map(|it| Some((it.depths.iter().find(|at| at.0 == sample)?.1, &mut it.result)));
        if let Some((_, result)) = here.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| *it.1 != TestResult::Shown) {
            *result = TestResult::Merged;
        }
    }
}
