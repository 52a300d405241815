//! Finds the member that a name means. Each step is tried only if the surer ones before it found nothing.

use super::choice::{Candidate, Flaws, Resolution, Standing};
use super::name::{CONSTRUCTOR, Name};
use super::{classes, library, param_fit, spelling};
use crate::index::{Member, Snapshot, Type};
use crate::java::symbols::MemberKind;
use crate::session::Session;

const WRONG_CASE: Flaws = 1;
const PER_SLIP: Flaws = 4;
const INHERITED: Flaws = 1;
/// In a class nested in the named one, around it, or below it.
const IN_A_RELATIVE: Flaws = 10;
const IN_ANOTHER_CLASS: Flaws = 1;
const OFF_THE_LINE: Flaws = 8;
/// Among inexact candidates, one that the failing tests ran beats a slightly closer one.
const NOT_RUN: Flaws = 6;

/// A name that more files declare than this is not followed into subclasses: it would be ambiguous anyway.
const MOST_FILES_TO_FOLLOW: usize = 200;

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub snapshot: &'a Snapshot,
    pub session: Option<&'a Session>,
}

type Found<'a> = Vec<(Member<'a>, Flaws)>;

impl<'a> Finder<'a> {
    pub fn member(self, name: &Name) -> Resolution {
        if name.is_file || self.is_class(name) {
            return self.capitalised(name).or_else(|| self.at_line(name));
        }
        let owners = classes::owning(self.snapshot, name);
        self.choose(name, self.in_family(name, &owners))
            .or_else(|| self.constructor(name))
            .or_else(|| self.choose(name, self.misspelt_in_family(name, &owners)))
            .or_else(|| self.choose(name, self.elsewhere(name, !owners.is_empty())))
    }

    pub fn is_class(self, name: &Name) -> bool {
        name.looks_like_class()
            && self.snapshot.types_named(name.last()).iter().any(|class| class.name() == name.last())
    }

    pub fn methods_of_class(self, name: &Name) -> Resolution {
        let classes = classes::resolve(self.snapshot, self.session, &name.path).matches;
        let members =
            classes.into_iter().filter(|_| name.looks_like_class()).flat_map(|id| self.snapshot.class(id).members());
        self.choose(name, members.filter(|member| member.is_code()).map(|member| (member, IN_ANOTHER_CLASS)).collect())
    }

