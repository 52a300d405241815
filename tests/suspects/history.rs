//! Which change is read from Git.

use std::fs;

use super::*;

const HANDLING: &str = "store.FlatShipping.HANDLING";

#[test]
fn a_branch_is_compared_with_where_it_left_main() {
    let sandbox = store();
    sandbox.git(&["switch", "-c", "topic"]);
    sandbox.edit(SHIPPING, "450", "540");
    sandbox.commit("Mine");
    sandbox.git(&["switch", "main"]);
    sandbox.edit(SETTINGS, "25", "115");
    sandbox.commit("Theirs");
    sandbox.git(&["switch", "topic"]);
    for arguments in [&["--since=main"][..], &["--since=main..."], &[]] {
        let report = report(&sandbox, WRONG_COST, arguments);
        assert_eq!(changed(&report), [HANDLING]);
        assert_has(&report["change"]["summary"], "the merge base with main");
    }
    assert!(changed(&report(&sandbox, WRONG_COST, &["--since=none"])).is_empty());

    sandbox.git(&["merge", "--no-edit", "main"]);
    sandbox.git(&["branch", "--force", "release", "main~"]);
    let in_ci =
        Outcome::of(locate(&sandbox, WRONG_COST).args(["--format=json"]).env("GITHUB_BASE_REF", "release")).json();
    let subjects = in_ci["suspects"].as_array().unwrap().iter().filter_map(|it| it["commit"]["subject"].as_str());
    assert_eq!(std::collections::BTreeSet::from_iter(subjects), ["Mine", "Theirs"].into());
}

#[test]
fn a_line_keeps_its_commit_through_later_edits_and_a_rename() {
    let sandbox = store();
    sandbox.git(&["switch", "-c", "topic"]);
    sandbox.edit(SHIPPING, "450", "540");
    let id = sandbox.commit("The cause");
    sandbox.edit(SHIPPING, "package store;", "// Flat rates.\npackage store;");
    sandbox.edit(SHIPPING, "HANDLING = ", "HANDLING =\n        ");
    sandbox.commit("Reformat");
    sandbox.git(&["mv", SHIPPING, "core/src/main/java/FlatShipping.java"]);
    sandbox.commit("Move");
    let report = report(&sandbox, WRONG_COST, &[]);
    assert_eq!(places(&report)[0], format!("field {HANDLING}:6-7"));
    assert_eq!(report["suspects"][0]["commit"]["id"], id);
}

#[test]
fn uncommitted_work_reads_alike_however_it_is_saved_and_git_is_left_alone() {
    let sandbox = store();
    sandbox.write(".gitattributes", "*.java -diff\n");
    sandbox.commit("Hide diffs");
    let index = fs::read(sandbox.repo.join(".git/index")).unwrap();
    let text = fs::read_to_string(sandbox.repo.join(SHIPPING)).unwrap().replace("450", "540");
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write(ORDER, fs::read(sandbox.repo.join(ORDER)).unwrap());
    for bytes in [text.clone().into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf_16] {
        sandbox.write(SHIPPING, bytes);
        let report = report(&sandbox, WRONG_COST, &[]);
        assert_eq!((changed(&report), &report["suspects"][0]["commit"]), (vec![HANDLING], &Value::Null));
    }
    assert_eq!(fs::read(sandbox.repo.join(".git/index")).unwrap(), index);

    sandbox.write("web/src/main/resources/odd\n\u{1b}\"name.txt", "1\n");
    assert_has(Outcome::of(&mut locate(&sandbox, WRONG_COST)).stdout, "odd\u{fffd}\u{fffd}\"name.txt");
}

#[test]
fn a_submodule_s_changes_are_read() {
    let sandbox = Sandbox::copy_of(&fixture("store"));
    let in_core = |arguments: &[&str]| sandbox.git(&[&["-C", "core"], arguments].concat());
    [&["init"][..], &["add", "."], &["commit", "-m", "Core"]].into_iter().for_each(|arguments| _ = in_core(arguments));
    sandbox.commit("Open the store");
    sandbox.edit(SHIPPING, "450", "540");
    in_core(&["commit", "-am", "Inside"]);
    sandbox.commit("Update core");
    let report = report(&sandbox, WRONG_COST, &["--since=HEAD~"]);
    assert_eq!((changed(&report), &report["suspects"][0]["commit"]["subject"]), (vec![HANDLING], &"Inside".into()));
}

#[test]
fn a_missing_base_is_explained() {
    let sandbox = Sandbox::copy_of(&fixture("store"));
    assert_has(&report(&sandbox, WRONG_COST, &[])["change"]["summary"], "not in a Git repository");
    assert_has(Outcome::of(locate(&sandbox, WRONG_COST).arg("--since=main")).stderr, "not in a Git repository");

    sandbox.commit("Open the store");
    sandbox.edit(SHIPPING, "450", "540");
    sandbox.commit("Second");
    sandbox.git(&["clone", "--depth=1", &format!("file://{}", sandbox.repo_name()), "../shallow"]);
    let outcome = Outcome::of(locate(&sandbox, WRONG_COST).args(["--repo=../shallow", "--since=HEAD~"]));
    assert_eq!(outcome.code, Some(2));
    assert_has(outcome.stderr, "this clone is shallow");
}

#[test]
fn a_change_past_the_limit_is_cut_down_with_a_warning() {
    let sandbox = store();
    let numbers = |mark: &str| String::from_iter((0..20_100).map(|line| format!("same {line}\n{line}{mark}\n")));
    sandbox.write("numbers.md", numbers(""));
    sandbox.commit("Numbers");
    sandbox.write("numbers.md", numbers("!"));
    let report = Outcome::of(
        sandbox
            .client()
            .args(locate(&sandbox, WRONG_COST).get_args().filter(|it| *it != "--top" && *it != "0"))
            .arg("--format=json"),
    )
    .json();
    assert_has(&report["warnings"], "the change has 20100 hunks, so only the newest 20000 count");
}
