//! Finds the member that a name means. Each step is tried only if the surer ones before it found nothing.

use super::choice::{Candidate, Flaws, PER_SLIP, Resolution, Standing, WRONG_CASE};
use super::name::{Name, STATIC_INITIALIZER};
use super::name_fit::{IN_ANOTHER_CLASS, misfit, misspelt, spelt};
use super::{Finder, Found, classes, compiled, namesakes, param_fit};
use crate::index::{Member, MemberId, Type};
use crate::languages::facts::MemberKind;

const INHERITED: Flaws = 1;
/// In a class nested in the named one, around it, or below it.
const IN_A_RELATIVE: Flaws = 10;
/// Among inexact candidates, one that the failing tests ran beats a slightly closer one.
const NOT_RUN: Flaws = 6;

/// A name that more files declare than this is not followed into subclasses: it would be ambiguous anyway.
const MOST_FILES_TO_FOLLOW: usize = 200;

impl<'a> Finder<'a> {
    pub fn member(self, name: &Name) -> Resolution {
        if name.is_file || self.is_class(name) {
            return self.capitalised(name).or_else(|| self.at_line(name));
        }
        self.verbatim(name)
            .or_else(|| self.field_initializers(name))
            .or_else(|| self.choose(name, compiled::renamed(self.snapshot, name)))
            .or_else(|| self.loosely(name))
    }

    /// A signature with its whole package, all of which fits. No namesake of its class need be weighed.
    fn verbatim(self, name: &Name) -> Resolution {
        let class = name.qualifier().join(".");
        let owners = self.snapshot.types_qualified(&class).filter(|class| !class.file.package().is_empty());
        let fit = |member: Member| spelt(name, member).filter(|&flaws| flaws == 0 && misfit(name, member) == 0);
        self.choose(name, fitting(owners.flat_map(Type::members), fit, 0).collect())
    }

    /// `<clinit>` in a class that has no static block: the compiler made it from the static fields' initializers.
    /// Gives those that a trace passes through, or else all of them.
    fn field_initializers(self, name: &Name) -> Resolution {
        if name.last() != STATIC_INITIALIZER {
            return Resolution::none();
        }
        let classes = classes::named(self.snapshot, name.qualifier());
        if classes.iter().any(|(class, _)| class.members().any(|member| member.name() == STATIC_INITIALIZER)) {
            return Resolution::none();
        }
        let mut fields = declared(&classes, |member| member.is_static_value().then_some(0));
        let frames = self.session.iter().flat_map(|session| &session.failures).flat_map(|it| it.all_frames());
        let is_traced = |&(field, _): &(Member, _)| frames.clone().any(|frame| frame.is_within(field));
        if name.line.is_none() && fields.iter().any(is_traced) {
            fields.retain(is_traced);
        }
        self.choose(name, fields)
    }

    fn loosely(self, name: &Name) -> Resolution {
        let owners = classes::owning(self.snapshot, name);
        self.choose(name, self.in_family(name, &owners))
            .or_else(|| self.choose(name, compiled::extensions(self.snapshot, name)))
            .or_else(|| self.choose(name, compiled::by_first_word(name, &owners)))
            .or_else(|| self.constructor(name))
            .or_else(|| self.choose(name, self.misspelt_in_family(name, &owners)))
            .or_else(|| self.choose(name, namesakes::elsewhere(self, name, !owners.is_empty())))
    }

    pub fn is_class(self, name: &Name) -> bool {
        name.looks_like_class() && self.snapshot.types_named(name.last()).any(|class| class.name() == name.last())
    }

    pub fn methods_of_class(self, name: &Name) -> Resolution {
        if !name.looks_like_class() {
            return Resolution::none();
        }
        let classes = classes::resolve(self.snapshot, self.session, &name.path).matches;
        let members = classes.into_iter().flat_map(|id| self.snapshot.class(id).members());
        self.choose(name, members.filter(|member| member.is_code()).map(|member| (member, IN_ANOTHER_CLASS)).collect())
    }

