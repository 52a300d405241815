//! Chooses what to read of a folder: its XML reports, and the files that tell what those leave out.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::junit::{head_of, stamp_in};
use super::report::Findings;
use super::{is_dump, log, read_file};
use crate::error::{Error, Result};
use crate::inputs::format::Format;
use crate::inputs::{Opener, Source, invalid};

/// Its other logs are read only if it has no XML report, since they repeat those.
pub fn read(files: Vec<Source>, opener: &Opener, findings: &mut Findings, problems: &mut Vec<Error>) -> Result<()> {
    let (xml, logs): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.name.to_lowercase().ends_with(".xml"));
    let (mut any_report, mut red, mut green) = (false, FxHashSet::default(), FxHashSet::default());
    for &file in &xml {
        let outcome = match opener.open(file) {
            Ok(opened @ (Format::JUnit | Format::TestNg | Format::OpenTest, _)) => {
                read_file(file, opened, opener, findings)
            }
            Ok(_) => continue,
            Err(error) => Err(error),
        };
        any_report = true;
        if outcome.is_ok() {
            (if findings.has_failures() { &mut red } else { &mut green }).insert(folder_of(file));
        }
        problems.extend(outcome.err().map(|error| file.blame(error)));
    }
    let (newest, has_xml) = (newest_stamps(&xml, &logs, opener), any_report);
    for file in logs {
        let (folder, is_bazel) = (folder_of(file), Path::new(&file.name).ends_with("test.log"));
        let is_wanted = match is_dump(file) {
            true => stamp_in(&file.name).is_none_or(|stamp| newest.get(folder).is_none_or(|newest| newest == stamp)),
            false => !has_xml || is_bazel && !red.contains(folder),
        };
        let read = |(format, text)| match is_bazel && green.contains(folder) {
            true => {
                findings.begin(file);
                log::read(text, findings, log::Bare::Ignored)
            }
            false => read_file(file, (format, text), opener, findings),
        };
        any_report |= is_wanted && opener.open(file).and_then(read).is_ok();
    }
    if any_report { Ok(()) } else { invalid("holds no test report; name a folder such as target/surefire-reports") }
}

fn folder_of(file: &Source) -> &Path {
    Path::new(&file.name).parent().unwrap_or(Path::new(""))
}

/// Of each folder that has a dump, when its last Maven run began. Maven leaves the dumps of earlier runs behind.
fn newest_stamps<'a>(xml: &[&'a Source], logs: &[&'a Source], opener: &Opener) -> FxHashMap<&'a Path, String> {
    let mut newest = FxHashMap::<_, String>::default();
    let stamps = logs.iter().filter_map(|&file| Some((folder_of(file), stamp_in(&file.name)?.to_owned())));
    let dumped = FxHashSet::from_iter(stamps.clone().map(|(folder, _)| folder));
    let beside = xml.iter().filter(|file| dumped.contains(folder_of(file)));
    for (folder, stamp) in beside.map(|&file| (folder_of(file), head_of(file, opener).maven_stamp)).chain(stamps) {
        let known = newest.entry(folder).or_default();
        *known = stamp.max(std::mem::take(known));
    }
    newest
}
