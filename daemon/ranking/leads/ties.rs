//! What ties an edit to a failure, or speaks against it.

use std::collections::BTreeSet;

use autofl::text::{first_chars, some_of};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Lead;
use super::edits::{Edit, Nature};
use super::place::Subject;
use super::symptoms::Symptoms;
use super::terms::{Terms, folded, is_common};
use super::trail::{Node, Trail};
use super::vocabulary::{Use, Vocabulary, names_of_file};
use crate::error::Result;
use crate::frameworks::spring;
use crate::frameworks::testing::is_test_library;
use crate::index::{Member, Type, is_test_path};
use crate::project::dependencies::Bump;
use crate::project::keys::Format;
use crate::project::{Modules, Resource, Role, resource_name};
use crate::ranking::candidates::{Bag, Corpus};
use crate::ranking::rules::{doubt, odds};
use crate::session::{CoverageMode, HunkKind, Session};
use crate::words;

/// Parts of the names of what the JVM throws when libraries do not fit together.
const LINKAGE_ERRORS: [&str; 6] =
    ["NoSuchMethod", "NoSuchField", "NoClassDef", "ClassNotFound", "AbstractMethod", "IncompatibleClass"];

/// An edit's ties to one failure, each under its signal's name.
pub type Ties = Vec<(&'static str, Tie)>;

pub struct Tie {
    /// It multiplies the edit's odds.
    pub factor: f64,
    pub reason: Option<String>,
}

fn tie(factor: f64, reason: impl Into<String>) -> Option<Tie> {
    Some(Tie { factor, reason: Some(reason.into()) })
}

/// One that is not worth telling a person.
fn silent_tie(factor: f64) -> Option<Tie> {
    Some(Tie { factor, reason: None })
}

/// The edits, with what is known of them together.
pub struct Comparison<'a> {
    session: &'a Session,
    edits: &'a [Edit],
    pointed: &'a [Lead],
    words: Corpus,
    /// How many edits lost or gained each term.
    spread: FxHashMap<&'a str, f64>,
}

impl<'a> Comparison<'a> {
    pub fn new(session: &'a Session, edits: &'a [Edit], pointed: &'a [Lead]) -> Self {
        let mut spread = FxHashMap::default();
        for edit in edits.iter().filter(|edit| matches!(edit.nature, Nature::Change | Nature::Swap)) {
            edit.gone.iter().chain(edit.came.iter()).for_each(|term| *spread.entry(term).or_default() += 1.0);
        }
        let bags: Vec<_> = edits.par_iter().map(|edit| Bag::of_distinct(&edit.text)).collect();
        Self { session, edits, pointed, words: Corpus::of(bags.iter()), spread }
    }

    /// A list for each edit. `needed` holds the modules that the test's depends on, if they are known.
    pub fn ties(
        &self,
        symptoms: &Symptoms,
        trail: &Trail,
        resources: &[Resource],
        modules: &Modules,
        needed: Option<&BTreeSet<String>>,
    ) -> Result<Vec<Ties>> {
        let session = self.session;
        let has_files = self.edits.iter().any(|edit| matches!(edit.place.subject, Subject::Resource | Subject::Build));
        let has_use = has_files || !resources.is_empty();
        let vocabulary = has_use.then(|| Vocabulary::of(&session.snapshot, trail, resources)).transpose()?;
        let is_birth = |edit: &&Edit| {
            edit.is_new && symptoms.failure.test.map(Subject::Member).as_ref() == Some(&edit.place.subject)
        };
        let born = self.edits.iter().find(is_birth).and_then(|edit| session.change.hunks[edit.part.hunk].commit);
        let unexpected = symptoms.said.without(&symptoms.expected);
        let case = Case { all: self, symptoms, trail, vocabulary: vocabulary.unwrap_or_default(), born, unexpected };

        let likeness =
            self.words.scores(&Bag::of_weighted(symptoms.gist.iter().map(|(text, weight)| (text.as_str(), *weight))));
        let is_main = |edit: &Edit| !case.is_test_code(edit);
        let of_main = self.edits.iter().zip(&likeness).filter(|(edit, _)| is_main(edit));
        let most = of_main.fold(f32::MIN_POSITIVE, |most, (_, &it)| most.max(it));
        let gist = words::stems(&symptoms.gist.each_ref().map(|(text, _)| text.as_str()).join(" "));
        let ties = self.edits.par_iter().zip(likeness).map(|(edit, likeness)| {
            // A method's share of the evidence already holds much of what these say, so they are weighed apart.
            let [nearness, values, words] = match edit.is_in_method {
                true => ["method.nearness", "method.values", "method.words"],
                false => ["nearness", "values", "words"],
            };
            let seen = edit.place.member().and_then(|id| case.seen(session.snapshot.member(id), edit));
            let first = if seen.is_some() { ("seen", seen) } else { (nearness, case.nearness(edit)) };
            let mut ties = vec![first, ("module", case.module(edit, modules, needed))];
            if edit.nature != Nature::Cosmetic {
                ties.extend([
                    ("dangling", case.dangling(edit)),
                    ("age", case.age(edit)),
                    ("pointer", case.pointer(edit)),
                    ("concern", case.concern(edit)),
                    ("name", case.name(edit)),
                ]);
                if is_main(edit) {
                    ties.extend(case.values(edit).map(|tie| (values, tie)));
                    ties.push((words, shared_words(edit, &gist, likeness / most)));
                } else {
                    ties.extend(case.expectation(edit).map(|tie| ("expectation", tie)));
                }
            }
            ties.into_iter().filter_map(|(signal, tie)| Some((signal, tie?))).collect()
        });
        Ok(ties.collect())
    }
}

