//! What the failure alone points at, and what is seen through frameworks.

use super::*;

#[test]
fn a_message_points_at_a_template_a_script_a_bean_or_a_mapper() {
    let sandbox = store();
    for (trace, expected) in [
        (
            "org.thymeleaf.TemplateProcessingException: Exception evaluating (template: \"orders/show\" - line 2, col 5)",
            "resource web/src/main/resources/templates/orders/show.html:2-2",
        ),
        (
            "x.ScriptException: Failed to execute SQL script statement #1 of file [/ci/target/classes/data.sql]\n\
             Caused by: x.JdbcSQLException: Value too long: Contoso",
            "resource core/src/main/resources/data.sql:3-3",
        ),
        ("x.BeanCreationException: Error creating bean with name 'flatShipping'", "class store.FlatShipping:3-4"),
        (
            "java.lang.NullPointerException\n\tat store.OrderMapperImpl.toView(OrderMapperImpl.java:31)",
            "method store.OrderMapper.toView(Order):5-6",
        ),
    ] {
        let report = report(&sandbox, trace, &[]);
        assert_eq!(places(&report)[0], expected, "{report:#}");
        assert_eq!(report["suspects"][0]["commit"], Value::Null);
    }
}

#[test]
fn what_a_strong_suspect_reads_is_listed() {
    let crash = "java.lang.IllegalStateException: 450\n\tat store.FlatShipping.cost(FlatShipping.java:13)";
    assert!(places(&report(&store(), crash, &[])).contains(&"field store.FlatShipping.HANDLING:5-5".into()));
}

#[test]
fn a_context_that_failed_to_start_shows_its_deepest_message() {
    let sandbox = store();
    let trace = "java.lang.IllegalStateException: Failed to load ApplicationContext for [MergedContextConfiguration@1 testClass]\n\
                 Caused by: x.PlaceholderException: Could not resolve placeholder 'store.surcharge'";
    let report = report(&sandbox, trace, &[]);
    assert_eq!(report["failures"][0]["root_message"], "Could not resolve placeholder 'store.surcharge'");
    assert_eq!(places(&report)[0], format!("resource {SETTINGS}:5-5"));
    let text = Outcome::of(&mut locate(&sandbox, trace)).stdout;
    assert!(text.contains("Could not resolve placeholder") && !text.contains("MergedContext"), "{text}");
}

#[test]
fn calls_are_followed_through_requests_injection_and_generated_accessors() {
    let sandbox = store();
    let callees = |method| sandbox.run(&["tool", "get_callees", method]).stdout;
    let handlers = callees("OrderPagesTest.shows");
    assert!(handlers.contains("show(long, Model)") && !handlers.contains("cancel"), "{handlers}");
    assert_has(callees("OrderPages.show"), "FlatShipping");

    sandbox.edit(ORDER, "private Speed speed;", "private Speed speed = Speed.FAST;");
    assert_has(&report(&sandbox, WRONG_COST, &[])["suspects"][0]["reasons"], "FlatShipping.cost refers to it");
    sandbox.edit(TEST, "mvc.perform(get(\"/orders/\" + 1))", "client.delete().uri(\"/orders/{id}\", 1)");
    sandbox.edit(ORDER, "max = 40", "max = 4");
    assert_has(&report(&sandbox, WRONG_COST, &[])["suspects"], "OrderPages.cancel refers to it");
}

#[test]
fn the_ranking_is_the_suspects_in_main_code_and_is_not_sure_of_a_method_behind_a_template() {
    let sandbox = store();
    let trace = "x.TemplateProcessingException: Exception evaluating (template: \"orders/show\" - line 2, col 5)\n\
                 Caused by: java.lang.NullPointerException\n\tat store.FlatShipping.cost(FlatShipping.java:13)";
    let unchanged = report(&sandbox, trace, &[]);
    assert_eq!(unchanged["suspects"][0]["kind"], "resource");
    assert_eq!(unchanged["confidence"]["band"], "low");

    sandbox.edit(SHIPPING, "450", "540");
    sandbox.edit(SETTINGS, "25", "115");
    for report in [unchanged, report(&sandbox, WRONG_COST, &[])] {
        let facts = |it: &Value| {
            ["path", "start_line", "score", "reasons", "focus_lines", "changed"].map(|key| it[key].clone())
        };
        let is_main_member =
            |it: &&Value| it["test"] == false && !["resource", "build", "class"].iter().any(|kind| it["kind"] == *kind);
        let members = Vec::from_iter(report["suspects"].as_array().unwrap().iter().filter(is_main_member).map(facts));
        assert!(members.len() > 2);
        assert_eq!(members, Vec::from_iter(report["ranking"].as_array().unwrap().iter().map(facts)));
        assert_eq!(report["confidence"]["value"], report["ranking"][0]["score"]);
    }
}

#[test]
fn a_handler_that_only_passes_the_work_on_yields_to_what_does_it() {
    let (sandbox, handler, worker) = (store(), "store.OrderPages.show(long, Model)", "store.FlatShipping.cost(Order)");
    let first = |trace| report(&sandbox, trace, &["--since=none"])["ranking"][0]["signature"].clone();
    assert_eq!(first(WRONG_COST), handler, "one statement with no branch and no call is taken for an accessor");
    sandbox.edit(SHIPPING, "return HANDLING", "return surcharge < 0 ? 0 : HANDLING");
    assert_eq!(first(WRONG_COST), worker);
    assert_eq!(first("java.lang.IllegalStateException\n\tat store.OrderPages.show(OrderPages.java:15)"), handler);
}

#[test]
fn resources_that_hold_the_same_key_share_its_odds() {
    let sandbox = store();
    let odds = || {
        let trace = "x.PlaceholderException: Could not resolve placeholder 'store.surcharge'";
        let mut command = locate(&sandbox, trace);
        let report =
            Outcome::of(command.args(["--no-llm", "--format=json", "--since=none"]).env("AUTOFL_SIGNALS", "1"));
        let suspects = report.json()["suspects"].as_array().unwrap().clone();
        let resources = suspects.iter().filter(|it| it["kind"] == "resource");
        Vec::from_iter(resources.map(|it| it["signals"]["odds.besides"].as_f64().unwrap()))
    };
    assert_eq!(odds(), [1.0]);
    sandbox.write("core/src/main/resources/store.properties", "store.surcharge=5\n");
    assert_eq!(odds(), [0.5, 0.5]);
}
