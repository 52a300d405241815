//! Cuts a file down to its declarations, which is all that the index needs parsed.
//!
//! Comments, imports, modifiers, parameters, type arguments and code are dropped. Classes declared inside code are kept.
//! This makes parsing several times faster, and hides from the grammar the statements that are too new for it.

use std::ops::Range;

use super::lexer::{Kind, Token, Tokens, unescape};
use super::ornaments::{LOOK_AHEAD, annotation_at, end_of_type_arguments, import_at, is_modifier};

/// Classes nested deeper than this are left out.
pub const DEEPEST_CLASS: usize = 64;

pub struct Skeleton {
    pub text: String,
    /// Where each piece of `text` starts, and the token that it stands for.
    origins: Vec<(u32, Token)>,
}

impl Skeleton {
    /// `None` if the brackets do not pair up.
    pub fn of(tokens: &Tokens) -> Option<Self> {
        let skeleton = Self { text: String::new(), origins: Vec::new() };
        let mut cutter = Cutter { tokens, partners: tokens.partners()?, skeleton, depth: 0, dropped_from: None };
        cutter.declarations(0..tokens.list.len());
        Some(cutter.skeleton)
    }

    pub fn token_count(&self) -> usize {
        self.origins.len()
    }

    /// The source token behind a byte of the skeleton.
    pub fn origin(&self, offset: usize) -> Token {
        let after = self.origins.partition_point(|&(start, _)| start as usize <= offset);
        self.origins[after.saturating_sub(1)].1
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Body {
    Class,
    Enum,
}

struct Cutter<'a> {
    tokens: &'a Tokens<'a>,
    partners: Vec<u32>,
    skeleton: Skeleton,
    depth: usize,
    /// The start of the dropped words that belong to the next piece, such as a declaration's modifiers.
    dropped_from: Option<u32>,
}

impl Cutter<'_> {
    fn declarations(&mut self, range: Range<usize>) {
        let mut coming_body = None;
        let mut at = range.start;
        while at < range.end {
            at = match self.tokens.list[at].kind {
                Kind::Mark(b'(') => {
                    self.keep(at);
                    self.keep(self.partners[at] as usize)
                }
                Kind::Mark(b'=') => self.initializer(at, range.end),
                Kind::Mark(b'{') => match coming_body.take() {
                    Some(body) => self.class_body(at, body),
                    None => self.block(at),
                },
                _ => {
                    coming_body = self.body_declared_at(at).or(coming_body);
                    self.end_of_clause(at, range.end).unwrap_or_else(|| self.keep_unless_ornament(at))
                }
            };
        }
    }

    /// The end of an import, a `throws` clause or an annotation element's `default` value.
    fn end_of_clause(&self, at: usize, limit: usize) -> Option<usize> {
        let follows_empty_params = || self.tokens.follows(at, b')') && self.tokens.follows(at - 1, b'(');
        match self.tokens.text_at(at) {
            "import" => import_at(self.tokens, at).map(|import| import.name.end + 1),
            "throws" => self.next_mark(at..limit.min(at + LOOK_AHEAD), b"{;"),
            "default" if follows_empty_params() && !self.annotated(at - 2) => {
                self.next_mark(at..limit, b";").or(Some(limit))
            }
            _ => None,
        }
    }

    /// Whether the parenthesis at `open` belongs to an annotation with a simple name.
    fn annotated(&self, open: usize) -> bool {
        open > 0 && self.tokens.follows(open - 1, b'@')
    }

    fn body_declared_at(&self, at: usize) -> Option<Body> {
        let tokens = self.tokens;
        let body = match tokens.text_at(at) {
            "class" | "interface" => Body::Class,
            "record" if tokens.is_mark(at + 2, b'(') || tokens.is_mark(at + 2, b'<') => Body::Class,
            "enum" => Body::Enum,
            _ => return None,
        };
        let named = tokens.is_word(at + 1) && tokens.text_at(at + 1) != "instanceof";
        (named && !tokens.follows(at, b'.')).then_some(body)
    }

    fn class_body(&mut self, open: usize, body: Body) -> usize {
        let close = self.partners[open] as usize;
        let mut at = self.keep(open);
        if self.depth < DEEPEST_CLASS {
            self.depth += 1;
            while body == Body::Enum && at < close && !self.tokens.is_mark(at, b';') {
                at = self.piece_of_enum_constant(at);
            }
            self.declarations(at..close);
            self.depth -= 1;
        }
        self.keep(close)
    }

    fn piece_of_enum_constant(&mut self, at: usize) -> usize {
        match self.tokens.list[at].kind {
            Kind::Mark(b'{') => self.class_body(at, Body::Class),
            Kind::Mark(b'(') => {
                let close = self.partners[at] as usize;
                self.keep(at);
                self.expression(at + 1..close);
                self.keep(close)
            }
            _ => self.keep_unless_ornament(at),
        }
    }

    fn block(&mut self, open: usize) -> usize {
        let close = self.partners[open] as usize;
        self.keep(open);
        self.classes_in_code(open + 1..close);
        self.keep(close)
    }

    fn initializer(&mut self, equals: usize, limit: usize) -> usize {
        let mut end = equals + 1;
        while let Some(mark) = self.next_mark(end..limit, b",;") {
            if self.tokens.is_mark(mark, b';') || self.starts_declarator(mark + 1) {
                self.keep(equals);
                self.expression(equals + 1..mark);
                return mark;
            }
            end = mark + 1;
        }
        self.keep(equals);
        limit
    }

