//! One project with a module for each test framework, built by both tools.

use std::fs;

use serde_json::{Value, json};

use super::proving::wrap;
use super::{assert_failures, assert_warns, locate, log, name_of, run_tests};
use crate::support::{Outcome, Sandbox, fixture};

const FAILING: [&str; 8] = [
    "three.ThreeTest#testFails",
    "four.FourTest#inherited",
    "four.SetUpTest#",
    "four.TableTest#parameterized",
    "five.FiveTest#mocked",
    "five.FiveTest#parameterized",
    "five.FiveTest$Inner#nested",
    "ng.NgTest#parameterized",
];
const RATIO: &str = "core/src/main/java/calc/Ratio.java";
/// The lines of `Ratio.percent`, which throws, of `half` and of `twice`.
const PERCENT: u32 = 5;
const HALF: u32 = 9;
const TWICE: u32 = 13;

#[test]
fn maven_records_every_framework() {
    let sandbox = checkout();
    let jacoco = sandbox.root.join("jacoco.csv");
    let keep_report = format!("cp junit5/target/site/jacoco/jacoco.csv '{}'", jacoco.display());
    wrap(&sandbox, "mvnw", &format!("mvn \"$@\"; code=$?; {keep_report}; exit $code"));
    let coverage = check_suite_then_rerun(&sandbox);
    // Mockito retransforms the class of a spy, and the probes must survive that.
    assert_eq!(coverage.lines_of("five.FiveTest#mocked", "junit5/src/main/java/five/Meter.java"), json!([3, 5]));

    let jacoco = fs::read_to_string(jacoco).unwrap();
    assert!(jacoco.trim_end().ends_with(",1,2"), "JaCoCo should miss one of Meter's methods and see two: {jacoco}");
}

#[test]
#[ignore = "needs Gradle; run with --ignored"]
fn gradle_records_every_framework() {
    let sandbox = checkout();
    for module in ["", "core", "junit3", "junit4", "junit5", "testng"] {
        fs::remove_file(sandbox.repo.join(module).join("pom.xml")).unwrap();
    }
    sandbox.write("gradle.properties", "org.gradle.unsafe.isolated-projects=true\n");
    sandbox.git(&["add", "--all"]);
    check_suite_then_rerun(&sandbox);
}

#[test]
#[ignore = "needs Maven 3.9; run with --ignored"]
fn testng_s_discovery_is_no_pass() {
    let sandbox = checkout();
    let passes = || run_tests(&sandbox, &["--test", "NgTest"]).json()["coverage"]["passing_tests"].clone();
    let without_discovery = passes();
    sandbox.edit("pom.xml", "3.5.4", "3.7.0");
    assert_eq!(passes(), without_discovery);
}

#[test]
fn maven_runs_only_what_is_needed() {
    let sandbox = checkout();
    let built = || -> Vec<_> {
        let (modules, log) = (["core", "junit3", "junit4", "junit5", "testng"], log(&sandbox, "tests.log"));
        modules.into_iter().filter(|module| log.contains(&format!("Building {module} "))).collect()
    };
    assert_failures(&run_tests(&sandbox, &["--module", "junit3"]), &["three.ThreeTest#testFails"]);
    assert_eq!(built(), ["core", "junit3"]);
    assert_eq!(log(&sandbox, "tests.log").matches("] Running ").count(), 1);

    assert_failures(&run_tests(&sandbox, &["--test", "FourTest#inherited"]), &["four.FourTest#inherited"]);
    assert_eq!(built(), ["core", "junit4"]);
    assert_eq!(sandbox.git(&["ls-files", "--others"]), "");
}

#[test]
fn maven_reruns_a_failed_integration_test_with_failsafe() {
    let sandbox = checkout();
    let report =
        r#"<testsuite failures="1"><testcase classname="ng.NgIT" name="integrates"><failure/></testcase></testsuite>"#;
    let path = sandbox.write("testng/target/failsafe-reports/TEST-ng.NgIT.xml", report);

    let outcome = run_tests(&sandbox, &["--test-budget", "0s"]);
    assert_failures(&outcome, &["ng.NgIT#integrates"]);
    assert_eq!(outcome.json()["ranking"][0]["signature"], "calc.Ratio.percent(int, int)");
    assert_eq!(outcome.json()["failures"][0]["root_cause"], "java.lang.ArithmeticException");
    assert_eq!(fs::read_to_string(path).unwrap(), report);
    assert!(!log(&sandbox, "tests.log").contains("NgTest"));
}

#[test]
fn a_failure_found_before_the_build_breaks_is_still_ranked() {
    let sandbox = checkout();
    sandbox.write("junit4/src/main/java/Modern.java", "class Modern {}");
    let pom = fs::read_to_string(sandbox.repo.join("junit4/pom.xml")).unwrap();
    let too_new = "<properties><maven.compiler.release>999</maven.compiler.release></properties><dependencies>";
    sandbox.write("junit4/pom.xml", pom.replace("<dependencies>", too_new));

    let outcome = run_tests(&sandbox, &[]);
    assert_failures(&outcome, &["three.ThreeTest#testFails"]);
    assert_warns(&outcome, "the build broke off");
    assert_warns(&outcome, "999");
}

/// With no reports the suite runs. Then the failing classes run, and the library's own test as a nearby one.
fn check_suite_then_rerun(sandbox: &Sandbox) -> Coverage {
    let file = sandbox.root.join("coverage.jsonl");
    let args = ["--test-budget", "10m", "--save-coverage", file.to_str().unwrap()];
    for expected in ["the whole suite", "nearby tests"] {
        let outcome = run_tests(sandbox, &args);
        assert!(outcome.stderr.contains(expected), "{outcome:#?}");
        assert_failures(&outcome, &FAILING);
        assert_eq!(outcome.json()["warnings"], json!([]));
        assert_eq!(outcome.json()["ranking"][0]["signature"], "calc.Ratio.percent(int, int)");

        let coverage = Coverage::read(&fs::read_to_string(&file).unwrap());
        for test in FAILING {
            assert_eq!(coverage.lines_of(test, RATIO), json!([PERCENT]), "{test}");
        }
        assert_eq!(coverage.file(RATIO)["counts"], json!([[PERCENT, 0, 4], [HALF, 0, 4], [TWICE, 0, 1]]));
    }
    // The nearby tests must not have replaced the red reports.
    assert_failures(&Outcome::of(&mut locate(sandbox)), &FAILING);
    assert_eq!(sandbox.git(&["diff", "--name-only"]), "");
    Coverage::read(&fs::read_to_string(&file).unwrap())
}

/// The fixture, tracked by Git.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::copy_of(&fixture("builds/frameworks"));
    sandbox.git(&["init"]);
    sandbox.git(&["add", "--all"]);
    sandbox
}

/// A saved coverage file, which lists the failing tests and counts the passing ones.
struct Coverage(Vec<Value>);

impl Coverage {
    fn read(text: &str) -> Self {
        Self(text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    fn file(&self, path: &str) -> &Value {
        self.0.iter().find(|record| record["path"] == path).unwrap()
    }

    fn lines_of(&self, test: &str, path: &str) -> Value {
        let record = self.0.iter().find(|record| record["class"].is_string() && name_of(record) == test);
        record.unwrap_or_else(|| panic!("{test} was not recorded"))["lines"][self.file(path)["file"].to_string()]
            .clone()
    }
}
