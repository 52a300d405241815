//! The formats, and that text stays text in each.

use serde_json::json;

use super::*;

/// Markup and control codes for each format to keep as text.
pub const MARKUP: &str =
    "<script>document.title='run'</script> ``` | [link](x) {0} \u{1b}[2J\u{1b}]0;title\u{7}\u{9b}\u{202e}";

/// Writes `report.*` in every format from one job, in which the test's message, the source and the model say MARKUP.
pub fn write_hostile_reports(sandbox: &Sandbox) -> ModelServer {
    let coupons = "src/main/java/com/acme/shop/Coupons.java";
    let source = std::fs::read_to_string(sandbox.repo.join(coupons)).unwrap();
    sandbox.write(coupons, source.replace("get(code);", &format!("get(code); // {MARKUP}")));
    let frames = "\tat com.acme.shop.Coupons.percentFor(Coupons.java:10)\n\tat com.acme.shop.CartTest.unknownCode(CartTest.java:23)\n";
    sandbox.write(
        "report.xml",
        format!("--- com.acme.shop.CartTest::unknownCode\njava.lang.AssertionError: {MARKUP}\n{frames}"),
    );
    let server = ModelServer::start(|place, request| match place {
        0 => Answer::calls(&[(MARKUP, MARKUP), ("get_code_snippet", &json!({"signature": CULPRIT}).to_string())]),
        1 => Answer::text(&format!("It unboxes null.\n```\n{MARKUP}")),
        2 => solve(place, request),
        _ => Answer::error(400, "", MARKUP),
    });
    let outputs = "-o report.txt -o report.json -o markdown=report.md -o report.sarif -o report.html";
    report_of(&mut ask(sandbox, &server, &format!("--runs 2 --concurrency 1 --ranker paper {outputs}")));
    server
}

#[test]
fn the_text_report_leads_with_the_failure_and_the_line_to_read() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    let outcome =
        Outcome::of(&mut locate(&sandbox, &format!("--ranker paper --model scripted --base-url {}", server.url)));
    let in_order = [
        "1 failure\n  com.acme.shop.CheckoutTest.paysWithUnknownCode\n",
        "payment failed coupon: NOPE (caused by java.lang.NullPointerException)",
        "Flaky, passed on a retry: com.acme.shop.CheckoutTest#paysWithKnownCode",
        &format!("1. {CULPRIT}"),
        "\n    src/main/java/com/acme/shop/Coupons.java:10\n",
        "5 of 5 runs",
        "> 10 |     return percentByCode.get(code);",
        "The model's explanation\n  The fault is in",
        "5 runs of scripted",
    ];
    in_order.iter().fold(outcome.stdout.as_str(), |rest, expected| {
        rest.split_once(expected).unwrap_or_else(|| panic!("no {expected:?} in its place in:\n{}", outcome.stdout)).1
    });
    assert_eq!(outcome.stderr, "Investigating with scripted: 5 runs\n");
}

#[test]
fn an_explanation_is_shown_even_if_its_method_is_not_a_suspect() {
    let (sandbox, server) = (shop(), ModelServer::start(|_, request| Answer::blaming("Nowhere.nothing()", request)));
    report_of(&mut ask(&sandbox, &server, "--output report.txt"));
    let text = std::fs::read_to_string(sandbox.repo.join("report.txt")).unwrap();
    assert_says(text, "for none of these suspects\n  The fault is in Nowhere.nothing().");
}

#[test]
fn failures_with_different_causes_are_grouped_in_every_format() {
    let (sandbox, mut report) = (Sandbox::empty(), String::new());
    for (name, method) in [("Oven", "heat"), ("Door", "open"), ("Lamp", "glow"), ("Tap", "pour")] {
        sandbox.write(
            &format!("src/main/java/{name}.java"),
            format!("class {name} {{\n  void {method}() {{ throw new Error(); }}\n}}"),
        );
        sandbox.write(
            &format!("src/test/java/{name}Test.java"),
            format!("class {name}Test {{\n  void works() {{ new {name}().{method}(); }}\n}}"),
        );
        report += &format!(
            "--- {name}Test::works\njava.lang.Error\n\tat {name}.{method}({name}.java:2)\n\tat {name}Test.works({name}Test.java:2)\n"
        );
    }
    sandbox.write("report.xml", report);
    let report = report_of(&mut locate(&sandbox, "--format json -o r.txt -o r.md -o r.html"));
    assert_eq!(column(&report["groups"], "failures"), json!([[0], [1], [2], [3]]));
    assert_eq!(report["groups"][1]["ranking"][0]["signature"], "Door.open()");
    for file in ["r.txt", "r.md", "r.html"] {
        let text = std::fs::read_to_string(sandbox.repo.join(file)).unwrap();
        let groups = text.split_once("The failures seem to have 4 causes").unwrap().1;
        assert_says(groups, "Door.open()");
        assert_says(groups, if file == "r.txt" { "and 1 more" } else { "Tap.pour()" });
    }
}

#[test]
fn one_job_writes_every_format_and_text_stays_text() {
    let sandbox = shop();
    assert_eq!(write_hostile_reports(&sandbox).requests().len(), 4);
    let read = |extension| std::fs::read_to_string(sandbox.repo.join(format!("report.{extension}"))).unwrap();
    for text in ["txt", "json", "md", "sarif", "html"].map(read) {
        assert_says(&text, CULPRIT);
        assert_says(&text, "document.title");
        assert!(!text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{text}");
    }
    assert!(!read("html").contains("<script"));
    assert!(!read("sarif").contains("](x)"));
    assert_says(serde_json::from_str::<Value>(&read("json")).unwrap()["explanation"].as_str().unwrap(), MARKUP);

    // Every piece of markup is inside a span or block that is fenced by more backticks than it holds.
    let markdown = read("md");
    let outside_code: String = markdown.split("````").step_by(2).collect();
    assert!(!outside_code.contains("<script") && !outside_code.contains("[link]"), "{markdown}");
}

#[test]
fn colour_is_for_a_terminal_that_wants_it() {
    let sandbox = shop();
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = locate(&sandbox, "");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().copied());
        Outcome::of(&mut command).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_model_is_paid() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    assert_refused(&mut ask(&sandbox, &server, "--output report.xml/page.html"), "report.xml/page.html");
    assert_refused(&mut ask(&sandbox, &server, "--output page.pdf"), "FORMAT=FILE");
    assert!(server.requests().is_empty());
}
