//! What Maven 3.8, Surefire 3.5 and Gradle 9 left of the yard's red builds, and the same failures in other tools' words.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, fixture};

const GRAMS: &str = "w.Rows.grams(String)";
const REFUSED: &str = "java.lang.NumberFormatException: For input string: \";1\"
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\tat w.Rows.grams(Rows.java:5)
\tat w.Yard.weigh(Yard.java:19)";
const IN_TEST: &str = "\tat w.YardTest.steps(YardTest.java:8)";
const GREEN: &str = r#"<testsuite name="w.ExitTest"><testcase classname="w.ExitTest" name="counts"/></testsuite>"#;

fn yard() -> Sandbox {
    Sandbox::copy_of(&fixture("yard"))
}

#[track_caller]
fn locate(yard: &Sandbox, inputs: &[&str]) -> Value {
    let inputs = inputs.iter().map(|input| format!("--failures={input}"));
    let report = Outcome::of(yard.client().args(["locate", "--no-llm", "--format=json"]).args(inputs)).json();
    assert!(
        !["check --repo", "trimmed", "not fit"].iter().any(|it| report["warnings"].to_string().contains(it)),
        "{report:#}"
    );
    report
}

#[track_caller]
fn of_text(yard: &Sandbox, text: &str) -> Value {
    yard.write("input.txt", text);
    locate(yard, &["input.txt"])
}

