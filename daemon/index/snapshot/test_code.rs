//! Tells test code from main code.

use crate::languages::facts::{Symbols, simple_name};
use crate::languages::kotlinc;

/// The source root decides where it can, so that a package named `test` under `src/main` is main code.
pub fn is_test_code(path: &str, symbols: &Symbols) -> bool {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let package = symbols.name(symbols.package).replace('.', "/");
    let source_root = folder.strip_suffix(&package).unwrap_or(folder);
    !source_root.contains(kotlinc::MAIN_ROOT) && holds_tests(source_root).unwrap_or_else(|| declares_tests(symbols))
}

/// For a file that is not indexed.
pub fn is_test_path(path: &str) -> bool {
    let folder = path.split_once("/resources/").or(path.rsplit_once('/')).map_or("", |(folder, _)| folder);
    holds_tests(folder).unwrap_or(false)
}

fn holds_tests(folder: &str) -> Option<bool> {
    folder.rsplit('/').find_map(|part| match part {
        "main" => Some(false),
        _ => names_tests(part).then_some(true),
    })
}

/// `test`, `javatests`, `integrationTest`, `testFixtures`, `unit-tests`, `it`; but not `latest`.
fn names_tests(folder: &str) -> bool {
    let is_test_word = |word: &str| word.eq_ignore_ascii_case("test") || word.eq_ignore_ascii_case("tests");
    matches!(folder, "javatests" | "it") || crate::words::split(folder).any(is_test_word)
}

fn declares_tests(symbols: &Symbols) -> bool {
    let mut supertypes = symbols.types.iter().flat_map(|class| symbols.list(class.supertypes));
    symbols.members.iter().any(|member| member.modifiers.is_test)
        || supertypes.any(|name| simple_name(name).ends_with("TestCase"))
}
