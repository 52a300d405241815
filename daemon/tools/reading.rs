//! A member's code and its Javadoc.

use super::reply::place;
use super::{Outcome, Reply, Scope, lists, lookup, marks};
use crate::error::Result;
use crate::index::Member;

const MOST_LINES: u32 = 250;
const LONGEST_COMMENT: usize = 12_000;
const INHERIT_TAG: &str = "{@inheritDoc}";

pub struct Comment<'a> {
    pub text: String,
    pub inherited_from: Option<Member<'a>>,
}

/// A member's Javadoc. An overridden method's fills in for a missing one, and for `{@inheritDoc}`.
pub fn comment(member: Member<'_>) -> Result<Option<Comment<'_>>> {
    let mut comment = Comment { text: member.javadoc()?.unwrap_or_default(), inherited_from: None };
    let is_whole = |text: &str| !text.is_empty() && !text.contains(INHERIT_TAG);
    let overridden = if is_whole(&comment.text) { Vec::new() } else { member.overridden() };
    for ancestor in overridden {
        if let Some(inherited) = ancestor.javadoc()?.filter(|text| is_whole(text)) {
            let text =
                if comment.text.is_empty() { inherited } else { comment.text.replacen(INHERIT_TAG, &inherited, 1) };
            comment = Comment { text, inherited_from: Some(ancestor) };
            break;
        }
    }
    comment.text = shortened(&comment.text);
    Ok(Some(comment).filter(|comment| !comment.text.is_empty()))
}

pub(super) fn show_code(scope: Scope, name: &str) -> Outcome {
    let found = if scope.paper { Some(lookup::member(scope, name)) } else { lookup::member_unless_class(scope, name) };
    let Some((member, mut reply)) = found.transpose()? else { return lists::outline(scope, name) };
    let asked = name.rsplit_once(':').and_then(|(_, line)| line.trim().parse().ok());
    write_member(scope, member, asked, &mut reply)?;
    Ok(reply)
}

/// A member too long to show at once is shown from the `asked` line, as in `Cart.total():310`.
pub(super) fn write_member(scope: Scope, member: Member, asked: Option<u32>, reply: &mut Reply) -> Result<()> {
    let (signature, is_long) = (member.signature(), member.end_line() - member.start_line() >= MOST_LINES);
    let first = asked.filter(|line| is_long && member.lines().contains(line)).unwrap_or(member.start_line());
    let last = member.end_line().min(first + MOST_LINES - 1);
    reply.line(format!("{signature}  {}", place(member)));
    marks::write(scope, Some(member.file), &*member.file.source()?, &(first..=last), reply);
    if last < member.end_line() {
        reply.line(format!("... it ends at line {}. For more, ask for {signature}:{}", member.end_line(), last + 1));
    }
    reply.shown.push((member.file.path().into(), first..=last));
    reply.read.push(signature);
    Ok(())
}

pub(super) fn show_comments(scope: Scope, name: &str) -> Outcome {
    let Some((member, mut reply)) = lookup::member_unless_class(scope, name).transpose()? else {
        return show_class_comments(scope, name);
    };
    let signature = member.signature();
    let Some(Comment { text, inherited_from }) = comment(member)? else {
        reply.line(format!("{signature} has no Javadoc."));
        return Ok(reply);
    };
    reply.line(match inherited_from {
        Some(ancestor) => format!("Javadoc of {signature}, inherited from {}:", ancestor.signature()),
        None => format!("Javadoc of {signature}:"),
    });
    reply.line(text);
    reply.read.push(signature);
    Ok(reply)
}

fn show_class_comments(scope: Scope, name: &str) -> Outcome {
    let (class, mut reply) = lookup::class(scope, name)?;
    reply.line(match class.javadoc()? {
        Some(text) => format!("Javadoc of {}:\n{}", class.qualified_name(), shortened(&text)),
        None => format!("{} has no Javadoc.", class.qualified_name()),
    });
    Ok(reply)
}

fn shortened(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_COMMENT)];
    format!("{kept}{}", if kept.len() < text.len() { "\n... the rest is left out." } else { "" })
}
