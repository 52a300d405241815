//! Finds the names in one line of text, which may be a list item, a declaration or a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::name::{CONSTRUCTOR, Name, STATIC_INITIALIZER};
use super::params::is_primitive;
use crate::languages::facts::is_word_char;

const MODIFIERS: [&str; 21] = [
    "fun",
    "val",
    "suspend",
    "internal",
    "override",
    "inline",
    "operator",
    "public",
    "protected",
    "private",
    "static",
    "final",
    "abstract",
    "synchronized",
    "native",
    "default",
    "strictfp",
    "void",
    "new",
    "at",
    "Override",
];
const MEMBER_WORDS: [&str; 4] = ["method", "function", "field", "property"];
const CLASS_WORDS: [&str; 5] = ["class", "interface", "enum", "record", "file"];
const OWNER_PREPOSITIONS: [&str; 5] = ["in", "of", "from", "inside", "within"];

/// The words that may stand before a name as its label, as in `Most likely culprit: Cart.total`.
const LONGEST_LABEL: usize = 5;

/// A name that a line holds.
#[derive(Debug)]
pub struct Mention {
    /// As it was written.
    pub text: String,
    pub name: Name,
    /// The line is there to give this name, and does not only speak of it.
    pub listed: bool,
}

/// The names in a line: members in the order written, or else classes.
pub fn mentions(line: &str) -> Vec<Mention> {
    let line = without_markup(line);
    let phrase = Phrase::scan(&line);
    let owner = (0..phrase.words.len()).find(|&at| phrase.is_owner(at));
    let mut chosen: Vec<usize> =
        (0..phrase.words.len()).filter(|&at| phrase.is_member(at) && !phrase.is_return_type(at)).collect();
    if chosen.iter().any(|&at| !phrase.is_owner(at)) {
        chosen.retain(|&at| !phrase.is_owner(at));
    }
    if chosen.is_empty() && !line.ends_with(':') {
        chosen.extend(phrase.plain_subject(owner));
    }
    let mut previous: Option<(usize, bool)> = None;
    let mention = |at: usize| {
        let listed = previous.map_or_else(|| phrase.opens_line(at), |(last, listed)| listed && phrase.joins(last, at));
        previous = Some((at, listed));
        Mention { text: line[phrase.words[at].span.clone()].into(), name: phrase.name(at, owner), listed }
    };
    chosen.into_iter().map(mention).collect()
}

