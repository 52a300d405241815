//! With no model, from whatever there is.

use std::fs;

use super::*;
use crate::support::fixture;

#[tokio::test]
async fn a_bare_trace_marks_the_crashing_line_and_the_wrong_bound_before_it() {
    let trace = "Exception in thread \"main\" java.lang.ArrayIndexOutOfBoundsException: 2
\tat app.Sums.total(Sums.java:6)
\tat app.Sums.mean(Sums.java:11)
";
    let ranked = Job::open(app(), trace, None).await.by_evidence().await;

    assert_eq!(names(&ranked.ranking)[..2], ["Sums.total", "Sums.mean"]);
    let top = &ranked.ranking[0];
    assert_eq!(top.focus_lines, [5, 6]);
    assert!(top.reasons.contains(&"at the top of the stack trace (line 6)".into()), "{:?}", top.reasons);
    assert_eq!(top.source.iter().map(|line| line.number).collect::<Vec<_>>(), (3..=9).collect::<Vec<_>>());
}

#[tokio::test]
async fn without_coverage_the_failing_statement_leads_to_the_suspects() {
    let ranked = Job::open(app(), BLANK, None).await.by_evidence().await;

    assert_eq!(names(&ranked.ranking)[..2], ["Texts.trim", "Texts.shout"]);
    assert!(ranked.ranking.iter().all(|suspect| !suspect.reasons.is_empty() && !suspect.focus_lines.is_empty()));
    assert!(ranked.ranking.iter().map(|suspect| suspect.score).sum::<f64>() < 1.0);
    assert_eq!(ranked.confidence, ranked.ranking[0].score);
}

#[tokio::test]
async fn a_large_repository_is_searched_along_calls_and_through_interfaces() {
    let sandbox = Sandbox::with_files(&[
        ("src/main/java/app/Rule.java", "package app; public interface Rule { int apply(int cents); }"),
        (
            "src/main/java/app/tax/Levy.java",
            "package app.tax; import app.Rule;\nclass Levy implements Rule {\n public int apply(int n) { return n > 9 ? n * 2 : n; } }",
        ),
        (
            "src/main/java/app/Till.java",
            "package app; public class Till { Rule rule;\n public int ring(int n) { return rule.apply(n); } }",
        ),
        (
            "src/test/java/app/ShopTest.java",
            "package app; class ShopTest { Till till;\n@Test void sale() { assertEquals(1, till.ring(10)); } }",
        ),
    ]);
    let methods: String =
        (0..100).map(|n| format!("int other{n}(int a) {{ return a > {n} ? a * 2 : a; }}\n")).collect();
    for n in 0..40 {
        sandbox
            .write(&format!("src/main/java/bulk/Bulk{n}.java"), format!("package bulk; class Bulk{n} {{ {methods} }}"));
    }
    let failure = "--- app.ShopTest::sale\njava.lang.AssertionError\n\tat app.ShopTest.sale(ShopTest.java:2)\n";
    let ranked = Job::open(sandbox, failure, None).await.by_evidence().await;

    assert_eq!(names(&ranked.ranking)[..2], ["Till.ring", "Levy.apply"]);
    assert!(ranked.total < 4000, "the whole repository was ranked");
}

#[tokio::test]
async fn coverage_of_the_failing_test_rules_out_the_rest() {
    let coverage = "path,line,failing,passing\nsrc/main/java/app/Texts.java,4,1,\nsrc/main/java/app/Texts.java,7,1,\n";
    let ranked = Job::open(app(), BLANK, Some(coverage)).await.by_evidence().await;

    assert_eq!(ranked.total, 2);
    assert!(ranked.ranking.iter().all(|suspect| suspect.reasons.contains(&"run by the failing test".into())));
}

#[tokio::test]
async fn a_spectrum_favours_what_passing_tests_do_not_run() {
    let rows = ["4,1,30", "7,1,1", "8,1,1", "9,1,0", "11,1,1", "14,1,30"];
    let rows: String = rows.iter().map(|row| format!("src/main/java/app/Texts.java,{row}\n")).collect();
    let ranked = Job::open(app(), BLANK, Some(&format!("path,line,failing,passing\n{rows}"))).await.by_evidence().await;

    assert_eq!(names(&ranked.ranking)[0], "Texts.trim");
    assert_eq!(ranked.ranking[0].reasons[0], "line 9 is run only by the failing test");
    let lines = &ranked.ranking[0].focus_lines;
    assert!(lines[0] == 8 && lines.contains(&9), "{lines:?}");
    let plain = Job::open(app(), BLANK, None).await.by_evidence().await;
    assert!(!plain.ranking[0].focus_lines.contains(&9));
}

#[tokio::test]
async fn a_change_is_marked_and_favoured() {
    let removed = "        while (end > 0 && text.charAt(end - 1) == ' ') {\n".into();
    let hunks = vec![api::Hunk { start: 8, count: 1, removed, ..Default::default() }];
    let hunks = vec![api::FileHunks { path: "src/main/java/app/Texts.java".into(), hunks }];
    let request = api::OpenSessionRequest { failures: vec![text(BLANK)], hunks, ..Default::default() };
    let changed = Job::open_with(app(), request).await.by_evidence().await;
    let plain = Job::open(app(), BLANK, None).await.by_evidence().await;

    assert_eq!(names(&changed.ranking)[0], "Texts.trim");
    assert_eq!(changed.ranking[0].focus_lines[0], 8);
    assert!(changed.ranking[0].changed && !changed.ranking[1].changed);
    let before = names(&plain.ranking).iter().position(|name| name == "Texts.trim").unwrap();
    assert!(changed.ranking[0].score > plain.ranking[before].score);
}

#[tokio::test]
async fn the_shops_culprit_is_first_wherever_a_report_shows_its_crash() {
    let reports = [
        "01-surefire-reruns.xml",
        "04-nested-zero-count.xml",
        "05-gradle-display-names.xml",
        "07-assert-all.xml",
        "09-colour-codes-in-xml.xml",
        "13-ci-log-colour.txt",
    ];
    for report in reports {
        let failures = fs::read_to_string(fixture("reports").join(report)).unwrap();
        let ranked = Job::open(Sandbox::copy_of(&fixture("shop")), &failures, None).await.by_evidence().await;
        assert_eq!(names(&ranked.ranking)[0], "Coupons.percentFor", "{report}");
    }
}

#[tokio::test]
async fn with_no_main_code_the_test_is_the_suspect() {
    let sandbox = Sandbox::with_files(&[("src/test/java/app/AppTest.java", APP_TEST)]);
    let mut job = Job::open(sandbox, BLANK, None).await;
    let request = api::ListSuspectsRequest { session_id: job.session_id.clone(), ..Default::default() };
    let suspects = job.daemon.list_suspects(request).await.unwrap().into_inner().suspects;

    assert_eq!(Vec::from_iter(suspects.iter().map(|it| &it.name)), ["app.AppTest.blank()"]);
    assert_eq!(job.by_evidence().await.ranking, []);
}
