//! What a language says about source text, in terms that hold for any language on the JVM.

mod code;
mod source;
mod symbols;

pub use code::*;
pub use source::*;
pub use symbols::*;

pub const PRIMITIVES: [&str; 8] = ["boolean", "byte", "char", "short", "int", "long", "float", "double"];

/// All that the index keeps of a file besides its text.
pub struct Reading<'a> {
    pub symbols: Symbols,
    /// Each once, without keywords.
    pub identifiers: Vec<&'a str>,
    /// Strings as they are written.
    pub literals: Vec<&'a str>,
}

/// What follows the last dot.
pub fn simple_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// What comes before the last dot. Empty if there is none.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

/// Whether a name needs no backticks.
pub fn is_identifier(name: &str) -> bool {
    name.chars().all(is_word_char)
}

pub fn is_word_char(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// The method that javac names a lambda after: `lambda$total$0` is in `total`. `None` for any other name.
pub fn method_around(lambda: &str) -> Option<&str> {
    Some(match lambda.strip_prefix("lambda$")?.split('$').next()? {
        "new" => "<init>",
        "static" => "<clinit>",
        name => name,
    })
}

/// The JVM's name for a property's getter or, with the prefix `set`, its setter. `isOpen` has `isOpen` and `setOpen`.
pub fn accessor_name(prefix: &str, property: &str) -> String {
    match property.strip_prefix("is").filter(|rest| rest.starts_with(|next: char| !next.is_lowercase())) {
        Some(_) if prefix == "get" => property.into(),
        Some(rest) => format!("{prefix}{rest}"),
        None => format!("{prefix}{}", capitalised(property)),
    }
}

/// The property that a method such as `getTotal` reads or writes.
pub fn property_of(method: &str) -> Option<String> {
    let mut rest = method.strip_prefix("get").or(method.strip_prefix("set"))?.chars();
    Some(rest.next().filter(|first| first.is_uppercase())?.to_lowercase().chain(rest).collect())
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// Whether an `Action::Operator` can call a method of this name.
pub fn is_operator(method: &str) -> bool {
    matches!(method, "plus" | "minus" | "times" | "div" | "rem" | "compareTo" | "get" | "set" | "contains")
}
