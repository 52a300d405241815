//! A made-up build: numbered hunks, some of which make one test fail, and some of which need others to compile.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use crate::proof::{
    Action, Candidate, Case, Changes, Check, CompileError, Condition, Edit, Experiment, Failure, Fidelity, Kind, Lack,
    Library, Oracle, Outcome, Ran, Releases, Reported, Revision, Run, Span, Stage, Test, Trouble,
};

pub const EARLIER_TESTS: usize = 12;

/// When the coin is tossed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flake {
    EachRun,
    EachJvm,
    /// As the order of a `Set.of` depends on both the JVM and the elements.
    EachJvmAndCode,
    EverySecondRun,
}

#[derive(Default)]
pub struct World {
    random: Rng,
    /// For each hunk: its member, those that must be undone with it, and whether undoing it takes a build.
    hunks: Vec<(u32, Vec<usize>, bool)>,
    /// The test fails while all the hunks of any of these are in place.
    pub causes: Vec<Vec<usize>>,
    pub fails_at_base: bool,
    pub flake: Option<(Flake, f64)>,
    /// With the first undone and not the second, the code does nothing. The test then passes, and its neighbour fails.
    halves: Option<(usize, usize)>,
    pub halves_share_a_member: bool,
    pub has_neighbour: bool,
    pub warm_jvm_keeps_state: bool,
    pub polluter: Option<usize>,
    /// Without it, the causes do no harm.
    pub fails_only_under: Option<Condition>,
    /// After so many, no test is ever reached.
    pub runs_that_start: Option<u32>,
    pub budget: u32,
    runs: u32,
    warm_jvm: Option<u64>,
}

pub fn number_of(edit: &Edit) -> usize {
    edit.lines.start as usize / 10
}

pub fn earlier_test(number: usize) -> Test {
    Test { class: format!("Earlier{number}"), method: Some("runs".into()) }
}

fn failing_test() -> Test {
    Test { class: "Failing".into(), method: Some("fails".into()) }
}

fn neighbour() -> Test {
    Test { class: "Neighbour".into(), method: Some("passes".into()) }
}

impl World {
    pub fn with_one_cause(seed: u64, count: usize) -> Self {
        let mut random = Rng::with_seed(seed);
        let (hunks, causes) =
            ((0..count as u32).map(|it| (it, Vec::new(), false)).collect(), vec![vec![random.usize(..count)]]);
        Self { random, hunks, causes, budget: u32::MAX, ..Self::default() }
    }

    /// The ranking likes the harmless halves best.
    pub fn with_half_a_refactoring(seed: u64) -> Self {
        let world = Self::with_one_cause(seed, 12);
        Self { causes: vec![vec![world.causes[0][0].max(2)]], halves: Some((0, 1)), ..world }
    }

    /// The hunks of one cause lie in different members, since two in one are reported together.
    pub fn random(seed: u64, most_hunks: usize) -> Self {
        let mut world = Self::with_one_cause(seed, 1);
        let random = &mut world.random;
        let count = random.usize(1..=most_hunks);
        let mut hunk = |at: usize| {
            let needed = Vec::from_iter((random.u8(..4) == 0).then(|| random.usize(..count)).filter(|it| *it != at));
            (at as u32 / 2, needed, random.u8(..10) == 0)
        };
        world.hunks = (0..count).map(&mut hunk).collect();
        world.causes.clear();
        let mut members = Vec::from_iter((0..count).step_by(2));
        random.shuffle(&mut members);
        for _ in 0..random.usize(1..=3) {
            let cause = members.split_off(members.len().saturating_sub(random.usize(1..=2)));
            world.causes.push(cause.into_iter().map(|first| (first + random.usize(..2)).min(count - 1)).collect());
        }
        world.causes.retain(|cause| !cause.is_empty());
        world
    }

    pub fn case(&self) -> Case {
        let failures = vec![Reported { test: Some(failing_test()), ..Reported::default() }];
        let change = Span { base: Revision("base".into()), commits: Vec::new(), guesses: self.candidates() };
        Case { failures, change: Some(change), ..Case::default() }
    }

