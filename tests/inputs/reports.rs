//! XML test reports.

use super::{NPE, Shop, at_fault};
use crate::support::api::{content, path, report};
use crate::support::fixture;

fn suite(class: &str, cases: &[String]) -> String {
    format!(r#"<testsuite name="com.acme.shop.{class}">{}</testsuite>"#, cases.concat())
}

fn passed(name: &str) -> String {
    format!(r#"<testcase name="{name}"/>"#)
}

fn failed(name: &str, test_frame: &str) -> String {
    let frames = format!("at com.acme.shop.{test_frame}\n\tat java.lang.Thread.run(Thread.java:1)");
    format!("<testcase name=\"{name}\"><failure>{NPE}\n\t{frames}</failure></testcase>")
}

#[tokio::test]
async fn each_tools_reports_and_log_give_the_same_failures_once() {
    let mut shop = Shop::start().await;
    let mut expected =
        ["CartTest#expiredCode", "CartTest#mistypedCodes", "CartTest#totals", "CartTest#unknownCode"].to_vec();
    expected.extend(["CartTest$SeveralCodes#picksCheapest", "CheckoutTest#paysWithUnknownCode"]);
    expected.extend(["CheckoutTest#pricesInBackground", "GuestCartTest#-"]);
    for tool in ["surefire-2", "surefire-3-reruns", "gradle", "console-launcher"] {
        let (folder, log) = (path(fixture("reports/tools").join(tool)), report(&format!("tools/{tool}.txt")));
        for inputs in [vec![folder.clone()], vec![log.clone()], vec![log, folder]] {
            let reading = shop.open(inputs, vec![]).await.unwrap();
            let mut briefs = reading.briefs();
            briefs.sort();
            assert_eq!(
                briefs.iter().map(|brief| brief.split(' ').next().unwrap()).collect::<Vec<_>>(),
                expected,
                "{tool}"
            );
            let whole = briefs.iter().filter(|brief| brief.ends_with(&at_fault(""))).count();
            let is_trimmed = tool == "surefire-2";
            assert_eq!(
                (whole, reading.warns("-DtrimStackTrace=false")),
                (if is_trimmed { 0 } else { 7 }, is_trimmed),
                "{tool}"
            );
        }
    }
}

#[tokio::test]
async fn testngs_four_reports_count_once_and_the_untrimmed_trace_wins() {
    let mut shop = Shop::start().await;
    let folder = fixture("reports/tools/surefire-2-testng");
    for input in [path(&folder), path(folder.join("testng-results.xml")), report("tools/testng-runner.txt")] {
        let reading = shop.open(vec![report("tools/surefire-2-testng.txt"), input], vec![]).await.unwrap();
        assert_eq!(reading.briefs(), [at_fault("CouponsTest#percent")]);
        assert_eq!(reading.opened.warnings, [""; 0]);
    }
}

#[tokio::test]
async fn a_repeated_name_is_a_retry_unless_the_method_takes_parameters() {
    let mut shop = Shop::start().await;
    let unknown = failed("unknownCode()", "CartTest.unknownCode(CartTest.java:23)");
    let known = failed("knownCode()", "CartTest.knownCode(CartTest.java:18)");
    let second = failed("[2] NOPE, 1000", "CartTest.totals(CartTest.java:35)");
    let retried = [unknown.clone(), known, second.clone(), unknown, passed("knownCode()"), second];
    let reading = shop.read(&suite("CartTest", &retried)).await;
    assert_eq!(reading.briefs(), ["CartTest#unknownCode", "CartTest#totals"].map(at_fault));
    assert_eq!(reading.opened.flaky_tests, ["com.acme.shop.CartTest#knownCode"]);

    let percent = failed("percent", "CouponsTest.percent(CouponsTest.java:16)");
    let reading = shop.read(&suite("CouponsTest", &[percent.clone(), percent, passed("percent")])).await;
    assert_eq!(reading.briefs(), ["CouponsTest#percent"; 2].map(at_fault));
    assert_eq!(reading.opened.flaky_tests, [""; 0]);
}

#[tokio::test]
async fn a_failure_of_the_whole_class_has_no_method_however_it_is_filed() {
    let mut shop = Shop::start().await;
    let named = |name: &str| failed(name, "GuestCartTest.priceOnce(GuestCartTest.java:13)");
    let names = ["", "com.acme.shop.GuestCartTest", "GuestCartTest", "initializationError", "classMethod", "priceOnce"];
    let mut forms: Vec<_> = names.into_iter().map(named).collect();
    forms.push(named("guestsPayFullPrice()") + &named("another()"));
    forms.push(format!("<error type=\"java.lang.NullPointerException: no\">{NPE}</error>"));
    for form in forms {
        assert_eq!(
            shop.read(&suite("GuestCartTest", std::slice::from_ref(&form))).await.briefs(),
            [at_fault("GuestCartTest#-")],
            "{form}"
        );
    }
}

#[tokio::test]
async fn the_source_gives_the_class_and_method_that_a_report_leaves_out() {
    let mut shop = Shop::start().await;
    shop.sandbox.write(
        "src/test/java/com/acme/shop/VipCartTest.java",
        "package com.acme.shop; class VipCartTest extends CartTest {}",
    );
    for (class, name, expected, line) in [
        ("SeveralCodes", "picksCheapest", "CartTest$SeveralCodes#picksCheapest", 47),
        ("com.acme.shop.CartTest", "picksCheapest()", "CartTest$SeveralCodes#picksCheapest", 47),
        ("com.acme.shop.CartTest", "an old code (v1.0) costs full price", "CartTest#expiredCode", 26),
        ("com.acme.shop.CartTest", "[2] NOPE, 1000", "CartTest#totals", 32),
        ("com.acme.shop.CouponsTest", "percent[1](NOPE, 0)", "CouponsTest#percent", 14),
        ("com.acme.shop.VipCartTest", "unknownCode", "VipCartTest#unknownCode", 21),
    ] {
        let case = format!(r#"<testcase classname="{class}" name="{name}"><error>{NPE}</error></testcase>"#);
        let reading = shop.read(&format!(r#"<testsuites><testsuite name="[0]">{case}</testsuite></testsuites>"#)).await;
        assert_eq!(reading.briefs(), [at_fault(expected)]);
        assert_eq!(reading.failures[0].test.as_ref().unwrap().start_line, line);
    }
}

#[tokio::test]
async fn a_kotlin_test_keeps_its_whole_name() {
    let mut shop = Shop::start().await;
    let case = failed("prices (old) codes()", "CartSpec.prices (old) codes(CartSpec.kt:12)");
    assert_eq!(shop.read(&suite("CartSpec", &[case])).await.briefs(), [at_fault("CartSpec#prices (old) codes")]);
}

#[tokio::test]
async fn a_report_with_no_results_says_where_they_are() {
    let mut shop = Shop::start().await;
    let summary = r#"<failsafe-summary result="255"><errors>1</errors></failsafe-summary>"#;
    assert!(shop.refusal(summary).await.contains("TEST-*.xml"));
    assert!(shop.refusal("<testsuite><testcase name='a'/><testc").await.contains("truncated"));
    assert!(shop.refusal(b"\x1f\x8b\x08\0").await.contains("compressed"));

    let bazel = r#"<testsuites><testsuite name="shop/test"><testcase name="shop/test" status="run">
        <error message="exited with error code 1"></error></testcase></testsuite></testsuites>"#;
    assert!(shop.refusal(bazel).await.contains("test.log"));
    shop.sandbox.write("logs/test.log", format!("1) unknownCode(com.acme.shop.CartTest)\n{NPE}"));
    shop.sandbox.write("logs/failsafe-summary.xml", summary);
    shop.sandbox.write("logs/test.xml", bazel);
    let reading = shop.open(vec![path(shop.sandbox.repo.join("logs"))], vec![]).await.unwrap();
    assert_eq!(reading.briefs(), [at_fault("CartTest#unknownCode")]);
}

#[tokio::test]
async fn one_bad_file_does_not_hide_the_others() {
    let mut shop = Shop::start().await;
    let reading = shop.open(vec![report("11-empty.xml"), report("09-colour-codes-in-xml.xml")], vec![]).await.unwrap();
    assert_eq!(reading.briefs(), [at_fault("CartTest#unknownCode")]);
    assert!(reading.warns("11-empty.xml: is empty"));
}

#[tokio::test]
async fn entities_stay_text() {
    let mut shop = Shop::start().await;
    let secret = shop.sandbox.write("secret.txt", "hunter2");
    let doctype =
        format!(r#"<!DOCTYPE testsuite [<!ENTITY file SYSTEM "file://{}"><!ENTITY ha "ha ha">]>"#, secret.display());
    let case =
        r#"<testcase name="t"><failure>a.SomeError: &file; &ha; &lt;&#233;&amp#27;[0m <init></failure></testcase>"#;
    let input = content("input", doctype + &suite("CartTest", &[case.into()]));
    assert_eq!(shop.open(vec![input], vec![]).await.unwrap().failures[0].message, "&file; &ha; <é <init>");
}

#[tokio::test]
async fn a_testng_set_up_that_failed_is_a_failure_though_the_launcher_calls_its_tests_skipped() {
    let mut shop = Shop::start().await;
    for (name, expected) in [
        ("before-class", vec![at_fault("BeforeClassTest#-")]),
        ("before-method", vec![at_fault("BeforeMethodTest#-")]),
        ("skipped-on-purpose", vec![]),
    ] {
        let input = report(&format!("tools/console-launcher-testng/{name}.xml"));
        assert_eq!(shop.open(vec![input], vec![]).await.unwrap().briefs(), expected, "{name}");
    }
}
