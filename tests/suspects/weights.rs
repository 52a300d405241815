//! The fit of edits and lines is given what the weights read.

use serde_json::json;

use super::*;

/// The suspect of a method whose line 13 was edited, with these weights in place of the shipped ones.
fn edited_method(since: &str, weights: &[(&str, f64)]) -> Value {
    let sandbox = store();
    sandbox.edit(SHIPPING, "return HANDLING + surcharge", "int base = HANDLING + surcharge;\n        return base");
    sandbox.commit("Name the base");
    sandbox.edit(SHIPPING, "+ surcharge", "- surcharge");
    sandbox.edit(SETTINGS, "25", "115");
    let mut all: Value = serde_json::from_str(include_str!("../../daemon/ranking/weights.json")).unwrap();
    weights.iter().for_each(|&(name, weight)| *all.pointer_mut(name).unwrap() = weight.into());
    let file = sandbox.root.join("weights.json");
    std::fs::write(&file, all.to_string()).unwrap();
    let mut command = locate(&sandbox, WRONG_COST);
    command
        .args(["--no-llm", "--format=json", "--since", since])
        .env("AUTOFL_WEIGHTS", file)
        .env("AUTOFL_SIGNALS", "1");
    let report = Outcome::of(&mut command).json();
    report["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "store.FlatShipping.cost(Order)")
        .unwrap()
        .clone()
}

#[test]
fn a_weight_moves_an_edits_odds_by_its_signal() {
    let before =
        edited_method("HEAD", &[("/edits/weights/method.nearness", 1.0), ("/edits/weights/method.share", 1.0)]);
    let after =
        edited_method("HEAD", &[("/edits/weights/method.nearness", 1.5), ("/edits/weights/method.share", 0.25)]);
    let signal = |suspect: &Value, name: &str| suspect["signals"][name].as_f64().unwrap();
    let (nearness, share) = (signal(&before, "method.nearness"), signal(&before, "method.share"));
    assert!(nearness != 0.0 && share != 0.0, "{before:#}");
    let moved = (signal(&after, "odds.of_edits") / signal(&before, "odds.of_edits")).ln();
    assert!((moved - (0.5 * nearness - 0.75 * share)).abs() < 1e-6, "{before:#} {after:#}");
}

#[test]
fn the_weights_choose_the_line_to_read_unless_a_short_change_is_known() {
    let signals = &edited_method("none", &[])["signals"];
    let length = |line: u32| signals[format!("length@{line}")].as_f64().unwrap();
    let towards_the_last = 10.0 / (length(14) - length(13));
    let lines = |since, weight| edited_method(since, &[("/lines/length", weight)])["focus_lines"].clone();
    assert_eq!(lines("none", towards_the_last), json!([14]));
    assert_eq!(lines("none", -towards_the_last), json!([13]));
    assert_eq!(lines("HEAD", towards_the_last), json!([13]));
}

#[test]
fn a_change_of_logic_counts_against_the_other_methods_of_its_commit() {
    let sandbox = store();
    sandbox.edit(SHIPPING, "return HANDLING", "if (order == null || closed) return 0;\n        return HANDLING");
    let logic = |name: &str| {
        let mut command = locate(&sandbox, WRONG_COST);
        let report = Outcome::of(command.args(["--no-llm", "--format=json"]).env("AUTOFL_SIGNALS", "1")).json();
        let suspect = report["suspects"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        (suspect["signals"]["method.logic"].as_f64().unwrap().exp() * 10.0).round() / 10.0
    };
    assert_eq!(logic("store.FlatShipping.cost(Order)"), 1.0);

    let tidied = "Map<?, ?> seen = cache.when(\"if\"); // or else\n        Order order";
    sandbox.edit("web/src/main/java/store/OrderPages.java", "Order order", tidied);
    assert_eq!(["store.FlatShipping.cost(Order)", "store.OrderPages.show(long, Model)"].map(logic), [1.6, 0.4]);
}
