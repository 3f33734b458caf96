//! Objects, components and the build.

use crate::*;

#[test]
fn transforms_compose_and_instances_share_their_mesh() {
    let turned = group(2, &["objectid='1' transform='0 1 0 -1 0 0 0 0 1 10 0 0'"]);
    let build = format!("<item objectid='2' transform='-1 0 0 0 1 0 0 0 1 0 0 7'/>{ITEM}");
    let model = read(document(&(turned + &object("id='1'", &[""])), &build), &[]);
    assert_eq!(drawn(&model)[0].0, [[-10.0, 0.0, 7.0], [-10.0, 4.0, 7.0], [-6.0, 0.0, 7.0]].map(DVec3::from));
    assert_eq!((model.triangles(), model.scene.parts.len(), model.scene.up), (2, 1, stenope_core::Axis::Z));
    assert_says(&error(document("", "<item objectid='1' transform='1 0 0'/>"), &[]), "not 12 finite numbers");
}

#[test]
fn other_parts_have_their_own_ids_and_units() {
    let root = document(&group(1, &["p:path='/3D/a.model' objectid='1' transform='1 0 0 0 1 0 0 0 1 1 0 0'"]), ITEM);
    let other = one_triangle().replace("<model", "<model unit='foot'");
    let model = read(root.replace("<model", "<model unit='inch'"), &[("3D/a.model", other.as_bytes())]);
    assert_eq!(model.scene.bounds(), Some([DVec3::X, DVec3::new(49.0, 48.0, 0.0)]));
    assert_eq!((model.unit, model.triangles()), (Some("inch"), 1));
}

#[test]
fn a_missing_object_is_named_and_an_empty_build_is_explained() {
    assert_says(&error(document("", ITEM), &[]), "has no object 1");
    assert_warns(&read(document(&object("id='1'", &[""]), ""), &[]), "lists none");
}

#[test]
fn coordinates_in_the_millions_keep_their_detail() {
    let model = read(one_triangle().replace("x='0'", "x='90000000.25'").replace("x='4'", "x='90000000.5'"), &[]);
    assert_eq!(drawn(&model)[0].0.map(|corner| corner.x), [90_000_000.25, 90_000_000.5, 90_000_000.25]);
}

#[test]
fn shallow_folds_are_smooth_and_creases_are_sharp() {
    let vertices = |height: &str| {
        let vertex = format!("<vertex x='2.5' y='2.5' z='{height}'/></vertices>");
        let text = one_triangle().replace("</triangles>", "<triangle v1='2' v2='1' v3='3'/></triangles>");
        read(text.replace("</vertices>", &vertex), &[]).scene.parts[0].mesh.positions.len()
    };
    assert_eq!([vertices("0.1"), vertices("5")], [4, 6]);
}

#[test]
fn lattices_and_sliced_jobs_say_what_they_are() {
    let beams = format!("<beamlattice xmlns='{SCHEMAS}/beamlattice/2017/02'/></mesh>");
    let slices = format!("<resources><slicestack id='9' xmlns='{SCHEMAS}/slice/2015/07'/>");
    let empty = document(&object("id='1'", &[]), ITEM);
    for (old, new, others, words) in [
        ("</mesh>", &*beams, &[][..], "a beam lattice"),
        ("<resources>", &slices, &[], "a sliced job"),
        ("", "", &[("Metadata/plate_1.gcode", &b"G28"[..])], "a sliced job"),
    ] {
        assert_says(&error(empty.replace(old, new), others), words);
        assert_warns(&read(one_triangle().replace(old, new), others), words);
    }
}
