//! Random meshes in every encoding, whole and damaged.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use stenope_core::glam::{DVec3, Vec3};

use crate::{corners, read, stl, try_read};

#[derive(Clone, Debug)]
struct Sample {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[usize; 3]>,
}

impl Sample {
    fn corners(&self) -> Vec<DVec3> {
        self.triangles.as_flattened().iter().map(|&i| Vec3::from(self.positions[i]).as_dvec3()).collect()
    }

    fn encodings(&self) -> [Vec<u8>; 11] {
        let words = |&[x, y, z]: &[f32; 3]| format!("{x} {y:e} {z:+}\n");
        let vertices = |prefix: &str| String::from_iter(self.positions.iter().map(|p| format!("{prefix}{}", words(p))));
        let faces = |line: &dyn Fn([usize; 3]) -> String| String::from_iter(self.triangles.iter().copied().map(line));
        let facet = |triangle: [usize; 3]| {
            let corners = triangle.map(|i| format!("vertex {}", words(&self.positions[i]))).concat();
            format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
        };
        let backward = |triangle: [usize; 3]| {
            format!("f {}\n", triangle.map(|i| format!("-{}/1/-1", self.positions.len() - i)).join(" "))
        };
        let counts = format!("{} {} 0", self.positions.len(), self.triangles.len());
        let records = self.triangles.iter().map(|triangle| (triangle.map(|i| self.positions[i]), 0));
        [
            stl::binary(b"solid", self.triangles.len() as u32, records),
            format!("solid\n{}endsolid\n", faces(&facet)).into(),
            (vertices("v ") + &faces(&|[a, b, c]| format!("f {} {} \\\n{}\n", a + 1, b + 1, c + 1))).into(),
            (vertices("v ") + "vt 0 0\nvn 0 0 1\ns 1\n" + &faces(&backward)).into(),
            (self.ply_header("ascii") + &vertices("") + &faces(&|[a, b, c]| format!("3 {a} {b} {c}\n"))).into(),
            self.binary_ply("binary_little_endian", u32::to_le_bytes),
            self.binary_ply("binary_big_endian", u32::to_be_bytes),
            (format!("OFF{counts}\n") + &vertices("") + &faces(&|[a, b, c]| format!("3 {a} {b} {c} 9 9 9\n"))).into(),
            (format!("OFF\n{counts} ") + &vertices("") + &faces(&|[a, b, c]| format!("3 {a}\n{b} {c}\n"))).into(),
            self.binary_off(&[0], u32::to_be_bytes),
            self.binary_off(&[], u32::to_le_bytes),
        ]
    }

    fn ply_header(&self, encoding: &str) -> String {
        format!(
            "ply\nformat {encoding} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
             element face {}\nproperty list uint int vertex_indices\nend_header\n",
            self.positions.len(),
            self.triangles.len()
        )
    }

    fn binary_ply(&self, encoding: &str, bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
        self.ply_header(encoding).bytes().chain(self.words(&[]).flat_map(bytes)).collect()
    }

    fn binary_off(&self, after_face: &[u32], bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
        let counts = [self.positions.len() as u32, self.triangles.len() as u32, 0];
        "OFF BINARY\n".bytes().chain(counts.into_iter().chain(self.words(after_face)).flat_map(bytes)).collect()
    }

    fn words(&self, after_face: &[u32]) -> impl Iterator<Item = u32> {
        let face = move |&[a, b, c]: &[usize; 3]| [&[3, a, b, c].map(|i| i as u32), after_face].concat();
        self.positions.as_flattened().iter().map(|x| x.to_bits()).chain(self.triangles.iter().flat_map(face))
    }
}

fn samples() -> impl Strategy<Value = Sample> {
    let coordinate = || (-4000..4000).prop_map(|sixteenths| sixteenths as f32 / 16.0);
    (vec([coordinate(), coordinate(), coordinate()], 1..20), vec(any::<[Index; 3]>(), 1..30)).prop_map(
        |(positions, picks)| {
            let triangles = picks.iter().map(|pick| pick.map(|i| i.index(positions.len()))).collect();
            Sample { positions, triangles }
        },
    )
}

