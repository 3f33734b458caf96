//! Random meshes, whole and damaged.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::*;

fn mesh(positions: &[[f32; 3]], triangles: &[[usize; 3]]) -> String {
    let vertices = positions.iter().map(|[x, y, z]| format!("<vertex z=\"{z:+}\" x='{x}'\n\ty = '{y:e}'></vertex>"));
    let triangles = triangles.iter().map(|[a, b, c]| format!("<triangle v1='{a}' v2='{b}' v3='{c}'/>\r\n"));
    let (vertices, triangles) = (String::from_iter(vertices), String::from_iter(triangles));
    format!("<object id='1'><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>")
}

/// A valid code: its children, and then how it is split.
fn paint() -> impl Strategy<Value = String> {
    let leaf = proptest::sample::select(&["0", "4", "8", "0C", "DC"][..]).prop_map(str::to_owned);
    leaf.prop_recursive(5, 40, 4, |child| {
        (vec(child, 2..=4), 0..3_usize)
            .prop_map(|(children, first)| format!("{}{:X}", children.concat(), 4 * first + children.len() - 1))
    })
}

/// A model and its slicer settings that use most of the format.
fn rich_texts() -> [String; 2] {
    let resources = "<basematerials id='3'><base displaycolor='#102030'/></basematerials><m:colorgroup id='4'>\
        <m:color color='#405060'/><m:color color='#70809010'/></m:colorgroup><m:texture2d id='5' path='t'/>\
        <m:texture2dgroup id='6' texid='5'><m:tex2coord u='0' v='1'/></m:texture2dgroup>\
        <m:compositematerials id='7' matid='3' matindices='0 0'><m:composite values='1 0'/></m:compositematerials>\
        <m:multiproperties id='8' pids='7 4 6'><m:multi pindices='0 1 0'/></m:multiproperties>";
    let triangles = ["", "pid='4' p1='0' p2='1' p3='0'", "pid='8' p1='0'", "paint_color='0C80441603'"];
    let objects = object("id='2' pid='3' pindex='0'", &triangles)
        + &group(1, &["objectid='2' transform='1 0 0 0 1 0 0 0 1 0 0 0'"]);
    let config = "<config><object id='1'><part id='2'><metadata key='extruder' value='2'/></part></object>\
                  <object id='2'><volume firstid='1' lastid='2'><metadata key='modifier' value='0'/></volume></object></config>";
    [document(&(resources.to_owned() + &objects), ITEM), config.to_owned()]
}

fn damage(mut bytes: Vec<u8>, changes: &[(Index, u8)], cut: Option<Index>) -> Vec<u8> {
    changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
    bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
    bytes
}

fn assert_error_or_model(bytes: Vec<u8>) {
    match try_read(bytes) {
        Ok(model) => assert!(drawn(&model).iter().flat_map(|(corners, _)| corners).all(|corner| corner.is_finite())),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn meshes_come_back(positions in vec([-1e3..1e3_f32, -1e3..1e3_f32, -1e3..1e3_f32], 3..30), picks in vec(any::<[Index; 3]>(), 1..40)) {
        let triangles: Vec<_> = picks.iter().map(|picks| picks.map(|pick| pick.index(positions.len()))).collect();
        let model = read(document(&mesh(&positions, &triangles), ITEM), &[]);
        let expected = triangles.iter().map(|corners| corners.map(|i| Vec3::from(positions[i]).as_dvec3()));
        prop_assert!(drawn(&model).into_iter().map(|(corners, _)| corners).eq(expected));
    }

    #[test]
    fn paint_covers_its_triangle_once(code in paint()) {
        let model = read(document(&object("id='1'", &[&format!("paint_color='{code}'")]), ITEM), &[]);
        let areas: Vec<f64> = drawn(&model).iter().map(|&([a, b, c], _)| (b - a).cross(c - a).z / 2.0).collect();
        prop_assert!(areas.iter().all(|&area| area > 0.0));
        prop_assert_eq!((areas.iter().sum::<f64>(), model.triangles()), (8.0, 1));
    }

    #[test]
    fn damaged_archives_never_panic(changes in vec(any::<(Index, u8)>(), 0..4), cut in proptest::option::weighted(0.2, any::<Index>())) {
        assert_error_or_model(damage(package(&rich_texts()[0], &[]), &changes, cut));
    }

    #[test]
    fn damaged_xml_never_panics(changes in vec(any::<(Index, u8)>(), 0..3), cut in proptest::option::weighted(0.2, any::<Index>())) {
        let [root, config] = rich_texts().map(|text| damage(text.into(), &changes, cut));
        assert_error_or_model(package(root, &[("Metadata/model_settings.config", &config)]));
    }

    #[test]
    fn wrong_values_never_panic(changes in vec((any::<Index>(), "[0-9]|[0-9A-F]{9}|4294967295|nan|1e39|[0-8 ]{0,6}"), 1..4)) {
        let [root, config] = rich_texts().map(|text| {
            let mut pieces: Vec<&str> = text.split('\'').collect();
            let values = pieces.len() / 2;
            changes.iter().for_each(|(place, value)| pieces[2 * place.index(values) + 1] = value);
            pieces.join("'")
        });
        assert_error_or_model(package(root, &[("Metadata/model_settings.config", config.as_bytes())]));
    }
}
