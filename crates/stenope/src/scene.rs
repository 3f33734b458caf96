//! A scene that a program can change and step.

use std::fmt;

use stenope_core::budget::{MemoryBudget, Reservation};
use stenope_core::glam::DAffine3;
use stenope_core::{Asset, Code};
use stenope_geometry::ready_for_paint;
use stenope_world::components::{
    Body, Centre, Hidden, Included, Labelled, Lamps, Matter, Name, Object, OwnSurfaces, Parent, Playing, Surface,
    Surfaces, Transform,
};
use stenope_world::{Entity, Simulation, Snapshot, World};

use crate::budget::{self, DEFAULT_MAX_MEMORY};
use crate::cancel::CancelHandle;
use crate::error::Error;
use crate::model::{JobLimits, Model};
use crate::options::{Axis, BodyOptions, Environment, LampOptions, MaterialOptions, RenderOptions};
use crate::pose;
use crate::runtime::{self, in_pool_within};

/// Models in a hierarchy, which can be moved, hidden, removed and simulated. By default Y is up, and lengths are in metres.
///
/// Draw it through [`Scene::snapshot`]. Meshes, mip chains and each mesh's BVH serve all snapshots, however things move.
///
/// ```
/// use stenope::{BodyOptions, Model, RenderOptions, Scene};
///
/// # let knot = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/knot.glb");
/// let mut scene = Scene::new();
/// let node = scene.add(&Model::open(knot)?);
/// scene.set_body(node, &BodyOptions::new())?;
/// scene.step(1.0)?;
/// assert!((scene.pose(node)?[1][3] + 9.81 / 2.0).abs() < 0.05);
/// let picture = scene.snapshot()?.render(&RenderOptions::new().size([64, 64]))?;
/// # Ok::<(), stenope::Error>(())
/// ```
pub struct Scene {
    world: World,
    /// The physics, once it has started.
    simulation: Option<Simulation>,
    now: Snapshot,
    /// The error that has ended the simulation, if one has.
    failure: Option<Error>,
    /// It lends each snapshot its cache, its limits and its settings.
    template: Model,
}

/// One object of a [`Scene`]. It stays valid until it is removed, and means nothing to another scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(Entity);

/// What an object of a [`Scene`] is called in labels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeLabel {
    /// Its number in [`Passes::object_id`](crate::Passes::object_id).
    pub id: u32,
    /// Its name, which no other object has.
    pub name: String,
    /// Its category, which others may share.
    pub category: String,
}

impl Scene {
    /// An empty scene at time 0.
    pub fn new() -> Self {
        let empty = Asset::new(stenope_core::Scene::new(Default::default()).expect("an empty scene is valid"), "scene");
        let empty = Asset { unit: Some("meter"), ..empty };
        let template =
            Model::new(empty, RenderOptions::new(), Vec::new(), JobLimits { memory: *DEFAULT_MAX_MEMORY, time: None });
        Self { world: World::new(), simulation: None, now: Snapshot::default(), failure: None, template }
    }

    /// An empty scene in which this axis is up, and gravity pulls the other way.
    pub fn with_up(up: Axis) -> Self {
        let mut scene = Self::new();
        scene.turn_up(up.internal());
        scene
    }

    fn turn_up(&mut self, up: stenope_core::Axis) {
        (self.world.up, self.world.gravity) = (up, up.up_basis() * self.world.gravity);
    }

    /// The objects, lamps, physics and settings of a scene file, at time 0. Any other model gives a scene of that one.
    pub fn from_model(model: &Model) -> Self {
        let settings = RenderOptions { time: None, seconds: None, ..model.settings.clone() };
        let mut scene = Self { template: Model { settings, ..model.clone() }, ..Self::new() };
        match &model.world {
            Some(world) => scene.world = World::clone(world),
            None => {
                scene.turn_up(model.asset.scene.up);
                scene.add(model);
            }
        }
        scene
    }

    /// Adds a model at rest, with its lamps. It keeps its own coordinates, and is neither turned nor scaled.
    ///
    /// Its name and its category are those of its file, and a name that is taken gets a number, as in `mug.2`.
    pub fn add(&mut self, model: &Model) -> Node {
        let rest = &model.asset.scene;
        let materials = rest.materials.iter().map(|material| self.world.add_material(material.clone())).collect();
        let included = Included { asset: model.asset.clone(), transform: DAffine3::IDENTITY, materials, name: None };
        let ((surfaces, lamps), entity) = (included.contents(rest), self.world.spawn(None, DAffine3::IDENTITY));
        self.world.insert(entity, (surfaces, lamps, Centre(rest.centre()), Object { line: None }));
        self.world.label(entity, &model.name, &model.name);
        let known = &mut self.template.sources;
        known.extend(Vec::from_iter(model.sources.iter().filter(|source| !known.contains(source)).cloned()));
        Node(entity)
    }

