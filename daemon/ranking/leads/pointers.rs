//! What the failures point at, apart from the ranked methods, whether or not it has changed.

use std::sync::LazyLock;

use autofl::text::{pattern, some_of};
use regex::Regex;

use super::Lead;
use super::place::{Place, Subject};
use super::symptoms::Symptoms;
use super::terms::{Terms, folded, is_common, names_in};
use super::vocabulary::names_of_file;
use crate::error::Result;
use crate::frameworks::failures::{Echo, echo};
use crate::frameworks::spring::{self, Spot};
use crate::graph::{Graph, generated_field};
use crate::index::{Member, Type, is_test_path};
use crate::languages::facts::simple_name;
use crate::project::keys::Format;
use crate::project::{Resource, resource_name};
use crate::ranking::candidates::cycle_of;
use crate::ranking::rules::odds::pointed;
use crate::ranking::shares::Suspicion;
use crate::session::Session;

const MOST_UNINDEXED_FRAMES: usize = 20;
const STRONG_SUSPECTS: usize = 3;
const STRONG_SHARE: f64 = 0.1;
/// A value that more lines hold points at none of them.
const MOST_LINES_WITH_VALUE: usize = 3;

/// Likeliest first, each place once.
pub fn find<'a>(
    session: &'a Session,
    symptoms: &[Symptoms<'a>],
    suspicion: &Suspicion,
    resources: &[Resource],
    graph: &mut Graph<'a>,
) -> Result<Vec<Lead>> {
    let keys = resources.iter().map(|resource| Format::of(&resource.path).keys(&resource.source.text)).collect();
    let mut finder = Finder { session, resources, keys, leads: Vec::new() };
    for symptoms in symptoms {
        finder.spots(symptoms);
        finder.beans(symptoms);
        finder.members_without_code(symptoms);
        finder.generated_cycle(symptoms);
        finder.static_state(symptoms);
        finder.unindexed_frames(symptoms);
        finder.named_keys(symptoms);
        finder.actual_value(symptoms);
    }
    for (id, share) in suspicion.iter().take(STRONG_SUSPECTS).filter(|&(_, share)| share >= STRONG_SHARE) {
        finder.read_by(session.snapshot.member(id), share, symptoms, graph)?;
    }
    finder.leads.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    let mut seen = rustc_hash::FxHashSet::default();
    finder.leads.retain(|lead| seen.insert(lead.place.clone()));
    Ok(finder.leads)
}

struct Finder<'a> {
    session: &'a Session,
    resources: &'a [Resource],
    /// For each line of each resource.
    keys: Vec<Vec<Option<String>>>,
    leads: Vec<Lead>,
}