/// Removes what Markdown, HTML, chat templates and class files add to a name.
fn without_markup(line: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x) \]\((?:https?:|[\w./-]+[/\#])[^)]*\) | https?://\S+ | </?(?:br|code|b|i|li|p|tt)\s*/?>
            | <\|\w+\|> | \{@\w+ | [.$]Anonymous-[0-9a-f-]+ | \b[\w.]+@[\w.-]+/ | \b(?:app/|java\.base)/
            | \b(?:e\.g|i\.e)\. | \*\* | \b__ | __\b | \\(?P<kept>[_*<>\[\]$\#\x22])
            | \bL(?P<class>[a-z]\w*/[\w/$]+;(?:->|\.))";
        autofl::text::pattern(pattern)
    });
    let line = line.replace("&lt;", "<").replace("&gt;", ">").replace("\"<init>\"", CONSTRUCTOR);
    let line = MARKUP.replace_all(&line, "$kept$class");
    let line = line.trim();
    let emphasised = line.strip_prefix('_').and_then(|inner| inner.strip_suffix('_'));
    emphasised.map_or(line, |inner| inner.trim_matches('_')).into()
}

struct Word {
    name: Name,
    span: Range<usize>,
}

struct Phrase<'a> {
    line: &'a str,
    words: Vec<Word>,
}

impl<'a> Phrase<'a> {
    fn scan(line: &'a str) -> Self {
        let mut words = Vec::new();
        let mut at = 0;
        while let Some(c) = line[at..].chars().next() {
            let inside_word = line[..at].ends_with(is_word_char) && is_word_char(c);
            match Name::scan(&line[at..]).filter(|_| !inside_word) {
                Some((name, length)) => {
                    words.push(Word { name, span: at..at + length });
                    at += length;
                }
                None => at += c.len_utf8(),
            }
        }
        Self { line, words }
    }

    fn text(&self, at: usize) -> &str {
        self.words.get(at).map_or("", |word| &self.line[word.span.clone()])
    }

    fn is_one_of(&self, at: usize, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text(at)))
    }

    fn follows(&self, at: usize, words: &[&str]) -> bool {
        at > 0 && self.is_one_of(at - 1, words)
    }

    /// What stands between a word and the next, or the end of the line.
    fn gap_after(&self, at: usize) -> &str {
        let end = self.words.get(at + 1).map_or(self.line.len(), |next| next.span.start);
        &self.line[self.words[at].span.end..end]
    }

    /// Whether a word is code rather than English, by its shape or its quotes.
    fn is_member(&self, at: usize) -> bool {
        let Word { name, span } = &self.words[at];
        let word = name.last();
        let quoted = self.line[..span.start].ends_with('`') && self.gap_after(at).starts_with('`');
        let compound = word.starts_with(char::is_lowercase) && word.contains(|c: char| c.is_uppercase() || c == '_');
        let annotation = self.line[..span.start].ends_with('@');
        let shaped = name.params.is_some() || name.path.len() > 1 || name.is_file || word.starts_with('<');
        !annotation && (shaped || compound || quoted && !name.looks_like_class() || self.constructs(at).is_some())
    }

    fn is_return_type(&self, at: usize) -> bool {
        let declares = self.words.get(at + 1).is_some_and(|next| next.name.params.is_some());
        declares && self.words[at].name.params.is_none() && self.gap_after(at).chars().all(|c| " []".contains(c))
    }

    /// Whether the words around a class say that it owns the member: `in Cart`, `Cart's`, `Cart: int total()`.
    fn is_owner(&self, at: usize) -> bool {
        let name = &self.words[at].name;
        let gap = self.gap_after(at);
        let introduced = |at| self.follows(at, &OWNER_PREPOSITIONS) || self.follows(at, &CLASS_WORDS);
        let qualified = name.path.len() > 1 || name.is_file;
        name.looks_like_class()
            && !self.is_one_of(at, &CLASS_WORDS)
            && self.constructs(at).is_none()
            && (introduced(at)
                || self.follows(at, &["the"]) && introduced(at - 1)
                || self.is_one_of(at + 1, &CLASS_WORDS)
                || gap.ends_with(['\'', '’']) && self.text(at + 1) == "s"
                || qualified && at + 1 < self.words.len() && !self.is_return_type(at)
                || qualified && name.is_file
                || at + 1 < self.words.len() && ["->", ">"].contains(&gap.trim()))
    }

    /// The special member that `Cart constructor`, `new Cart` or `static initializer of Cart` means.
    fn constructs(&self, at: usize) -> Option<&'static str> {
        let near = |words: &[&str]| {
            let next = at + 1 + usize::from(self.is_one_of(at + 1, &["s", "class", "static"]));
            let mut before =
                (0..at).rev().skip_while(|&word| self.is_one_of(word, &["of", "in", "for", "the", "class"]));
            self.is_one_of(next, words) || before.next().is_some_and(|word| self.is_one_of(word, words))
        };
        if !self.words[at].name.looks_like_class() || self.is_one_of(at, &["the", "a", "static"]) {
            None
        } else if near(&["constructor", "ctor"]) || self.follows(at, &["new"]) {
            Some(CONSTRUCTOR)
        } else {
            near(&["initializer", "initialiser"]).then_some(STATIC_INITIALIZER)
        }
    }

    /// The plain word that a line is about: `total`, `int total`, `the total method`, `total in Cart`.
    fn plain_subject(&self, owner: Option<usize>) -> Option<usize> {
        let filler = |at| {
            let fillers = [&MODIFIERS[..], &MEMBER_WORDS, &CLASS_WORDS, &OWNER_PREPOSITIONS, &["the", "s"]];
            Some(at) == owner || is_primitive(self.text(at)) || fillers.iter().any(|words| self.is_one_of(at, words))
        };
        let rest: Vec<usize> = (0..self.words.len()).filter(|&at| !filler(at)).collect();
        match rest[..] {
            [] => owner.or((self.words.len() == 1).then_some(0)),
            [only] => Some(only),
            [class, member] if self.words[class].name.looks_like_class() && self.words.len() == 2 => Some(member),
            _ => {
                let before =
                    rest.iter().find(|&&at| self.is_one_of(at + 1, &MEMBER_WORDS) && self.follows(at, &["the", "s"]));
                before.or_else(|| rest.iter().find(|&&at| owner.is_some() && self.follows(at, &MEMBER_WORDS))).copied()
            }
        }
    }

    /// Whether only markers, a label, modifiers and a return type stand before a word.
    fn opens_line(&self, at: usize) -> bool {
        let label = (0..at.min(LONGEST_LABEL)).rfind(|&word| self.gap_after(word).contains([':', '|']));
        let start = label.filter(|_| !self.is_one_of(0, &["note"])).map_or(0, |last| last + 1);
        (start..at).all(|word| {
            let lettered = word == 0 && self.text(word).len() == 1;
            lettered || self.is_one_of(word, &MODIFIERS) || self.is_return_type(word) || self.is_owner(word)
        })
    }

    /// Whether two names are items of one list.
    fn joins(&self, first: usize, second: usize) -> bool {
        let separates = |word| self.gap_after(word).chars().all(|c| " \t,;`'\"&|/".contains(c));
        (first..second).all(separates)
            && (first + 1..second).all(|word| self.is_one_of(word, &["and", "or"]) || self.is_return_type(word))
    }

    fn name(&self, at: usize, owner: Option<usize>) -> Name {
        let mut name = self.words[at].name.clone();
        let line_before = self.line[..self.words[at].span.start].to_lowercase();
        name.line = name.line.or_else(|| line_before.rsplit_once("line ")?.1.split(' ').next()?.parse().ok());
        name.path.extend(self.constructs(at).map(String::from));
        match owner.filter(|&owner| owner != at).map(|owner| &self.words[owner].name) {
            Some(owner) if name.path.len() == 1 => {
                name.path.splice(0..0, owner.path.iter().cloned());
                name.line = name.line.or(owner.line);
            }
            _ => name.preceded_by = at.checked_sub(1).map(|word| self.words[word].name.last().into()),
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each name as `path(params):line`, with `~` before one that is only spoken of.
    fn read(line: &str) -> String {
        let show = |Mention { name, listed, .. }: Mention| {
            let types = |params: crate::names::params::Params| params.types.into_iter().flatten().collect::<Vec<_>>();
            let params = name.params.map(|params| format!("({})", types(params).join(","))).unwrap_or_default();
            let line = name.line.map(|line| format!(":{line}")).unwrap_or_default();
            format!("{}{}{params}{line}", if listed { "" } else { "~" }, name.path.join("."))
        };
        mentions(line).into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn finds_names_however_they_are_dressed() {
        for (line, expected) in [
            ("2. **`a.Cart#total(int n)`** - calls `Tax.rate()`", "a.Cart.total(int) ~Tax.rate()"),
            ("public static <T> java.util.List<T> a.Cart<T>.items(T[] all) throws X {", "a.Cart.items(T[])"),
            ("a/Cart$Line.<init>(La/Cart;I)V", "a.Cart.Line.<init>(Cart,int)"),
            ("La/Cart;->total(I)J", "a.Cart.total(int)"),
            ("<a.Cart: int total(int)>", "a.Cart.total(int)"),
            ("\tat app//a.Cart$1.lambda$run$0(Cart.java:12)", "a.Cart.1.run:12"),
            ("src/a/Cart.java:12", "src.a.Cart:12"),
            ("Cart::new, Cart.total() and Tax.rate (most likely)", "Cart.<init> Cart.total() Tax.rate"),
            ("Likely culprit: [Cart.total](src/Cart.java#L3)", "Cart.total"),
            ("The bug is in the `total` method of the `Cart` class.", "~Cart.total"),
            ("It must be Cart's total method", "~Cart.total"),
            ("total (int) in a.Cart", "a.Cart.total(int)"),
            ("the constructor of Cart", "~Cart.<init>"),
            ("Cart.total(int, Str", "Cart.total(int)"),
            ("line 12 of Cart.java", "~Cart:12"),
            ("- __new Cart(1).total(2)__", "Cart.total()"),
            ("Note: Cart.total() is fine", "~Cart.total()"),
            ("Let me know if you need more, e.g. tests.", ""),
        ] {
            assert_eq!(read(line), expected, "{line}");
        }
    }

    #[test]
    fn any_text_is_read_without_a_panic() {
        let pieces: Vec<&str> =
            "Cart total é … ( ) < > <init> $ . : 12 ` L ; [ \" , java in lambda$ _ \\".split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let piece = |_| if random.u8(..6) == 0 { " " } else { pieces[random.usize(..pieces.len())] };
            let line: String = (0..12).map(piece).collect();
            assert!(mentions(&line).iter().all(|mention| !mention.name.path.is_empty()), "{line}");
        }
    }
}