/// Reads one polygon, and checks that its triangles all face its way, fill its area, and keep its outline.
fn assert_covered(outline: &[[f64; 2]]) {
    let vertices = String::from_iter(outline.iter().map(|[x, y]| format!("v {x} {y} 0\n")));
    let model = read(vertices + "f" + &String::from_iter((1..=outline.len()).map(|i| format!(" {i}"))));
    let sides = || outline.iter().zip(outline.iter().cycle().skip(1));
    let area: f64 = sides().map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum();
    let corners = corners(&model);
    let triangles = corners.as_chunks::<3>().0;
    let areas = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).z * area.signum());
    assert_eq!(triangles.len(), outline.len() - 2);
    assert!(areas.clone().all(|area| area >= 0.0));
    assert_eq!(areas.sum::<f64>(), area.abs());
}

/// Columns of these heights above and below a line, far enough apart to have a gap between them.
fn comb(teeth: &[(u8, u8)], turned: bool, reversed: bool) -> Vec<[f64; 2]> {
    let side = |x: usize, y: f64| [[2.0 * x as f64, y], [2.0 * x as f64 + 1.0, y]];
    let below = teeth.iter().enumerate().flat_map(|(x, tooth)| side(x, -1.0 - f64::from(tooth.0)));
    let above = teeth.iter().enumerate().flat_map(|(x, tooth)| side(x, 1.0 + f64::from(tooth.1))).rev();
    let mut outline: Vec<_> = below.chain(above).map(|[x, y]| if turned { [y, x] } else { [x, y] }).collect();
    if reversed {
        outline.reverse();
    }
    outline
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn every_encoding_reads_back(sample in samples()) {
        for bytes in sample.encodings() {
            prop_assert_eq!(corners(&read(bytes)), sample.corners());
        }
    }

    #[test]
    fn damage_gives_a_cause_or_a_finite_model(sample in samples(), cut: Index, changes in vec(any::<(Index, u8)>(), 1..6)) {
        for whole in sample.encodings() {
            let mut changed = whole.clone();
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut changed) = *byte);
            for bytes in [&whole[..cut.index(whole.len())], &changed] {
                match try_read(bytes) {
                    Ok(model) => prop_assert!(corners(&model).iter().all(|corner| corner.is_finite())),
                    Err(error) => prop_assert!(!error.to_string().is_empty()),
                }
            }
        }
    }

    #[test]
    fn concave_polygons_are_covered_exactly(teeth in vec((0..4_u8, 0..4_u8), 1..9), turned: bool, reversed: bool) {
        assert_covered(&comb(&teeth, turned, reversed));
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn so_are_huge_ones(teeth in vec((0..9_u8, 0..9_u8), 2600), turned: bool, reversed: bool) {
        assert_covered(&comb(&teeth, turned, reversed));
    }
}

#[test]
fn a_huge_polygon_may_have_a_hole_behind_a_slit() {
    let mut outline = comb(&[(3, 5), (6, 2)].repeat(1300), false, false);
    let hole = [[2.0, -1.0], [2.0, 1.0], [9.0, 1.0], [9.0, -1.0], [2.0, -1.0]];
    outline.extend([outline[0]].into_iter().chain(hole));
    assert_covered(&outline);
}

#[test]
fn the_first_of_many_faults_is_the_one_reported() {
    let text = "v 0 0 0\n".repeat(50_000) + &"f 1 1 x\n".repeat(200_000);
    assert!(try_read(text).unwrap_err().to_string().starts_with("line 50001:"));
}

#[test]
fn only_the_edges_made_by_splitting_are_inner() {
    let model = read("v 0 0 0\nv 1 1 0\nv 2 0 0\nv 1 3 0\nf 1 2 3 4");
    let (mesh, corners) = (&model.scene.parts[0].mesh, corners(&model));
    for (corner, start) in corners.iter().enumerate() {
        let end = corners[corner / 3 * 3 + (corner + 1) % 3];
        assert_eq!(mesh.inner_edges[corner / 3] >> (corner % 3) & 1 == 1, start.x == end.x);
    }
}

#[test]
fn files_of_many_chunks_read_the_same_on_any_number_of_threads() {
    let positions = (0..24_000).map(|i| [i % 150, i / 150, i * 7 % 3].map(|x| x as f32)).collect();
    let sample = Sample { positions, triangles: (0..23_000).map(|i| [i, i + 1, i + 150]).collect() };
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for bytes in sample.encodings() {
        let [one, many] = pools.each_ref().map(|pool| pool.install(|| read(&bytes)));
        assert!(corners(&one) == sample.corners());
        assert!(one.scene.parts[0].mesh == many.scene.parts[0].mesh);
    }
}
