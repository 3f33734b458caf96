//! Many views of a model or a scene, with exact data for each pixel, and their cameras in nerfstudio's `transforms.json`.
//!
//! Each view is drawn once. `layers`, `nerfstudio`, `coco` and `bop` then take what they need of it.

mod bop;
mod categories;
mod coco;
mod folder;
mod index;
mod layers;
mod nerfstudio;
mod ply;
mod randomize;
mod view;

use std::path::Path;

use stenope_core::glam::DVec3;
use stenope_render::{MAX_FRAMES, Renderer};

use self::categories::Categories;
use self::folder::Folder;
pub(super) use self::index::INDEX;
use self::index::Index;
use self::randomize::Randomizer;
use self::view::View;
use crate::error::Error;
use crate::io::sequence::Saved;
use crate::model::Model;
use crate::options::{DatasetOptions, DatasetValues, Format, Pass, Randomize, RenderOptions, Resolved};
use crate::runtime::in_pool_within;

/// The options that place a camera, which given cameras leave nothing to.
const CAMERA_OPTIONS: [&str; 11] =
    ["view", "eye", "target", "fit", "margin", "span", "fov", "ortho", "camera", "intrinsics", "pose"];

/// A pose that starts no orbit is the dataset's only view.
fn with_posed_view(options: &RenderOptions, dataset: &DatasetOptions) -> DatasetOptions {
    let values = dataset.values();
    let has_other_views = values.cameras.is_some() || values.randomizes(Randomize::View) || dataset.elevation.is_some();
    let is_alone = options.pose.is_some() && !has_other_views && !values.orbit && dataset.views.unwrap_or(1) == 1;
    if is_alone { dataset.clone().orbit(true).views(1) } else { dataset.clone() }
}

/// Finds what rules a dataset out, before a model is read.
pub(super) fn check(options: &RenderOptions, dataset: &DatasetOptions) -> Result<(), Error> {
    let dataset = with_posed_view(options, dataset);
    dataset.check_ranges()?;
    let values = dataset.values();
    let has_background = options.background.is_some() || options.background_image.is_some();
    let varies_look = values.randomizes(Randomize::Light) || values.randomizes(Randomize::Background);
    let conflicts = [
        (
            options.moves()
                || options.sheet == Some(true)
                || options.format.is_some_and(|format| format != Format::Png),
            "a dataset is PNG views of one moment: give no turntable, sheet or format, and a time with an animation",
        ),
        (
            values.cameras.is_some() && options.given().iter().any(|option| CAMERA_OPTIONS.contains(option)),
            "cameras are given, so no other option may place or calibrate one",
        ),
        (options.view.is_some() && !values.orbit, "view sets where an orbit starts: give orbit too"),
        (
            options.pose.is_some() && !values.orbit,
            "a pose is one view: for more, give orbit too, or a file of cameras in its place",
        ),
        (!(1..=MAX_FRAMES as usize).contains(&values.view_count()), "a dataset must have from 1 to 100000 views"),
        (values.nerfstudio && values.view_count() < 2, "nerfstudio needs at least two views"),
        (
            has_background && values.randomizes(Randomize::Background),
            "a background that is randomized cannot be given too",
        ),
        (varies_look && !values.passes.contains(&Pass::Color), "a random light or background needs the color pass"),
    ];
    conflicts.into_iter().find(|&(holds, _)| holds).map_or(Ok(()), |(_, cause)| Err(Error::conflict(cause)))?;
    dataset.unmet_needs(&values).into_iter().next().map_or(Ok(()), |unmet| Err(unmet.into()))
}

impl Model {
    /// Fills a folder with views from many sides, exact data for each of their pixels, and `transforms.json`.
    pub fn save_dataset(
        &self,
        folder: impl AsRef<Path>,
        options: &RenderOptions,
        dataset: &DatasetOptions,
    ) -> Result<Saved, Error> {
        check(options, dataset)?;
        let dataset = with_posed_view(options, dataset).values();
        let (Resolved { plan, ignored, .. }, budget) = self.start_job(options, Format::Png, Some(&dataset))?;
        // Only the colour pass needs the engine, which may have a BVH to build.
        let mut renderer = if dataset.passes.contains(&Pass::Color) {
            self.renderer(plan, &budget)
        } else {
            in_pool_within(&budget, || self.cold_renderer(plan))
        }?;
        let camera_files = dataset.cameras.iter().flat_map(|cameras| cameras.sources.clone());
        let mut folder =
            Folder::new(folder.as_ref(), self.sources_with(options).into_iter().chain(camera_files).collect());
        in_pool_within(&budget, || self.save_views(&mut renderer, options, &dataset, &mut folder))?;
        let distortion = dataset.cameras.as_ref().and_then(|cameras| cameras.warning());
        let warnings =
            renderer.warnings().into_iter().chain(ignored).chain(distortion).chain(folder.warning()).collect();
        Ok(Saved::new(folder.outputs, warnings))
    }

    /// Writes every view's files, and then the index.
    fn save_views(
        &self,
        renderer: &mut Renderer,
        options: &RenderOptions,
        dataset: &DatasetValues,
        folder: &mut Folder,
    ) -> Result<(), Error> {
        let (plan, scene) = (renderer.plan().clone(), renderer.posed_scene(0)?);
        let given = dataset.cameras.as_ref().map(|cameras| cameras.views(options.size)).unwrap_or_default();
        let size = |view: usize| given.get(view).map_or(plan.size, |given| given.camera.size());
        let camera = |view| Ok((renderer.camera(view)?, size(view)));
        let cameras = (0..dataset.view_count()).map(camera).collect::<Result<Vec<_>, Error>>()?;

        let objects = self.objects_in(&scene);
        let categories = Categories::new(&objects, dataset.categories.as_deref())?;
        let randomizer = Randomizer::new(&plan, options, dataset)?;
        let mut nerfstudio = dataset.nerfstudio.then(|| nerfstudio::Export::new(&cameras)).transpose()?;
        let mut coco = dataset.coco.then(|| coco::Export::new(&categories));
        let mut bop =
            dataset.bop.then(|| bop::Export::new(&self.asset, &scene, &objects, &categories, &cameras)).transpose()?;
        let mut index = Index::new(&cameras, nerfstudio.as_ref().map_or(DVec3::ZERO, |export| export.origin));
        folder.start(INDEX)?;

        for number in 0..cameras.len() {
            if !(randomizer.is_idle() && renderer.plan().size == size(number)) {
                let (shading, background) = randomizer.stage(number)?;
                renderer.restage(size(number), shading, background)?;
            }
            let view = View::draw(renderer, number, dataset, &objects)?;
            let mut frame = layers::save(&view, dataset, cameras[(number + 1) % cameras.len()], folder)?;
            if let Some(name) = given.get(number).and_then(|given| given.photograph.as_deref()) {
                frame["source_file_path"] = name.into();
            }
            index.add(frame);
            nerfstudio.iter_mut().for_each(|export| export.add_points(&view));
            coco.iter_mut().for_each(|export| export.add(&view));
            bop.iter_mut().try_for_each(|export| export.add(&view, folder))?;
        }

        coco.into_iter().try_for_each(|export| export.save(folder))?;
        bop.into_iter().try_for_each(|export| export.save(folder))?;
        let mut index = index.finish(&scene, &objects, &dataset.passes);
        nerfstudio.into_iter().try_for_each(|export| export.save(&mut index, folder))?;
        folder.save_json(INDEX, index)
    }
}
