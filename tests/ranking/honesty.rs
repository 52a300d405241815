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

#[tokio::test]
async fn a_call_on_a_library_s_type_leads_only_to_a_class_that_may_be_one() {
    let coverage = "path,line,failing,passing\nsrc/main/java/app/Texts.java,4,1,\nsrc/main/java/app/Ring.java,2,1,\n";
    for (head, may_lead) in [("class Ring", false), ("class Ring extends AbstractList<String>", true)] {
        let sandbox = app();
        let adds = "List<String> all = make(); all.add(text); return text;";
        sandbox.edit("src/main/java/app/Texts.java", "return trim(text).toUpperCase();", adds);
        let ring = format!("package app; {head} {{\npublic boolean add(String text) {{ return true; }}\n}}");
        sandbox.write("src/main/java/app/Ring.java", ring);
        let mut job = Job::open(sandbox, BLANK, Some(&format!("{coverage}src/main/java/app/Sums.java,4,1,\n"))).await;
        let reasons = reasons_of(&job.by_evidence().await, "Ring.add");
        assert_eq!(reasons.contains("may lead to it through Texts.shout"), may_lead, "{head}: {reasons}");
    }
}

#[tokio::test]
async fn a_frame_that_only_some_failures_have_comes_with_its_test() {
    let ranked = Job::open(app(), &[ADDS, AVERAGES].concat(), None).await.by_evidence().await;
    let has = |name, reason| reasons_of(&ranked, name).lines().any(|it| it == reason);
    assert!(has("Sums.total", "at the top of the stack trace (line 6)"), "{ranked:#?}");
    assert!(has("Sums.mean", "on the stack trace (line 11) when averages fails"), "{ranked:#?}");
}