    fn candidates(&self) -> Vec<Candidate> {
        let candidate = |(at, (member, ..)): (usize, &(u32, Vec<usize>, bool))| {
            let line = at as u32 * 10;
            let action = Action::Lines(format!("int name{at}();\n").as_bytes().into());
            let member = Some(if self.halves_share_a_member && at == 1 { 0 } else { *member });
            let edit = Edit { path: "Main.java".into(), lines: line..line + 1, action };
            Candidate { edit, replaced: Rc::default(), member, is_in_body: false, commit: None, is_test: false }
        };
        self.hunks.iter().enumerate().map(candidate).collect()
    }

    /// Leaving chance aside.
    pub fn passes(&self, undone: &[usize]) -> bool {
        let is_in_place = |cause: &Vec<usize>| cause.iter().all(|hunk| !undone.contains(hunk));
        self.compile_errors(undone).is_empty()
            && (self.does_nothing(undone) || !self.fails_at_base && !self.causes.iter().any(is_in_place))
    }

    fn does_nothing(&self, undone: &[usize]) -> bool {
        self.halves.is_some_and(|(first, second)| undone.contains(&first) && !undone.contains(&second))
    }

    fn compile_errors(&self, undone: &[usize]) -> Vec<CompileError> {
        let needs = undone.iter().flat_map(|&hunk| self.hunks[hunk].1.iter().map(move |needed| (hunk, needed)));
        let error = |(hunk, needed)| CompileError {
            path: "Main.java".into(),
            line: hunk as u32 * 10 + 1,
            symbols: vec![format!("name{needed}")],
            complaint: String::new(),
            text: String::new(),
        };
        needs.filter(|(_, needed)| !undone.contains(needed)).map(error).collect()
    }

    fn fails_by_chance(&mut self, jvm: u64, undone: &[usize]) -> bool {
        let toss = |seed: u64| Rng::with_seed(seed).f64();
        match self.flake {
            None => false,
            Some((Flake::EachRun, rate)) => self.random.f64() < rate,
            Some((Flake::EachJvm, rate)) => toss(jvm) < rate,
            Some((Flake::EachJvmAndCode, rate)) => {
                toss(BuildHasherDefault::<DefaultHasher>::default().hash_one((jvm, undone))) < rate
            }
            Some((Flake::EverySecondRun, _)) => self.runs % 2 == 1,
        }
    }

    fn tests_of(check: &Check) -> Vec<Test> {
        let all = || (0..EARLIER_TESTS).map(earlier_test).chain([failing_test(), neighbour()]);
        match check {
            Check::Tests(tests) | Check::TestsAndUsers { tests, .. } => {
                tests.iter().flat_map(|test| all().filter(|it| test.covers(it))).collect()
            }
            _ => all().collect(),
        }
    }
}

impl Oracle for World {
    async fn run(&mut self, experiment: &Experiment) -> Result<Run> {
        ensure!(self.runs < self.budget, "the budget ran out");
        self.runs += 1;
        let fidelity = experiment.fidelity.max(self.lowest_fidelity(&experiment.edits));
        let new_jvm = self.random.u64(..);
        let (jvm, time) = match fidelity {
            Fidelity::Warm => (*self.warm_jvm.get_or_insert(new_jvm), Duration::from_millis(100)),
            Fidelity::NewJvm => (new_jvm, Duration::from_secs(5)),
            Fidelity::Build => (new_jvm, Duration::from_secs(10)),
        };
        self.warm_jvm = self.warm_jvm.filter(|_| fidelity == Fidelity::Warm);
        let mut undone: Vec<_> = experiment.edits.iter().map(number_of).collect();
        undone.sort_unstable();
        let errors = self.compile_errors(&undone);
        if !errors.is_empty() {
            return Ok(Run { trouble: Some(Trouble::DoesNotCompile(errors)), time, ..Run::default() });
        }
        if self.runs_that_start.is_some_and(|most| self.runs > most) {
            return Ok(Run { time, ..Run::default() });
        }

        let (mut ran, mut is_polluted) = (Vec::new(), false);
        is_polluted |= self
            .polluter
            .is_some_and(|it| experiment.conditions.iter().any(|own| own.value == earlier_test(it).to_string()));
        for test in Self::tests_of(&experiment.check) {
            let fails = if test == failing_test() {
                let sees_old_state = self.warm_jvm_keeps_state && fidelity == Fidelity::Warm;
                let is_spared = self.fails_only_under.as_ref().is_some_and(|it| !experiment.conditions.contains(it));
                self.fails_by_chance(jvm, &undone)
                    || is_polluted
                    || sees_old_state
                    || !is_spared && !self.passes(&undone)
            } else {
                test == neighbour() && self.does_nothing(&undone)
            };
            is_polluted |= self.polluter.map(earlier_test).as_ref() == Some(&test);
            let failure = Failure::Threw {
                exception: "Error".into(),
                cause: "Error".into(),
                message: String::new(),
                frames: Vec::new(),
            };
            let outcome = if fails { Outcome::Failed(failure) } else { Outcome::Passed };
            ran.push(Ran { test, name: String::new(), outcome, jvm: 0, time });
        }
        Ok(Run { ran, time, ..Run::default() })
    }

