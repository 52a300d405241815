//! The line map in a class file, which says where inlined lines come from. Its format is JSR 45's SMAP.

use memchr::memmem;

pub struct LineMap {
    /// Where each line was written.
    origins: Stratum,
    /// The line of the outermost call that it was inlined into.
    calls: Stratum,
}

#[derive(Debug, PartialEq)]
pub struct Origin<'a> {
    /// Such as `Retry.kt`.
    pub file: &'a str,
    pub package: &'a str,
    pub line: u32,
}

#[derive(Default)]
struct Stratum {
    /// Each with its id, its name and its package.
    files: Vec<(u32, String, String)>,
    runs: Vec<Run>,
}

/// `count` lines of a file from `first` on, each of which is `step` lines of the class from `compiled` on.
struct Run {
    file: u32,
    first: u32,
    count: u32,
    compiled: u32,
    step: u32,
}

impl LineMap {
    /// `None` if nothing was inlined into the class.
    pub fn in_class(class_file: &[u8]) -> Option<Self> {
        // The attribute comes last, after a copy in the constant pool. Its length stands before it.
        let start = memmem::rfind(class_file, b"SMAP\n")?;
        let length = u32::from_be_bytes(*class_file[..start].last_chunk()?) as usize;
        Self::parse(&String::from_utf8_lossy(class_file[start..].get(..length)?))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let stratum = |name: &str| Stratum::parse(text.split_once(&format!("*S {name}\n"))?.1);
        Some(Self { origins: stratum("Kotlin")?, calls: stratum("KotlinDebug").unwrap_or_default() })
    }

    pub fn origin(&self, line: u32) -> Option<Origin<'_>> {
        self.origins.find(line)
    }

    pub fn call_site(&self, line: u32) -> Option<Origin<'_>> {
        self.calls.find(line)
    }

    /// Whether the class's own file may have had so many lines. A line break at its end counts as one more.
    pub fn fits(&self, last_line: u32) -> bool {
        self.origins.runs.first().is_some_and(|own| own.count.checked_sub(last_line).is_some_and(|more| more <= 1))
    }
}

impl Stratum {
    fn parse(text: &str) -> Option<Self> {
        let (files, runs) = text.strip_prefix("*F\n")?.split_once("*L\n")?;
        let (mut stratum, mut lines) = (Self::default(), files.lines());
        while let Some(line) = lines.next() {
            let (id, name) = line.strip_prefix("+ ")?.split_once(' ')?;
            let package = lines.next()?.rsplit_once('/').map_or("", |(package, _)| package);
            stratum.files.push((id.parse().ok()?, name.into(), package.replace('/', ".")));
        }
        let pair = |text: &str| {
            let (first, second) = text.split_once(',').unwrap_or((text, "1"));
            Some((first.parse().ok()?, second.parse().ok()?))
        };
        for line in runs.lines().take_while(|line| !line.starts_with('*')) {
            let (first, rest) = line.split_once('#')?;
            let (written, compiled) = rest.split_once(':')?;
            let ((file, count), (compiled, step)) = (pair(written)?, pair(compiled)?);
            stratum.runs.push(Run { file, first: first.parse().ok()?, count, compiled, step });
        }
        Some(stratum)
    }

    fn find(&self, line: u32) -> Option<Origin<'_>> {
        self.runs.iter().find_map(|run| {
            let offset = line.checked_sub(run.compiled)?.checked_div(run.step).filter(|&offset| offset < run.count)?;
            let (_, file, package) = self.files.iter().find(|(id, ..)| *id == run.file)?;
            Some(Origin { file, package, line: run.first.checked_add(offset)? })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "SMAP\nCart.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Cart.kt\na/Cart\n+ 2 Retry.kt\na/b/RetryKt\n*L\n\
        1#1,20:1\n5#2,3:21\n*S KotlinDebug\n*F\n+ 1 Cart.kt\na/Cart\n*L\n12#1:21,3\n*E\n";

    fn class_with(map: &[u8]) -> Vec<u8> {
        [&(map.len() as u32).to_be_bytes(), map, b"\0\x09"].concat()
    }

    #[test]
    fn an_inlined_line_has_an_origin_and_a_call_site() {
        let map = LineMap::in_class(&class_with(MAP.as_bytes())).unwrap();
        assert_eq!(map.origin(23), Some(Origin { file: "Retry.kt", package: "a.b", line: 7 }));
        assert_eq!(map.call_site(23), Some(Origin { file: "Cart.kt", package: "a", line: 12 }));
        assert_eq!((map.origin(24), map.call_site(20)), (None, None));
        assert_eq!([18, 19, 20, 21].map(|lines| map.fits(lines)), [false, true, true, false]);
    }

    #[test]
    fn a_damaged_map_names_only_files_that_it_holds() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..3000 {
            let mut bytes = MAP.as_bytes().to_vec();
            bytes[random.usize(..MAP.len())] = random.choice(*b"09#,:\n*+ ").unwrap();
            let map = LineMap::in_class(&class_with(&bytes));
            let origin = map.as_ref().and_then(|map| map.origin(random.u32(..30)));
            assert!(origin.is_none_or(|origin| String::from_utf8_lossy(&bytes).contains(origin.file)));
        }
    }
}
