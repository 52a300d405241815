//! Checks by programs that are not ours. `tests/external/run` installs those and runs these.

use std::path::Path;

use super::reports::write_hostile_reports;
use super::*;

#[track_caller]
fn check_with(script: &str, sandbox: &Sandbox, arguments: &[&str]) {
    let mut command = Command::new("python3");
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/external").join(script)).args(arguments);
    let outcome = Outcome::of(command.current_dir(&sandbox.repo).env("AUTOFL_HOME", sandbox.home.root()));
    assert_eq!(outcome.code, Some(0), "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
#[ignore = "needs the Python MCP client; run tests/external/run"]
fn the_official_mcp_client_locates_and_navigates() {
    let sandbox = shop();
    check_with("check_mcp.py", &sandbox, &[env!("CARGO_BIN_EXE_autofl-client")]);
    assert_eq!(sandbox.run(&["status", "--format", "json"]).json()["sessions"], 0);
}

#[test]
#[ignore = "needs the SARIF schema; run tests/external/run"]
fn sarif_follows_the_schema() {
    let sandbox = shop();
    // A path that a URI must escape.
    std::fs::rename(sandbox.repo.join("src/test"), sandbox.repo.join("src/test [é]")).unwrap();
    write_hostile_reports(&sandbox);
    check_with("check_sarif.py", &sandbox, &["report.sarif", &std::env::var("SARIF_SCHEMA").unwrap()]);
}

#[test]
#[ignore = "needs Chromium; run tests/external/run"]
fn the_page_works_in_chromium() {
    let sandbox = shop();
    write_hostile_reports(&sandbox);
    check_with("check_page.py", &sandbox, &["report.html"]);
}
