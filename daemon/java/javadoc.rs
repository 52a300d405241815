//! Turns a Javadoc comment into plain text.

const LONGEST_SUMMARY: usize = 200;

/// The comment without `/**`, `*`, `*/` or `///`.
pub fn strip_markers(comment: &str) -> String {
    let (inner, marker) = match comment.strip_prefix("/**") {
        Some(block) => (block.strip_suffix("*/").unwrap_or(block), "*"),
        None => (comment, "///"),
    };
    let lines = inner.lines().map(|line| {
        let line = line.trim().trim_start_matches(marker);
        line.strip_prefix(' ').unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The first sentence of stripped Javadoc, on one line.
pub fn summary(doc: &str) -> String {
    let description = doc.lines().take_while(|line| !line.starts_with('@'));
    let words = description.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let words = words.replace("<p>", "").replace("</p>", "");
    let sentence = words.find(". ").map_or(words.as_str(), |stop| &words[..=stop]);
    sentence.trim().chars().take(LONGEST_SUMMARY).collect()
}
