//! Every hunk is a candidate, under its own kind and name.

use serde_json::json;

use super::*;

#[test]
fn the_only_change_comes_first_whatever_it_is() {
    let sandbox = store();
    let core = |name| format!("core/src/main/java/store/{name}.java");
    let to_string = "    @Override\n    public String toString() {\n        return customer;\n    }\n";
    let (template, data) = ("web/src/main/resources/templates/orders/show.html", "core/src/main/resources/data.sql");
    let mapper = "web/src/main/java/store/OrderMapper.java";
    for (path, old, new, expected) in [
        (SHIPPING, "+ surcharge", "- surcharge", "method store.FlatShipping.cost(Order):11-14"),
        (SHIPPING, "450", "540", "field store.FlatShipping.HANDLING:5-5"),
        (SHIPPING, "@Service\n", "", "class store.FlatShipping:3-3"),
        (&core("Speed"), "120", "210", "field store.Speed.SLOW:4-4"),
        (&core("Orders"), "= :id", "> :id", "method store.Orders.byNumber(long):4-5"),
        (ORDER, "    @Size(max = 40)\n", "", "field store.Order.customer:13-13"),
        (ORDER, "jakarta.persistence.Id", "org.springframework.data.annotation.Id", "class store.Order:4-4"),
        (ORDER, to_string, "", "method store.Order.toString():16-16"),
        (mapper, "\"customer\"", "\"speed\"", "method store.OrderMapper.toView(Order):5-6"),
        (TEST, "595", "505", "method store.OrderPagesTest.shows():7-10"),
        (SETTINGS, "25", "115", &format!("resource {SETTINGS}:5-5")),
        (template, "${cost}", "${costs}", &format!("resource {template}:3-3")),
        (data, "'SLOW'", "'FAST'", &format!("resource {data}:2-2")),
        ("pom.xml", "1.18.1", "1.9.2", "build pom.xml:9-9"),
    ] {
        sandbox.edit(path, old, new);
        let id = sandbox.commit("Tidy up");
        let report = report(&sandbox, WRONG_COST, &["--since", "HEAD~"]);
        let first = &report["suspects"][0];
        assert_eq!(places(&report)[0], expected, "{report:#}");
        assert_eq!(first["commit"], json!({"id": id, "author": "Team", "subject": "Tidy up"}));
        assert_eq!(first["test"], path == TEST);
        assert_eq!(first["owners"][0], if path.starts_with("core") { "@store/pricing" } else { "@store/platform" });
        assert_has(first["diff"].as_str().unwrap(), old.lines().next().unwrap());
        assert!(
            report["suspects"].as_array().unwrap().iter().map(|it| it["score"].as_f64().unwrap()).sum::<f64>() < 1.0
        );
        if path == "pom.xml" {
            assert_eq!(first["reasons"][0], "org.jsoup:jsoup went from 1.18.1 to 1.9.2");
        }
        sandbox.git(&["reset", "--hard", "HEAD~"]);
    }
}

#[test]
fn a_deleted_or_renamed_file_is_a_suspect() {
    let sandbox = store();
    sandbox.git(&["rm", SHIPPING]);
    assert_eq!(places(&report(&sandbox, WRONG_COST, &[]))[0], "class store.FlatShipping:1-1");
    sandbox.git(&["reset", "--hard"]);
    let folder = "web/src/main/resources/templates/orders";
    sandbox.git(&["mv", &format!("{folder}/show.html"), &format!("{folder}/view.html")]);
    assert_has(&report(&sandbox, WRONG_COST, &[])["suspects"][0]["reasons"], "OrderPages.show uses its old name");
}

#[test]
fn the_failure_s_values_choose_among_changes() {
    let sandbox = store();
    sandbox.edit(SHIPPING, "450", "540");
    sandbox.edit(SETTINGS, "25", "115");
    sandbox.edit(TEST, "595", "505");
    for (values, expected) in [
        ("expected:<450> but was:<540>", "HANDLING"),
        ("expected:<25> but was:<115>", "application.yml"),
        ("expected:<505> but was:<595>", "shows()"),
    ] {
        assert_has(&places(&report(&sandbox, &format!("java.lang.AssertionError: {values}"), &[]))[0], expected);
    }
}

#[test]
fn comments_prose_and_other_modules_count_for_little_but_are_listed() {
    let sandbox = store();
    let first = places(&report(&sandbox, WRONG_COST, &[])).remove(0);
    sandbox.edit(SHIPPING, "HANDLING = 450;", "HANDLING =\n            450; // 685");
    sandbox.edit(SETTINGS, "store:", "# Was 595.\nstore:");
    sandbox.edit("README.md", "small", "685");
    sandbox.edit("batch/src/main/java/store/Nightly.java", "450", "500");
    let report = report(&sandbox, WRONG_COST, &[]);
    assert_eq!(places(&report)[0], first, "{report:#}");
    assert_eq!(changed(&report).len(), 4, "{report:#}");
    assert_has(&report["suspects"], "the test's module does not depend on batch");
}

#[test]
fn a_new_test_can_expose_an_old_bug() {
    let sandbox = store();
    sandbox.git(&["rm", "--cached", TEST]);
    sandbox.git(&["commit", "--message", "Before the test"]);
    let crash = "java.lang.NullPointerException\n\tat store.FlatShipping.cost(FlatShipping.java:13)";
    let report = report(&sandbox, crash, &[]);
    assert_has(&places(&report)[0], "FlatShipping.cost");
    assert_has(&report["suspects"], "the failing test is new");
}

#[test]
fn every_format_shows_the_commit_and_the_diff() {
    let sandbox = store();
    sandbox.edit(SETTINGS, "25", "115");
    sandbox.commit("Raise <b>it</b>");
    report(
        &sandbox,
        WRONG_COST,
        &["--since=HEAD~", "-o", "../r.txt", "-o", "../r.md", "-o", "../r.sarif", "-o", "../r.html"],
    );
    for extension in ["txt", "md", "sarif", "html"] {
        let text = std::fs::read_to_string(sandbox.root.join(format!("r.{extension}"))).unwrap();
        let subject = if extension == "html" { "by Team: Raise &lt;b&gt;" } else { "by Team: Raise <b>" };
        for expected in ["application.yml", subject, "-  surcharge: 25", "@store"] {
            assert_has(&text, expected);
        }
    }
}
