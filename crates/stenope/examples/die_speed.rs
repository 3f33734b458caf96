//! The time from three angles to the bytes of the classic die's PNG, on one thread.
#![expect(clippy::print_stdout, reason = "it is a program")]

use std::time::Instant;

use stenope::{DiceOptions, Error, Format, Roll};

fn main() -> Result<(), Error> {
    for samples in [1, 4] {
        let time = |seed: u64| {
            let start = Instant::now();
            Roll::new(&DiceOptions::new().seed(seed).samples(samples))?.picture()?.write(Vec::new(), Format::Png)?;
            Ok(start.elapsed())
        };
        let mut times = stenope::with_threads(1, || (0..500).map(time).collect::<Result<Vec<_>, Error>>())??;
        times.sort();
        println!("{samples} samples: {:.2?} (median of {} rolls)", times[times.len() / 2], times.len());
    }
    Ok(())
}
