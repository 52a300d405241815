//! Failures with no test, as a build's log tells of them: errors of a compiler, checks, and any other step.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use autofl::secrets::masked;
use autofl::text::{decoding, first_chars, pattern};
use autofl::v1::{self, FailureKind};
use regex::Regex;

use super::compiler::{self, compile_errors};
use super::tool::LogRules;
use super::tools::tools;
use super::{findings, outages};
use crate::proof::{CompileError, Nature, Step};
use crate::terminal::plain;

/// Parts of the names of steps that hold code to a rule.
const RULES: &str = r"(?i)enforce|checkstyle|spotless|pmd|cpd|spotbugs|findbugs|ktlint|detekt|javaformat|formatter|fmt|license|\brat\b|forbidden|animal-?sniffer|japicmp|revapi|modernizer|sortpom|:analyze|lint";
const COVERAGE: &str = r"(?i)(?:jacoco|kover|cobertura).*(?:check|verif)";
const COMPILERS: &str = r"(?i)compil|kapt|\bksp|^Building ";
/// Error Prone is a check that runs inside the compiler.
const IN_THE_COMPILER: &str = r"(?:error: |\] )\[[A-Z][a-z]+\w*\] ";
const LINES_AFTER_A_SIGN: usize = 60;
const LONGEST_LINE: u64 = 16 << 10;
const MOST_KEPT: usize = 4 << 20;
const MOST_CAUSES: usize = 20;
const MOST_PLACES: usize = 20;
const LONGEST_MESSAGE: usize = 4000;

#[derive(Clone)]
pub struct Breakage {
    pub kind: FailureKind,
    pub step: Step,
    pub message: String,
    /// The compiler's errors that have this one cause, or the lines that a check names.
    pub errors: Vec<CompileError>,
}

/// The stretches of a log that may tell of a failed step, without colours or a CI system's times. It keeps 4 MiB at most.
pub fn telling_parts(log: impl Read) -> io::Result<String> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? "));
    let rules = all_rules();
    let own = rules.iter().flat_map(|it| [Some(it.failed_step), it.compile_error]).flatten().chain(compiler::HEADS);
    let own = own.chain(findings::LINES);
    let unnamed = |words: &str| pattern(r"\(\?<\w+>").replace_all(words.trim_start_matches('^'), "(").into_owned();
    let signs = pattern(&Vec::from_iter(own.map(unnamed).chain(outages::patterns())).join("|"));
    let hint = pattern(r"(?i-u)error|warn|fail|e: |wrong|not |killed|space|memory|in use|quota|exit |daemon");

    let mut log = BufReader::with_capacity(1 << 16, log);
    let sample = log.fill_buf()?.to_vec();
    let (mut text, mut kept, mut room) = (BufReader::new(decoding(&sample, log)), String::new(), 0);
    let mut line = Vec::new();
    while (&mut text).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        let raw = String::from_utf8_lossy(&line);
        if room > 0 || hint.is_match(&raw) {
            let clean = plain(raw.trim_end());
            let clean = TIME.replace(&clean, "");
            room = if signs.is_match(&clean) { LINES_AFTER_A_SIGN } else { room.max(1) - 1 };
            kept.extend([&*clean, "\n"].into_iter().filter(|_| room > 0));
        }
        // The tool sums up at the end.
        if kept.len() > MOST_KEPT {
            kept.drain(kept.ceil_char_boundary(MOST_KEPT / 4)..kept.ceil_char_boundary(MOST_KEPT / 2));
        }
        line.clear();
    }
    Ok(kept)
}

