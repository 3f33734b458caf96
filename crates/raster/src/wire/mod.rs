//! Line drawings: edges projected to the picture, and cut exactly where surfaces hide them.
//!
//! Pictures and SVG are made from the same segments, so the two agree, and no depth bias lets a hidden line through.

mod cover;

use rayon::prelude::*;
use stenope_core::glam::{DMat4, DVec2, DVec3, DVec4, Vec2, Vec3};
use stenope_core::{Mesh, Topology, position_key, weld};

use self::cover::Cover;
use crate::clip;
use crate::grid::PIXEL;
use crate::view::View;

/// What becomes of the lines that lie behind a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hidden {
    /// They are drawn like the rest.
    #[default]
    Show,
    /// They are left out.
    Remove,
    /// They are dashed.
    Dash,
}

/// The edges of a mesh's polygons, each once, as pairs of its vertices. A line is itself, and a point has no length.
pub fn wires(mesh: &Mesh) -> Vec<[u32; 2]> {
    let corners = mesh.topology.corners();
    let places = weld(mesh.positions.len(), |vertex| position_key(mesh.positions[vertex]));
    let mut vertex_at = vec![0; places.keys.len()];
    places.indices.iter().zip(0..).for_each(|(&place, vertex)| vertex_at[place as usize] = vertex);
    let side = |index: usize| {
        let (primitive, corner) = (index / corners, index % corners);
        let ends =
            [corner, (corner + 1) % corners].map(|i| places.indices[mesh.indices[primitive * corners + i] as usize]);
        let is_inner = mesh.inner_edges.get(primitive).is_some_and(|bits| bits >> corner & 1 == 1);
        let is_collapsed = ends[0] == ends[1] && mesh.topology == Topology::Triangles;
        (!is_inner && !is_collapsed)
            .then(|| [ends[0].min(ends[1]), ends[0].max(ends[1])].map(|place| vertex_at[place as usize]))
    };
    let mut wires: Vec<_> = (0..mesh.indices.len()).filter_map(side).collect();
    wires.par_sort_unstable();
    wires.dedup();
    wires
}

/// The segments of each of the scene's instances, in pixels from the top left.
///
/// `wires` gives those of one of the scene's parts. `dash` is the length of a dash in pixels.
pub fn drawing<'a>(
    view: &View,
    wires: impl Fn(usize) -> &'a [[u32; 2]] + Sync,
    hidden: Hidden,
    dash: f32,
) -> Vec<Vec<[Vec2; 2]>> {
    let window = Window::new(view);
    let cover = (hidden != Hidden::Show).then(|| Cover::new(window.size, window.triangles(view), window.slack));
    let of_instance = |index: usize| {
        let draw = view.draw(index);
        let to_clip = view.to_clip(&draw);
        let segments = wires(view.scene.instances()[index].part as usize).par_chunks(1024).flat_map_iter(|wires| {
            let (mut segments, mut spans) = (Vec::new(), Vec::new());
            for ends in
                wires.iter().filter_map(|wire| window.line(wire.map(|vertex| project(draw.mesh, &to_clip, vertex))))
            {
                spans.clear();
                cover.iter().for_each(|cover| cover.hidden_spans(ends, &mut spans));
                cut(ends.map(DVec3::truncate), &spans, (hidden == Hidden::Dash).then_some(dash.into()), &mut segments);
            }
            segments
        });
        segments.collect()
    };
    (0..view.scene.instances().len()).into_par_iter().map(of_instance).collect()
}

fn project(mesh: &Mesh, to_clip: &DMat4, vertex: u32) -> DVec4 {
    *to_clip * Vec3::from(mesh.positions[vertex as usize]).as_dvec3().extend(1.0)
}

/// Adds what lies between a line's hidden spans, and dashes of some length within them.
fn cut([from, to]: [DVec2; 2], spans: &[[f64; 2]], dash: Option<f64>, segments: &mut Vec<[Vec2; 2]>) {
    /// In pixels. Shorter pieces are what rounding leaves at the ends of hidden lines.
    const SHORTEST: f64 = 0.02;
    let length = from.distance(to);
    let mut add = |span: [f64; 2]| segments.push(span.map(|share| from.lerp(to, share).as_vec2()));
    let mut start = 0.0;
    for &[low, high] in spans.iter().chain(&[[1.0; 2]]) {
        if spans.is_empty() || (low - start) * length > SHORTEST {
            add([start, low]);
        }
        if let Some(dash) = dash.filter(|_| high > low) {
            // Counted along the picture's own axes, dashes run on from one short edge of a curve to the next.
            let axis = usize::from((to - from).y.abs() > (to - from).x.abs());
            let [first, last] = [low, high].map(|share| from.lerp(to, share)[axis] / (2.0 * dash));
            let share = |at: f64| low + (high - low) * ((at - first) / (last - first)).clamp(0.0, 1.0);
            let periods =
                (first.floor() as i32).min(last.floor() as i32)..=(first.floor() as i32).max(last.floor() as i32);
            let dashes = periods.map(|period| [share(period.into()), share(f64::from(period) + 0.5)]);
            dashes.filter(|[a, b]| (a - b).abs() * length > SHORTEST).for_each(&mut add);
        }
        start = high;
    }
}

/// The part of clip space that the picture shows, with a margin for wide lines.
struct Window {
    size: DVec2,
    planes: [DVec4; 6],
    /// A surface hides only what it is in front of by more than this share of the depth.
    slack: f64,
}

impl Window {
    fn new(view: &View) -> Self {
        const MARGIN: f64 = 128.0;
        let size = DVec2::from(view.pixels.max.map(|last| f64::from(last + 1)));
        let half = (size / 2.0 + MARGIN) * f64::from(PIXEL);
        let sides = [(DVec4::X, half.x), (DVec4::NEG_X, half.x), (DVec4::Y, half.y), (DVec4::NEG_Y, half.y)];
        let [left, right, top, bottom] = sides.map(|(inward, half)| inward.with_w(half));
        let far = DVec4::new(0.0, 0.0, 1.0, -f64::from(view.far_depth));
        Self {
            size,
            planes: [clip::PLANES[0], far, left, right, top, bottom],
            slack: f64::from(view.depth_per_pixel(1.0)) * 0.01,
        }
    }

    /// Pixels from the top left, and the depth.
    fn place(&self, point: DVec4) -> DVec3 {
        (point.truncate().truncate() / (point.w * f64::from(PIXEL)) + self.size / 2.0).extend(point.z / point.w)
    }

    fn line(&self, ends: [DVec4; 2]) -> Option<[DVec3; 2]> {
        let ends = self.planes.into_iter().try_fold(ends, clip::cut_line)?.map(|end| self.place(end));
        Some(ends).filter(|ends| ends.iter().all(|end| end.is_finite()))
    }

    fn triangles(&self, view: &View) -> Vec<[DVec3; 3]> {
        let mut triangles = Vec::new();
        let draws = (0..view.scene.instances().len()).map(|instance| view.draw(instance));
        for draw in draws.filter(|draw| draw.mesh.topology == Topology::Triangles) {
            let (to_clip, mut polygon) = (view.to_clip(&draw), Vec::new());
            for corners in draw.mesh.indices.as_chunks::<3>().0 {
                polygon.clear();
                polygon.extend(corners.map(|vertex| project(draw.mesh, &to_clip, vertex)));
                clip::cut_by_all(&mut polygon, &self.planes);
                triangles.extend((2..polygon.len()).map(|i| [0, i - 1, i].map(|corner| self.place(polygon[corner]))));
            }
        }
        triangles
    }
}