    /// `Cart.java:12`.
    fn at_line(self, name: &Name) -> Resolution {
        let at_line = |(class, flaws): (Type<'a>, Flaws)| Some((class.file.member_at(name.line?)?, flaws));
        let mut classes = classes::named(self.snapshot, &name.path);
        if classes.is_empty() {
            let files = classes::files_of(self.snapshot, name.last());
            classes.extend(files.filter_map(|file| Some((file.types().next()?, 0))));
        }
        self.choose(name, classes.into_iter().filter_map(at_line).collect())
    }

    /// A name that a class has too: `Cart.Cart` is a constructor and `Cart.Total` may be a method.
    fn capitalised(self, name: &Name) -> Resolution {
        let mut owners = classes::named(self.snapshot, name.qualifier());
        // In `shop.cart.Cart`, `cart` is a package.
        owners.retain(|(class, _)| !name.is_file && name.qualifier().last().is_some_and(|last| last == class.name()));
        self.choose(name, declared(&owners, |member| spelt(name, member)))
    }

    /// `Cart(int)`, with or without a package.
    fn constructor(self, name: &Name) -> Resolution {
        if name.params.is_none() || !name.last().starts_with(char::is_uppercase) {
            return Resolution::none();
        }
        let is_constructor = |member: Member| (member.kind() == MemberKind::Constructor).then_some(0);
        self.choose(name, declared(&classes::named(self.snapshot, &name.path), is_constructor))
    }

    fn in_family(self, name: &Name, owners: &[(Type<'a>, Flaws)]) -> Found<'a> {
        if !self.snapshot.may_declare(name.last()) && !name.may_mean_constructor() {
            return Vec::new();
        }
        let fit = |member: Member| spelt(name, member);
        let mut found = declared(owners, fit);
        if !is_settled(name, owners, &found, 0) && !name.last().starts_with('<') {
            let namesakes = self.with_ancestors(name);
            let below = |class: Type| {
                let members = namesakes.iter().filter(|(_, above)| above.iter().any(|it| it.id == class.id));
                fitting(members.map(|&(member, _)| member), fit, IN_A_RELATIVE + 1).collect()
            };
            found.extend(in_each(owners, |class| [reachable(class, fit), below(class)].concat()));
        }
        found
    }

    /// The members with this name, each with the classes above its own.
    fn with_ancestors(self, name: &Name) -> Vec<(Member<'a>, Vec<Type<'a>>)> {
        if self.snapshot.is_declared_widely(name.last(), MOST_FILES_TO_FOLLOW) {
            return Vec::new();
        }
        let namesakes = self.snapshot.members_named(name.last());
        namesakes.filter_map(|member| Some((member, member.owner()?.ancestors()))).collect()
    }

    fn misspelt_in_family(self, name: &Name, owners: &[(Type<'a>, Flaws)]) -> Found<'a> {
        let fit = |member: Member| misspelt(name, member);
        let found = declared(owners, fit);
        let fewest_slips = usize::from(!self.snapshot.may_declare(name.last()));
        if is_settled(name, owners, &found, WRONG_CASE + PER_SLIP * fewest_slips) {
            return found;
        }
        in_each(owners, |class| fitting(class.members(), fit, 0).chain(reachable(class, fit)).collect())
    }

    pub fn choose(self, name: &Name, found: Found<'a>) -> Resolution {
        let candidate = |(member, flaws): (Member<'a>, Flaws)| self.candidate(member, flaws + misfit(name, member));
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

    fn candidate(self, member: Member, flaws: Flaws) -> Candidate<MemberId> {
        let is_uncovered = !self.is_covered(member);
        let standing = Standing { is_field: !member.is_code(), is_uncovered, is_test: member.file.is_test() };
        let not_run = usize::from(is_uncovered && flaws >= param_fit::MISMATCH) * NOT_RUN;
        Candidate { id: member.id, flaws: flaws + not_run, standing }
    }

    fn is_covered(self, member: Member) -> bool {
        self.session.is_some_and(|session| session.is_covered(member.id))
    }
}

/// What `find` gives for each class, with that class's own flaws added.
fn in_each<'a>(classes: &[(Type<'a>, Flaws)], find: impl Fn(Type<'a>) -> Found<'a>) -> Found<'a> {
    let in_one = |&(class, of_class): &(Type<'a>, Flaws)| {
        find(class).into_iter().map(move |(member, flaws)| (member, of_class + flaws))
    };
    classes.iter().flat_map(in_one).collect()
}

/// The classes' own members that fit.
fn declared<'a>(classes: &[(Type<'a>, Flaws)], fit: impl Fn(Member) -> Option<Flaws>) -> Found<'a> {
    classes.iter().flat_map(|&(class, flaws)| fitting(class.members(), &fit, flaws)).collect()
}

fn fitting<'a>(
    members: impl Iterator<Item = Member<'a>>,
    fit: impl Fn(Member) -> Option<Flaws>,
    distance: Flaws,
) -> impl Iterator<Item = (Member<'a>, Flaws)> {
    members.filter_map(move |member| Some((member, distance + fit(member)?)))
}

/// What a class inherits and does not override, and the members of the classes in and around it.
fn reachable<'a>(class: Type<'a>, fit: impl Fn(Member) -> Option<Flaws>) -> Found<'a> {
    let mut visible: Found = fitting(class.members(), &fit, 0).collect();
    let own = visible.len();
    for (inherited, flaws) in fitting(class.ancestors().into_iter().flat_map(Type::members), &fit, INHERITED) {
        let hides = |nearer: Member| {
            nearer.is_same_method(inherited) || nearer.short_signature() == inherited.short_signature()
        };
        if inherited.kind() != MemberKind::Constructor && !visible.iter().any(|&(nearer, _)| hides(nearer)) {
            visible.push((inherited, flaws));
        }
    }
    let encloses = |outer: Type, inner: Type| inner.outwards().skip(1).any(|around| around.id == outer.id);
    let is_near = |owner: Type| owner.is_file_class() || encloses(class, owner) || encloses(owner, class);
    let nested = class.file.members().filter(|member| member.owner().is_none_or(is_near));
    visible.into_iter().skip(own).chain(fitting(nested, &fit, IN_A_RELATIVE)).collect()
}

/// Whether the owners' own members hold one that no relative's could beat, if no spelling has fewer flaws than `floor`.
fn is_settled(name: &Name, owners: &[(Type, Flaws)], own: &Found, floor: Flaws) -> bool {
    let Some(of_class) = owners.iter().map(|&(_, flaws)| flaws).min() else { return true };
    own.iter().any(|&(member, flaws)| flaws + param_fit::flaws(name.params.as_ref(), member) <= of_class + floor)
}