/// Relative paths begin in `folder`. A log of another machine has other paths, whose ends are looked for in `repo`.
pub fn read(log: &str, repo: &Path, folder: &Path) -> Vec<Breakage> {
    let rules = all_rules();
    let wordings: Vec<_> = rules.iter().filter_map(|it| it.compile_error).collect();
    let mut errors = compile_errors(log, &wordings, repo, folder);
    errors.iter_mut().for_each(|error| relocate(error, repo));
    let mut failed = Vec::from_iter(rules.iter().flat_map(|rules| failed_steps(log, rules)));
    // A step of any name may run a compiler, and quote its command.
    for (step, message, _) in failed.iter_mut().filter(|(step, _, of_tests)| step.nature == Nature::Other && !of_tests)
    {
        if !errors.is_empty() && pattern(r"['/ ](?:javac|kotlinc) -").is_match(message) {
            step.nature = Nature::Compile;
        }
    }
    // A compiler that runs by itself names no step.
    if failed.is_empty() && !errors.is_empty() && pattern(r"(?m)^(\[INFO\] )?\d+ errors? ?$|^e: ").is_match(log) {
        failed.push((Step { nature: Nature::Compile, name: String::new(), targets: Vec::new() }, String::new(), false));
    }
    let (compilations, others): (Vec<_>, Vec<_>) =
        failed.into_iter().partition(|(step, ..)| step.nature == Nature::Compile && !errors.is_empty());
    let mut all = Vec::new();
    if let Some((first, ..)) = compilations.first() {
        let targets = BTreeSet::from_iter(compilations.iter().flat_map(|(step, ..)| step.targets.clone()));
        let step = Step { targets: Vec::from_iter(targets), ..first.clone() };
        all.extend(
            by_cause(std::mem::take(&mut errors)).into_iter().take(MOST_CAUSES).map(|errors| of_errors(&step, errors)),
        );
    }
    for (step, message, is_of_tests) in others.into_iter().take(MOST_CAUSES) {
        if !is_of_tests || outages::find(&message, "").is_some_and(|(outage, _)| outage.what == outages::DOWNLOAD) {
            let nature = if step.nature == Nature::Compile { Nature::Other } else { step.nature };
            let kind = if nature == Nature::Other { FailureKind::Build } else { FailureKind::Check };
            let mut named = Vec::from_iter(errors.iter().take(MOST_PLACES).cloned());
            named.extend(findings::in_log(log).into_iter().filter(|_| nature == Nature::Rule));
            named.extend(findings::in_message(&message));
            named.iter_mut().for_each(|error| relocate(error, repo));
            findings::add_modules(&mut named, repo, &step.targets);
            named.retain(|error| repo.join(&error.path).is_file());
            let lines = named.iter().map(|error| &error.text).filter(|text| !message.contains(*text));
            let message = lines.fold(message.clone(), |all, line| all + "\n" + line);
            let message =
                first_chars(masked(&message).trim_end(), LONGEST_MESSAGE).replace(&format!("{}/", repo.display()), "");
            all.push(Breakage { kind, step: Step { nature, ..step }, message, errors: named });
        }
    }
    all
}

pub fn has_red_tests(log: &str) -> bool {
    all_rules().iter().flat_map(|rules| failed_steps(log, rules)).any(|(.., of_tests)| of_tests)
}

/// A log does not say which tool wrote it.
fn all_rules() -> Vec<LogRules> {
    tools().iter().flat_map(|tool| tool.log_rules()).collect()
}

/// Each with the tool's words on it, and whether it only ran tests.
fn failed_steps(log: &str, rules: &LogRules) -> Vec<(Step, String, bool)> {
    let [head, end, of_tests] = [rules.failed_step, rules.end_of_step, rules.test_step].map(pattern);
    let natures = [(COVERAGE, Nature::Coverage), (RULES, Nature::Rule), (COMPILERS, Nature::Compile)]
        .map(|it| (pattern(it.0), it.1));
    let (lines, mut steps) = (Vec::from_iter(log.lines()), Vec::<(Step, String, bool)>::new());
    for (at, found) in lines.iter().enumerate().filter_map(|(at, line)| Some((at, head.captures(line)?))).take(1000) {
        let rest =
            lines[at + 1..].iter().take(LINES_AFTER_A_SIGN).take_while(|it| !end.is_match(it) && !head.is_match(it));
        let said = [&lines[at][found.get(0).map_or(0, |it| it.end())..]].into_iter().chain(rest.copied());
        let said = Vec::from_iter(said.map(|line| {
            line.trim_start_matches("[ERROR] ").trim_start_matches("[ERROR]").trim_end_matches("-> [Help 1]").trim_end()
        }));
        let message = said.join("\n").trim().to_owned();
        let (name, target) = (rules.name_step)(&found, &message);
        let nature = natures.iter().find(|(words, _)| words.is_match(&name)).map_or(Nature::Other, |it| it.1);
        let is_of_tests = of_tests.is_match(&format!("{name}\n{message}"));
        let step = Step { nature, name, targets: Vec::from_iter(target) };
        if steps.iter().all(|(known, ..)| *known != step) {
            steps.push((step, message, is_of_tests));
        }
    }
    steps
}

