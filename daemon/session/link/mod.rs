//! Links the names and paths in the inputs to a snapshot's code.

mod causes;
mod coverage;
mod deaths;
mod failures;
mod frames;
mod hunks;
mod merge;
mod paths;
mod renamed;
mod test_method;
mod unindexed;

pub use coverage::{coverage, is_run_of, pin};
pub use failures::failures;
pub use hunks::differences;

/// How many leading folders two paths share. Of twins in several modules, the nearest is meant.
fn nearness(path: &str, other: &str) -> usize {
    path.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count()
}
