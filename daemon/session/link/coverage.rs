//! Gives each recorded line to the innermost method around it.

use std::collections::{BTreeMap, BTreeSet};

use autofl::coverage::Kind;
use autofl::text::some_of;
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths;
use super::test_method::find_class;
use crate::index::{File, FileId, Member, MemberId, Snapshot};
use crate::inputs::coverage::{Counts, FailingTest, RecordedFile, Recording};
use crate::inputs::failures::TestName;
use crate::session::{Coverage, Failure, LineCoverage, MemberCoverage};

/// None, with a warning, if the recording says nothing about these failures in this repository.
pub fn coverage(
    snapshot: &Snapshot,
    recording: &Recording,
    failures: &[Failure],
    warnings: &mut Vec<String>,
) -> Option<Coverage> {
    let failed_in =
        failures.iter().filter_map(|failure| failure.test.map(|test| test.file).or(failure.top_frame()?.file));
    let files = Files::find(snapshot, recording, failed_in.map(|file| snapshot.file(file).path()), warnings);
    let tests = relevant_tests(recording, failures, warnings);
    let by_failure = failures.iter().map(|failure| files.run_by(failure, &tests)).collect();
    let mut coverage = Coverage { by_failure, ..files.summary(recording, tests.len()) };
    for (file, lines) in files.lines(recording, &tests) {
        files.add_members(snapshot.file(file), &lines, &mut coverage);
    }
    if coverage.members.is_empty() && !failures.is_empty() {
        warnings
            .push("the coverage has no method of this repository that a failing test ran, so it is not used".into());
    }
    (!coverage.members.is_empty()).then_some(coverage)
}

/// Readies a recording for storage: each file gets its path in the repository and, if it has none, today's hash.
pub fn pin(snapshot: &Snapshot, recording: &mut Recording, warnings: &mut Vec<String>) -> Coverage {
    let classes = recording.failing.iter().filter_map(|test| find_class(snapshot, &TestName::new(&test.class, ""), ""));
    let files = Files::find(snapshot, recording, classes.map(|class| class.file.path()), warnings);
    for (recorded, file) in recording.files.iter_mut().zip(&files.found) {
        if let Some(file) = file {
            recorded.path = file.path().into();
            recorded.hash.get_or_insert_with(|| hash_of(*file));
        }
    }
    files.summary(recording, recording.failing.len())
}

/// Whether a recorded test is a run of the failure's method. A failure of a whole class takes any of its tests.
pub fn is_run_of(test: &FailingTest, failure: &Failure) -> bool {
    failure.class.as_ref() == Some(&test.class)
        && (test.method == failure.method || test.method.is_none() || failure.method.is_none())
}

/// The recorded tests that are the session's failures. Other failing tests have other causes.
fn relevant_tests<'a>(
    recording: &'a Recording,
    failures: &[Failure],
    warnings: &mut Vec<String>,
) -> Vec<&'a FailingTest> {
    let is_relevant = |test: &&FailingTest| failures.iter().any(|failure| is_run_of(test, failure));
    let relevant: Vec<_> = recording.failing.iter().filter(is_relevant).collect();
    if !relevant.is_empty() {
        return relevant;
    }
    if recording.failing.iter().any(|test| !test.class.is_empty())
        && failures.iter().any(|failure| failure.class.is_some())
    {
        warnings
            .push("the failing tests in the coverage are not those in the reports; it may be from another run".into());
    }
    recording.failing.iter().collect()
}

fn hash_of(file: File) -> String {
    format!("{:016x}", file.hash())
}

/// The repository's file for each of a recording's.
struct Files<'a> {
    found: Vec<Option<File<'a>>>,
    /// Their line numbers no longer hold, so all their methods count as run.
    changed: BTreeSet<&'a str>,
}

impl<'a> Files<'a> {
    fn find(
        snapshot: &'a Snapshot,
        recording: &Recording,
        near: impl Iterator<Item = &'a str>,
        warnings: &mut Vec<String>,
    ) -> Self {
        const MOST_HINTS: usize = 20;
        let near: Vec<_> = near.collect::<BTreeSet<_>>().into_iter().take(MOST_HINTS).collect();
        let mut files = Self { found: Vec::new(), changed: BTreeSet::new() };
        let (mut missing, mut ambiguous) = (Vec::new(), Vec::new());
        for RecordedFile { path, hash, .. } in &recording.files {
            let (file, is_ambiguous) = paths::find(snapshot, path, &near).unzip();
            missing.extend(file.is_none().then_some(path.as_str()));
            ambiguous.extend(file.filter(|_| is_ambiguous == Some(true)).map(File::path));
            let changed = file.filter(|&file| hash.as_ref().is_some_and(|hash| *hash != hash_of(file)));
            files.changed.extend(changed.map(File::path));
            files.found.push(file);
        }
        let changed = files.changed.iter().copied().collect();
        for (paths, trouble) in [
            (changed, "has source that changed since it was recorded, so run the tests again for exact lines in"),
            (ambiguous, "has paths that fit files in several modules, and was applied to"),
            (missing, "names files that are not indexed sources of this repository:"),
        ] {
            warnings.extend((!paths.is_empty()).then(|| format!("the coverage {trouble} {}", some_of(paths))));
        }
        files
    }

