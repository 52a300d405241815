//! The texts of a Maven pom. Nothing is inherited or interpolated.

use quick_xml::Reader;
use quick_xml::events::Event;

/// An element that holds text.
#[non_exhaustive]
pub struct Text {
    /// Such as `project/dependencies/dependency/version`.
    pub path: String,
    /// The same number for the elements of one parent.
    pub parent: usize,
    pub value: String,
}

impl Text {
    pub fn tag(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// In order, up to any error: a broken pom is for Maven to report.
pub fn texts(pom: &str) -> Vec<Text> {
    const DEEPEST: usize = 32;
    let mut reader = Reader::from_str(pom);
    let (mut texts, mut open) = (Vec::new(), Vec::<(String, usize)>::new());
    while open.len() <= DEEPEST {
        match reader.read_event() {
            Ok(Event::Start(start)) => {
                open.push((start.local_name().as_ref().to_owned(), reader.buffer_position() as usize));
            }
            Ok(Event::End(_)) => drop(open.pop()),
            Ok(Event::Text(text)) if !text.trim().is_empty() => texts.push(Text {
                path: Vec::from_iter(open.iter().map(|(tag, _)| tag.as_str())).join("/"),
                parent: open.iter().rev().nth(1).map_or(0, |&(_, parent)| parent),
                value: text.trim().to_owned(),
            }),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    texts
}