    /// Adds a lamp. As in a scene file, a scene that has lamps of its own gets no studio unless the options ask for one.
    pub fn add_lamp(&mut self, options: &LampOptions) -> Result<Node, Error> {
        let (light, entity) = (options.resolve()?, self.world.spawn(None, DAffine3::IDENTITY));
        self.world.insert(entity, (Lamps(vec![light]),));
        Ok(Node(entity))
    }

    /// The object that has this name in labels, or else the first that a scene file gave it.
    pub fn find(&self, name: &str) -> Option<Node> {
        let labelled = self.world.all::<Labelled>().find(|(_, own)| *own.0.name == *name).map(|(entity, _)| entity);
        labelled.or_else(|| self.world.all::<Name>().find(|(_, own)| own.0 == name).map(|(entity, _)| entity)).map(Node)
    }

    /// What an object is called in labels. Lamps and groups have no label.
    pub fn label(&self, node: Node) -> Result<Option<NodeLabel>, Error> {
        let label = self.world.get::<Labelled>(self.entity(node)?);
        Ok(label.map(|label| NodeLabel {
            id: label.0.id,
            name: label.0.name.to_string(),
            category: label.0.category.to_string(),
        }))
    }

    /// Gives an object a name that no other has, and a category that others may share. `None` leaves one as it is.
    pub fn set_label(&mut self, node: Node, name: Option<&str>, category: Option<&str>) -> Result<(), Error> {
        let NodeLabel { name: own_name, category: own_category, .. } =
            self.label(node)?.ok_or_else(|| Error::invalid_option("lamps and groups have no labels"))?;
        let name = name.unwrap_or(&own_name);
        if name != own_name && self.world.has_label(name) {
            return Err(Error::invalid_option(format_args!(
                "another object has the name {name:?}; let the two share a category"
            )));
        }
        self.world.label(node.0, name, category.unwrap_or(&own_category));
        Ok(())
    }

    /// Overrides the materials of an object and of all below it, in place of any earlier override. Empty options bring their
    /// own back.
    pub fn set_material(&mut self, node: Node, options: &MaterialOptions) -> Result<(), Error> {
        options.check_ranges()?;
        let family = self.world.family(self.entity(node)?);
        if family.iter().any(|&entity| self.world.has::<Playing>(entity)) {
            return Err(Error::new(
                Code::Unsupported,
                "a model that plays its own animation gets its material in the scene file",
            ));
        }
        let (budget, world) = (self.budget(None), &mut self.world);
        in_pool_within(&budget, || {
            family.into_iter().for_each(|entity| override_materials(world, entity, options));
            world.drop_unused_materials();
            Ok(())
        })
    }

    /// Removes an object, and all below it.
    pub fn remove(&mut self, node: Node) -> Result<(), Error> {
        self.release(node)?;
        self.world.remove(node.0);
        Ok(())
    }

    /// The transform from an object's own space to its parent's, as it is now. These are the rows, for column vectors.
    pub fn pose(&self, node: Node) -> Result<[[f64; 4]; 4], Error> {
        Ok(pose::rows(self.local_transform(self.entity(node)?)))
    }

    /// Puts an object somewhere within its parent. A body starts again from there, and keys go on acting from there.
    pub fn set_pose(&mut self, node: Node, rows: [[f64; 4]; 4]) -> Result<(), Error> {
        let transform =
            pose::affine(&rows).map_err(|rule| Error::invalid_option(format_args!("a pose must be {rule}")))?;
        self.release(node)?;
        self.world.insert(node.0, (Transform(transform),));
        Ok(())
    }

    /// Has an object move with another, or with none. Its pose stays the same, and is now within that parent.
    pub fn set_parent(&mut self, node: Node, parent: Option<Node>) -> Result<(), Error> {
        let parent = parent.map(|parent| self.entity(parent)).transpose()?;
        if parent.is_some_and(|parent| self.world.lineage(parent).any(|above| above == node.0)) {
            return Err(Error::invalid_option("an object cannot be within itself"));
        }
        self.release(node)?;
        self.world.take::<Parent>(node.0);
        parent.into_iter().for_each(|parent| self.world.insert(node.0, (Parent(parent),)));
        self.release(node)
    }

    /// Whether an object is shown, unless one above it is hidden.
    pub fn is_visible(&self, node: Node) -> Result<bool, Error> {
        Ok(!self.world.has::<Hidden>(self.entity(node)?))
    }

    /// Shows or hides an object and all below it. Physics goes on either way.
    pub fn set_visible(&mut self, node: Node, is_visible: bool) -> Result<(), Error> {
        let entity = self.entity(node)?;
        self.world.take::<Hidden>(entity);
        if !is_visible {
            self.world.insert(entity, (Hidden,));
        }
        Ok(())
    }

    /// Makes a rigid body of an object, and of all below it that is no body itself. It may be concave.
    pub fn set_body(&mut self, node: Node, options: &BodyOptions) -> Result<(), Error> {
        let body = options.resolve()?;
        self.release(node)?;
        self.world.insert(node.0, (body,));
        Ok(())
    }

