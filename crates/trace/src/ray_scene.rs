//! A scene prepared for tracing: cached acceleration structures, joined with the tables that depend on its materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use stenope_core::glam::{DAffine3, Vec3};
use stenope_core::simd::*;
use stenope_core::{Camera, Gamma, Part, Scene};
use stenope_shade::{AttributeMask, MaterialGroups, Materials, Opacity};

use crate::accel::cache::BvhCache;
use crate::accel::scene::SceneBvh;
use crate::accel::stream::RayStream;
use crate::accel::tlas::StrokeSizing;
use crate::lights::emitters::EmitterSampler;
use crate::ray::Hit;
use crate::settings::Settings;

/// A scene and its materials, prepared for tracing.
pub struct RayScene {
    pub(crate) source: Arc<Scene>,
    pub(crate) bvh: SceneBvh,
    pub(crate) gamma: Gamma,
    pub(crate) materials: MaterialGroups,
    pub(crate) shading_keys: Vec<ShadingKey>,
    /// Each instance's index into `shading_keys`.
    instance_keys: Vec<u32>,
    pub(crate) emitters: EmitterSampler,
    /// Whether any material absorbs light in its volume.
    pub(crate) has_absorption: bool,
}

/// What hits must have in common to be shaded in one packet.
pub(crate) struct ShadingKey {
    /// A group of the scene's [`MaterialGroups`].
    pub(crate) group: usize,
    pub(crate) attributes: AttributeMask,
    pub(crate) opacity: Opacity,
    pub(crate) is_transmissive: bool,
    pub(crate) has_colors: bool,
    /// Whether the surface is lit. Lines and points without normals are not.
    pub(crate) is_lit: bool,
}

impl RayScene {
    /// Prepares a scene and builds all its BVHs. The camera and the settings affect only the width of lines and points.
    pub fn new(scene: Arc<Scene>, materials: &Materials, camera: &Camera, settings: &Settings, level: Level) -> Self {
        Self::with_cache(scene, materials, camera, settings, level, &BvhCache::default())
    }

    /// Like [`Self::new`], but builds only the BVHs that `cache` lacks. When it has them all, the work that remains is
    /// linear in the number of materials, parts, instances and emissive triangles.
    pub fn with_cache(
        scene: Arc<Scene>,
        materials: &Materials,
        camera: &Camera,
        settings: &Settings,
        level: Level,
        cache: &BvhCache,
    ) -> Self {
        let mut prepared = Self::without_emitters(scene, materials, camera, settings, cache);
        prepared.emitters =
            EmitterSampler::new(&prepared.source, prepared.bvh.space(), &prepared.materials, materials, level);
        prepared
    }

    /// Like [`Self::with_cache`], for rays that sample no emissive surface, as those through the rasterizer's glass.
    pub fn without_emitters(
        scene: Arc<Scene>,
        materials: &Materials,
        camera: &Camera,
        settings: &Settings,
        cache: &BvhCache,
    ) -> Self {
        let bvh = cache.get_or_build(&scene, StrokeSizing::new(camera, settings));
        let groups = MaterialGroups::new(materials);
        let (shading_keys, instance_keys) = assign_shading_keys(&scene, materials, &groups);
        let absorbs = |material| groups.absorption(material).is_some_and(|rate| rate != Vec3::ZERO);
        Self {
            emitters: EmitterSampler::default(),
            has_absorption: (0..scene.materials.len()).any(absorbs),
            gamma: materials.settings().gamma,
            source: scene,
            bvh,
            materials: groups,
            shading_keys,
            instance_keys,
        }
    }

    /// The transform from the file's space to trace space. Trace space has the file's axes, the scene's radius as its
    /// unit, and its origin at the median of the instances, so that floats are most precise where most geometry is.
    pub fn transform(&self) -> DAffine3 {
        self.bvh.space().from_file
    }

    /// The unit geometric normal of a hit's front face. Returns `None` unless the hit is on a flattened triangle.
    pub fn normal_at(&self, hit: &Hit) -> Option<Vec3> {
        let [a, b, c] = (hit.object == Hit::FLATTENED).then(|| self.bvh.flattened_triangle(hit).vertices)?;
        (b - a).cross(c - a).try_normalize()
    }

    /// Finds the next hit of each ray of a stream.
    #[inline(always)]
    pub fn next_hits<S: Simd>(&self, simd: S, stream: &mut RayStream) {
        self.bvh.next_hits(simd, stream);
    }

    /// The index of an instance's shading key.
    #[inline(always)]
    pub(crate) fn key_index(&self, instance: usize) -> usize {
        self.instance_keys[instance] as usize
    }
}

/// Returns the distinct shading keys, and each instance's index into them.
fn assign_shading_keys(scene: &Scene, materials: &Materials, groups: &MaterialGroups) -> (Vec<ShadingKey>, Vec<u32>) {
    let mut keys = Vec::new();
    let mut known = BTreeMap::new();
    let key_of = |Part { mesh, material }: &Part| {
        let group = groups.of(*material);
        let has_colors = mesh.colors.is_some();
        let is_lit = mesh.is_lit();
        *known.entry((group, has_colors, is_lit)).or_insert_with(|| {
            keys.push(ShadingKey {
                group,
                attributes: groups.attributes(group),
                opacity: materials.opacity(*material, has_colors),
                is_transmissive: materials.is_transmissive(*material),
                has_colors,
                is_lit,
            });
            keys.len() as u32 - 1
        })
    };
    let part_keys: Vec<u32> = scene.parts.iter().map(key_of).collect();
    (keys, scene.instances().iter().map(|instance| part_keys[instance.part as usize]).collect())
}
