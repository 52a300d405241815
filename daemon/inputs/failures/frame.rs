//! One line of a stack trace.

use crate::languages::facts::{is_identifier, method_around};
use crate::languages::of_file;

/// For the class, method and file of one frame together.
const MAX_NAME_BYTES: usize = 1 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The binary name. Empty where the input gives only a file and line.
    pub class: String,
    pub method: String,
    /// The source file's name, or empty.
    pub file: String,
    /// 0 if there is none.
    pub line: u32,
}

impl Frame {
    pub fn new([class, method, file]: [&str; 3], line: u32) -> Self {
        Self { class: class.into(), method: method.into(), file: file.into(), line }
    }

    /// Finds a frame anywhere in a line. It works from the right, because anything may come before a frame and a
    /// Kotlin method's name may hold spaces and parentheses.
    pub(super) fn find(line: &str) -> Option<Self> {
        let (open, (file, number)) =
            line.rmatch_indices('(').take(3).find_map(|(open, _)| Some((open, location(&line[open + 1..])?)))?;
        let (before, method) = line[..open].trim_end().rsplit_once('.')?;
        // Such a compiler names a lambda's class after the function around it, spaces and all.
        let renames = of_file(file).is_some_and(|language| language.renames());
        let outermost = before.find('$').filter(|_| renames).unwrap_or(before.len());
        let start =
            before[..outermost].rfind(char::is_whitespace).map_or(0, |space| before.ceil_char_boundary(space + 1));
        let (lead, qualified) = before.split_at(start);
        // Class loaders and modules come first (app//, java.base@17/); a hidden class's address comes last.
        let class = qualified.rsplit('/').find(|part| !part.starts_with(|first: char| first.is_ascii_digit()))?;
        let introduced = match lead.trim().strip_suffix("at") {
            // Mockito's messages point at code with an arrow.
            Some(rest) => !rest.ends_with(char::is_alphabetic) && !rest.ends_with("-> "),
            None => !lead.contains(char::is_alphabetic),
        };
        let is_class = match class.split('$').next().filter(|_| renames) {
            Some(outermost) => is_class_name(&outermost.replace('-', "_")),
            None => is_class_name(class),
        };
        let is_short = class.len() + method.len() + file.len() <= MAX_NAME_BYTES;
        (introduced && is_class && !method.is_empty() && is_short).then(|| Self::new([class, method, file], number))
    }

    /// Whether a compiler or a proxy library made this frame, so that no source stands behind it.
    pub fn is_generated(&self) -> bool {
        const CLASS_MARKS: [&str; 8] = [
            "$$Lambda",
            "CGLIB$$",
            "$$Enhancer",
            "$HibernateProxy",
            "$MockitoMock",
            "$ByteBuddy$",
            "_$$_",
            "$auxiliary$",
        ];
        self.file == "<generated>"
            || CLASS_MARKS.iter().any(|mark| self.class.contains(mark))
            || ["access$", "CGLIB$", "$jacoco"].iter().any(|prefix| self.method.starts_with(prefix))
            || self.method.contains("$accessor$")
    }

    /// The method as the source names it: `lambda$total$0` is in `total`.
    pub fn source_method(&self) -> &str {
        method_around(&self.method).unwrap_or(&self.method)
    }
}

/// The file and line in what follows a frame's opening parenthesis.
fn location(rest: &str) -> Option<(&str, u32)> {
    let inside = rest.split_once(')')?.0.trim();
    let (file, line) = match inside.rsplit_once(':') {
        Some((file, line)) => (file, line.trim().parse::<i64>().ok()?.try_into().unwrap_or(0)),
        None => (inside, 0),
    };
    // Thread dumps put the module here: (java.base@17/Thread.java:833).
    match file.rsplit('/').next()? {
        "Native Method" | "Unknown Source" | "SourceFile" => Some(("", line)),
        "<generated>" => Some((file, 0)),
        file => {
            let (stem, extension) = file.rsplit_once('.')?;
            let known = ["java", "kt", "kts", "groovy", "scala", "clj", "aj", "gradle"].contains(&extension);
            (!stem.contains(' ') && (known || line > 0)).then_some((file, line))
        }
    }
}

pub(super) fn is_class_name(name: &str) -> bool {
    name.split('.').all(|part| part.starts_with(|first: char| !first.is_ascii_digit()) && is_identifier(part))
}
