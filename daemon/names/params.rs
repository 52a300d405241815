//! Parameter lists as they are written: declarations, bare types, JVM descriptors, or the arguments of a call.

use std::sync::LazyLock;

use regex::Regex;

use crate::languages::facts::PRIMITIVES;

/// A JVM descriptor's letter for each of `PRIMITIVES`.
const CODES: &str = "ZBCSIJFD";

/// What a name says of a method's parameters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Params {
    /// Simple erased types, with `[]` for arrays and varargs. `None` stands for a value.
    /// A word in lower case may be a parameter's name instead.
    pub types: Vec<Option<String>>,
    /// More may follow, as in `(int, ...)` or a list that was cut off.
    pub open: bool,
}

impl Params {
    /// Reads the text between the parentheses. A JVM return type after them settles that `(I)` is a descriptor.
    pub fn parse(text: &str, has_return_descriptor: bool) -> Self {
        let text = text.trim();
        if text.is_empty() || text == "void" {
            return Self::default();
        }
        let may_be_descriptor = has_return_descriptor || text.len() > 1;
        if let Some(types) = descriptor_types(text).filter(|_| may_be_descriptor) {
            return Self { types, open: false };
        }
        let outline = without_nested(text);
        let (elided, written): (Vec<_>, Vec<_>) =
            outline.split(',').map(str::trim).partition(|param| matches!(*param, "" | ".." | "..." | "…" | "*"));
        Self { types: written.into_iter().map(declared_type).collect(), open: !elided.is_empty() }
    }

    pub fn are_all_types(&self) -> bool {
        self.types.iter().all(|written| written.as_deref().is_some_and(|name| !may_be_variable(name)))
    }
}

pub fn may_be_variable(word: &str) -> bool {
    word.starts_with(char::is_lowercase) && !is_primitive(word.trim_end_matches(['[', ']']))
}

/// The primitive type that a JVM descriptor writes as this letter.
pub fn primitive_coded(letter: &str) -> Option<&'static str> {
    CODES.find(letter).filter(|_| letter.len() == 1).map(|at| PRIMITIVES[at])
}

pub fn is_primitive(word: &str) -> bool {
    PRIMITIVES.contains(&word)
}

fn descriptor_types(text: &str) -> Option<Vec<Option<String>>> {
    let mut types = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let element = rest.trim_start_matches('[');
        let brackets = "[]".repeat(rest.len() - element.len());
        let (name, after) = match element.strip_prefix('L') {
            Some(class) => class.split_once(';').map(|(name, after)| (simple_name(name), after))?,
            None => (primitive_coded(element.get(..1)?)?, &element[1..]),
        };
        types.push(Some(format!("{name}{brackets}")));
        rest = after;
    }
    Some(types)
}

/// Drops type arguments, nested parentheses and the insides of strings, whose commas separate no parameters.
fn without_nested(text: &str) -> String {
    let mut outline = String::new();
    let (mut depth, mut in_string) = (0_usize, false);
    for c in text.chars() {
        match c {
            '"' => {
                in_string = !in_string;
                outline.push(c);
            }
            _ if in_string => {}
            '<' | '(' | '{' => depth += 1,
            '>' | ')' | '}' if depth > 0 => {
                depth -= 1;
                outline.push(' ');
            }
            _ if depth == 0 => outline.push(c),
            _ => {}
        }
    }
    outline
}

fn declared_type(param: &str) -> Option<String> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x)^ (?: \w+ \s* : \s* )? (?: (?: @[\w.]+ | final ) \s+ )*
            ( [\pL_$] [\w$]* (?: [./] [\w$]+ )* ) (?: \s+ extends \s+ [\w.]+ )?
            [\s\[\].…?]* (?: @[\w.]+ [\s\[\].]* )? (?: [\pL_$] [\w$]* )? [\s\[\].]* $";
        autofl::text::pattern(pattern)
    });
    let parts = DECLARATION.captures(param)?;
    let name = simple_name(parts.get(1)?.as_str());
    let dimensions = param.matches('[').count() + usize::from(param.contains("...") || param.contains('…'));
    Some(format!("{name}{}", "[]".repeat(dimensions)))
}

fn simple_name(qualified: &str) -> &str {
    qualified.rsplit(['.', '/', '$']).next().unwrap_or(qualified)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_way_to_write_parameters() {
        for (text, expected) in [
            ("", ""),
            ("java.lang.String, int", "String int"),
            ("final Map<String, List<int[]>> byName, @Size(min = 1, max = 2) String... rest", "Map String[]"),
            ("String args[], double[] [] grid", "String[] double[][]"),
            ("Outer$Inner, a.b.Outer.Inner x", "Inner Inner"),
            ("code: String, count: int", "String int"),
            ("Ljava/lang/String;I[[D", "String int double[][]"),
            ("code, \"a, b\", f(1, 2), 3", "code ? f ?"),
            ("int, ...", "int +"),
            ("I", "I"),
        ] {
            let params = Params::parse(text, false);
            let types = params.types.iter().map(|name| name.as_deref().unwrap_or("?"));
            assert_eq!(types.chain(params.open.then_some("+")).collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }
}
