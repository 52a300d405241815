//! Small Maven projects to prove things of, and what their tests check.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{QUICK_START, locate, name_of};
use crate::support::{Outcome, Sandbox, fixture};

pub const ASSERTION: &str = "org.opentest4j.AssertionFailedError";

/// A Maven project in the package `p`.
pub fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_files(&[(".gitignore", "target/\n")]);
    sandbox.write("pom.xml", fs::read(fixture("../../examples/rentals/pom.xml")).unwrap());
    files.iter().for_each(|(name, text)| write_class(&sandbox, name, text));
    sandbox
}

/// The text goes after the `package` line.
pub fn write_class(sandbox: &Sandbox, name: &str, text: &str) {
    let imports = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;";
    let (set, imports) = if name.ends_with("Test") { ("test", imports) } else { ("main", "") };
    sandbox.write(&format!("src/{set}/java/p/{name}.java"), format!("package p; {imports}\n{text}\n"));
}

pub fn main_file(class: &str) -> String {
    format!("src/main/java/p/{class}.java")
}

pub fn expecting(value: &str, code: &str) -> String {
    format!("class SumTest {{\n@Test void adds() throws Exception {{\nassertEquals({value}, {code});\n}}\n}}")
}

/// Puts a shell script where the build's wrapper goes.
pub fn wrap(sandbox: &Sandbox, name: &str, script: &str) {
    let file = sandbox.write(name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
}

/// `locate --prove`, for a report in which these tests failed with this exception.
pub fn proving(sandbox: &Sandbox, tests: &[&str], exception: &str) -> Command {
    let report = String::from_iter(tests.iter().map(|test| format!("--- {}\n{exception}\n", test.replace('#', "::"))));
    fs::write(sandbox.root.join("red.txt"), report).unwrap();
    let mut command = locate(sandbox);
    command.args(["--prove", "--prove-budget=20m", "--failures"]).arg(sandbox.root.join("red.txt"));
    command
}

#[track_caller]
pub fn prove_failing(sandbox: &Sandbox, tests: &[&str], exception: &str, arguments: &[&str]) -> Value {
    let outcome = Outcome::of(proving(sandbox, tests, exception).args(arguments));
    assert_eq!(fs::read_dir(sandbox.home.root().join("scratch")).unwrap().count(), 0);
    outcome.json()
}

#[track_caller]
pub fn prove(sandbox: &Sandbox, tests: &[&str], arguments: &[&str]) -> Value {
    prove_failing(sandbox, tests, ASSERTION, arguments)
}

/// As the user would run it.
pub fn maven_test(sandbox: &Sandbox) -> Outcome {
    Outcome::of(sandbox.command("mvn").args(["--batch-mode", "--quiet", "test"]).env("JAVA_TOOL_OPTIONS", QUICK_START))
}

/// The proof that has this test's failure.
#[track_caller]
pub fn proof_of<'a>(report: &'a Value, test: &str) -> &'a Value {
    let at = report["failures"].as_array().unwrap().iter().position(|failure| name_of(failure) == test);
    let has_it = |proof: &&Value| proof["failures"].as_array().unwrap().contains(&json!(at));
    report["proofs"].as_array().unwrap().iter().find(has_it).unwrap_or_else(|| panic!("no {test} in {report:#}"))
}

#[track_caller]
pub fn assert_verdict(proof: &Value, verdict: &str, yours: Option<bool>) {
    assert_eq!((&proof["verdict"], &proof["yours"]), (&json!(verdict), &json!(yours)), "{proof:#}");
}

#[track_caller]
pub fn assert_notes(proof: &Value, phrase: &str) {
    assert!(proof["notes"].to_string().contains(phrase), "no {phrase:?} in {proof:#}");
}

#[track_caller]
pub fn assert_undoes(proof: &Value, expected: &[(&str, u32)]) {
    let place =
        |it: &Value| (it["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned(), it["start_line"].clone());
    let expected = Vec::from_iter(expected.iter().map(|(name, line)| (name.to_string(), json!(line))));
    assert_eq!(Vec::from_iter(proof["undo"].as_array().unwrap().iter().map(place)), expected, "{proof:#}");
    assert_verdict(proof, "change", Some(true));
}

pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, (std::time::SystemTime, u64)> {
    let files = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    files
        .map(|file| (file.path().into(), file.metadata().map(|it| (it.modified().unwrap(), it.len())).unwrap()))
        .collect()
}
