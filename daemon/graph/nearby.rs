//! Which tests say most about some code.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::index::Snapshot;

/// A test is near if it names the covered files' classes, above all those that few other tests name. All are paths.
pub fn nearest_tests(snapshot: &Snapshot, covered: &[String], mut tests: Vec<String>) -> Result<Vec<String>> {
    let mut nearness: FxHashMap<_, _> =
        tests.iter().filter_map(|it| Some((snapshot.file_at(it)?.path(), 0.0))).collect();
    for name in covered.iter().filter_map(|path| Some(snapshot.file_at(path)?.stem())) {
        let mut naming = snapshot.files_mentioning(&[name])?;
        naming.retain(|test| nearness.contains_key(test.path()));
        for test in &naming {
            let is_named_after = f64::from(u8::from(test.stem().contains(name)));
            *nearness.entry(test.path()).or_default() += 1.0 / naming.len() as f64 + is_named_after;
        }
    }
    tests.retain(|test| nearness.get(test.as_str()).is_some_and(|&nearness| nearness > 0.0));
    tests.sort_by(|a, b| nearness[b.as_str()].total_cmp(&nearness[a.as_str()]));
    Ok(tests)
}