/// Each failure as `Class#method: message`.
fn failures(report: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let line = |it: &Value| format!("{}#{}: {}", text(&it["class"]), text(&it["method"]), text(&it["message"]));
    report["failures"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_failures(report: &Value, starts: &[&str]) {
    let found = failures(report);
    assert!(
        found.len() == starts.len() && found.iter().zip(starts).all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
}

#[track_caller]
fn assert_first(report: &Value, name: &str, reason: &str) {
    let first = &report["suspects"][0];
    assert!(first["name"] == name && first["reasons"].to_string().contains(reason), "{report:#}");
}

#[test]
fn a_jvm_that_died_under_maven_is_a_failure_that_says_how() {
    let yard = yard();
    for (inputs, expected) in [
        (&["red/maven-exit.log"][..], "w.ExitTest#: The test JVM exited with code 3"),
        (&["red/maven-killed.log"], "w.KilledTest#: The test JVM was killed"),
        (&["red/maven-crash.log"], "w.CrashTest#: The test JVM crashed"),
        (&["red/maven-crash"], "#: The test JVM crashed with SIGSEGV"),
        (&["red/maven-crash.log", "red/hs_err_pid17057.log"], "w.CrashTest#pokes: The test JVM crashed with SIGSEGV"),
        (&["red/maven-memory.log"], "w.MemoryTest#: The test JVM ran out of memory"),
        (&["red/maven-memory.log", "red/maven-memory"], "w.MemoryTest#fills: Java heap space"),
        (&["red/maven-hang.log"], "w.HangTest#: The test JVM was stopped at the build's time limit"),
        (&["red/maven-hang.log", "red/maven-hang"], "w.HangTest#spins: The test JVM was stopped"),
    ] {
        assert_failures(&locate(&yard, inputs), &[expected]);
    }
    assert_first(&locate(&yard, &["red/maven-exit.log"]), "w.Gate.check(String)", "ends the JVM");
    assert_first(&locate(&yard, &["red/maven-hang"]), "w.Gate.spin()", "the thread that hung");
}

#[test]
fn gradle_s_log_says_how_a_jvm_died_and_its_reports_in_which_test() {
    let yard = yard();
    assert_failures(
        &locate(&yard, &["red/test-results/tExit"]),
        &["w.ExitTest#opens: The test began and has no result"],
    );
    std::fs::create_dir(yard.repo.join("build")).unwrap();
    std::fs::rename(yard.repo.join("red/test-results"), yard.repo.join("build/test-results")).unwrap();
    let expected = [
        "w.ExitTest#opens: The test JVM exited with code 3",
        "w.MemoryTest#fills: The test JVM ended",
        "w.CrashTest#pokes: The test JVM crashed with SIGSEGV",
        "w.HangTest#spins: The test JVM was stopped",
    ];
    assert_failures(&locate(&yard, &["red/gradle.log"]), &expected);
    // Older versions of Gradle report a failed assumption in the same way.
    yard.edit("src/test/java/w/ExitTest.java", "Yard.open(\"\");", "assumeTrue(false);");
    assert_failures(&locate(&yard, &["build/test-results/tExit"]), &[]);
}

#[test]
fn a_dump_is_found_with_no_flags_until_a_later_run_follows_it() {
    let yard = yard();
    std::fs::create_dir(yard.repo.join("target")).unwrap();
    std::fs::rename(yard.repo.join("red/maven-memory"), yard.repo.join("target/surefire-reports")).unwrap();
    std::fs::remove_dir_all(yard.repo.join("red")).unwrap();
    yard.write("target/surefire-reports/TEST-w.ExitTest.xml", GREEN);
    assert_failures(&locate(&yard, &[]), &["w.MemoryTest#fills"]);

    let later = r#"><properties><property value="2030-01-01T00-00-00_000-jvmRun1"/></properties><testcase"#;
    yard.write("target/surefire-reports/TEST-w.ExitTest.xml", GREEN.replace("><testcase", later));
    assert_failures(&locate(&yard, &[]), &[]);
}

#[test]
fn green_xml_hides_no_dump_or_log_of_the_same_run() {
    let yard = yard();
    yard.write("red/maven-memory/TEST-w.ExitTest.xml", GREEN);
    assert_failures(&locate(&yard, &["red/maven-memory"]), &["w.MemoryTest#fills"]);
    let later = r#"><properties><property value="2030-01-01T00-00-00_000-jvmRun1"/></properties><testcase"#;
    yard.write("red/maven-memory/TEST-w.ExitTest.xml", GREEN.replace("><testcase", later));
    yard.write(
        "red/maven-memory/2030-01-01T00-00-00_000.dumpstream",
        format!("Boot Manifest-JAR\n{}", REFUSED.replace("w.", "java.io.")),
    );
    assert_failures(&locate(&yard, &["red/maven-memory"]), &[]);

    yard.write("logs/green/test.xml", GREEN);
    yard.write("logs/green/test.log", format!("{REFUSED}\n"));
    assert_failures(&locate(&yard, &["logs"]), &[]);
    yard.write("logs/red/test.log", format!("1) steps(w.YardTest)\n{REFUSED}\n{IN_TEST}\n\nFAILURES!!!\n"));
    let dump = "\"Signal Dispatcher\" Id=4 RUNNABLE\n\n\"main\" Id=1 RUNNABLE\n\tat w.Rows.step(Rows.java:9)\n\t-  locked it\n\
        \tat w.Gate.spin(Gate.java:16)\n\tat w.HangTest.spins(HangTest.java:8)\n";
    yard.write("logs/slow/test.xml", "<testsuites/>");
    yard.write("logs/slow/test.log", format!(".-- Test timed out at 2026-01-01 00:00:00 UTC --\n{dump}"));
    yard.write(
        "logs/gone/test.xml",
        r#"<testsuite><testcase name="gone"><error message="exited with error code 137"/></testcase></testsuite>"#,
    );
    yard.write("logs/gone/test.log", "JUnit4 Test Runner\n.");
    let expected = ["w.YardTest#steps", "w.HangTest#spins: The test JVM was stopped"];
    assert_failures(&locate(&yard, &["logs/green", "logs/red", "logs/slow"]), &expected);
    assert_failures(&locate(&yard, &["logs/gone"]), &["#: The test JVM was killed"]);
}

#[test]
fn the_cause_is_found_wherever_a_library_put_it() {
    let yard = yard();
    let report = locate(&yard, &["red/TEST-w.YardTest.xml"]);
    let top = |method: &str| {
        let failure = report["failures"].as_array().unwrap().iter().find(|it| it["method"] == method).unwrap();
        json!([failure["top_frame"]["method"], failure["top_frame"]["line"]])
    };
    assert_eq!(["steps", "observes", "merges"].map(top), [(); 3].map(|()| json!(["grams", 5])));
    assert_eq!(top("softly"), json!(["softly", 25]));

    let (head, frames) = REFUSED.split_once('\n').unwrap();
    let sites = "Error has been observed at the following site(s):\n\t*__Flux.map ⇢ at w.Yard.depth(Yard.java:23)";
    for trace in [
        format!("{head}\n\tat w.Yard.depth(Yard.java:23)\n{sites}\nOriginal Stack Trace:\n{frames}"),
        format!(
            "{head}\n\tSuppressed: reactor.core.publisher.FluxOnAssembly$OnAssemblyException: \n{sites}\nStack trace:\n{frames}"
        ),
        format!(
            "io.reactivex.exceptions.CompositeException: 2 exceptions occurred.\n{IN_TEST}\n  ComposedException 1 :\n\t{REFUSED}"
        ),
        format!(
            "Exception in thread \"pool-1\" {REFUSED}\nw.YardTest > steps() FAILED\norg.awaitility.core.ConditionTimeoutException: no\n\tat org.awaitility.core.ConditionAwaiter.await(ConditionAwaiter.java:167)\n{IN_TEST}"
        ),
    ] {
        let heading = if trace.contains("FAILED") { "" } else { "--- w.YardTest::steps\n" };
        let report = of_text(&yard, &format!("{heading}{trace}\n"));
        assert_failures(&report, &["w.YardTest#steps"]);
        assert_first(&report, GRAMS, "the JDK refused");
    }
}

#[test]
fn failures_that_only_repeat_another_take_its_cause() {
    let yard = yard();
    let context = "[MergedContextConfiguration@1 testClass = w.YardTest, locations = [], classes = [w.App]]";
    let echo = |test| {
        format!(
            "--- w.YardTest::{test}\njava.lang.IllegalStateException: ApplicationContext failure threshold (1) exceeded: for {context}\n"
        )
    };
    let first = format!(
        "--- w.YardTest::plain\njava.lang.IllegalStateException: Failed to load ApplicationContext for {context}\nCaused by: {REFUSED}\n"
    );
    let uninitialized = "--- w.TariffsTest::two\njava.lang.NoClassDefFoundError: Could not initialize class w.Tariffs\n\tat w.TariffsTest.two(TariffsTest.java:12)\n\tat java.base/java.lang.reflect.Method.invoke(Method.java:569)\n";
    for report in [
        of_text(&yard, &[echo("depth"), echo("steps"), first].concat()),
        locate(&yard, &["red/TEST-w.TariffsTest.xml"]),
    ] {
        let failures = report["failures"].as_array().unwrap();
        assert!(
            failures.len() == 3 && failures.iter().all(|it| it["root_cause"] == "java.lang.NumberFormatException"),
            "{report:#}"
        );
        assert_first(&report, GRAMS, "top of the stack trace");
        assert_eq!(report["groups"], json!([]));
    }
    assert_first(&of_text(&yard, uninitialized), "w.Tariffs.BASE", "could not be initialized");
}

#[test]
fn a_place_in_the_message_counts_and_a_mocked_method_does_not() {
    let yard = yard();
    let mockito = format!(
        "Argument(s) are different! Wanted:\nyard.weigh(\"a\");\n-> at w.Yard.weigh(Yard.java:19)\n\
        Actual invocations have different arguments:\nyard.weigh(\"b\");\n-> at w.Tariffs.of(Tariffs.java:7)\n\n\tat w.Yard.weigh(Yard.java:19)\n{IN_TEST}"
    );
    let archunit = "java.lang.AssertionError: Architecture Violation - Rule 'none' was violated (1 times):\n\
        Method <w.Tariffs.of(int)> calls method <w.Yard.fill()> in (Tariffs.java:7)\n\tat com.tngtech.archunit.A.check(A.java:9)";
    for (test, trace) in [("steps", mockito.as_str()), ("some_rule", archunit)] {
        let report = of_text(&yard, &format!("--- w.YardTest::{test}\n{trace}\n"));
        assert_first(&report, "w.Tariffs.of(int)", "the message names it (line 7)");
        assert!(!report.to_string().contains("top of the stack trace"), "{report:#}");
    }
}

#[test]
fn an_overflow_points_at_its_cycle_even_in_generated_code() {
    let yard = yard();
    let overflow = |top: &str, cycle: &str| {
        format!("--- w.YardTest::plain\njava.lang.StackOverflowError\n{top}{}", cycle.repeat(512))
    };
    let report = of_text(&yard, &overflow("\tat w.Rows.step(Rows.java:9)\n", "\tat w.Gate.nest(Gate.java:12)\n"));
    assert_first(&report, "w.Gate.nest(int)", "the recursion");
    let report =
        of_text(&yard, &overflow("", "\tat w.Gate.hashCode(Gate.java:3)\n\tat w.Rows.hashCode(Rows.java:3)\n"));
    assert_first(&report, "w.Gate", "Gate.hashCode, Rows.hashCode, and its hashCode is generated code");
    assert_eq!(report["confidence"]["band"], "low");
}

#[test]
fn other_formats_read_as_the_same_failure() {
    let yard = yard();
    let trace = format!("{REFUSED}\n{IN_TEST}");
    let source = r#"<sources><java:methodSource className="w.YardTest" methodName="steps"/></sources>"#;
    let result = format!(r#"<result status="FAILED"><java:throwable><![CDATA[{trace}]]></java:throwable></result>"#);
    let space = r#"xmlns="https://schemas.opentest4j.org/reporting/core/0.2.0""#;
    let noise = "[other] [INFO] Running w.ExitTest\n[other] \tat w.Gate.check(Gate.java:6)\n";
    let tagged = String::from_iter(trace.lines().map(|line| format!("[yard] {line}\n{noise}")));
    for text in [
        format!(
            r#"<e:events {space}><e:started id="1" name="It steps">{source}</e:started><e:finished id="1">{result}</e:finished></e:events>"#
        ),
        format!(
            r#"<h:execution {space}><h:root name="JUnit"><result status="SUCCESSFUL"/><h:child name="It steps">{source}{result}</h:child></h:root></h:execution>"#
        ),
        format!("w.YardTest\n\n  Test plain() PASSED\n\n{REFUSED}\n  Test steps() FAILED (1.2s)\n\n{trace}\n"),
        format!("w.YardTest plain() PASSED\nw.YardTest Test steps() FAILED\n\n{trace}\n"),
        format!("  w.YardTest\n\n    ✔ plain()\n    ✘ steps()\n\n{trace}\n"),
        format!("[yard] [ERROR] w.YardTest.steps -- Time elapsed: 0.1 s <<< ERROR!\n{noise}{tagged}"),
    ] {
        let report = of_text(&yard, &text);
        assert_eq!(failures(&report), ["w.YardTest#steps: For input string: \";1\""], "{text}");
        assert_first(&report, GRAMS, "top of the stack trace");
        assert!(!report["suspects"].to_string().contains("(line 6)"));
    }
}

#[test]
fn a_filter_that_chose_no_test_is_a_warning() {
    let yard = yard();
    let error = r#"<error message="No tests found matching Method nope(w.YardTest)" type="java.lang.Exception"/>"#;
    let case = format!(
        r#"<testcase classname="org.junit.runner.manipulation.Filter" name="initializationError">{error}</testcase>"#
    );
    let report = of_text(&yard, &format!("<testsuite>{case}</testsuite>"));
    assert_failures(&report, &[]);
    assert!(report["warnings"].to_string().contains("chose no test"));

    let stub = r#"<testsuite><testcase name="all"><error message="exited with error code 1"/></testcase></testsuite>"#;
    yard.write("logs/test.xml", stub);
    let heading = "1) initializationError(org.junit.runner.manipulation.Filter)";
    yard.write("logs/test.log", format!("{heading}\njava.lang.Exception: No tests found matching x\n\nFAILURES!!!\n"));
    assert_failures(&locate(&yard, &["logs/test.xml"]), &[]);
}
