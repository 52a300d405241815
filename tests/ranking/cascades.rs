//! When a start-up fails, what threw is the suspect, and not the code that the tests were about.

use super::*;

const RATES: &str = "package app;
public class Rates {
    static final Map<String, Integer> BY_ZONE = new HashMap<>();
    static {
        if (BY_ZONE.isEmpty()) throw new IllegalStateException(\"none\");
    }
    static final int BASE = Integer.parseInt(\"x\");
    static int of(String zone) { return BY_ZONE.get(zone); }
}
";
const POSTAGE: &str = "package app;
public class Postage {
    public int quoteParcel(String zone, int grams) {
        int rate = Rates.of(zone);
        for (int step = 500; step < grams; step += 500) rate += grams > 2000 ? 2 : 1;
        return rate;
    }
    static void warmUp() { throw new IllegalStateException(\"cold\"); }
}
";
const TEST: &str = "package app;
class PostageTest {
    @Test void quotesParcel() { assertEquals(3, new Postage().quoteParcel(\"a\", 1)); }
    @Test void quotesHeavyParcel() { assertEquals(9, new Postage().quoteParcel(\"a\", 3000)); }
    @BeforeAll static void open() { Postage.warmUp(); }
}
";
const USE: &str =
    "\tat app.Postage.quoteParcel(Postage.java:4)\n\tat app.PostageTest.quotesParcel(PostageTest.java:3)\n";

/// The suspects of two failing tests. The method that they are about has changed, if `hunks` says so.
async fn suspects(traces: [&str; 2], hunks: Vec<api::Hunk>) -> Vec<api::Cause> {
    let path = "src/main/java/app/Postage.java";
    let files =
        [("src/main/java/app/Rates.java", RATES), (path, POSTAGE), ("src/test/java/app/PostageTest.java", TEST)];
    let [first, second] = traces;
    let second = second.replace("quotesParcel(PostageTest.java:3)", "quotesHeavyParcel(PostageTest.java:4)");
    let failures =
        format!("--- app.PostageTest::quotesParcel\n{first}--- app.PostageTest::quotesHeavyParcel\n{second}");
    let hunks = vec![api::FileHunks { path: path.into(), hunks }];
    let request = api::OpenSessionRequest { failures: vec![text(&failures)], hunks, ..Default::default() };
    let mut job = Job::open_with(Sandbox::with_files(&files), request).await;
    assert_eq!(job.by_evidence().await.groups, []);
    let request = api::ListSuspectsRequest { session_id: job.session_id.clone(), ..Default::default() };
    job.daemon.list_suspects(request).await.unwrap().into_inner().suspects
}

fn user_in(suspects: &[api::Cause]) -> &api::Cause {
    suspects.iter().find(|it| it.name.contains("quoteParcel")).unwrap()
}

fn initializer_threw(exception: &str, line: u32) -> [String; 2] {
    let cause = format!("Caused by: {exception}\n\tat app.Rates.<clinit>(Rates.java:{line})\n\t... 2 more\n");
    let echo = format!("java.lang.NoClassDefFoundError: Could not initialize class app.Rates\n{USE}");
    [format!("java.lang.ExceptionInInitializerError\n{USE}{cause}"), echo]
}

#[tokio::test]
async fn the_initializer_that_threw_comes_before_the_method_that_used_its_class() {
    for (exception, line, culprit) in [
        ("java.lang.IllegalStateException: none", 5, "app.Rates.<clinit>()"),
        ("java.lang.NumberFormatException: For input string: \"x\"", 7, "app.Rates.BASE"),
    ] {
        let [first, echo] = initializer_threw(exception, line);
        let suspects = suspects([&first, &echo], vec![]).await;
        assert_eq!(suspects[0].name, culprit, "{suspects:#?}");
        assert!(suspects[0].score > 0.5 && user_in(&suspects).score < 0.2, "{suspects:#?}");
    }
}

#[tokio::test]
async fn a_change_to_that_method_is_not_tied_to_the_failure_by_the_trace() {
    let [first, echo] = initializer_threw("java.lang.IllegalStateException: none", 5);
    let hunk = api::Hunk { start: 4, count: 1, removed: "int rate = 1;\n".into(), ..Default::default() };
    let suspects = suspects([&first, &echo], vec![hunk]).await;
    assert!(user_in(&suspects).reasons.iter().all(|it| !it.contains("a changed line")), "{suspects:#?}");
}

#[tokio::test]
async fn the_method_under_test_is_not_blamed_if_the_tests_never_began() {
    let set_up = "java.lang.IllegalStateException: cold\n\tat app.Postage.warmUp(Postage.java:8)\n\
                  \tat app.PostageTest.open(PostageTest.java:5)\n";
    assert_eq!(suspects([set_up; 2], vec![]).await[0].name, "app.Postage.warmUp()");

    let context =
        "java.lang.IllegalStateException: Failed to load ApplicationContext for [a]\nCaused by: x.Refused: no\n";
    let echo = "java.lang.IllegalStateException: ApplicationContext failure threshold (1) exceeded\n";
    let suspects = suspects([context, echo], vec![]).await;
    assert!(user_in(&suspects).score <= 0.1, "{suspects:#?}");
}
