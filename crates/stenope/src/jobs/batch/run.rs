//! What a run keeps track of as a whole: the record, the common scale and the gallery. It hands out an [`Assignment`] for each
//! job and takes back its [`Findings`], so the jobs themselves can run anywhere.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stenope_core::{Code, Diagnostic, MinMax};

use super::Batch;
use super::plan::Job;
use super::record::{Entry, FILE_NAME, Record};
use super::report::{Findings, Report};
use super::stamp::{Base, normalized};
use crate::error::Error;
use crate::gallery;

/// A run that is killed has to repeat at most this much of its work.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

/// What is done with each model in one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Round {
    /// Its span is measured.
    Measure,
    /// It is drawn, at a common span if there is one.
    Draw(Option<f32>),
}

/// What a job needs to know of the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Assignment {
    pub(super) round: Round,
    /// What the record says of the model, if a record is kept.
    pub(super) entry: Option<Entry>,
}

/// The state of one run of a batch. This is internal, and may change in any release.
pub struct Run {
    batch: Batch,
    base: Base,
    record: Option<Record>,
    damage: Option<Diagnostic>,
    saved_at: Instant,
    round: Option<Round>,
    largest_span: Option<f32>,
    listings: Vec<Option<Value>>,
}

impl Run {
    /// Checks the batch as a whole, and reads its record.
    pub fn new(batch: &Batch) -> Result<Self, Error> {
        let batch = batch.with_gallery()?;
        let (record, damage) = batch.keeps_record().then(|| Record::open(batch.folder())).transpose()?.unzip();
        Ok(Self {
            base: Base::new(batch.folder()),
            record,
            damage: damage.flatten(),
            saved_at: Instant::now(),
            round: None,
            largest_span: None,
            listings: vec![None; batch.jobs.len()],
            batch,
        })
    }

    pub(super) fn batch(&self) -> &Batch {
        &self.batch
    }

    /// Starts the next round over all jobs. Returns false if there is none.
    pub fn next_round(&mut self) -> bool {
        self.round = match self.round {
            None if self.batch.same_scale => Some(Round::Measure),
            None | Some(Round::Measure) => Some(Round::Draw(self.largest_span)),
            Some(Round::Draw(_)) => return false,
        };
        true
    }

    /// Whether users get the reports of this round.
    pub fn is_drawing(&self) -> bool {
        matches!(self.round, Some(Round::Draw(_)))
    }

    pub(super) fn assignments(&self) -> Vec<Assignment> {
        let entry = |record: &Record, job: &Job| {
            self.base.relative(&job.input).and_then(|key| record.models.get(&key).cloned()).unwrap_or_default()
        };
        let round = self.round.unwrap_or(Round::Draw(None));
        self.batch
            .jobs
            .iter()
            .map(|job| Assignment { round, entry: self.record.as_ref().map(|it| entry(it, job)) })
            .collect()
    }

    /// Takes in what the job with this index has found.
    pub fn accept(&mut self, index: usize, Findings { entry, span, listing, .. }: Findings) {
        self.largest_span = self.largest_span.into_iter().chain(span).reduce(MinMax::at_least);
        self.listings[index] = listing;
        if let Some(record) = &mut self.record {
            record.models.extend(self.base.relative(&self.batch.jobs[index].input).zip(entry));
            if self.saved_at.elapsed() > SAVE_INTERVAL {
                // If this fails, so will the last save, which reports it.
                _ = record.save(self.batch.folder());
                self.saved_at = Instant::now();
            }
        }
    }

    /// Saves the record. Unless the run was cut short, it also prunes and writes the gallery. Returns the closing reports.
    pub fn finish(&mut self, is_complete: bool) -> Result<Vec<Report>, Error> {
        let (batch, mut reports) = (&self.batch, Vec::new());
        let closing = |file| Report { file, skipped: true, is_closing: true, ..Report::default() };
        let Some(record) = &mut self.record else { return Ok(reports) };
        if let Some(damage) = self.damage.take() {
            reports.push(closing(batch.folder().join(FILE_NAME)));
            reports[0].warn(&[crate::Diagnostic(damage)]);
        }
        if batch.prune && is_complete {
            let output_folders = Vec::from_iter(batch.outputs.iter().map(|output| normalized(&output.folder)));
            for (model, mut pictures) in record.take_orphans(&self.base, |model| is_gone(model, &batch.inputs)) {
                pictures.retain(|picture| output_folders.iter().any(|folder| picture.starts_with(folder)));
                reports.push(remove(pictures, closing(model)));
            }
        }
        record.save(batch.folder())?;
        if batch.index && is_complete {
            let title = batch.inputs.first().filter(|input| input.is_dir()).map_or(batch.folder(), |input| input);
            gallery::save(batch.folder(), &normalized(title), self.listings.iter().flatten())?;
        }
        let listing = batch.folder().join(gallery::LISTING);
        if !batch.index && listing.exists() {
            let warning = Diagnostic::new(Code::StaleOutput, "index was not given, so the gallery is out of date")
                .with_option("index");
            let mut report = closing(batch.folder().join("index.html"));
            report.warn(&[crate::Diagnostic(warning)]);
            reports.push(report);
        }
        Ok(reports)
    }
}

/// Only the places that this run has looked in count, so that a disk which is not mounted loses no pictures.
fn is_gone(model: &Path, inputs: &[PathBuf]) -> bool {
    let covers = |input: &PathBuf| match normalized(input) {
        folder if folder.is_dir() => model.starts_with(folder),
        file => file.is_file() && file.parent() == model.parent(),
    };
    model.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
        && inputs.iter().any(covers)
}

fn remove(pictures: Vec<PathBuf>, mut report: Report) -> Report {
    for picture in pictures {
        match std::fs::remove_file(&picture) {
            Ok(()) => report.removed.push(picture),
            Err(error) => {
                report.error =
                    Some(Error::new(Code::Io, format_args!("it cannot be removed: {error}")).in_file(&picture))
            }
        }
    }
    report
}
