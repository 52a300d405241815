//! Reasons are facts, and a guess is called one.

use super::*;

fn reasons_of(ranked: &api::RankResponse, name: &str) -> String {
    ranked.ranking[names(&ranked.ranking).iter().position(|it| it == name).unwrap()].reasons.join("\n")
}

#[tokio::test]
async fn a_reason_names_the_path_and_the_words() {
    let ranked = Job::open(app(), BLANK, None).await.by_evidence().await;
    let start = "the failing statement of AppTest.blank (line 5)";
    assert!(reasons_of(&ranked, "Texts.shout").contains(&format!("{start} calls it")));
    assert!(reasons_of(&ranked, "Texts.trim").contains(&format!("{start} may lead to it through Texts.shout")));

    let sandbox = app();
    sandbox.edit("src/test/java/app/AppTest.java", "blank()", "trimsBlanks()");
    let ranked = Job::open(sandbox, &BLANK.replace("blank", "trimsBlanks"), None).await.by_evidence().await;
    assert!(reasons_of(&ranked, "Texts.trim").contains("its name shares \"trim\" with that of the test trimsBlanks"));
}

#[tokio::test]
async fn a_test_whose_set_up_failed_lends_no_reason() {
    let sandbox = app();
    let set_up = "class AppTest { @BeforeEach void fill() { assertEquals(2, Sums.mean(new int[] {2})); }";
    sandbox.edit("src/test/java/app/AppTest.java", "class AppTest {", set_up);
    let failure = BLANK.replace("blank(AppTest.java:5)", "fill(AppTest.java:2)");
    let ranked = Job::open(sandbox, &failure, None).await.by_evidence().await;

    assert!(reasons_of(&ranked, "Sums.mean").contains("the failing statement of AppTest.fill (line 2) calls it"));
    assert!(ranked.ranking.iter().flat_map(|it| &it.reasons).all(|it| !it.contains("blank")), "{ranked:#?}");
}

#[tokio::test]
async fn no_statement_is_said_to_have_failed_unless_a_trace_says_so() {
    let ranked =
        Job::open(app(), "--- app.AppTest::padded\njava.lang.AssertionError\n", None).await.by_evidence().await;
    let reasons = reasons_of(&ranked, "Texts.shout");
    assert!(reasons.contains("line 9 of AppTest.padded calls it") && !reasons.contains("failing"), "{reasons}");
}

#[test]
fn a_lone_candidate_with_nothing_against_it_is_a_guess_and_the_next_step_comes_first() {
    let sandbox = Sandbox::with_files(&[
        ("src/main/java/lone/Clock.java", "package lone; class Clock { int tick(int n) { return n + 1; } }"),
        ("src/test/java/app/AppTest.java", APP_TEST),
        ("failure.txt", BLANK),
    ]);
    let locate = |format: &str| sandbox.run(&["locate", "--no-llm", "--failures=failure.txt", "--format", format]);
    let report = locate("json").json();
    assert!(report["suspects"][0]["score"].as_f64().unwrap() <= 0.1, "{report:#}");
    assert_eq!(report["confidence"]["band"], "low");
    let text = locate("text").stdout;
    assert!(text.starts_with("Low confidence") && text.contains("--run-tests"), "{text}");
    assert!(["markdown", "html"].iter().all(|format| locate(format).stdout.contains("does not know the cause")));

    sandbox.commit("Begin");
    assert!(locate("json").json()["advice"].as_str().unwrap().contains("--since"));
}
