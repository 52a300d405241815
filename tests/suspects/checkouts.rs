//! Checkouts as CI systems and teams make them.

use std::fs;

use super::*;

const HANDLING: &str = "store.FlatShipping.HANDLING";

fn with_variables(sandbox: &Sandbox, variables: &[(&str, &str)], arguments: &[&str]) -> Value {
    let mut command = locate(sandbox, WRONG_COST);
    Outcome::of(command.args(["--no-llm", "--format=json"]).args(arguments).envs(variables.iter().copied())).json()
}

fn clone(sandbox: &Sandbox, option: &str) {
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    sandbox.git(&["clone", option, &format!("file://{}", sandbox.repo_name()), "../clone"]);
}

#[test]
fn a_push_to_main_is_compared_with_the_commit_that_ci_had_before() {
    let sandbox = store();
    let before = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.edit(SHIPPING, "450", "540");
    sandbox.commit("Pushed");
    let event = sandbox.write("../event.json", format!(r#"{{"before": "{before}"}}"#));
    let ways = [
        ("GITHUB_EVENT_PATH", event.to_str().unwrap()),
        ("CI_COMMIT_BEFORE_SHA", &before),
        ("GIT_PREVIOUS_SUCCESSFUL_COMMIT", &before),
    ];
    for variable in ways {
        assert_eq!(changed(&with_variables(&sandbox, &[variable], &[])), [HANDLING], "{variable:?}");
    }
    for gone in ["0".repeat(40), "ab".repeat(20)] {
        assert!(changed(&with_variables(&sandbox, &[("GIT_PREVIOUS_SUCCESSFUL_COMMIT", &gone)], &[])).is_empty());
    }
}

#[test]
fn a_merge_blames_the_commit_that_wrote_the_line_and_two_commits_of_it_are_enough() {
    let sandbox = store();
    sandbox.git(&["switch", "-c", "topic"]);
    sandbox.edit(SHIPPING, "450", "540");
    let cause = sandbox.commit("The cause");
    sandbox.git(&["switch", "main"]);
    sandbox.edit(SHIPPING, "package store;", "// One.\n// Two.\n// Three.\npackage store;");
    sandbox.commit("Another's");
    sandbox.git(&["merge", "--no-edit", "topic"]);
    let first = &report(&sandbox, WRONG_COST, &["--since=HEAD~2"])["suspects"][0];
    assert_eq!((&first["name"], &first["commit"]["id"]), (&HANDLING.into(), &cause.into()));

    clone(&sandbox, "--depth=2");
    sandbox.git(&["-C", "../clone", "switch", "--detach"]);
    let in_ci = with_variables(&sandbox, &[("GITHUB_BASE_REF", "release")], &["--repo=../clone"]);
    assert_eq!(changed(&in_ci), [HANDLING], "{in_ci:#}");
}

#[test]
fn a_partial_clone_is_not_fetched_into_and_what_it_lacks_is_said() {
    let sandbox = store();
    sandbox.edit(SHIPPING, "450", "540");
    sandbox.commit("The cause");
    clone(&sandbox, "--filter=blob:none");
    let packs = || fs::read_dir(sandbox.root.join("clone/.git/objects/pack")).unwrap().count();
    let before = packs();
    let report = report(&sandbox, WRONG_COST, &["--repo=../clone", "--since=HEAD~"]);
    assert_eq!((packs(), changed(&report)), (before, vec!["store.FlatShipping"]), "{report:#}");
    assert_has(&report["warnings"], "this partial clone lacks the old text of 1 file");
}

#[test]
fn a_file_under_a_filter_has_changed_only_if_it_has() {
    let (sandbox, data) = (store(), "web/src/main/resources/cost.txt");
    for direction in ["clean", "smudge"] {
        sandbox.git(&["config", &format!("filter.secret.{direction}"), "tr a-z n-za-m"]);
    }
    sandbox.write(".gitattributes", "*.txt filter=secret\n");
    sandbox.write(data, "cost 685\n");
    sandbox.commit("Encrypt");
    sandbox.write(data, "cost 685\n");
    sandbox.edit(SHIPPING, "450", "540");
    assert_eq!(changed(&report(&sandbox, WRONG_COST, &[])), [HANDLING]);
    sandbox.write(data, "price 685\n");
    assert_eq!(changed(&report(&sandbox, WRONG_COST, &[])).len(), 2);
}
