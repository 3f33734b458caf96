//! From a triangle's number and a place on the picture to the point on the surface there.
//!
//! Barycentric weights come from the unclipped triangle in homogeneous coordinates, as a ratio of two planes.
//! That makes them perspective-correct, and gives texture derivatives without any neighbouring pixel.

use fearless_simd_macros::simd;
use stenope_core::glam::{Mat3, Vec3};
use stenope_core::simd::*;
use stenope_core::{Gamma, Limit, Topology, UV_SETS, VertexColors, each, mean_scale, normal_matrix, unroll};
use stenope_shade::{Fragments, Needs, Notes, Rgba, Uv};

use crate::setup::corner_indices;
use crate::view::{Draw, View};

/// An instance, with what it takes to interpolate across it.
pub(crate) struct Source<'a> {
    pub(crate) draw: Draw<'a>,
    needs: Needs,
    gamma: Gamma,
    to_view: Mat3,
    translation: Vec3,
    scale: f32,
    /// The inverse transpose of `to_view`, up to a positive scale.
    pub(crate) normal_to_view: Mat3,
}

impl<'a> Source<'a> {
    pub(crate) fn new(draw: Draw<'a>, view: &View, needs: Needs) -> Self {
        Self {
            needs,
            gamma: view.materials.look().gamma,
            to_view: draw.to_view.matrix3.as_mat3(),
            translation: draw.to_view.translation.as_vec3(),
            scale: mean_scale(&draw.to_view),
            normal_to_view: normal_matrix(draw.to_view.matrix3),
            draw,
        }
    }
}

/// A value over a triangle: at its first corner, and the differences to the other two.
#[derive(Clone, Copy)]
struct Spread<T>([T; 3]);

impl<T: Copy + std::ops::Sub<Output = T> + std::ops::Add<Output = T>> Spread<T> {
    #[inline(always)]
    fn new([a, b, c]: [T; 3]) -> Self {
        Self([a, b - a, c - a])
    }

    /// The change for a change in the weights.
    #[inline(always)]
    fn change<W: Copy>(&self, weights: [W; 2]) -> T
    where
        T: std::ops::Mul<W, Output = T>,
    {
        self.0[1] * weights[0] + self.0[2] * weights[1]
    }

    #[inline(always)]
    fn at<W: Copy>(&self, weights: [W; 2]) -> T
    where
        T: std::ops::Mul<W, Output = T>,
    {
        self.0[0] + self.change(weights)
    }
}

/// A triangle in each lane, in view space. Neighbouring stamps often show the same one, so it is kept.
pub(crate) struct Patch<S: Simd> {
    ids: I<S>,
    position: Spread<V3<S>>,
    /// For (x, y, 1) on the picture: the numerators of the two weights, and their denominator.
    planes: [V3<S>; 3],
    /// No normal varies across its triangle, so `face_normal` is the one to shade with.
    flat: bool,
    /// Toward the viewer. Of unit length only if `flat`.
    face_normal: V3<S>,
    /// In the mesh's own space.
    normal: Spread<V3<S>>,
    /// −1 where `normal` must be turned round to face the viewer, otherwise 1.
    side: F<S>,
    /// In view space, and turned round with the normal.
    tangent: Spread<V3<S>>,
    /// The sign that takes the cross product of normal and tangent to the bitangent.
    handedness: F<S>,
    uvs: [[Spread<F<S>>; 2]; UV_SETS],
    color: [Spread<F<S>>; 4],
}