    fn lowest_fidelity(&self, edits: &[Edit]) -> Fidelity {
        if edits.iter().any(|edit| self.hunks[number_of(edit)].2) { Fidelity::NewJvm } else { Fidelity::Warm }
    }

    fn build_further(&mut self, _: Lack) -> bool {
        false
    }

    fn is_idle(&self, _: &Candidate) -> bool {
        false
    }

    fn changes_since(&mut self, _: &Revision) -> Result<Rc<Changes>> {
        Ok(Changes { candidates: self.candidates(), missing: Vec::new() }.into())
    }

    async fn span_since(&mut self, base: &Revision) -> Result<Span> {
        Ok(Span { base: base.clone(), commits: Vec::new(), guesses: self.candidates() })
    }

    fn tip_before_merge(&self, _: &Revision) -> Option<Revision> {
        None
    }

    async fn neighbours(&mut self, _: &Test, _: &[Edit], _: Duration) -> Result<Vec<Test>> {
        Ok(Vec::from_iter(self.has_neighbour.then(neighbour)))
    }

    fn ignored_files(&self) -> Vec<Candidate> {
        Vec::new()
    }

    fn leftovers(&self) -> Vec<Edit> {
        Vec::new()
    }

    fn files_of(&self, test: &Test) -> Vec<String> {
        vec![format!("{}.java", test.class)]
    }

    fn reported_before(&self, _: &Test) -> Vec<Test> {
        (0..EARLIER_TESTS).map(|number| Test::class(&earlier_test(number).class)).collect()
    }

    fn settings(&self, stage: Stage, _: &Test, _: &Run) -> Vec<Vec<Condition>> {
        let harmless = Condition::new(Kind::Locale, "", "tr-TR");
        let differing = self.fails_only_under.iter().filter(|_| stage == Stage::Reported);
        differing.map(|it| vec![harmless.clone(), it.clone()]).collect()
    }

    fn as_here(&self, condition: &Condition) -> Condition {
        Condition::new(condition.kind, "", "here")
    }

    fn missing_jdk(&self, _: &Test) -> Option<String> {
        None
    }

    fn reproductions(&self, test: &Test, conditions: &[Condition]) -> Vec<(Option<String>, Experiment)> {
        vec![(None, Experiment::new(&[], std::slice::from_ref(test), Fidelity::Build).under(conditions))]
    }

    fn announce(&mut self, _: &str) {}
}

impl Releases for World {
    fn libraries(&self, _: &[Edit]) -> Vec<Library> {
        Vec::new()
    }

    async fn versions_between(&mut self, _: &Library, _: &Library) -> Result<Vec<String>> {
        bail!("it has no libraries")
    }

    async fn fetch(&mut self, _: &str, _: &str) -> Result<Library> {
        bail!("it has no libraries")
    }

    async fn changed_classes(&mut self, _: &Library, _: &Library) -> Result<Vec<(String, String)>> {
        bail!("it has no libraries")
    }
}