/// `likeness` is against that of the most alike edit.
fn shared_words(edit: &Edit, gist: &[String], likeness: f32) -> Option<Tie> {
    let factor = odds::of_likeness(likeness.into());
    if likeness < 0.5 {
        return silent_tie(factor);
    }
    let is_shared =
        |word: &&str| words::is_telling(word) && words::stems(word).iter().any(|stem| gist.binary_search(stem).is_ok());
    let shared =
        BTreeSet::from_iter(words::split(first_chars(&edit.text, 2000)).filter(is_shared).map(str::to_lowercase));
    let reason = (!shared.is_empty()).then(|| format!("it shares words with the failure: {}", some_of(shared)));
    Some(Tie { factor, reason })
}

/// Some of a failure's terms, how many it usually has of them, the odds for sharing one, and whose they are.
type Wanted<'a> = (&'a Terms, usize, f64, &'a str);

/// The edits against one failure.
struct Case<'a> {
    all: &'a Comparison<'a>,
    symptoms: &'a Symptoms<'a>,
    trail: &'a Trail,
    vocabulary: Vocabulary,
    /// The commit that brought the failing test.
    born: Option<usize>,
    /// The message's terms, but for the expected value's.
    unexpected: Terms,
}

impl Case<'_> {
    fn is_test_code(&self, edit: &Edit) -> bool {
        self.all.session.snapshot.file_at(&edit.place.path).is_some_and(|file| file.is_test())
    }

    /// Whether the test may get there, by the source.
    fn nearness(&self, edit: &Edit) -> Option<Tie> {
        let snapshot = &self.all.session.snapshot;
        let is_deleted = self.all.session.change.hunks[edit.part.hunk].kind == HunkKind::Deleted;
        match edit.place.subject {
            Subject::Member(id) => self.of_member(snapshot.member(id)),
            Subject::Class(id) | Subject::DeletedMember(id, ..) => self.of_class(snapshot.class(id)),
            Subject::Source(_) if is_deleted && is_test_path(&edit.place.path) => silent_tie(odds::NOT_RUN),
            Subject::Source(_) => silent_tie(odds::of_doubt(doubt::AMBIENT)),
            Subject::Resource => self.of_resource(edit),
            Subject::Build => self.of_build(edit),
        }
    }

    /// Whether it got there, if the trace or the coverage tells.
    fn seen(&self, member: Member, edit: &Edit) -> Option<Tie> {
        let (session, failure) = (self.all.session, self.symptoms.failure);
        let mut frames = failure.telling_frames().filter(|frame| frame.member == Some(member.id));
        if frames.clone().any(|frame| edit.part.lines.contains(&frame.line)) && !edit.is_new {
            return tie(odds::of_doubt(0) * odds::LINE_ON_TRACE, "a changed line is on the stack trace");
        }
        if failure.test == Some(member.id) {
            let ran_until = self.symptoms.test.steps.first().map_or(u32::MAX, |step| *step.lines.end());
            let has_run = edit.part.lines.start <= ran_until;
            return if has_run { tie(odds::of_doubt(0), "it is the failing test") } else { silent_tie(odds::NOT_RUN) };
        }
        if frames.next().is_some() {
            return tie(odds::of_doubt(0), "on the stack trace");
        }
        let in_body = member.file.source().is_ok_and(|it| it.line_of(member.decl.body_start) < edit.part.lines.start);
        let is_recorded = session.mode() != CoverageMode::NoCoverage && edit.is_in_method && in_body;
        match session.is_covered(member.id) {
            _ if !is_recorded || member.name() == "<clinit>" => None,
            true => tie(odds::of_doubt(doubt::CALL), "a failing test ran it"),
            false => tie(odds::NOT_RUN, "no failing test ran it"),
        }
    }

    fn of_member(&self, member: Member) -> Option<Tie> {
        let (session, failure) = (self.all.session, self.symptoms.failure);
        match self.trail.visit(Node::Member(member.id)) {
            Some(visit) => {
                let user = visit.from.map(|from| session.snapshot.member(from).label());
                let reason = match user {
                    Some(_) if visit.from == failure.test => "the failing test leads to it".into(),
                    Some(user) => format!("{user} refers to it, and the failure leads there"),
                    None => "the failure leads to its class".into(),
                };
                tie(odds::of_doubt(visit.doubt), reason)
            }
            None if member.file.is_test() => silent_tie(odds::NOT_RUN),
            None => member.owner().and_then(|class| self.as_ambient(class)).or(silent_tie(odds::UNREACHED)),
        }
    }

    fn of_class(&self, class: Type) -> Option<Tie> {
        let visits = class.file.types().filter_map(|class| self.trail.visit(Node::Class(class.id)));
        match visits.map(|visit| visit.doubt).min() {
            Some(doubt) => tie(odds::of_doubt(doubt), format!("the failure leads to {}", class.name())),
            None if class.file.is_test() => silent_tie(odds::NOT_RUN),
            None => self.as_ambient(class).or(silent_tie(odds::UNREACHED)),
        }
    }

    fn as_ambient(&self, class: Type) -> Option<Tie> {
        let annotations = self.vocabulary.has_context.then(|| class.annotations())?;
        let mut marks = annotations.iter().map(|it| it.name.as_str()).chain(class.supertype_names());
        let mark = marks.find(|mark| spring::AMBIENT.contains(mark))?;
        tie(odds::of_doubt(doubt::AMBIENT), format!("the test starts a context, which applies each {mark}"))
    }

    fn of_resource(&self, edit: &Edit) -> Option<Tie> {
        let (path, words) = (&*edit.place.path, &self.vocabulary);
        let (format, name) = (Format::of(path), resource_name(path));
        let hunk = &self.all.session.change.hunks[edit.part.hunk];
        let used = |used: Use, what: &str| {
            tie(odds::of_doubt(used.doubt), format!("{} uses {what}, and the failure leads there", used.user))
        };
        if hunk.kind == HunkKind::Renamed {
            let is_lost = words.has_context && spring::loads(resource_name(&hunk.removed));
            let old = words.of_file(&hunk.removed).and_then(|it| used(it, "its old name"));
            return old.or(silent_tie(if is_lost { odds::of_doubt(doubt::CALL) } else { odds::UNREACHED }));
        }
        let of_file = words.of_file(path);
        let is_unasked = |it: &&str| of_file.is_none() && !self.symptoms.asked.has(it) && words.quotes(it).is_none();
        if let Some(variant) = spring::variant_of(name).filter(is_unasked) {
            return tie(odds::UNREACHED, format!("it is only for `{variant}`"));
        }
        let of_key = |key: &str| if format == Format::Sql { words.of_table(key) } else { words.of_key(key) };
        let of_keys = edit.keys.iter().filter_map(|key| Some((of_key(key)?, key))).min_by_key(|(used, _)| used.doubt);
        let is_loaded = words.has_context && spring::loads(name);
        let is_read = is_loaded || of_file.is_some() || !spring::loads(name);
        let of_framework = edit.keys.iter().filter(|_| format != Format::Sql).map(|key| spring::reads_key(key)).max();
        match (of_keys, of_file) {
            (Some((it, key)), _) if is_read => used(it, &format!("the {} {key}", format.key_noun())),
            (Some((it, _)), _) => silent_tie(odds::of_doubt(it.doubt + doubt::AMBIENT)),
            (None, Some(it)) => {
                used(Use { doubt: it.doubt + if edit.keys.is_empty() { 0 } else { doubt::STATE }, ..it }, "this file")
            }
            _ if of_framework == Some(None) => silent_tie(odds::UNREACHED),
            _ if is_loaded && of_framework != Some(Some(false)) => {
                tie(odds::of_doubt(doubt::AMBIENT), "the test starts a context, which loads it")
            }
            _ if Role::of(path) == Role::Other => silent_tie(odds::NOT_RUN),
            _ => silent_tie(odds::UNREACHED),
        }
    }

    fn of_build(&self, edit: &Edit) -> Option<Tie> {
        let is_linkage = LINKAGE_ERRORS.iter().any(|it| self.symptoms.failure.root_cause().exception.contains(it));
        let snapshot = &self.all.session.snapshot;
        let is_own = |name: &str| {
            let mut ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
            ends.any(|end| snapshot.types_qualified(&name[..end]).next().is_some())
        };
        // A library that the build no longer names is still there if code that uses it ran.
        let may_hold = |bump: &Bump, class: &str| {
            (is_linkage || bump.to.is_some() && !is_test_library(class)) && bump.holds(class) && !is_own(class)
        };
        let is_bumped = |class: &str| edit.bumps.iter().any(|bump| may_hold(bump, class));
        let in_failure = self.symptoms.foreign.iter().find(|class| is_bumped(class));
        let imported = self.vocabulary.imports.iter().find(|(class, _)| is_bumped(class));
        let is_gone = |bump: &Bump| {
            bump.removes_a_library() && (is_linkage || !self.vocabulary.imports.iter().any(|it| bump.holds(&it.0)))
        };
        let downgrade = if edit.bumps.iter().any(Bump::is_downgrade) { odds::DOWNGRADE } else { 1.0 };
        let removal = if edit.bumps.iter().any(is_gone) { odds::LIBRARY_REMOVED } else { 1.0 };
        let factor = downgrade * removal * if is_linkage { odds::LINKAGE_ERROR } else { 1.0 };
        match (in_failure, imported) {
            (Some(class), _) => {
                tie(factor * odds::of_doubt(0) * odds::LIBRARY_IN_FAILURE, format!("the failure involves {class}"))
            }
            (_, Some((class, used))) => tie(
                factor * odds::of_doubt(used.doubt),
                format!("{} uses {class}, and the failure leads there", used.user),
            ),
            _ => silent_tie(factor * odds::of_doubt(doubt::AMBIENT + doubt::CALL)),
        }
    }

    fn module(&self, edit: &Edit, modules: &Modules, needed: Option<&BTreeSet<String>>) -> Option<Tie> {
        let (module, home) = (modules.holding(&edit.place.path), modules.holding(self.symptoms.path));
        let is_shared = module.is_empty() || home.starts_with(&format!("{module}/")) || self.symptoms.path.is_empty();
        let reason = || format!("the test's module does not depend on {module}");
        (!is_shared && !needed?.contains(module)).then(|| tie(odds::OTHER_MODULE, reason()))?
    }

    fn dangling(&self, edit: &Edit) -> Option<Tie> {
        let is_used = |name: &&String| {
            let is_loaded = self.vocabulary.has_context && spring::loads(resource_name(name)) && name.contains('/');
            is_loaded || self.vocabulary.of_file(name).or_else(|| self.vocabulary.of_whole_key(name)).is_some()
        };
        tie(odds::DANGLING, format!("{} is gone, and is still asked for", edit.lost.iter().find(is_used)?))
    }

    /// A test most likely passed when it was written.
    fn age(&self, edit: &Edit) -> Option<Tie> {
        let commit = self.all.session.change.hunks[edit.part.hunk].commit?;
        (commit >= self.born?).then(|| silent_tie(odds::NOT_AFTER_THE_TEST))?
    }

    fn pointer(&self, edit: &Edit) -> Option<Tie> {
        let lead = self.all.pointed.iter().find(|lead| lead.place.overlaps(&edit.place))?;
        tie(odds::of_pointer(lead.odds), lead.reasons.first()?)
    }

    fn concern(&self, edit: &Edit) -> Option<Tie> {
        let all = Terms::of(self.symptoms.concerns.first().map(|_| first_chars(&edit.text, 2000)));
        let (concern, term) =
            self.symptoms.concerns.iter().find_map(|it| Some((it, all.iter().find(|term| it.code.is_match(term))?)))?;
        let factor = 1.0 + odds::CONCERN * odds::diluted(edit.gone.len() + edit.came.len());
        tie(factor, format!("the failure is about {}, and the change involves `{term}`", concern.name))
    }

    /// Whether the message names the place itself.
    fn name(&self, edit: &Edit) -> Option<Tie> {
        let (snapshot, symptoms) = (&self.all.session.snapshot, self.symptoms);
        let is_said = |name: &&str| name.len() > 3 && symptoms.said.has(&folded(name));
        let is_named = |name: &&str| name.len() > 3 && symptoms.named.contains(&folded(name));
        let (factor, name) = match &edit.place.subject {
            Subject::Member(id) => {
                let member = snapshot.member(*id);
                let of_class = Some(member.home_name()).filter(is_said).map(|name| (odds::CLASS_NAMED, name));
                Some(member.name()).filter(is_said).map(|name| (odds::NAMED, name)).or(of_class)?
            }
            Subject::Class(id) | Subject::DeletedMember(id, ..) => {
                let class = snapshot.class(*id);
                (odds::NAMED, [class].into_iter().chain(class.descendants()).map(Type::name).find(is_said)?)
            }
            Subject::Source(name) => (odds::NAMED, name.rsplit('.').next().filter(is_said)?),
            Subject::Build => return None,
            Subject::Resource => {
                let old_names = edit.keys.iter().filter(|key| key.contains('/')).flat_map(|path| names_of_file(path));
                let names =
                    edit.keys.iter().map(String::as_str).chain(names_of_file(&edit.place.path)).chain(old_names);
                (odds::RESOURCE_NAMED, names.into_iter().find(is_named)?)
            }
        };
        (!self.is_test_code(edit)).then(|| tie(factor, format!("{} names {name}", symptoms.source)))?
    }

    /// A tie by the most telling of an edit's terms among the failure's. The term is told as the failure spells it, and
    /// only if it says something.
    fn by_term(&self, of_edit: &Terms, verb: &str, (of_failure, usual_size, odds, whose): Wanted) -> Option<Tie> {
        let rarity = |term: &str| odds::of_term(is_common(term), self.all.spread.get(term).copied().unwrap_or(1.0));
        let found = of_edit.iter().filter(|term| of_failure.has(term)).map(|term| (rarity(term), term));
        let (rarity, term) = found.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let strength = rarity * odds::diluted(of_edit.len()) * odds::diluted(of_failure.len() / usual_size);
        let is_told = strength > 0.2 && !is_common(term) && words::is_telling(term);
        let reason =
            is_told.then(|| format!("{verb} `{}`, which {whose}", first_chars(self.symptoms.spelling(term), 60)));
        Some(Tie { factor: 1.0 + odds * strength, reason })
    }

    /// Its old and new words and numbers, against the failure's.
    fn values(&self, edit: &Edit) -> [Option<Tie>; 4] {
        let Symptoms { expected, actual, said, asked, source, .. } = self.symptoms;
        let is_said = &*format!("is in {source}");
        let best = |of_edit: &Terms, sources: &[Wanted], verb: &str| {
            let ties = sources.iter().filter_map(|&wanted| self.by_term(of_edit, verb, wanted));
            ties.max_by(|a, b| a.factor.total_cmp(&b.factor))
        };
        let gone = [
            (expected, 1, odds::LOST_THE_EXPECTED, "the test expects"),
            (said, 8, odds::IN_MESSAGE, is_said),
            (asked, 8, odds::LOST_THE_ASKED, "the test uses"),
        ];
        let came =
            [(actual, 1, odds::GAINED_THE_ACTUAL, "the test got"), (&self.unexpected, 8, odds::IN_MESSAGE, is_said)];
        let numbers = [&edit.gone, &edit.came, expected, actual].map(Terms::only_number);
        let is_near = |a: f64, b: f64| (a - b).abs() < 1e-3 * a.abs();
        let in_step = match numbers {
            [Some(old), Some(new), Some(expected), Some(actual)] if old != expected && edit.bumps.is_empty() => {
                tie(odds::IN_STEP, format!("{old} became {new}, much as {expected} became {actual}")).filter(|_| {
                    is_near((new - old).abs(), (actual - expected).abs()) || is_near(new / old, actual / expected)
                })
            }
            _ => None,
        };
        let held = [
            (expected, 1, odds::HOLDS_A_VALUE, "the test expects"),
            (actual, 1, odds::HOLDS_A_VALUE, "the test got"),
            (said, 8, odds::HOLDS_A_NAME, is_said),
        ];
        let kept = edit.holds.without(&edit.came);
        [
            best(&edit.gone, &gone, "the change took out"),
            best(&edit.came, &came, "the change brought"),
            best(&kept, &held, "it holds"),
            in_step,
        ]
    }

    /// For test code: above all, a test that used to expect what it now gets.
    fn expectation(&self, edit: &Edit) -> [Option<Tie>; 4] {
        let Symptoms { expected, actual, source, .. } = self.symptoms;
        let was_right =
            self.by_term(&edit.gone, "before the change it had", (actual, 1, odds::LOST_THE_EXPECTED, "the test got"));
        let is_new =
            self.by_term(&edit.came, "the change brought", (expected, 1, odds::NEW_EXPECTATION, "the test expects"));
        let is_said = format!("is in {source}");
        let lacks = self.by_term(&edit.gone, "the change took out", (&self.unexpected, 8, odds::IN_MESSAGE, &is_said));
        [silent_tie(odds::TEST_CODE), is_new, lacks.filter(|_| was_right.is_none()), was_right]
    }
}