    /// Tells the comma of `int a = 1, b;` from that of `new Map<A, B>()`.
    fn starts_declarator(&self, at: usize) -> bool {
        let mut kinds = self.tokens.list[at..].iter().take(LOOK_AHEAD).map(|token| token.kind);
        let stop = kinds.find(|kind| !matches!(kind, Kind::Word | Kind::Mark(b',' | b'[' | b']')));
        matches!(stop, Some(Kind::Mark(b'=' | b';')))
    }

    /// Writes `0`, or a lambda that holds the expression's classes.
    fn expression(&mut self, range: Range<usize>) {
        let last = range.end - 1;
        let (text_length, pieces) = (self.skeleton.text.len(), self.skeleton.origins.len());
        self.write("()->{", range.start);
        self.classes_in_code(range);
        if self.skeleton.origins.len() > pieces + 1 {
            self.write("}", last);
        } else {
            self.skeleton.text.truncate(text_length);
            self.skeleton.origins.truncate(pieces);
            self.write("0", last);
        }
    }

    fn classes_in_code(&mut self, range: Range<usize>) {
        // Anonymous classes whose arguments are still being passed: the type's tokens and the body's brace.
        let mut awaited: Vec<(Range<usize>, usize)> = Vec::new();
        let mut at = range.start;
        while at < range.end {
            if let Some((creation, _)) = awaited.pop_if(|(_, open)| *open == at) {
                self.bare(creation);
                self.write("()", at);
                at = self.class_body(at, Body::Class);
                self.write(";", at - 1);
            } else if !self.tokens.is_word(at) {
                at += 1;
            } else if let Some(local) = self.local_class_at(at, &range) {
                at = local.end;
                self.declarations(local);
            } else {
                awaited.extend(self.anonymous_class_at(at));
                at += 1;
            }
        }
    }

    fn anonymous_class_at(&self, at: usize) -> Option<(Range<usize>, usize)> {
        if self.tokens.text_at(at) != "new" || !(self.tokens.is_word(at + 1) || self.tokens.is_mark(at + 1, b'@')) {
            return None;
        }
        let mut next = at + 1;
        while next < at + LOOK_AHEAD {
            next = match self.tokens.kind_at(next)? {
                Kind::Mark(b'@') => annotation_at(self.tokens, next).1,
                Kind::Mark(b'<') => end_of_type_arguments(self.tokens, next)?,
                Kind::Word | Kind::Mark(b'.') => next + 1,
                Kind::Mark(b'(') if self.tokens.is_mark(self.after(next), b'{') => {
                    return Some((at..next, self.after(next)));
                }
                _ => return None,
            };
        }
        None
    }

    /// The tokens of a local class whose keyword is at `keyword`, from its first modifier.
    fn local_class_at(&self, keyword: usize, code: &Range<usize>) -> Option<Range<usize>> {
        self.body_declared_at(keyword)?;
        let open = self.next_mark(keyword..code.end.min(keyword + LOOK_AHEAD), b"{;)]}")?;
        let mut start = keyword;
        while start > code.start && keyword - start < LOOK_AHEAD {
            start = match self.tokens.list[start - 1].kind {
                Kind::Word | Kind::Mark(b'@' | b'.') => start - 1,
                Kind::Mark(b')') if self.annotated(self.partners[start - 1] as usize) => {
                    self.partners[start - 1] as usize
                }
                _ => break,
            };
        }
        self.tokens.is_mark(open, b'{').then(|| start..self.after(open))
    }

    /// Copies tokens without their ornaments.
    fn bare(&mut self, range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            at = self.keep_unless_ornament(at);
        }
    }

    /// An ornament is a modifier, an annotation, or type arguments or parameters.
    fn keep_unless_ornament(&mut self, at: usize) -> usize {
        let end = match self.tokens.text_at(at) {
            "@" if self.tokens.text_at(at + 1) != "interface" => Some(annotation_at(self.tokens, at).1),
            "<" => end_of_type_arguments(self.tokens, at),
            word => (is_modifier(word) && !self.tokens.is_mark(at + 1, b'{')).then_some(at + 1),
        };
        let Some(end) = end else { return self.keep(at) };
        self.dropped_from.get_or_insert(self.tokens.list[at].start);
        end
    }

    /// The first of these marks that is outside any bracket opened in the range.
    fn next_mark(&self, range: Range<usize>, marks: &[u8]) -> Option<usize> {
        let mut at = range.start;
        while at < range.end {
            at = match self.tokens.list[at].kind {
                Kind::Mark(mark) if marks.contains(&mark) => return Some(at),
                Kind::Mark(b'(' | b'[' | b'{') => self.after(at),
                _ => at + 1,
            };
        }
        None
    }

    fn after(&self, open: usize) -> usize {
        self.partners[open] as usize + 1
    }

    /// Copies a token and returns the index of the next.
    fn keep(&mut self, at: usize) -> usize {
        let text = self.tokens.text_at(at);
        if text.contains('\\') {
            self.write(&unescape(text), at);
        } else {
            self.write(text, at);
        }
        at + 1
    }

    fn write(&mut self, text: &str, origin: usize) {
        let is_word_end = |c: char| !c.is_ascii_punctuation() || matches!(c, '_' | '$');
        if self.skeleton.text.ends_with(is_word_end) && text.starts_with(is_word_end) {
            self.skeleton.text.push(' ');
        }
        let token = self.tokens.list[origin];
        let start = self.dropped_from.take().unwrap_or(token.start);
        self.skeleton.origins.push((self.skeleton.text.len() as u32, Token { start, ..token }));
        self.skeleton.text.push_str(text);
    }
}
