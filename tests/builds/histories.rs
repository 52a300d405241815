//! `--prove` where the cause is not in the change at hand.

use serde_json::json;

use super::proving::{
    ASSERTION, assert_notes, assert_undoes, assert_verdict, expecting, main_file, project, proof_of, prove, proving,
};
use crate::support::Outcome;

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn with_no_base_or_a_red_one_the_cause_is_found_in_older_commits() {
    let sum = "class Sum {\nstatic int of() { return 42; }\n\nstatic int other() { return 0; }\n}";
    let sandbox = project(&[("Sum", sum), ("SumTest", &expecting("42", "Sum.of()"))]);
    sandbox.commit("Green");
    sandbox.edit(&main_file("Sum"), "42", "24");
    let cause = sandbox.commit("The cause");
    for number in 0..4 {
        sandbox.edit(&main_file("Sum"), &format!("return {number};"), &format!("return {};", number + 1));
        sandbox.commit("Harmless");
    }
    let on_main = prove(&sandbox, &["p.SumTest#adds"], &[]);
    assert_undoes(&on_main["proofs"][0], &[("Sum.java", 3)]);

    let on_red_base = prove(&sandbox, &["p.SumTest#adds"], &["--since=HEAD~"]);
    assert_verdict(&on_red_base["proofs"][0], "already_failing", Some(false));
    for report in [on_main, on_red_base] {
        assert_eq!(report["proofs"][0]["commit"]["id"], cause);
        assert_eq!(report["suspects"][0]["name"], "p.Sum.of()", "{report:#}");
    }
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn two_branches_that_are_red_only_together_are_both_named() {
    let part = |name: &str| format!("class {name} {{\nstatic int size() {{ return 1; }}\n}}");
    let test = expecting("true", "Left.size() + Right.size() < 6");
    let sandbox = project(&[("Left", &part("Left")), ("Right", &part("Right")), ("SumTest", &test)]);
    let base = sandbox.commit("Green");
    let commits = ["Left", "Right"].map(|name| {
        sandbox.git(&["switch", "--create", name, &base]);
        sandbox.edit(&main_file(name), "1", "4");
        sandbox.commit(name)
    });
    sandbox.git(&["merge", "--no-edit", "Left"]);

    let proof = &prove(&sandbox, &["p.SumTest#adds"], &["--since", &base])["proofs"][0];
    let blamed = usize::from(proof["undo"][0]["path"] == main_file("Right"));
    assert_eq!(proof["commit"]["id"], json!(commits[blamed]));
    assert_notes(proof, &format!("{}.java:3, from commit {}", ["Right", "Left"][blamed], &commits[1 - blamed][..7]));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_new_failure_is_proven_before_an_old_one_can_use_up_the_budget() {
    let old = "class OldTest { @Test void fails() { assertEquals(1, 2); } }";
    let sum = "class Sum {\nstatic int of() { return 42; }\n}";
    let sandbox = project(&[("Sum", sum), ("OldTest", old), ("SumTest", &expecting("42", "Sum.of()"))]);
    sandbox.edit(
        "pom.xml",
        ">3.5.4</version>",
        ">3.5.4</version><configuration><runOrder>alphabetical</runOrder></configuration>",
    );
    sandbox.commit("One is red");
    sandbox.edit(&main_file("Sum"), "42", "24");
    let outcome = Outcome::of(&mut proving(&sandbox, &["p.OldTest#fails", "p.SumTest#adds"], ASSERTION));
    assert_undoes(proof_of(&outcome.json(), "p.SumTest#adds"), &[("Sum.java", 3)]);
    assert_verdict(proof_of(&outcome.json(), "p.OldTest#fails"), "already_failing", Some(false));
    let [new, old] = ["SumTest#adds alone", "OldTest#fails alone"].map(|step| outcome.stderr.find(step).unwrap());
    assert!(new < old, "{}", outcome.stderr);
}
