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
    assert!(
        text.starts_with("Is it your change? No change is known.\n\nLow confidence") && text.contains("--run-tests"),
        "{text}"
    );
    assert!(["markdown", "html"].iter().all(|format| locate(format).stdout.contains("does not know the cause")));

    sandbox.commit("Begin");
    assert!(locate("json").json()["advice"].as_str().unwrap().contains("--since"));
}

#[tokio::test]
async fn a_shared_word_is_told_only_if_it_says_something_and_as_the_message_spells_it() {
    let sandbox = app();
    let path = "src/main/java/app/Texts.java";
    sandbox.edit(path, "int end = text.length();", "int end = java.not.to(text, MAX_PAD); // ought not to pad");
    let failure = |message| BLANK.replace("expected:<[]> but was:<[ ]>", message);
    let failures = failure("java.io.IOException: ought not to be so");
    let mut job = Job::open(sandbox, &failures, None).await;
    let reasons = reasons_of(&job.by_evidence().await, "Texts.trim");
    assert!(reasons.contains("\"ought\"") && !reasons.contains("\"not\"") && !reasons.contains("\"to\""), "{reasons}");

    for (failures, told) in [(failures, None), (failure("over MAX_PAD"), Some("`MAX_PAD`, which is in the message"))] {
        let removed = "int end = text.length();\n".into();
        let hunks = vec![api::Hunk { start: 7, count: 1, removed, ..Default::default() }];
        let hunks = vec![api::FileHunks { path: path.into(), hunks }];
        let request = api::OpenSessionRequest { hunks, ..job.sandbox.session_of(vec![text(&failures)], vec![]) };
        job.session_id = job.daemon.open_session(request).await.unwrap().into_inner().session_id;
        let reasons = reasons_of(&job.by_evidence().await, "Texts.trim");
        assert!(told.map_or(!reasons.contains("is in the message"), |it| reasons.contains(it)), "{reasons}");
    }
}
