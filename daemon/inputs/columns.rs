//! The header of a spectrum CSV.

pub struct Columns {
    pub separator: u8,
    pub path: usize,
    pub line: usize,
    pub failing: usize,
    pub passing: Option<usize>,
}

impl Columns {
    pub fn parse(header: &str) -> Option<Self> {
        b",;\t|".iter().find_map(|&separator| {
            let names =
                header.split(char::from(separator)).map(|name| name.trim_matches(|c: char| !c.is_alphanumeric()));
            let column = |wanted: &str| names.clone().position(|name| name.eq_ignore_ascii_case(wanted));
            let (path, line, failing) = (column("path")?, column("line")?, column("failing")?);
            Some(Self { separator, path, line, failing, passing: column("passing") })
        })
    }
}
