//! Failures are grouped by likely cause.

use super::*;

#[tokio::test]
async fn two_causes_make_two_groups_and_both_stay_high_overall() {
    let ranked = Job::open(app(), &[BLANK, ADDS, PADDED, AVERAGES].concat(), None).await.by_evidence().await;

    let failures: Vec<_> = ranked.groups.iter().map(|group| group.failures.clone()).collect();
    assert_eq!(failures, [[0, 2], [1, 3]]);
    assert!(names(&ranked.groups[0].ranking)[..2].contains(&"Texts.trim".into()));
    assert_eq!(names(&ranked.groups[1].ranking)[0], "Sums.total");
    let overall = names(&ranked.ranking)[..4].to_vec();
    assert!(overall.contains(&"Texts.trim".into()) && overall.contains(&"Sums.total".into()), "{overall:?}");
}

#[tokio::test]
async fn one_cause_makes_no_groups() {
    assert!(Job::open(app(), &[ADDS, AVERAGES].concat(), None).await.by_evidence().await.groups.is_empty());
}

#[tokio::test]
async fn failures_beyond_those_studied_still_join_their_group() {
    let crashes: String = (0..60).map(|n| ADDS.replacen("adds", &format!("adds{n}"), 1)).collect();
    let ranked = Job::open(app(), &(crashes + BLANK), None).await.by_evidence().await;

    let failures: Vec<_> = ranked.groups.iter().map(|group| group.failures.clone()).collect();
    assert_eq!(failures, [(0..60).collect(), vec![60]]);
}

#[tokio::test]
async fn one_deep_fault_seen_through_many_classes_is_not_many_causes() {
    let sandbox = app();
    let mut failures = String::new();
    for name in ["Alpha", "Beta", "Gamma", "Delta", "Kappa", "Omega"] {
        let class = format!(
            "package app; class {name} {{\nString label(String s) {{ return s == null ? s : Texts.trim(s); }} }}"
        );
        let test = format!(
            "package app; class {name}Test {{\n@Test void label() {{ assertEquals(1, new {name}().label(s)); }} }}"
        );
        sandbox.write(&format!("src/main/java/app/{name}.java"), class);
        sandbox.write(&format!("src/test/java/app/{name}Test.java"), test);
        failures += &format!(
            "--- app.{name}Test::label\njava.lang.AssertionError\n\tat app.{name}Test.label({name}Test.java:2)\n"
        );
    }
    let ranked = Job::open(sandbox, &failures, None).await.by_evidence().await;

    assert_eq!(names(&ranked.ranking)[0], "Texts.trim");
    assert_eq!(ranked.groups.len(), 0);
}

#[tokio::test]
async fn in_a_very_red_build_the_largest_cause_leads() {
    let (sandbox, mut failures) = (app(), String::new());
    for n in 0..60 {
        let class = format!("package a; class Odd{n} {{\nint odd{n}(int[] all) {{ return all[{n}]; }} }}");
        sandbox.write(&format!("src/main/java/a/Odd{n}.java"), class);
        let thrown = format!("java.lang.ArrayIndexOutOfBoundsException\n\tat a.Odd{n}.odd{n}(Odd{n}.java:2)");
        failures += &format!("--- a.Odd{n}Test::odd{n}\n{thrown}\n");
    }
    failures.extend((0..400).map(|n| ADDS.replacen("app.AppTest::adds", &format!("z.Use{}Test::adds{n}", n / 4), 1)));
    sandbox.write("failures.txt", &failures);
    let text = sandbox.run(&["locate", "--no-llm", "--failures=failures.txt"]).stdout;
    assert!(text.contains("460 failures\n  z.Use0Test.adds (adds0)"), "{text}");
    sandbox.run(&["stop"]);
    let ranked = Job::open(sandbox, &failures, None).await.by_evidence().await;

    assert_eq!(names(&ranked.ranking)[0], "Sums.total");
    assert_eq!(ranked.groups[0].failures, Vec::from_iter(60..460));
    assert_eq!(ranked.groups.iter().map(|group| group.failures.len()).sum::<usize>(), 460);
    assert_eq!(names(&ranked.groups.last().unwrap().ranking), ["Odd59.odd59"]);
}
