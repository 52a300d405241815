//! Prints each measure as a Markdown row as soon as it is known.

use std::time::Duration;

/// What a measure must not pass, and what it aims for.
pub type Bounds = (f64, f64);

pub struct Table {
    misses: usize,
}

impl Table {
    pub fn begin() -> Self {
        println!("| Measure | Measured | Ratio | Bound | Aim | Result |\n|---|---|---|---|---|---|");
        Self { misses: 0 }
    }

    pub fn times(&mut self, measure: &str, ours: Duration, theirs: Duration, bounds: Bounds) {
        self.ratio(measure, &format!("{ours:.2?} / {theirs:.2?}"), ours.div_duration_f64(theirs), bounds);
    }

    pub fn ratio(&mut self, measure: &str, measured: &str, ratio: f64, (bound, aim): Bounds) {
        let result = self.judge(ratio, (bound, aim));
        let bound = if bound.is_finite() { bound.to_string() } else { String::new() };
        println!("| {measure} | {measured} | {ratio:.3} | {bound} | {aim} | {result} |");
    }

    pub fn mebibytes(&mut self, measure: &str, used: f64, (bound, aim): Bounds) {
        let result = self.judge(used, (bound, aim));
        println!("| {measure} | {used:.0} MiB | | {bound} MiB | {aim} MiB | {result} |");
    }

    /// A check that would have ended the run had it failed.
    pub fn fact(&self, measure: &str, seen: &str) {
        println!("| {measure} | {seen} | | | | held |");
    }

    pub fn all_held(&self) -> bool {
        self.misses == 0
    }

    fn judge(&mut self, value: f64, (bound, aim): Bounds) -> &'static str {
        if value <= aim {
            "aim met"
        } else if bound.is_infinite() {
            "aim missed"
        } else if value <= bound {
            "bound met"
        } else {
            self.misses += 1;
            "**missed**"
        }
    }
}

pub fn percentile(mut samples: Vec<Duration>, percent: usize) -> Duration {
    samples.sort_unstable();
    samples[(samples.len() * percent).div_ceil(100) - 1]
}

pub fn median(samples: Vec<Duration>) -> Duration {
    percentile(samples, 50)
}
