//! Many models in one run.

mod plan;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use self::plan::{Destination, Job};
use crate::output::{self, FRAME};
use crate::{DatasetOptions, Error, ErrorKind, Format, LoadOptions, Model, RenderOptions, Saved, dataset, machine};

/// Pictures or datasets of many models, on all threads. One bad file never stops the rest.
///
/// ```no_run
/// use stenope::{Batch, RenderOptions};
///
/// let batch = Batch::pictures(["models"], "thumbs/", &RenderOptions::new().size([256, 256]))?;
/// batch.skip_existing(true).run(|report| println!("{}: {:?}", report.input.display(), report.error))?;
/// # Ok::<(), stenope::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    jobs: Vec<Job>,
    load: LoadOptions,
    render: RenderOptions,
    dataset: Option<DatasetOptions>,
    makes_folders: bool,
    skip_existing: bool,
}

/// What became of one input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The model.
    pub input: PathBuf,
    /// The files that were written.
    pub outputs: Vec<PathBuf>,
    /// What was repaired, left out, or not visible.
    pub warnings: Vec<String>,
    /// Why it failed, if it did.
    pub error: Option<Error>,
    /// Whether its output was there already.
    pub skipped: bool,
}

impl Batch {
    /// Plans pictures of model files, and of all the models in folders.
    ///
    /// If `output` is a folder, or ends in a slash, `a/b.stl` becomes `a/b.stl.png` in it. Otherwise it is a path as
    /// for [`Model::save`], in which `{name}` stands for a model's name without its extension.
    pub fn pictures(
        inputs: impl IntoIterator<Item = impl Into<PathBuf>>,
        output: impl AsRef<Path>,
        options: &RenderOptions,
    ) -> Result<Self, Error> {
        let (inputs, output): (Vec<PathBuf>, _) = (inputs.into_iter().map(Into::into).collect(), output.as_ref());
        let makes_folders = Destination::is_folder(output, &inputs);
        let destination = if makes_folders {
            let format = options.format.unwrap_or(if options.moves() { Format::Gif } else { Format::Png });
            let number = if options.moves() && !format.is_movie() { format!(".{FRAME}") } else { String::new() };
            options.for_format(format)?;
            Destination::Folder(output, format!("{number}.{}", format.extension()))
        } else {
            output::format_for(output, options)?;
            Destination::Pattern(output)
        };
        Ok(Self { makes_folders, ..Self::new(plan::jobs(&inputs, &destination)?, options) })
    }

    /// Plans a dataset for each model: that of `a/b.stl` goes in the folder `a/b.stl` under `output`.
    pub fn datasets(
        inputs: impl IntoIterator<Item = impl Into<PathBuf>>,
        output: impl AsRef<Path>,
        options: &RenderOptions,
        dataset: &DatasetOptions,
    ) -> Result<Self, Error> {
        dataset::check(options, dataset)?;
        let inputs: Vec<PathBuf> = inputs.into_iter().map(Into::into).collect();
        let jobs = plan::jobs(&inputs, &Destination::Folder(output.as_ref(), String::new()))?;
        Ok(Self { dataset: Some(dataset.clone()), ..Self::new(jobs, options) })
    }

    fn new(jobs: Vec<Job>, options: &RenderOptions) -> Self {
        Self {
            jobs,
            load: LoadOptions::new(),
            render: options.clone(),
            dataset: None,
            makes_folders: false,
            skip_existing: false,
        }
    }

    /// Sets how the models are read.
    #[must_use]
    pub fn load_options(self, load: &LoadOptions) -> Self {
        Self { load: load.clone(), ..self }
    }

    /// Leaves out the models whose output is complete, so that a run resumes.
    #[must_use]
    pub fn skip_existing(self, skip_existing: bool) -> Self {
        Self { skip_existing, ..self }
    }

    /// How many reports a run gives.
    pub fn count(&self) -> usize {
        self.jobs.len()
    }

    /// Does the work, and reports on each input in order.
    pub fn run(&self, mut report: impl FnMut(Report) + Send) -> Result<(), Error> {
        machine::in_pool(|| {
            let mut start = 0;
            while start < self.jobs.len() {
                // Looking only so far ahead gets a library's first pictures out at once.
                let small = self.jobs[start..].iter().take(4096).take_while(|job| is_small(&job.input)).count();
                if small > 1 {
                    self.run_side_by_side(&self.jobs[start..][..small], &mut report);
                } else {
                    report(self.attempt(&self.jobs[start]));
                }
                start += small.max(1);
            }
            Ok(())
        })
    }

    /// Each thread takes one job at a time. A parallel iterator would let a thread that waits start on another.
    fn run_side_by_side(&self, jobs: &[Job], report: &mut (impl FnMut(Report) + Send)) {
        let (next, waiting) = (AtomicUsize::new(0), Mutex::new((0, BTreeMap::new(), report)));
        rayon::broadcast(|_| {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(outcome) = jobs.get(index).map(|job| self.attempt(job)) else { return };
                let Ok(mut waiting) = waiting.lock() else { return };
                let (due, early, report) = &mut *waiting;
                early.insert(index, outcome);
                while let Some(outcome) = early.remove(due) {
                    report(outcome);
                    *due += 1;
                }
            }
        });
    }

    fn attempt(&self, job: &Job) -> Report {
        let mut report = Report { input: job.input.clone(), ..Report::default() };
        let bug = |_| Err(Error::new(ErrorKind::Unsupported, "Stenope failed on it; this is a bug"));
        report.error = catch_unwind(AssertUnwindSafe(|| self.work(job, &mut report))).unwrap_or_else(bug).err();
        report
    }

    fn work(&self, job: &Job, report: &mut Report) -> Result<(), Error> {
        let output = job.output.as_ref().map_err(Error::clone)?;
        let last = if self.dataset.is_some() { output.join(dataset::INDEX) } else { output::numbered(output, 0) };
        report.skipped = self.skip_existing && last.is_file();
        if report.skipped {
            return Ok(());
        }
        let model = Model::open_with(&job.input, &self.load)?;
        report.warnings = model.warnings().to_vec();
        if let Some(folder) = output.parent().filter(|_| self.makes_folders) {
            std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
        }
        let Saved { outputs, warnings } = match &self.dataset {
            Some(dataset) => model.save_dataset(output, &self.render, dataset),
            None => model.save(output, &self.render),
        }?;
        report.outputs = outputs;
        report.warnings.extend(warnings);
        Ok(())
    }
}

/// Whether it may share the machine. A larger one gets all threads to itself, which bounds the memory.
fn is_small(model: &Path) -> bool {
    const PLAIN: u64 = 32 << 20;
    /// Compressed meshes and textures grow about tenfold.
    const PACKED: u64 = 4 << 20;
    let extension = model.extension().unwrap_or_default().to_ascii_lowercase();
    let limit = if extension == "glb" || extension == "3mf" { PACKED } else { PLAIN };
    !model.metadata().is_ok_and(|metadata| metadata.len() > limit)
}