    /// The coverage without its members. `failing` is how many of the recording's failing tests count.
    fn summary(&self, recording: &Recording, failing: usize) -> Coverage {
        Coverage {
            kind: recording.kind,
            failing_tests: recording.counted.failing.saturating_add(failing as u32),
            passing_tests: recording.counted.passing,
            files: self.found.iter().flatten().map(|file| file.id).collect::<FxHashSet<_>>().len() as u32,
            changed_files: self.changed.iter().map(|&path| path.into()).collect(),
            ..Coverage::default()
        }
    }

    /// Each line's counts, in the files where a failing test may have run something.
    fn lines(&self, recording: &Recording, tests: &[&FailingTest]) -> FxHashMap<FileId, BTreeMap<u32, Counts>> {
        let mut by_file = FxHashMap::<FileId, BTreeMap<u32, Counts>>::default();
        for &(file, line) in tests.iter().flat_map(|test| &test.lines) {
            if let Some(file) = self.found[file as usize] {
                by_file.entry(file.id).or_default().entry(line).or_default().add(Counts { failing: 1, passing: 0 });
            }
        }
        let is_aggregate = recording.kind == Kind::Aggregate;
        let recorded =
            || recording.files.iter().zip(&self.found).filter_map(|(recorded, &file)| Some((recorded, file?.id)));
        let may_have_run = |file: &RecordedFile| is_aggregate || file.lines.values().any(|counts| counts.failing > 0);
        recorded().filter(|(it, _)| may_have_run(it)).for_each(|(_, file)| _ = by_file.entry(file).or_default());
        for (recorded, file) in recorded() {
            let Some(lines) = by_file.get_mut(&file) else { continue };
            let counted = recorded.lines.iter().filter(|(_, counts)| is_aggregate || **counts != Counts::default());
            counted.for_each(|(&line, &counts)| lines.entry(line).or_default().add(counts));
        }
        by_file
    }

    fn add_members(&self, file: File, lines: &BTreeMap<u32, Counts>, coverage: &mut Coverage) {
        let mut members = FxHashMap::<MemberId, MemberCoverage>::default();
        if self.changed.contains(file.path()) {
            let most = lines.values().copied().reduce(Counts::max);
            let coarse = most.map(|Counts { failing, passing }| MemberCoverage { failing, passing, lines: Vec::new() });
            members.extend(methods_of(file).filter_map(|member| Some((member.id, coarse.clone()?))));
        } else {
            for (&line, &Counts { failing, passing }) in lines {
                let Some(member) = file.member_at(line) else { continue };
                // Every test that enters a method runs its first line, so the busiest line counts them all.
                let member = members.entry(member.id).or_default();
                (member.failing, member.passing) = (member.failing.max(failing), member.passing.max(passing));
                member.lines.push(LineCoverage { line, failing, passing });
            }
        }
        members.retain(|_, member| member.failing > 0 || coverage.kind == Kind::Aggregate);
        coverage.members.extend(members);
    }

    /// The members that the failure's own test ran: that invocation if it is recorded, else all of its method's.
    fn run_by(&self, failure: &Failure, tests: &[&FailingTest]) -> Option<FxHashSet<MemberId>> {
        let mut runs: Vec<_> = tests.iter().filter(|test| is_run_of(test, failure)).collect();
        if runs.iter().any(|test| test.name == failure.reported_as) {
            runs.retain(|test| test.name == failure.reported_as);
        }
        let mut members = FxHashSet::default();
        for lines in runs.iter().flat_map(|test| test.lines.chunk_by(|a, b| a.0 == b.0)) {
            match self.found[lines[0].0 as usize] {
                Some(file) if self.changed.contains(file.path()) => {
                    members.extend(methods_of(file).map(|member| member.id))
                }
                Some(file) => members.extend(lines.iter().filter_map(|&(_, line)| Some(file.member_at(line)?.id))),
                None => {}
            }
        }
        (!runs.is_empty()).then_some(members)
    }
}

fn methods_of<'a>(file: File<'a>) -> impl Iterator<Item = Member<'a>> {
    file.members().filter(|member| member.is_code() && member.has_body())
}