fn relocate(error: &mut CompileError, repo: &Path) {
    let mut ends = error.path.match_indices('/').map(|(at, _)| &error.path[at + 1..]);
    if let Some(own) = ends.find(|end| Path::new(&error.path).is_absolute() && repo.join(end).is_file()) {
        error.text = error.text.replace(&error.path, own);
        error.path = own.into();
    }
}

/// The largest first. Errors share a cause if they miss the same name, the same package, or many members of one class.
fn by_cause(errors: Vec<CompileError>) -> Vec<Vec<CompileError>> {
    let (package, owner) = (pattern(r"package (\S+) does not exist"), pattern(r"location: .*?(?:type|class) ([\w.]+)"));
    let found = |words: &Regex, error: &CompileError| Some(words.captures(&error.text)?[1].to_owned());
    let missed_in = |class: &String| {
        BTreeSet::from_iter(
            errors.iter().take(2000).filter(|it| it.text.contains(class.as_str())).flat_map(|it| it.symbols.first()),
        )
        .len()
    };
    let (mut groups, mut of_file, mut is_bare) =
        (Vec::<(String, Vec<_>)>::new(), std::collections::HashMap::new(), std::collections::HashMap::new());
    for error in &errors {
        if let Some(package) = found(&package, error) {
            of_file.entry(&error.path).or_insert(package);
        }
        let is_missing = error.complaint.contains("cannot find symbol") || error.complaint.contains("does not exist");
        let has_lost_many = |class: &String| *is_bare.entry(class.clone()).or_insert_with(|| missed_in(class) > 2);
        let key = of_file
            .get(&error.path)
            .filter(|_| is_missing)
            .cloned()
            .or_else(|| found(&owner, error).filter(has_lost_many));
        let key = key.or(error.symbols.first().cloned()).unwrap_or(error.complaint.clone());
        match groups.iter_mut().find(|(own, _)| *own == key) {
            Some((_, group)) => group.push(error.clone()),
            None => groups.push((key, vec![error.clone()])),
        }
    }
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    groups.into_iter().map(|(_, group)| group).collect()
}

fn of_errors(step: &Step, errors: Vec<CompileError>) -> Breakage {
    let kind =
        if pattern(IN_THE_COMPILER).is_match(&errors[0].text) { FailureKind::Check } else { FailureKind::Compile };
    let mut message = errors[0].text.replace("[ERROR] ", "");
    if errors.len() > 1 {
        message += &format!("\n(and {} more of this cause)", errors.len() - 1);
    }
    Breakage { kind, step: step.clone(), message, errors }
}

impl Breakage {
    /// One of which only the end of the log is known.
    pub fn unknown(message: &str) -> Self {
        let step = Step { nature: Nature::Other, name: String::new(), targets: Vec::new() };
        Self { kind: FailureKind::Build, step, message: masked(message).trim_end().into(), errors: Vec::new() }
    }

    pub fn for_daemon(&self) -> v1::Breakage {
        let place =
            |error: &CompileError| v1::Place { path: error.path.clone(), start_line: error.line, end_line: error.line };
        let names = BTreeSet::from_iter(self.errors.iter().flat_map(|error| error.symbols.clone()));
        v1::Breakage {
            kind: self.kind.into(),
            step: self.step.title(),
            message: self.message.clone(),
            places: self.errors.iter().take(MOST_PLACES).map(place).collect(),
            names: names.into_iter().take(100).collect(),
        }
    }
}
