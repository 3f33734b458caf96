//! Following a path-traced picture from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// The steps in which a share is kept.
const WHOLE: f64 = 1e9;

/// Tells how far path tracing has got, and can stop it. Give a clone to [`RenderOptions::progress`](crate::RenderOptions::progress).
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    /// Zero while nothing is traced.
    steps: AtomicU32,
    is_stopped: AtomicBool,
}

impl Progress {
    /// One that has not been stopped.
    pub fn new() -> Self {
        Self::default()
    }

    /// The share of the work that is done, from 0 to 1. `None` while no paths are being traced.
    pub fn share(&self) -> Option<f64> {
        self.0.steps.load(Relaxed).checked_sub(1).map(|steps| f64::from(steps) / WHOLE)
    }

    /// Ends the tracing soon. [`Model::render`](crate::Model::render) then gives the picture so far, with a warning.
    /// [`Model::save`](crate::Model::save) writes it as `NAME.partial.png`, and fails with
    /// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    pub fn stop(&self) {
        self.0.is_stopped.store(true, Relaxed);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.0.is_stopped.load(Relaxed)
    }

    pub(crate) fn set(&self, share: Option<f64>) {
        self.0.steps.store(share.map_or(0, |share| (share * WHOLE) as u32 + 1), Relaxed);
    }
}

/// It equals only its clones.
impl PartialEq for Progress {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