impl Finder<'_> {
    fn add(&mut self, place: Place, odds: f64, reason: String) {
        self.leads.push(Lead::pointed(place, odds, reason));
    }

    fn add_line(&mut self, resource: &Resource, line: u32, odds: f64, reason: String) {
        let place = Place { subject: Subject::Resource, path: resource.path.as_str().into(), lines: line..=line };
        self.add(place, odds, reason);
    }

    /// A template's or script's line that a message gives.
    fn spots(&mut self, symptoms: &Symptoms) {
        let Some((name, spot)) = symptoms.messages.iter().flat_map(|message| spring::spots_in(message)).next() else {
            return;
        };
        let is_it = |resource: &&Resource| {
            names_of_file(&resource.path).any(|own| own == name)
                || name.ends_with(&format!("/{}", resource_name(&resource.path)))
        };
        let Some(resource) = self.resources.iter().find(is_it) else { return };
        let lines = 1..=resource.source.last_line();
        let (line, what) = match spot {
            Spot::Line(line) => (line, "line"),
            Spot::Statement(number) => {
                let is_code = |line: &u32| !Format::Sql.essence(resource.source.line(*line)).is_empty();
                let code: Vec<_> = lines.clone().filter(is_code).collect();
                let mut statements =
                    code.split_inclusive(|&line| Format::Sql.essence(resource.source.line(line)).ends_with(';'));
                let statement = statements.nth(number.saturating_sub(1) as usize).unwrap_or_default();
                let root = Terms::of(symptoms.messages.first().and_then(|message| message.lines().next()));
                let interest = |line: &&u32| {
                    Terms::of([resource.source.line(**line)]).iter().filter(|it| !is_common(it) && root.has(it)).count()
                };
                (statement.iter().rev().max_by_key(interest).copied().unwrap_or(0), "statement")
            }
        };
        if lines.contains(&line) {
            self.add_line(resource, line, pointed::SPOT, format!("{} names this {what}", symptoms.source));
        }
    }

    /// The deepest cause's bean counts most.
    fn beans(&mut self, symptoms: &Symptoms) {
        let snapshot = &self.session.snapshot;
        let mut odds =
            if self.session.crash_site(symptoms.failure).is_some() { pointed::BEAN / 4.0 } else { pointed::BEAN };
        let named = symptoms.messages.iter().flat_map(|it| Vec::from_iter(spring::beans_in(it)).into_iter().rev());
        for bean in named.take(6) {
            let name = simple_name(bean).rsplit('$').next().unwrap_or(bean);
            let declared = snapshot.types_named(name).filter(|class| !class.file.is_test()).take(1);
            let classes = declared.flat_map(|class| class.descendants().into_iter().take(2).chain([class]));
            let is_factory =
                |it: &Member| it.name() == name && it.annotations().iter().any(|it| it.name == spring::FACTORY);
            let factory = snapshot.members_named(name).take(50).find(is_factory).map(Place::of_member);
            for (place, how) in classes.map(|it| (header(it), "")).chain(factory.map(|it| (it, ", which it makes"))) {
                self.add(place, odds, format!("{} names the bean {name}{how}", symptoms.source));
                odds /= 2.0;
            }
        }
    }

    /// A mapper's, a repository's or a generated accessor's, on the trace or in the message.
    fn members_without_code(&mut self, symptoms: &Symptoms) {
        static METHOD: LazyLock<Regex> = LazyLock::new(|| pattern(r"((?:\w+\.)+[A-Z]\w*)\.(\w+)\("));
        let snapshot = &self.session.snapshot;
        if let Some(frame) = symptoms.failure.top_frame() {
            let class = || snapshot.type_qualified(frame.class.split('$').next()?, symptoms.path);
            let member =
                frame.member.map(|id| snapshot.member(id)).or_else(|| generated_field(class()?, &frame.method));
            if let Some(member) = member.filter(|member| !member.is_code() || !member.has_body()) {
                let is_written = frame.member.is_some() && member.has_body();
                let code = if is_written { "its initializer" } else { "the code generated for it" };
                self.add(Place::of_member(member), pointed::MEMBER, format!("{code} is at the top of the stack trace"));
            }
        }
        let named = symptoms.messages.iter().flat_map(|it| METHOD.captures_iter(it));
        for (_, [class, name]) in named.take(8).map(|it| it.extract()) {
            let members = snapshot.type_qualified(class, symptoms.path).into_iter().flat_map(Type::members);
            for member in members.filter(|member| member.name() == name && !member.has_body()).take(1) {
                self.add(Place::of_member(member), pointed::MEMBER, format!("{} names it", symptoms.source));
            }
        }
    }

    /// Such as Lombok's `hashCode` of two classes that hold each other.
    fn generated_cycle(&mut self, symptoms: &Symptoms) {
        let cycle = Vec::from_iter(cycle_of(symptoms.failure.root_cause()));
        let names = some_of(cycle.iter().map(|frame| format!("{}.{}", simple_name(&frame.class), frame.method)));
        for frame in cycle.iter().filter(|frame| frame.member.is_none()) {
            if let Some(class) = self.session.snapshot.type_qualified(&frame.class.replace('$', "."), symptoms.path) {
                let reason =
                    format!("the stack overflowed in the cycle {names}, and its {} is generated code", frame.method);
                self.add(header(class), pointed::MEMBER, reason);
            }
        }
    }

    /// The initializers of a class that could not be initialized: those on the trace, or all if the cause is lost.
    fn static_state(&mut self, symptoms: &Symptoms) {
        let (snapshot, failure) = (&self.session.snapshot, symptoms.failure);
        let frames = failure.frames().filter(|frame| frame.is_initializing && frame.member.is_none());
        for (file, line) in frames.filter_map(|frame| Some((snapshot.file(frame.file?), frame.line))).take(1) {
            let is_top = failure.top_frame().is_some_and(|top| top.file == Some(file.id) && top.line == line);
            let odds = if is_top { pointed::SPOT } else { pointed::READ };
            for field in file.members().filter(|it| !it.is_code() && it.lines().contains(&line)).take(1) {
                self.add(Place::of_member(field), odds, "its initializer is on the stack trace".into());
            }
        }
        let Some(Echo::Initializer(name)) = echo(&failure.root_cause().exception, &failure.root_cause().message) else {
            return;
        };
        let members =
            snapshot.type_qualified(&name.replace('$', "."), symptoms.path).into_iter().flat_map(Type::members);
        let members = Vec::from_iter(members.filter(|it| it.name() == "<clinit>" || it.is_static_value()));
        for &member in &members {
            let reason = "its class could not be initialized, and no report has the first failure, which says why";
            self.add(Place::of_member(member), pointed::SPOT / members.len() as f64, reason.into());
        }
    }

    /// Nothing is known of such a file but the line.
    fn unindexed_frames(&mut self, symptoms: &Symptoms) {
        let own = symptoms.failure.frames().filter(|frame| frame.is_in_repository());
        for (depth, frame) in own.enumerate().take(MOST_UNINDEXED_FRAMES) {
            let Some(path) = frame.unindexed.as_deref() else { continue };
            let subject = Subject::Source(format!("{}.{}", frame.class, frame.method));
            let odds = if is_test_path(path) { pointed::TEST_FRAME } else { pointed::FRAME };
            let place = if depth == 0 { "at the top of" } else { "on" };
            self.add(
                Place { subject, path: path.into(), lines: frame.line..=frame.line },
                odds / (1.0 + depth as f64).powi(2),
                format!("{place} the stack trace (line {}), in a file that is not indexed", frame.line),
            );
        }
    }

    fn named_keys(&mut self, symptoms: &Symptoms) {
        let is_about_sql = symptoms.failure.thrown.iter().any(|thrown| thrown.exception.to_lowercase().contains("sql"));
        let is_named = |key: &str, format| {
            (key.contains('.') || format == Format::Sql && is_about_sql) && symptoms.named.contains(&folded(key))
        };
        self.keyed_lines(std::slice::from_ref(symptoms), is_named, pointed::KEY, &format!("{} names", symptoms.source));
    }

    /// The odds are shared by each resource's line that the failures speak of most, among those with a wanted key.
    fn keyed_lines(&mut self, symptoms: &[Symptoms], is_wanted: impl Fn(&str, Format) -> bool, odds: f64, who: &str) {
        let mut found = Vec::new();
        for (at, resource) in self.resources.iter().enumerate() {
            let format = Format::of(&resource.path);
            let keyed = self.keys[at].iter().zip(1..).filter_map(|(key, line)| Some((key.as_deref()?, line)));
            let interest =
                |line: u32| symptoms.iter().map(|it| it.interest_in(resource.source.line(line))).sum::<usize>();
            let wanted = keyed.filter(|(key, _)| is_wanted(key, format)).take(500);
            if let Some((key, line)) = wanted.max_by_key(|&(_, line)| (interest(line), std::cmp::Reverse(line))) {
                let is_variant = spring::variant_of(&resource.path).is_some();
                let reason = format!("{who} the {} {key}", format.key_noun());
                found.push((resource, line, if is_variant { 0.25 } else { 1.0 }, reason));
            }
        }
        let whole = found.iter().map(|&(_, _, part, _)| part).sum::<f64>().max(1.0);
        found.into_iter().for_each(|(it, line, part, reason)| self.add_line(it, line, odds * part / whole, reason));
    }

    /// The few lines of resources that hold what the test got in place of what it expected.
    fn actual_value(&mut self, symptoms: &Symptoms) {
        let wanted: Vec<_> = symptoms.actual.iter().filter(|term| !is_common(term) && term.len() > 2).collect();
        if !(1..=3).contains(&wanted.len()) || symptoms.expected.len() == 0 || !symptoms.concerns.is_empty() {
            return;
        }
        let holds = |line: &str| {
            line.to_lowercase().contains(wanted[0]) && wanted.iter().all(|term| Terms::of([line]).has(term))
        };
        let lines = self.resources.iter().flat_map(|it| it.source.text.lines().zip(1..).map(move |line| (it, line)));
        let found: Vec<_> = lines.filter(|(_, (text, _))| holds(text)).take(MOST_LINES_WITH_VALUE + 1).collect();
        for &(resource, (_, line)) in found.iter().filter(|_| found.len() <= MOST_LINES_WITH_VALUE) {
            let reason = format!("it holds `{}`, which the test got", wanted.join(" "));
            self.add_line(resource, line, pointed::VALUE / found.len() as f64, reason);
        }
    }

    /// The constants, queries, keys and tables of a strong suspect.
    fn read_by<'a>(
        &mut self,
        reader: Member<'a>,
        share: f64,
        symptoms: &[Symptoms],
        graph: &mut Graph<'a>,
    ) -> Result<()> {
        let name = reader.label();
        let mut texts = reader.read(|language, text, _| language.wording(text).texts)?;
        let mut read: Vec<_> = graph.edges(reader)?.iter().map(|edge| edge.target).collect();
        read.retain(|it| !it.file.is_test() && if it.is_code() { !it.has_body() } else { it.has_body() });
        read.sort_by_key(|member| member.position());
        read.dedup_by_key(|member| member.id);
        for &member in &read {
            let source = member.file.source()?;
            let wording = member.file.language().wording(source.slice(&member.decl.extent.bytes));
            let values = Terms::of(wording.texts.iter().map(String::as_str).chain(wording.numbers));
            let got = values.iter().find(|term| !is_common(term) && symptoms.iter().any(|it| it.actual.has(term)));
            let (odds, reason) = match got {
                Some(term) => {
                    (pointed::READ_VALUE, format!("{name} uses it, and it holds `{term}`, which the test got"))
                }
                None => (pointed::READ / (read.len() as f64).sqrt(), format!("{name} uses it")),
            };
            if values.len() > 0 {
                self.add(Place::of_member(member), share * odds, reason);
            }
            texts.extend(wording.texts);
        }
        let quoted = rustc_hash::FxHashSet::from_iter(texts.iter().flat_map(|text| names_in(text)).map(folded));
        if !quoted.is_empty() {
            let is_quoted = |key: &str, _| quoted.contains(&folded(key));
            self.keyed_lines(symptoms, is_quoted, share * pointed::READ, &format!("{name} uses"));
        }
        Ok(())
    }
}

fn header(class: Type) -> Place {
    let last = class.file.source().map_or(0, |source| source.line_of(class.decl.body_start));
    Place::in_class(class, class.decl.extent.start_line..=last.max(class.decl.extent.start_line))
}
