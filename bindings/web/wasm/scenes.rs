//! Scenes that JavaScript changes.

use std::cell::RefCell;

use serde::Deserialize;
use serde_json::{Value, json};
use stenope::{BodyOptions, Error, LampOptions, MaterialOptions, Node, Scene};

use crate::calls::keep_model;
use crate::options::Options;
use crate::store::{self, Id};

/// A scene, and the nodes that JavaScript knows by their places in this list.
struct Held(Scene, Vec<Node>);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Start {
    Up(String),
    Model(Id),
}

impl Start {
    pub(crate) fn keep_scene(self) -> Result<Id, Error> {
        let scene = match self {
            Self::Up(up) => Scene::with_up(up.parse()?),
            Self::Model(id) => Scene::from_model(&store::get(id)),
        };
        Ok(store::keep(RefCell::new(Held(scene, Vec::new()))))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum SceneCall {
    Add(Id),
    AddLamp(Options),
    Find(String),
    Time,
    Step(f64),
    Snapshot,
    Node(usize, NodeCall),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum NodeCall {
    Label,
    Pose,
    Visible,
    SetLabel(Option<String>, Option<String>),
    SetPose([[f64; 4]; 4]),
    SetVisible(bool),
    SetParent(Option<usize>),
    SetMaterial(Options),
    SetBody(Options),
    Remove,
}

impl SceneCall {
    pub(crate) fn answer(self, id: Id) -> Result<Value, Error> {
        let held = store::get::<RefCell<Held>>(id);
        let Held(scene, nodes) = &mut *held.borrow_mut();
        let node = match self {
            Self::Add(model) => Some(scene.add(&store::get(model))),
            Self::AddLamp(options) => Some(scene.add_lamp(&LampOptions::from_text(&options.0)?)?),
            Self::Find(name) => scene.find(&name),
            Self::Time => return Ok(scene.time().into()),
            Self::Step(seconds) => return scene.step(seconds).map(Value::from),
            Self::Snapshot => return scene.snapshot().map(keep_model),
            Self::Node(index, call) => return call.answer(scene, nodes[index], nodes),
        };
        nodes.extend(node);
        Ok(json!(node.map(|_| nodes.len() - 1)))
    }
}

impl NodeCall {
    fn answer(self, scene: &mut Scene, node: Node, nodes: &[Node]) -> Result<Value, Error> {
        Ok(match self {
            Self::Label => json!(scene.label(node)?.map(|label| (label.id, label.name, label.category))),
            Self::Pose => json!(scene.pose(node)?),
            Self::Visible => scene.is_visible(node)?.into(),
            Self::SetLabel(name, category) => scene.set_label(node, name.as_deref(), category.as_deref())?.into(),
            Self::SetPose(pose) => scene.set_pose(node, pose)?.into(),
            Self::SetVisible(is_visible) => scene.set_visible(node, is_visible)?.into(),
            Self::SetParent(parent) => scene.set_parent(node, parent.map(|index| nodes[index]))?.into(),
            Self::SetMaterial(options) => scene.set_material(node, &MaterialOptions::from_text(&options.0)?)?.into(),
            Self::SetBody(options) => scene.set_body(node, &BodyOptions::from_text(&options.0)?)?.into(),
            Self::Remove => scene.remove(node)?.into(),
        })
    }
}
