//! Every sample in `expected.json`, through the client.

use regex::Regex;
use serde_json::Value;

use crate::support::{Outcome, Sandbox, fixture};

fn locate(shop: &Sandbox, inputs: &[(&str, &str)]) -> Outcome {
    let mut client = shop.client();
    client.args(["locate", "--no-llm", "--format", "json", "--top", "0"]);
    for (flag, name) in inputs {
        client.arg(flag).arg(fixture("reports").join(name));
    }
    Outcome::of(&mut client)
}

fn check_failures(name: &str, case: &Value, report: &Value) {
    let (found, expected) = (report["failures"].as_array().unwrap(), case["failing_tests"].as_array().unwrap());
    assert_eq!(found.len(), expected.len(), "{name}");
    for (found, expected) in found.iter().zip(expected) {
        for field in ["class", "method", "exception"] {
            assert_eq!(found[field], expected[field], "{name}");
        }
        assert_eq!(found["root_cause"], *expected.get("root_cause").unwrap_or(&expected["exception"]), "{name}");
        for field in ["class", "method", "line"] {
            assert_eq!(found["top_frame"][field], expected["top_frame"][field], "{name}");
        }
        assert!(expected.get("reported_as").is_none_or(|reported| *reported == found["reported_as"]), "{name}");
    }
    assert!(case.get("flaky_tests").is_none_or(|flaky| *flaky == report["flaky_tests"]), "{name}");
    assert_eq!(report["warnings"].to_string().contains(name), case.get("warning").is_some(), "{name}");
}

#[test]
fn every_sample_reads_as_expected() {
    let shop = Sandbox::shop();
    let expected: Value = serde_json::from_slice(&std::fs::read(fixture("reports/expected.json")).unwrap()).unwrap();
    for (name, case) in expected["cases"].as_object().unwrap() {
        let outcome = locate(&shop, &[("--failures", name)]);
        if let Some(pattern) = case["message_must_match"].as_str() {
            let message = outcome.stderr.replace(name, "");
            assert!(outcome.code == Some(2) && message != outcome.stderr, "{outcome:?}");
            assert!(Regex::new(pattern).unwrap().is_match(&message), "{outcome:?}");
        } else {
            check_failures(name, case, &outcome.json());
        }
        if let Some(as_coverage) = case.get("as_coverage") {
            let failure = as_coverage["with_failure_from"].as_str().unwrap();
            let ranking = locate(&shop, &[("--failures", failure), ("--coverage", name)]).json()["ranking"].to_string();
            for method in as_coverage["must_also_be_candidates"].as_array().unwrap() {
                assert!(ranking.contains(method.as_str().unwrap()), "{method} is not in {ranking}");
            }
        }
    }
}
