//! The weights fit the signals, and training is given what the scorer reads.

use serde_json::Value;

use super::*;
use crate::support::Outcome;

fn shipped() -> Value {
    serde_json::from_str(include_str!("../../daemon/ranking/weights.json")).unwrap()
}

fn locate_with(weights: &Value) -> Outcome {
    let sandbox = app();
    sandbox.write("failure.txt", BLANK);
    let file = sandbox.write("weights.json", weights.to_string());
    Outcome::of(sandbox.client().args(["locate", "--no-llm", "--failures", "failure.txt"]).env("AUTOFL_WEIGHTS", file))
}

#[test]
fn a_signal_with_no_weight_or_a_weight_with_no_signal_is_refused() {
    assert_eq!(locate_with(&shipped()).code, Some(0));
    for (table, signal) in [
        ("/spectrum/weights", "coverage.ochiai_log"),
        ("/failing_only/weights", "calls.flow"),
        ("/runs/weights", "vote"),
        ("/edits/weights", "nearness"),
        ("/lines", "decides"),
    ] {
        let (mut lacking, mut surplus) = (shipped(), shipped());
        lacking.pointer_mut(table).unwrap().as_object_mut().unwrap().remove(signal).unwrap();
        surplus.pointer_mut(table).unwrap()["text.retired"] = 1.into();
        assert!(locate_with(&lacking).stderr.contains(&format!("the signal {signal} has no weight")));
        assert!(locate_with(&surplus).stderr.contains("the weight text.retired has no signal"));
    }
}

#[tokio::test]
async fn the_features_and_the_weights_give_the_scores() {
    let mut job = Job::open(app(), &[BLANK, PADDED].concat(), None).await;
    let run = api::Run { answer: "Texts.reverse".into(), ..Default::default() };
    for (table, runs, rows) in [("no_coverage", vec![], 2), ("runs", vec![run], 1)] {
        let request =
            api::RankRequest { session_id: job.session_id.clone(), runs, with_signals: true, ..Default::default() };
        let ranked = job.daemon.rank(request).await.unwrap().into_inner();
        let weights: Vec<_> =
            ranked.feature_names.iter().map(|name| shipped()[table]["weights"][name].as_f64().unwrap()).collect();
        let mass = |suspect: &api::Suspect| {
            assert_eq!(suspect.features.len(), rows * weights.len());
            let terms = suspect.features.iter().zip(weights.iter().cycle()).map(|(&value, it)| f64::from(value) * it);
            (terms.sum::<f64>() / rows as f64).exp()
        };
        // The first suspect's chance has a curve of its own.
        let scale = ranked.ranking[1].score / mass(&ranked.ranking[1]);
        assert!(ranked.ranking[2..].iter().all(|it| (scale * mass(it) - it.score).abs() < 1e-5), "{table}");
        assert!(mass(&ranked.ranking[0]) >= mass(&ranked.ranking[1]), "{table}");
    }
}
