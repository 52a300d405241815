//! Reads a name as Kotlin's compiler or Kotlin's source gives it, where that is not as Java would.

use super::choice::Flaws;
use super::name::{CONSTRUCTOR, Name};
use super::{Found, classes};
use crate::index::{Member, Snapshot, Type};

/// In an anonymous or local class, which the name leaves out.
const DEEPER: Flaws = 10;

/// `Cart$Companion.of$default`, `Cart$total$1.invokeSuspend`, `Cart.getTotal`, or `Cart.of` for its companion's.
pub fn renamed<'a>(snapshot: &'a Snapshot, name: &Name) -> Found<'a> {
    let is_exact = |class: &Type, part: &str| class.name() == part && class.file.language().renames();
    let is_class = |part: &String| snapshot.types_named(part).any(|class| is_exact(&class, part));
    let Some(last_class) = name.qualifier().iter().rposition(is_class) else { return Vec::new() };
    let (path, rest) = (&name.path[..=last_class], name.path[last_class + 1..].join("$"));
    let mut found = Vec::new();
    for (class, flaws) in classes::named(snapshot, path).into_iter().filter(|(it, _)| is_exact(it, &path[last_class])) {
        let mut names = class.file.language().names_behind("", &rest);
        // `<init>` is first of all a constructor, which needs no such reading, and `init` is the block.
        names.retain(|&name| name != CONSTRUCTOR);
        names.extend((rest == "init").then_some(CONSTRUCTOR));
        let is_own = |owner: Type| {
            owner.id == class.id || owner.is_companion() && owner.outer().is_some_and(|it| it.id == class.id)
        };
        let own = || class.file.members().filter(|member| member.owner().is_some_and(is_own));
        let named = |name: &&str| Vec::from_iter(own().filter(|member| member.answers_to(name)));
        for member in names.iter().map(named).find(|members| !members.is_empty()).unwrap_or_default() {
            match inner_method(member, &names) {
                Some(inner) => found.extend([(inner, flaws), (member, flaws + DEEPER)]),
                None => found.push((member, flaws + usize::from(is_other_accessor(member, name)))),
            }
        }
    }
    found
}

/// The `run` of `Cart$total$1.run`, in an object that `total` creates.
fn inner_method<'a>(outer: Member<'a>, names: &[&str]) -> Option<Member<'a>> {
    let is_inside = |inner: &Member| inner.id != outer.id && outer.code().contains(&inner.decl.extent.bytes.start);
    outer.file.members().filter(is_inside).find(|inner| names[1..].iter().any(|name| inner.answers_to(name)))
}

/// Of a property's parts, its name means the getter first, and an accessor's name that accessor.
fn is_other_accessor(member: Member, name: &Name) -> bool {
    let is_setter = |name: &str| name.starts_with("set");
    let has_code = |other: Member| other.is_code() && other.property() == member.property();
    let is_other = is_setter(member.name()) != is_setter(name.last());
    member.property().is_some() && if member.is_code() { is_other } else { member.siblings().any(has_code) }
}

/// `Order.discounted`, for `fun Order.discounted()`.
pub fn extensions<'a>(snapshot: &'a Snapshot, name: &Name) -> Found<'a> {
    let Some(receiver) = name.qualifier().last().filter(|it| snapshot.may_extend(it, name.last())) else {
        return Vec::new();
    };
    let members = snapshot.members_named(name.last()).filter(|member| member.answers_to(name.last()));
    members.filter(|member| member.receiver() == Some(receiver)).map(|member| (member, 0)).collect()
}

/// A name with spaces and no backticks is read only as far as its first word.
pub fn by_first_word<'a>(name: &Name, owners: &[(Type<'a>, Flaws)]) -> Found<'a> {
    let starts_so = |member: &Member| member.name().split_once(' ').is_some_and(|(first, _)| first == name.last());
    let in_class =
        |&(class, flaws): &(Type<'a>, Flaws)| class.members().filter(starts_so).map(move |it| (it, flaws + 1));
    owners.iter().flat_map(in_class).collect()
}