    /// The seconds that have been stepped.
    pub fn time(&self) -> f64 {
        self.now.time
    }

    /// Lets time go on, for keys, animations and physics. Once a simulation has failed, every further step fails too.
    pub fn step(&mut self, seconds: f64) -> Result<(), Error> {
        self.step_until_cancelled(seconds, None)
    }

    /// Like [`Scene::step`], but another thread may make it fail. This is internal, and may change in any release.
    #[doc(hidden)]
    pub fn step_until_cancelled(&mut self, seconds: f64, cancel: Option<&CancelHandle>) -> Result<(), Error> {
        if !(0.0..=stenope_world::MAX_SECONDS).contains(&seconds) {
            return Err(Error::invalid_option(format_args!(
                "a step must be from 0 to {} seconds",
                stenope_world::MAX_SECONDS
            )));
        }
        self.failure.clone().map_or(Ok(()), Err)?;
        let budget = self.budget(cancel);
        let Self { world, simulation, now, .. } = self;
        let stepped = in_pool_within(&budget, || {
            let started =
                simulation.take().map_or_else(|| Ok::<_, Error>(Simulation::new(world, runtime::level()?)?), Ok)?;
            let simulation = simulation.insert(started);
            simulation.add_new_bodies(world);
            *now = simulation.advance(world, now.time + seconds)?;
            Ok(())
        });
        stepped.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// The scene as it is now, to draw or to measure. Later changes leave it alone.
    pub fn snapshot(&mut self) -> Result<Model, Error> {
        // Matter has its shape only once its simulation has started.
        if self.simulation.is_none() && self.world.all::<Matter>().next().is_some() {
            self.step(0.0)?;
        }
        let scene = in_pool_within(&self.budget(None), || Ok(self.world.extract(&self.now, true)?))?;
        let Model { asset, cache, mut settings, sources, limits, .. } = self.template.clone();
        if self.world.all::<Lamps>().any(|(entity, _)| !self.world.has::<Surfaces>(entity)) {
            settings.env.get_or_insert(Environment::NONE);
        }
        let asset = Asset { unit: asset.unit, ..Asset::new(scene, "scene") };
        Ok(Model { cache, ..Model::new(asset, settings, sources, limits) })
    }

    fn budget(&self, cancel: Option<&CancelHandle>) -> stenope_core::budget::Budget {
        budget::start(MemoryBudget::new(self.template.limits.memory), self.template.limits.time, cancel)
    }

    fn entity(&self, Node(entity): Node) -> Result<Entity, Error> {
        if self.world.has::<Transform>(entity) {
            Ok(entity)
        } else {
            Err(Error::new(Code::NoSuchItem, "the object has been removed"))
        }
    }

    fn local_transform(&self, entity: Entity) -> DAffine3 {
        let parent = self.world.get::<Parent>(entity).map(|parent| self.world.placement(parent.0, &self.now));
        parent.unwrap_or_default().inverse() * self.world.placement(entity, &self.now)
    }

    /// Takes the bodies that an object is part of out of the simulation, where they are now. The next step adds them again.
    fn release(&mut self, node: Node) -> Result<(), Error> {
        let entity = self.entity(node)?;
        if self.simulation.is_none() {
            return Ok(());
        }
        let family = self.world.family(entity);
        if family.iter().any(|&entity| self.world.has::<Matter>(entity)) {
            return Err(Error::new(
                Code::Unsupported,
                "soft bodies, fluids, cloth and particles cannot be changed once they have started",
            ));
        }
        let owner = self.world.lineage(node.0).find(|&above| self.world.has::<Body>(above));
        let bodies = Vec::from_iter(family.into_iter().chain(owner).filter(|&entity| self.world.has::<Body>(entity)));
        for &entity in &bodies {
            let transform = self.local_transform(entity);
            if self.now.forget(entity) {
                self.world.insert(entity, (Transform(transform),));
            }
        }
        self.simulation.iter_mut().for_each(|simulation| simulation.forget(&bodies));
        Ok(())
    }
}

fn override_materials(world: &mut World, entity: Entity, options: &MaterialOptions) {
    let Some(own) = world.take::<OwnSurfaces>(entity).map(|own| own.0).or_else(|| world.take::<Surfaces>(entity))
    else {
        return;
    };
    if *options == MaterialOptions::new() {
        return world.insert(entity, (own,));
    }
    let memory = Reservation::default();
    let overridden = |surface: &Surface| Surface {
        mesh: options.color.map_or(surface.mesh.clone(), |color| ready_for_paint(&surface.mesh, color.0, &memory)),
        material: world.add_material(options.apply(&surface.material)),
        ..surface.clone()
    };
    let surfaces = Surfaces(own.0.iter().map(overridden).collect());
    world.insert(entity, (surfaces, OwnSurfaces(own)));
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("world", &self.world).field("time", &self.time()).finish_non_exhaustive()
    }
}
