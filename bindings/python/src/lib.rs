//! What the Python package calls. Options arrive as the command line spells them, and records leave as JSON.

mod batch;
mod pictures;

use std::ffi::OsString;

use pyo3::prelude::*;
use stenope::OptionInfo;

pyo3::create_exception!(stenope, Error, pyo3::exceptions::PyException, "A failure. Its `kind` tells what sort.");

type Options = Vec<(String, String)>;

/// Runs `work` while other Python threads go on.
fn unlocked<T: Send>(py: Python, work: impl FnOnce() -> Result<T, stenope::Error> + Send) -> PyResult<T> {
    py.detach(work).or_else(|error| {
        let raised = Error::new_err(error.to_string());
        raised.value(py).setattr("kind", format!("{:?}", error.kind()))?;
        Err(raised)
    })
}

/// The names in each table of options.
#[pyfunction]
fn option_names() -> [Vec<&'static str>; 3] {
    let names = |all: &[OptionInfo]| all.iter().map(|option| option.name).collect();
    [stenope::LoadOptions::ALL, stenope::DatasetOptions::ALL, stenope::CanvasOptions::ALL].map(names)
}

#[pyfunction]
fn run(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| stenope_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("Error", module.py().get_type::<Error>())?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<batch::Batch>()?;
    module.add_class::<pictures::Drawing>()?;
    module.add_class::<pictures::Model>()?;
    module.add_class::<pictures::Picture>()?;
    module.add_class::<pictures::Roll>()?;
    module.add_function(wrap_pyfunction!(option_names, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
