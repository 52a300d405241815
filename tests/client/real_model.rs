//! The loop against a real OpenAI-compatible server. It checks the protocol, so the model may be a poor one.

use super::*;

#[test]
#[ignore = "needs a server; set REAL_MODEL_URL, and REAL_MODEL_NAME if it serves several"]
fn a_real_server_takes_every_request_of_a_run() {
    let url = std::env::var("REAL_MODEL_URL").unwrap();
    let name = std::env::var("REAL_MODEL_NAME").unwrap_or_else(|_| "local".into());
    let limits = "--runs 2 --concurrency 1 --max-calls 3 --max-reply-tokens 150 --model-timeout 1800";
    let report = report_of(&mut locate(&shop(), &format!("--format json --base-url {url} --model {name} {limits}")));
    assert_eq!(column(&report["runs"], "error"), serde_json::json!([null, null]), "{report:#}");
    assert_eq!(report["usage"]["estimated"], false);
    assert_says(&report["ranking"], CULPRIT);
}
