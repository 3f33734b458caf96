//! The tile shader and its MSAA resolve against the reference rasterizer's coverage.

use stenope_core::glam::{DAffine3, DVec3};
use stenope_core::simd::{Level, narrowest};
use stenope_core::{MeshData, Projection, VertexColors};
use stenope_shade::{Background, Shader};

use super::{Fixture, PERSPECTIVE, SIZE, camera, mesh_scene, random_mesh};
use crate::debug::record::TestResult;
use crate::debug::reference;
use crate::layout::{Rect, Samples};
use crate::passes::effects::Effects;
use crate::scheduler::{TileScheduler, Worker};
use crate::shading::TileShader;
use crate::shading::resolve::{OutputFormat, TileResolver};
use crate::{Rasterizer, Settings, Shot, View};

#[test]
fn alpha_is_the_fraction_of_samples_covered() {
    // Many small instances make the tile shader reuse its queues, and one large instance has interior stamps.
    for (instances, radius) in [(40, 2.0), (1, 25.0)] {
        let shifts = (0..instances).map(|i| DAffine3::from_translation(DVec3::new(1.3, 0.4, 0.1) * f64::from(i)));
        let fixture = mesh_scene(random_mesh(10, radius), true, &Vec::from_iter(shifts));
        for samples in [Samples::One, Samples::Four, Samples::Sixteen] {
            let view = fixture.view(&camera(PERSPECTIVE), SIZE, samples);
            let shader = Shader::new(view.materials, view.scene, &view.space, Background::TRANSPARENT);
            let output = OutputFormat::new(Background::TRANSPARENT, view.materials.settings(), true);
            let effects = Effects::default();
            let mut pixels = vec![[0.0_f32; 4]; view.pixels.area() as usize];
            let mut scheduler = TileScheduler::new(Level::new());
            scheduler.for_each_tile(&view, &mut pixels, |Worker { visibility, scratch }, tile_queue| {
                let resolver = TileResolver::new(&view, &shader, &output);
                let mut tile_shader = TileShader::new(narrowest(), resolver, &effects, scratch, &());
                while let Some((tile_view, entries)) = tile_queue.take() {
                    visibility.draw(narrowest(), &view, tile_view.tile, entries);
                    tile_shader.resolver.begin_tile(tile_view);
                    tile_shader.shade_tile(narrowest(), visibility);
                }
                true
            });
            let hits = reference::rasterize(&view);
            assert!(hits.iter().any(Option::is_some));
            for (index, (pixel, hits)) in pixels.iter().zip(hits.chunks(samples.offsets().len())).enumerate() {
                assert_eq!(pixel[3], hits.iter().flatten().count() as f32 / hits.len() as f32, "pixel {index}");
            }
        }
    }
}

/// A sheet of squares, each three pixels wide and with vertices of its own, whose edges pass through pixels. `height`
/// and `color` are functions of a column.
fn columns(height: fn(i32) -> f32, color: Option<fn(i32) -> f32>) -> Fixture {
    let cells = || (-10..10).flat_map(|row| (-10..10).map(move |column| [column, row]));
    let corner = |[x, y]: [i32; 2]| [3.0 * x as f32 + 0.5, 3.0 * y as f32 + 0.5, height(x) - 40.0];
    let square = |[x, y]: [i32; 2]| [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]].map(corner);
    let colors = color.map(|color| cells().flat_map(|[x, _]| [[color(x), color(x), color(x), 1.0]; 4]).collect());
    let data = MeshData {
        positions: cells().flat_map(square).collect(),
        indices: (0..400).flat_map(|square| [0, 1, 2, 0, 2, 3].map(|corner| 4 * square + corner)).collect(),
        colors: colors.map(VertexColors::Linear),
        ..MeshData::default()
    };
    mesh_scene(data, false, &[DAffine3::IDENTITY])
}

#[test]
fn triangles_merge_on_a_smooth_surface_but_not_across_a_crease_or_a_seam() {
    let fragments_on_an_edge = |fixture: Fixture| {
        let mut rasterizer =
            Rasterizer::new(Settings { samples: Samples::Four, ..Settings::plain([64; 2]) }, Level::new());
        let camera = camera(Projection::Orthographic { height: 64.0 });
        let history = rasterizer.record(Shot::new(&fixture.scene, &fixture.materials, &camera), [35, 33]);
        assert!(history.covering.len() > 1);
        let merged = history.covering.iter().filter(|covering| covering.result == TestResult::Merged).count();
        assert_eq!(history.fragments.len() + merged, history.covering.len());
        history.fragments.len()
    };
    assert_eq!(fragments_on_an_edge(columns(|x| (x * x) as f32 * 0.05, None)), 1);
    assert!(fragments_on_an_edge(columns(|x| (x & 1) as f32, None)) > 1);
    assert!(fragments_on_an_edge(columns(|_| 0.0, Some(|x| (x & 1) as f32))) > 1);
}

#[test]
fn a_cropped_view_shows_that_rectangle_of_the_whole() {
    let fixture = mesh_scene(random_mesh(100, 6.0), true, &[DAffine3::IDENTITY]);
    let view = fixture.view(&camera(PERSPECTIVE), SIZE, Samples::One);
    let window = Rect { min: [37, 10], max: [99, 60] };
    let ids = |view: &View| Vec::from_iter(reference::rasterize(view).into_iter().map(|hit| hit.map(|hit| hit.id)));
    let whole = ids(&view);
    let expected = whole.chunks(SIZE[0] as usize).take(61).skip(10).flat_map(|row| &row[37..100]);
    // Snapping may round a vertex the other way.
    assert!(ids(&view.cropped(window)).iter().zip(expected).filter(|(found, expected)| found != expected).count() < 4);
}
