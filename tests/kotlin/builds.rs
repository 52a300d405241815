//! The agent and `--prove`, with real Gradle and the Kotlin compiler.

use super::{CART, DISCOUNTS, TOP_FRAMES, locate, till, top_frames};

#[test]
#[ignore = "needs Gradle; run with --ignored"]
fn the_agent_counts_inlined_lines_for_the_function_that_holds_them() {
    let sandbox = till();
    let report = locate(&sandbox, &["--run-tests"]);
    assert_eq!(top_frames(&report), TOP_FRAMES, "{report}");
    assert_eq!(report["warnings"], serde_json::json!([]));

    let ran = |class: &str| sandbox.run(&["tool", "get_covered_methods", class]).stdout;
    let (discounts, cart) = (ran("DiscountsKt"), ran("Cart"));
    assert!(discounts.contains("atMost") && !discounts.contains("discounted"), "{discounts}");
    assert!(cart.contains("getTotal") && cart.contains("Companion.of") && !cart.contains("due"), "{cart}");
}

#[test]
#[ignore = "needs Gradle; run with --ignored"]
fn a_change_in_kotlin_is_proven_through_the_build() {
    let sandbox = till();
    sandbox.commit("Open the till");
    sandbox.edit(DISCOUNTS, "cents - cents * percent", "cents + cents * percent");
    sandbox.edit(CART, "line.count < 10", "line.count < 20");
    let red = "--- com.acme.till.CartTest::takes a discount off\norg.opentest4j.AssertionFailedError\n";
    std::fs::write(sandbox.root.join("red.txt"), red).unwrap();
    let report = locate(&sandbox, &["--failures=../red.txt", "--since=HEAD", "--prove", "--prove-budget=20m"]);
    let proof = &report["proofs"][0];
    assert_eq!(proof["verdict"], "change", "{proof}");
    assert_eq!(proof["undo"], serde_json::json!([{ "path": DISCOUNTS, "start_line": 11, "end_line": 11 }]));
}
