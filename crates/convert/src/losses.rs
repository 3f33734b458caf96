//! What each format cannot hold.

use std::collections::BTreeSet;

use stenope_core::glam::{DAffine3, Vec3};
use stenope_core::{AlphaMode, Code, Diagnostic, Gamma, LightKind, Material, Topology};

use crate::ModelFormat::{self, Glb, Obj, Ply, Stl, ThreeMf};
use crate::source::{Placed, Source};
use crate::{glb, ply};

impl ModelFormat {
    /// Warnings of all that would be lost. It is an error if nothing would be left.
    pub fn losses(self, source: &Source) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (scene, name) = (source.scene, self.name());
        if scene.instances().is_empty() {
            return Err(Diagnostic::new(
                Code::NothingToDraw,
                "there is nothing to convert: no triangles, lines or points",
            ));
        } else if [Stl, ThreeMf].contains(&self) && scene.count(Topology::Triangles) == 0 {
            return Err(Diagnostic::new(
                Code::NothingToDraw,
                format_args!("{name} holds only triangles, and the model has none"),
            ));
        }
        let any = |test: fn(&Placed) -> bool| source.all_placed(DAffine3::IDENTITY).any(|placed| test(&placed));
        let names = scene.inherited_names();
        let names = BTreeSet::from_iter(scene.instances().iter().map(|instance| names[instance.node as usize]));
        let has_lamps = scene.lights.iter().any(|light| !matches!(light.kind, LightKind::Area { .. }));
        let has_loose_points = scene.count(Topology::Points) > 0 && scene.count(Topology::Triangles) > 0;
        let (all, all_but_glb) = (&[Glb, Stl, ThreeMf, Obj, Ply][..], &[Stl, ThreeMf, Obj, Ply][..]);
        let table = [
            ("lines", &[Stl, ThreeMf][..], scene.count(Topology::Lines) > 0),
            ("points", &[Stl, ThreeMf], scene.count(Topology::Points) > 0),
            ("points beside triangles, which become unused vertices", &[Ply], has_loose_points),
            ("splats' shapes", &[Glb, Obj, Ply], scene.splats() > 0),
            ("part names", &[Stl, Ply], names.len() > 1),
            ("colours", &[Stl], any(|it| it.tint.is_some())),
            ("textures", &[Stl], any(|it| it.texture().is_some())),
            (
                "textures, which become vertex colours",
                &[Ply],
                any(|it| it.texture().is_some()) && ply::only_texture(source).is_none(),
            ),
            (
                "vertex colours under textures",
                &[ThreeMf, Obj],
                any(|it| it.texture().is_some() && it.mesh.colors.is_some()),
            ),
            ("metal, glow and maps other than colour", &[Stl, ThreeMf, Ply], any(|it| has_finish(it.material))),
            (
                "transparency in textures",
                &[ThreeMf, Ply],
                any(|it| it.texture().is_some() && it.material.alpha_mode != AlphaMode::Opaque),
            ),
            ("occlusion maps", &[Obj], any(|it| it.material.occlusion_map.is_some())),
            ("glass, coats and other layers of materials", all_but_glb, any(|it| has_layers(it.material))),
            ("maps that lie differently from their material's others", &[Obj], any(|it| maps_disagree(it.material))),
            (
                "metalness maps that lie differently from the roughness",
                &[Glb],
                any(|it| glb::loses_metallic_map(it.material)),
            ),
            ("fields", &[Glb, Stl, ThreeMf, Obj], !scene.field_names().is_empty()),
            ("lights", all_but_glb, has_lamps),
            ("cameras", all_but_glb, !scene.cameras.is_empty()),
            ("fog", all, scene.fog.is_some()),
            ("fine detail, so far from the origin", &[Stl], source.is_far_out()),
        ];
        let lost = table.into_iter().filter(|(_, formats, is_there)| *is_there && formats.contains(&self));
        Ok(lost
            .map(|(what, ..)| {
                Diagnostic::new(Code::OutputLimited, format_args!("the {name} file lacks the model's {what}"))
            })
            .collect())
    }
}

fn has_finish(material: &Material) -> bool {
    let is_metal = !material.is_default && material.metallic.is_some_and(|metallic| metallic > 0.0);
    let other_maps = material.maps().count() - usize::from(material.base_color_map.is_some());
    is_metal || other_maps > 0 || material.emissive.resolve(Gamma::Srgb) != Vec3::ZERO
}

fn has_layers(material: &Material) -> bool {
    let Material { clearcoat, sheen, transmission, iridescence, anisotropy, diffuse_transmission, .. } = material;
    [
        clearcoat.is_some(),
        sheen.is_some(),
        transmission.is_some(),
        iridescence.is_some(),
        anisotropy.is_some(),
        diffuse_transmission.is_some(),
    ]
    .contains(&true)
}

/// OBJ has one set of texture coordinates.
fn maps_disagree(material: &Material) -> bool {
    let first = material.maps().next().map(|map| (map.uv_set, map.transform));
    material.maps().any(|map| Some((map.uv_set, map.transform)) != first)
}
