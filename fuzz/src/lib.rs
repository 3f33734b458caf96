//! What the fuzz targets share.
//!
//! An input is a model, then any number of other files, each after a line `=== NAME`.

use std::io::{Cursor, Write};
use std::path::Path;

use libfuzzer_sys::Corpus;
use memchr::memmem;
use stenope_import::{Error, Files, Format, Limits};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Small, so that memory or time beyond them shows as a fault.
const LIMITS: Limits = Limits { primitives: 100_000, memory: 16 << 20 };

/// Call once, before the first input.
pub fn prepare() {
    // libFuzzer's hook would also abort on a codec's panic that the reader catches. Any other still aborts.
    drop(std::panic::take_hook());
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

/// Reads an input as a model among its files.
pub fn read(input: &[u8], format: Format) -> Corpus {
    let (model, others) = split(input);
    check(model.to_vec(), &others, format)
}

/// Reads an input's named files as a 3MF archive. Mutations of a real one would die in its checksums.
pub fn read_zipped(input: &[u8]) -> Corpus {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in split(input).1.0 {
        if archive.start_file(String::from_utf8_lossy(name), options).is_err() {
            return Corpus::Reject;
        }
        archive.write_all(content).unwrap();
    }
    check(archive.finish().unwrap().into_inner(), &Named(Vec::new()), Format::ThreeMf)
}

fn check(bytes: Vec<u8>, files: &Named, format: Format) -> Corpus {
    match stenope_import::read(bytes, Some(format.name()), files, LIMITS) {
        Ok(model) if model.format != format.name() => return Corpus::Reject,
        Ok(model) => {
            assert!(model.scene.bounds().into_iter().flatten().all(|corner| corner.is_finite()));
            if let Some(rig) = &model.rig {
                rig.animations
                    .iter()
                    .take(2)
                    .for_each(|animation| drop(rig.pose(animation, animation.duration() / 3.0)));
            }
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
    Corpus::Keep
}

/// Names and contents.
struct Named<'a>(Vec<(&'a [u8], &'a [u8])>);

fn split(input: &[u8]) -> (&[u8], Named<'_>) {
    const MARK: &[u8] = b"\n=== ";
    let (mut rest, mut files) = (input, Vec::new());
    while let Some(mark) = memmem::rfind(rest, MARK) {
        let mut lines = rest[mark + MARK.len()..].splitn(2, |&byte| byte == b'\n');
        files.extend(lines.next().zip(lines.next()));
        rest = &rest[..mark];
    }
    (rest, Named(files))
}

impl Files for Named<'_> {
    fn read(&self, name: &Path, reserve: &dyn Fn(u64) -> Result<(), Error>) -> Result<Vec<u8>, Error> {
        let found = self.0.iter().find(|(other, _)| *other == name.as_os_str().as_encoded_bytes());
        let (_, content) = found.ok_or_else(|| Error::Io("there is no such file".into()))?;
        reserve(content.len() as u64).map(|()| content.to_vec())
    }
}
