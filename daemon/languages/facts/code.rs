//! What a declaration's head and code say. These are read on demand, and offsets count from its first byte.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub enum Action {
    Call,
    /// `new T(…)`, `T::new`, `this(…)` and `super(…)`.
    Create,
    /// A field, a type, or part of a package's name.
    Name,
    /// `a + b`, `a[b]` and the like, where they may call a method. Most are on numbers and strings.
    Operator,
}

/// What is known of the value before a dot, or of an argument.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// There is no dot.
    Implicit,
    This,
    Super,
    /// Of the type with this name.
    Typed(Box<str>),
    /// The result of another reference in the list.
    Result(usize),
    Unknown,
}

#[derive(Debug)]
pub struct Reference {
    pub action: Action,
    pub name: Box<str>,
    pub receiver: Value,
    /// `None` for a method reference and for a name.
    pub arguments: Option<Vec<Value>>,
    /// The first argument, if it joins strings and other values. Each of the others is `{}`.
    pub text: Option<Box<str>>,
    /// Bytes from the start of the text.
    pub offset: u32,
}

/// How much logic some code holds.
#[derive(Default)]
pub struct Shape {
    pub statements: u32,
    pub tokens: u32,
    pub branches: u32,
    pub loops: u32,
    pub arithmetic: u32,
    pub overrides: bool,
    /// The simple names of the exceptions that it creates and throws.
    pub throws: Vec<Box<str>>,
}

/// A simple statement, or the head of one that holds others, such as `if (x)`.
#[derive(Debug)]
pub struct Statement {
    /// Empty for a head that does nothing, such as `try`.
    pub bytes: Range<u32>,
    /// Where the comments before it begin.
    pub lead: u32,
    /// Where it ends with all that it holds.
    pub end: u32,
    pub nesting: Nesting,
    /// It checks something and makes nothing that later statements use.
    pub is_assertion: bool,
    /// It throws, or calls `fail`.
    pub always_fails: bool,
    /// The variables and fields that it names with no receiver.
    pub variables: Vec<Box<str>>,
}

impl Statement {
    /// Moves each of its offsets.
    pub fn shift(&mut self, to: impl Fn(u32) -> u32) {
        (self.lead, self.bytes, self.end) = (to(self.lead), to(self.bytes.start)..to(self.bytes.end), to(self.end));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Nesting {
    Outermost,
    /// In a branch, loop or other block.
    InBlock,
    /// In a lambda or class, and so part of another statement's bytes.
    InClosure,
}

#[derive(Debug)]
pub struct Annotation {
    /// Without its package.
    pub name: String,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub struct Argument {
    /// `value` if none is written.
    pub name: String,
    /// The values of its string literals.
    pub texts: Vec<String>,
}

/// What one line of source does, judged by itself.
#[derive(Clone, Copy, PartialEq)]
pub enum LineRole {
    /// A comment or punctuation.
    Idle,
    Works,
    /// It branches, loops or returns.
    Decides,
}

/// What a stretch of source is, for colouring it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Highlight {
    Comment,
    String,
    Number,
    Keyword,
    Annotation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Keyword {
    Syntax,
    /// It names a type or a value, as `int` and `null` do.
    Meaningful,
}

/// What some code says, apart from its comments and layout.
#[derive(Default)]
pub struct Wording<'a> {
    /// Equal for texts that differ only in comments and layout.
    pub digest: u64,
    /// In order, with repeats, and without keywords of pure syntax.
    pub names: Vec<&'a str>,
    /// The values of its strings and characters.
    pub texts: Vec<String>,
    pub numbers: Vec<&'a str>,
    /// The keywords and operators that branch, loop or leave.
    pub turns: Vec<&'a str>,
}

impl Wording<'_> {
    /// Keeps the names that have a capital.
    pub fn drop_plain_names(&mut self) {
        self.names.retain(|name| name.contains(char::is_uppercase));
    }

    /// Its names, strings and numbers.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.names.iter().chain(&self.numbers).copied().chain(self.texts.iter().map(String::as_str))
    }
}