    /// `Cart.java:12`.
    fn at_line(self, name: &Name) -> Resolution {
        let at_line = |(class, flaws): (Type<'a>, Flaws)| Some((class.file.member_at(name.line?)?, flaws));
        self.choose(name, classes::named(self.snapshot, &name.path).into_iter().filter_map(at_line).collect())
    }

    /// A name that a class has too: `Cart.Cart` is a constructor and `Cart.Total` may be a method.
    fn capitalised(self, name: &Name) -> Resolution {
        let owners =
            classes::named(self.snapshot, name.qualifier()).into_iter().filter(|(_, flaws)| *flaws != WRONG_CASE);
        let own = |(class, flaws): (Type<'a>, Flaws)| class.members().map(move |member| (member, flaws));
        let members = owners.flat_map(own).filter(|_| !name.is_file);
        self.choose(name, members.filter_map(|(member, flaws)| Some((member, flaws + spelt(name, member)?))).collect())
    }

    /// `Cart(int)`, with or without a package.
    fn constructor(self, name: &Name) -> Resolution {
        if name.params.is_none() || !name.last().starts_with(char::is_uppercase) {
            return Resolution::none();
        }
        let constructors = |(class, flaws): (Type<'a>, Flaws)| {
            class.members().filter(|member| member.kind() == MemberKind::Constructor).map(move |member| (member, flaws))
        };
        self.choose(name, classes::named(self.snapshot, &name.path).into_iter().flat_map(constructors).collect())
    }

    fn in_family(self, name: &Name, owners: &[(Type<'a>, Flaws)]) -> Found<'a> {
        let mut found = Vec::new();
        for &(class, flaws) in owners {
            let own = |member: Member<'a>| Some((member, flaws + spelt(name, member)?));
            found.extend(class.members().filter_map(own));
        }
        let is_perfect =
            |&(member, flaws): &(Member, Flaws)| flaws + param_fit::flaws(name.params.as_ref(), member) == 0;
        if found.iter().any(is_perfect) || name.last().starts_with('<') {
            return found;
        }
        for &(class, flaws) in owners {
            let relatives = self.reachable(class).into_iter().chain(self.in_subclasses(name, class));
            found.extend(
                relatives.filter_map(|(member, distance)| Some((member, flaws + distance + spelt(name, member)?))),
            );
        }
        found
    }

    /// What a class inherits and does not override, and the members of the classes in and around it.
    fn reachable(self, class: Type<'a>) -> Found<'a> {
        let mut visible: Vec<_> = class.members().collect();
        let own = visible.len();
        for inherited in class.ancestors().into_iter().flat_map(Type::members) {
            let overrides = |nearer: &Member| {
                nearer.is_same_method(inherited)
                    || nearer.name() == inherited.name() && nearer.params().eq(inherited.params())
            };
            if inherited.kind() != MemberKind::Constructor && !visible.iter().any(overrides) {
                visible.push(inherited);
            }
        }
        let encloses = |outer: Type, inner: Type| inner.outwards().skip(1).any(|around| around.id == outer.id);
        let nested =
            class.file.members().filter(|member| encloses(class, member.owner()) || encloses(member.owner(), class));
        let inherited = visible.into_iter().skip(own).map(|member| (member, INHERITED));
        inherited.chain(nested.map(|member| (member, IN_A_RELATIVE))).collect()
    }

    fn in_subclasses(self, name: &Name, class: Type<'a>) -> Found<'a> {
        if self.snapshot.files_declaring(name.last()) > MOST_FILES_TO_FOLLOW {
            return Vec::new();
        }
        let is_below = |member: &Member| member.owner().ancestors().iter().any(|ancestor| ancestor.id == class.id);
        let members = self.snapshot.members_named(name.last()).into_iter().filter(is_below);
        members.map(|member| (member, IN_A_RELATIVE + 1)).collect()
    }

    fn misspelt_in_family(self, name: &Name, owners: &[(Type<'a>, Flaws)]) -> Found<'a> {
        let members = owners.iter().flat_map(|&(class, flaws)| {
            let family = class.members().map(|member| (member, 0)).chain(self.reachable(class));
            family.map(move |(member, distance)| (member, flaws + distance))
        });
        members.filter_map(|(member, flaws)| Some((member, flaws + misspelt(name, member)?))).collect()
    }

    /// The name has no class, or its class does not have it.
    fn elsewhere(self, name: &Name, class_exists: bool) -> Found<'a> {
        let qualifier = name.qualifier();
        let is_bare = qualifier.iter().all(|part| part == "this" || part == "super");
        if !is_bare && (name.last().starts_with('<') || !class_exists && library::has_class(self.snapshot, qualifier)) {
            return Vec::new();
        }
        let named = self.snapshot.members_named(name.last()).into_iter();
        let mut found: Found = named.filter_map(|member| Some((member, spelt(name, member)?))).collect();
        let has_class = qualifier.last().is_some_and(|last| last.starts_with(char::is_uppercase));
        if found.is_empty() && !has_class {
            let similar = self.snapshot.similar_names(&name.last().replace('_', "")).unwrap_or_default();
            let members = similar.iter().flat_map(|similar| self.snapshot.members_named(similar));
            found.extend(members.filter_map(|member| Some((member, misspelt(name, member)?))));
        }
        let package = qualifier.join(".");
        let placed = |(member, flaws): (Member<'a>, Flaws)| match is_bare || member.file.package().ends_with(&package) {
            true => Some((member, flaws)),
            false => survives_wrong_class(name, member, class_exists).then_some((member, flaws + IN_ANOTHER_CLASS)),
        };
        found = found.into_iter().filter_map(placed).collect();
        let is_hinted = |(member, _): &(Member, Flaws)| name.preceded_by.as_deref() == Some(member.owner().name());
        if found.iter().any(is_hinted) {
            found.retain(is_hinted);
        }
        found
    }

    fn choose(self, name: &Name, found: Found<'a>) -> Resolution {
        let candidate = |(member, flaws): (Member<'a>, Flaws)| {
            let off_line = name.line.is_some_and(|line| !member.lines().contains(&line));
            self.candidate(
                member,
                flaws + param_fit::flaws(name.params.as_ref(), member) + usize::from(off_line) * OFF_THE_LINE,
            )
        };
        let resolution = Resolution::among(&found.into_iter().map(candidate).collect::<Vec<_>>());
        self.implementations(&resolution).or_else(|| resolution)
    }

    /// In a session, an abstract method stands for the code that ran in its place.
    fn implementations(self, resolution: &Resolution) -> Resolution {
        let named = resolution.single().map(|id| self.snapshot.member(id));
        let Some(named) = named.filter(|member| self.session.is_some() && !member.has_body()) else {
            return Resolution::none();
        };
        let mut concrete = named.overriders();
        concrete.retain(|member| member.has_body() && (self.is_covered(*member) || !member.file.is_test()));
        if concrete.len() > 1 {
            concrete.retain(|member| self.is_covered(*member));
        }
        Resolution::among(&concrete.into_iter().map(|member| self.candidate(member, IN_A_RELATIVE)).collect::<Vec<_>>())
    }

    fn candidate(self, member: Member, flaws: Flaws) -> Candidate<crate::index::MemberId> {
        let is_uncovered = !self.is_covered(member);
        let standing = Standing { is_field: !member.is_code(), is_uncovered, is_test: member.file.is_test() };
        let not_run = usize::from(is_uncovered && flaws >= param_fit::MISMATCH) * NOT_RUN;
        Candidate { id: member.id, flaws: flaws + not_run, standing }
    }

    fn is_covered(self, member: Member) -> bool {
        self.session.is_some_and(|session| session.is_covered(member.id))
    }
}

/// `None` unless the member has the written name, in any case.
fn spelt(name: &Name, member: Member) -> Option<Flaws> {
    match (name.last(), member.kind()) {
        (CONSTRUCTOR, MemberKind::Constructor) => Some(0),
        (CONSTRUCTOR, MemberKind::Initializer) if member.name() == CONSTRUCTOR => Some(WRONG_CASE),
        ("constructor" | "init", MemberKind::Constructor) if name.path.len() > 1 => Some(param_fit::MISMATCH * 3),
        (written, _) if written == member.name() => Some(0),
        (_, MemberKind::Constructor) if !name.may_repeat_class() => None,
        (written, _) => written.eq_ignore_ascii_case(member.name()).then_some(WRONG_CASE),
    }
}

fn misspelt(name: &Name, member: Member) -> Option<Flaws> {
    let slips = spelling::slips(name.last(), member.name())?;
    let is_possible = match member.kind() {
        MemberKind::Field => name.params.is_none(),
        MemberKind::Constructor => name.may_repeat_class(),
        _ => true,
    };
    // A common name is rarely a slip, unless the parameters say so.
    let params_fit = member.params().next().is_some()
        && name.params.is_some()
        && param_fit::flaws(name.params.as_ref(), member) == 0;
    (is_possible && (params_fit || !library::is_common_method(name.last()))).then_some(WRONG_CASE + PER_SLIP * slips)
}

/// Whether a member's name is telling enough to outweigh a class that does not have it.
fn survives_wrong_class(name: &Name, member: Member, class_exists: bool) -> bool {
    let class = name.qualifier().last().map_or("", String::as_str);
    let (class_words, own_words) = (spelling::words(class), spelling::words(member.name()));
    let fit = param_fit::flaws(name.params.as_ref(), member);
    let typed = name.params.as_ref().filter(|params| !params.types.is_empty());

    let similar_class = spelling::words(member.owner().name()).iter().any(|word| class_words.contains(word));
    let is_accessor = own_words.len() == 2 && ["get", "set", "is"].contains(&own_words[0].as_str());
    let is_distinctive = own_words.len() > 1 && !is_accessor;
    let is_possible = member.kind() == MemberKind::Method
        && !library::is_common_method(member.name())
        && (!member.file.is_test() || class.contains("Test"))
        && (class_exists || is_near_package(name, member));
    is_possible
        && match typed {
            Some(_) if fit < param_fit::MISMATCH => true,
            Some(_) => is_distinctive && (class_exists || similar_class),
            None => is_distinctive || class_exists || similar_class,
        }
}

/// Whether the written package, if any, starts like the member's.
fn is_near_package(name: &Name, member: Member) -> bool {
    let written: Vec<_> = name.qualifier().iter().take_while(|part| part.starts_with(char::is_lowercase)).collect();
    written.len() < 2 || written.iter().zip(member.file.package().split('.')).take(2).all(|(a, b)| *a == b)
}