impl<S: Simd> Patch<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        let zero = F::splat(simd, 0.0);
        let vectors = [V3::grey(zero); 3];
        Self {
            ids: I::splat(simd, -1),
            position: Spread(vectors),
            planes: vectors,
            flat: true,
            face_normal: vectors[0],
            normal: Spread(vectors),
            side: zero,
            tangent: Spread(vectors),
            handedness: zero,
            uvs: [[Spread([zero; 3]); 2]; UV_SETS],
            color: [Spread([zero; 3]); 4],
        }
    }

    /// Fills `fragments` for the triangles `ids`, at `place` in pixels from the picture's centre.
    #[simd]
    pub(crate) fn interpolate(
        &mut self,
        ids: I<S>,
        place: &[F<S>; 2],
        view: &View,
        source: &Source,
        fragments: &mut Fragments<S>,
        notes: &impl Notes,
    ) {
        if !ids.simd_eq(self.ids).all_true() {
            self.load(ids, view, source);
        }
        let (simd, mesh, needs) = (ids.simd, source.draw.mesh, source.needs);
        let (x, y) = (place[0] * view.pixel_size, place[1] * -view.pixel_size);
        if needs.normal {
            let to_eye = V3 { x: -x, y: -y, z: F::splat(simd, 1.0) };
            fragments.to_eye = if view.perspective { to_eye.normalize() } else { V3::splat(simd, Vec3::Z) };
            fragments.normal = self.face_normal;
            fragments.has_normal = mesh.topology == Topology::Triangles || !mesh.normals.is_empty();
        }
        fragments.color = None;
        if self.flat && !needs.position && !needs.tangents && needs.uv_sets == 0 && mesh.colors.is_none() {
            return;
        }

        let [first, second, whole] =
            unroll!(i in [0, 1, 2] => self.planes[i].x * x + self.planes[i].y * y + self.planes[i].z);
        // Coverage was decided with rounded corners, so a sample can lie just outside the true triangle.
        let inverse = 1.0 / whole;
        let first = (first * inverse).between(0.0, 1.0);
        let weights = [first, (second * inverse).between(F::splat(simd, 0.0), 1.0 - first)];
        notes.numbers("weights", &weights);
        if needs.position {
            (fragments.position, fragments.scale) = (self.position.at(weights), source.scale);
        }
        if !self.flat {
            fragments.normal = self.unit_normal(self.normal.at(weights), source);
        }
        if needs.tangents {
            let tangent = self.tangent.at(weights).normalize();
            fragments.tangents = [tangent, fragments.normal.cross(tangent) * self.handedness];
        }
        if needs.uv_sets != 0 {
            let [.., whole] = self.planes;
            let step = inverse * view.pixel_size;
            let across = unroll!(i in [0, 1] => (self.planes[i].x - weights[i] * whole.x) * step);
            let down = unroll!(i in [0, 1] => (weights[i] * whole.y - self.planes[i].y) * step);
            for set in set_bits(needs.uv_sets.into()) {
                let [u, v] = &self.uvs[set];
                let [dx, dy] = unroll!(change in [across, down] => [u.change(change), v.change(change)]);
                fragments.uvs[set] = Uv { at: [u.at(weights), v.at(weights)], dx, dy };
            }
        }
        if mesh.colors.is_some() {
            let color = unroll!(channel in [0, 1, 2, 3] => self.color[channel].at(weights));
            fragments.color = Some(Rgba { rgb: V3::truncate(color), alpha: color[3] });
        }
    }

    /// From the mesh's space to the view's. The face's normal stands in for one that is zero or not finite.
    #[inline(always)]
    fn unit_normal(&self, normal: V3<S>, source: &Source) -> V3<S> {
        let normal = normal.transform(&source.normal_to_view);
        let length_squared = normal.dot(normal);
        let usable = length_squared.simd_gt(1e-20) & length_squared.simd_lt(f32::INFINITY);
        let normal = normal * (self.side / length_squared.sqrt());
        if usable.all_true() { normal } else { V3::select(usable, normal, self.face_normal.normalize()) }
    }

    #[simd]
    #[inline(never)]
    fn load(&mut self, ids: I<S>, view: &View, source: &Source) {
        let (simd, draw) = (ids.simd, &source.draw);
        let mesh = draw.mesh;
        self.ids = ids;
        let indices = corner_indices(mesh, ids - draw.ids.start);

        // Differences are taken before the transform, which would round away a tiny triangle's shape.
        let Spread([corner, first, second]) = Spread::new(vectors(&mesh.positions, &indices));
        let [a, ab, ac] = unroll!(vector in [corner, first, second] => vector.transform(&source.to_view));
        let a = a + source.translation;
        self.position = Spread([a, ab, ac]);
        let [w, zero] = unroll!(value in [1.0, 0.0] => F::splat(simd, value));
        let is_stroke = mesh.topology != Topology::Triangles;
        let to_eye = if view.perspective { -a } else { V3::splat(simd, Vec3::Z) };
        // A line is taken for a triangle that faces the eye, with nothing changing toward its third corner.
        let ac = if is_stroke { to_eye.cross(ab) } else { ac };
        let [w_a, w_ab, w_ac] = if view.perspective { [-a.z, -ab.z, -ac.z] } else { [w, zero, zero] };
        let (h_a, h_ab, h_ac) = (V3 { z: w_a, ..a }, V3 { z: w_ab, ..ab }, V3 { z: w_ac, ..ac });
        self.planes = [h_ac.cross(h_a), h_a.cross(h_ab), h_ab.cross(h_ac)];

        self.flat = true;
        if source.needs.normal {
            let winding = w.copysign(h_a.dot(self.planes[2]));
            // Scaled up so that its square does not underflow for a speck.
            self.face_normal = if is_stroke { to_eye } else { ab.cross(ac) * (winding * 1e8) };
            if mesh.normals.is_empty() {
                self.face_normal = self.face_normal.normalize();
                self.side = if draw.mirrored { -winding } else { winding };
            } else {
                let normals = vectors(&mesh.normals, &indices);
                self.normal = Spread::new(normals);
                self.side = w;
                if is_stroke {
                    self.side = w.copysign(normals[0].transform(&source.normal_to_view).dot(to_eye));
                } else if draw.double_sided {
                    // Normals that disagree with the winding are turned too.
                    let agreement = (normals[0] + normals[1] + normals[2]).dot(first.cross(second));
                    let side = if draw.mirrored { -winding } else { winding };
                    self.side = agreement.simd_lt(0.0).select(-side, side);
                }
                let [_, to_second, to_third] = self.normal.0;
                self.flat = (to_second.dot(to_second) + to_third.dot(to_third)).simd_eq(0.0).all_true();
                if self.flat {
                    self.face_normal = self.unit_normal(normals[0], source);
                }
            }
        }
        if source.needs.tangents {
            // Without tangents a normal map changes nothing.
            let mut corners = [[zero; 4]; 3];
            for (corner, indices) in corners.iter_mut().zip(&indices).filter(|_| !mesh.tangents.is_empty()) {
                *corner = gather_rows(&mesh.tangents, *indices);
            }
            self.tangent =
                Spread::new(unroll!(i in [0, 1, 2] => V3::truncate(corners[i]).transform(&source.to_view) * self.side));
            self.handedness = w.copysign(corners[0][3]) * if draw.mirrored { -self.side } else { self.side };
        }
        for set in set_bits(source.needs.uv_sets.into()) {
            let mut corners = [[zero; 4]; 3];
            for (corner, indices) in corners.iter_mut().zip(&indices).filter(|_| !mesh.uvs[set].is_empty()) {
                *corner = gather_rows(&mesh.uvs[set], *indices);
            }
            self.uvs[set] = unroll!(i in [0, 1] => Spread::new([corners[0][i], corners[1][i], corners[2][i]]));
        }
        if let Some(colors) = &mesh.colors {
            let corners = unroll!(corner in [0, 1, 2] => vertex_colors(indices[corner], colors, source.gamma));
            self.color = unroll!(i in [0, 1, 2, 3] => Spread::new([corners[0][i], corners[1][i], corners[2][i]]));
        }
    }
}

#[inline(always)]
fn vectors<S: Simd>(values: &[[f32; 3]], indices: &[I<S>; 3]) -> [V3<S>; 3] {
    unroll!(corner in [0, 1, 2] => V3::truncate(gather_rows(values, indices[corner])))
}

#[simd]
fn vertex_colors<S: Simd>(indices: I<S>, colors: &VertexColors, gamma: Gamma) -> [F<S>; 4] {
    match colors {
        VertexColors::Linear(colors) => gather_rows(colors, indices),
        VertexColors::Srgb(colors) => {
            let words = gather(colors, indices);
            let bytes = unroll!(channel in [0, 1, 2, 3] => byte(words, channel));
            let rgb = each!(level in V3::truncate(bytes) => {
                if gamma == Gamma::Srgb { decode_srgb(level) } else { level * (1.0 / 255.0) }
            });
            [rgb.x, rgb.y, rgb.z, bytes[3] * (1.0 / 255.0)]
        }
    }
}
