//! What the answers of model runs do to the ranking.

use super::*;

fn answering(answer: &str) -> api::Run {
    api::Run { answer: answer.into(), explanation: format!("The cause is in {answer}."), ..Default::default() }
}

/// Methods m1 to m7, one a line from line 2. Two failing tests ran m7, and one each of the others.
async fn seven_methods() -> Job {
    let methods: String = (1..=7).map(|n| format!("void m{n}() {{ work(); }}\n")).collect();
    let sandbox = Sandbox::with_files(&[("src/p/C.java", &format!("package p; class C {{\n{methods}}}"))]);
    let rows: String = (1..=7).map(|n| format!("src/p/C.java,{},{},0\n", n + 1, if n == 7 { 2 } else { 1 })).collect();
    Job::open(
        sandbox,
        "--- p.CTest::a\njava.lang.AssertionError\n",
        Some(&format!("path,line,failing,passing\n{rows}")),
    )
    .await
}

#[tokio::test]
async fn the_papers_vote_and_both_its_tie_breaks() {
    let answers = ["C.m1()\nC.m2()", "C.m2()", "C.m2()\nC.m3()", "C.m3()", "C.m2()\nC.m4()"];
    let mut runs: Vec<_> = answers.map(answering).into();
    runs[0].listed = vec!["p.C.m6()".into()];
    let ranked = seven_methods().await.rank(api::Ranker::Paper, runs).await;

    assert_eq!(names(&ranked.ranking), ["C.m2", "C.m3", "C.m1", "C.m4", "C.m7", "C.m6", "C.m5"]);
    assert_eq!(
        ranked.ranking.iter().map(|suspect| suspect.score).collect::<Vec<_>>(),
        [2.5, 1.5, 0.5, 0.5, 0.0, 0.0, 0.0]
    );
    assert_eq!(ranked.ranking[0].reasons[0], "named by 4 of 5 runs");
    assert_eq!((ranked.confidence, ranked.explaining_run), (0.5, Some(1)));
}

#[tokio::test]
async fn a_unanimous_answer_overturns_the_evidence_and_the_report_says_so() {
    let mut job = Job::open(app(), AVERAGES, None).await;
    assert_eq!(names(&job.by_evidence().await.ranking)[0], "Sums.total");

    let run = api::Run {
        read: vec!["app.Sums.total(int[])".into(), "app.Sums.mean(int[])".into()],
        ..answering("app.Sums.mean(int[])")
    };
    let ranked = job.rank(api::Ranker::Fused, vec![run; 5]).await;

    assert_eq!(names(&ranked.ranking)[..2], ["Sums.mean", "Sums.total"]);
    assert_eq!(ranked.ranking[0].named_by, [0, 1, 2, 3, 4]);
    assert_eq!(
        ranked.disagreement,
        "The model favours app.Sums.mean(int[]). The evidence alone puts it at number 2, and favours app.Sums.total(int[])."
    );
}

#[tokio::test]
async fn runs_take_first_place_from_the_evidence_only_if_each_read_what_it_names() {
    let mut job = Job::open(app(), AVERAGES, None).await;
    let guess = answering("app.Sums.mean(int[])");
    let reading = api::Run { read: vec!["app.Sums.mean(int[])".into()], ..guess.clone() };
    for (last, expected) in [(reading.clone(), ["Sums.mean", "Sums.total"]), (guess, ["Sums.total", "Sums.mean"])] {
        let ranked = job.rank(api::Ranker::Fused, vec![reading.clone(), reading.clone(), last]).await;
        assert_eq!(names(&ranked.ranking)[..2], expected);
    }
}

#[tokio::test]
async fn runs_that_scatter_leave_the_evidence_in_charge() {
    let answers = ["Texts.reverse", "Sums.largest", "BigDecimal.equals", "Texts.shout", ""];
    let ranked = Job::open(app(), ADDS, None).await.rank(api::Ranker::Fused, answers.map(answering).into()).await;

    assert_eq!(names(&ranked.ranking)[0], "Sums.total");
    assert_eq!(ranked.explaining_run, None);
    assert_eq!(ranked.runs[2].names[0].resolution.as_ref().unwrap().verdict(), api::Verdict::None);
}

#[tokio::test]
async fn when_every_run_fails_both_rankers_give_the_evidence() {
    let mut job = Job::open(app(), ADDS, None).await;
    let evidence = job.by_evidence().await.ranking;
    for ranker in [api::Ranker::Fused, api::Ranker::Paper] {
        assert_eq!(job.rank(ranker, vec![api::Run::default(); 2]).await.ranking, evidence);
    }
}
