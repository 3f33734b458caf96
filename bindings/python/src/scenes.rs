//! Scenes that Python changes.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use stenope::{BodyOptions, CancelHandle, LampOptions, MaterialOptions};

use crate::call::{interruptible, unlocked};
use crate::models::Model;
use crate::{Matrix, Options};

#[pyclass(frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Node(stenope::Node);

#[pyclass(frozen)]
pub(crate) struct Scene(Mutex<stenope::Scene>);

impl Scene {
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut stenope::Scene) -> Result<T, stenope::Error> + Send,
    ) -> PyResult<T> {
        unlocked(py, || work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python, up: &str) -> PyResult<Self> {
        unlocked(py, || Ok(Self(stenope::Scene::with_up(up.parse()?).into())))
    }

    #[staticmethod]
    fn from_model(model: &Model) -> Self {
        Self(stenope::Scene::from_model(&model.0).into())
    }

    fn add(&self, py: Python, model: &Model) -> PyResult<Node> {
        self.with(py, |scene| Ok(Node(scene.add(&model.0))))
    }

    fn add_lamp(&self, py: Python, options: Options) -> PyResult<Node> {
        self.with(py, |scene| scene.add_lamp(&LampOptions::from_text(&options)?).map(Node))
    }

    fn find(&self, py: Python, name: &str) -> PyResult<Option<Node>> {
        self.with(py, |scene| Ok(scene.find(name).map(Node)))
    }

    fn has(&self, py: Python, node: &Node) -> PyResult<bool> {
        self.with(py, |scene| Ok(scene.label(node.0).is_ok()))
    }

    fn label(&self, py: Python, node: &Node) -> PyResult<Option<(u32, String, String)>> {
        self.with(py, |scene| Ok(scene.label(node.0)?.map(|label| (label.id, label.name, label.category))))
    }

    fn set_label(&self, py: Python, node: &Node, name: Option<&str>, category: Option<&str>) -> PyResult<()> {
        self.with(py, |scene| scene.set_label(node.0, name, category))
    }

    fn pose(&self, py: Python, node: &Node) -> PyResult<Matrix> {
        self.with(py, |scene| scene.pose(node.0))
    }

    fn set_pose(&self, py: Python, node: &Node, pose: Matrix) -> PyResult<()> {
        self.with(py, |scene| scene.set_pose(node.0, pose))
    }

    fn set_parent(&self, py: Python, node: &Node, parent: Option<&Node>) -> PyResult<()> {
        self.with(py, |scene| scene.set_parent(node.0, parent.map(|parent| parent.0)))
    }

    fn is_visible(&self, py: Python, node: &Node) -> PyResult<bool> {
        self.with(py, |scene| scene.is_visible(node.0))
    }

    fn set_visible(&self, py: Python, node: &Node, is_visible: bool) -> PyResult<()> {
        self.with(py, |scene| scene.set_visible(node.0, is_visible))
    }

    fn set_material(&self, py: Python, node: &Node, options: Options) -> PyResult<()> {
        self.with(py, |scene| scene.set_material(node.0, &MaterialOptions::from_text(&options)?))
    }

    fn set_body(&self, py: Python, node: &Node, options: Options) -> PyResult<()> {
        self.with(py, |scene| scene.set_body(node.0, &BodyOptions::from_text(&options)?))
    }

    fn remove(&self, py: Python, node: &Node) -> PyResult<()> {
        self.with(py, |scene| scene.remove(node.0))
    }

    fn time(&self, py: Python) -> PyResult<f64> {
        self.with(py, |scene| Ok(scene.time()))
    }

    fn step(&self, py: Python, seconds: f64, threads: Option<usize>) -> PyResult<()> {
        let handle = CancelHandle::new();
        let step =
            || self.0.lock().unwrap_or_else(PoisonError::into_inner).step_until_cancelled(seconds, Some(&handle));
        interruptible(py, &handle, threads, step)
    }

    fn snapshot(&self, py: Python) -> PyResult<Model> {
        self.with(py, |scene| scene.snapshot().map(Model))
    }
}
