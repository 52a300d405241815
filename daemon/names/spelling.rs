//! Tells a slip of the pen from another word.

/// Words that are a letter or two apart and mean something else.
const CONTRASTS: [&[&str]; 12] = [
    &["get", "set", "let", "reset"],
    &["min", "max"],
    &["add", "and"],
    &["row", "raw"],
    &["is", "as", "in", "on", "of", "or", "to", "at", "by"],
    &["encode", "decode"],
    &["encrypt", "decrypt"],
    &["increment", "decrement"],
    &["increase", "decrease"],
    &["include", "exclude"],
    &["import", "export"],
    &["upper", "lower"],
];
const MOST_SLIPS: u32 = 2;
const NEGATIONS: [&str; 5] = ["un", "de", "re", "in", "dis"];

/// How many slips turn the actual name into the written one: 0 for case and underscores alone.
/// `None` if the written one is a different name.
pub fn slips(written: &str, actual: &str) -> Option<usize> {
    distance(written, actual).filter(|&distance| distance == 0 || !contrast(written, actual))
}

/// The edit distance, blind to case and underscores. `None` if it is too great for names of this length.
pub fn distance(written: &str, actual: &str) -> Option<usize> {
    // Each edit adds or takes away one letter at most. This spares nearly all of a class's members the real measure.
    let ((ours, our_length), (theirs, their_length)) = (letters(written), letters(actual));
    let gaps = [(ours & !theirs).count_ones(), (theirs & !ours).count_ones(), our_length.abs_diff(their_length)];
    if gaps.iter().any(|&gap| gap > MOST_SLIPS) && written.is_ascii() && actual.is_ascii() {
        return None;
    }
    let (written, actual) = (folded(written), folded(actual));
    let allowed = match written.len().max(actual.len()) {
        0..=3 => 0,
        4..=8 => 1,
        _ => MOST_SLIPS as usize,
    };
    if written.len().abs_diff(actual.len()) > MOST_SLIPS as usize {
        return None;
    }
    Some(strsim::osa_distance(&written, &actual)).filter(|&distance| distance <= allowed)
}

/// A bit for each letter in a name, in either case, and how many it has. Digits share the letters' bits.
fn letters(name: &str) -> (u32, u32) {
    name.bytes().filter(|&byte| byte != b'_').fold((0, 0), |(bits, count), byte| (bits | 1 << (byte % 32), count + 1))
}

fn folded(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// `setTotal` is no misspelling of `getTotal`, nor `getY` of `getX`, `unlock` of `lock` or `doRead` of `read`.
fn contrast(written: &str, actual: &str) -> bool {
    let (written, actual) = (words(written), words(actual));
    let negates = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|start| NEGATIONS.contains(&start));
    let is_label = |word: &str| word.len() == 1 || word.starts_with(|c: char| c.is_ascii_digit());
    let extends = |long: &[String], short: &[String]| {
        let added = long.strip_suffix(short).or(long.strip_prefix(short));
        added.is_some_and(|words| words.concat().len() > 1)
    };
    extends(&written, &actual)
        || extends(&actual, &written)
        || written.len() == actual.len()
            && written.iter().zip(&actual).filter(|(one, other)| one != other).any(|(one, other)| {
                CONTRASTS.iter().any(|group| group.contains(&one.as_str()) && group.contains(&other.as_str()))
                    || is_label(one) && is_label(other)
                    || negates(one, other)
                    || negates(other, one)
            })
}

/// The lower-case words of an identifier.
pub fn words(identifier: &str) -> Vec<String> {
    crate::words::split(identifier).map(str::to_lowercase).collect()
}
