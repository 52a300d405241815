//! Proofs of tests that are not run by Surefire's plain filter.

use super::proving::{assert_undoes, main_file, project, prove_failing};
use super::{client, log};
use crate::support::{Outcome, Sandbox};

/// `Sum.of` is broken on line 4, after a green commit. Gives the lines of the trials that the real build made.
fn prove_with(dependency: &str, plugin: &str, files: &[(&str, &str)]) -> (Sandbox, Vec<String>) {
    let sandbox = project(&[("Sum", "class Sum {\nstatic int of(int a, int b) {\nreturn a + b;\n}\n}")]);
    let pom = std::fs::read_to_string(sandbox.repo.join("pom.xml")).unwrap();
    let junit = &pom[pom.find("<groupId>org.junit").unwrap()..pom.find("<scope>").unwrap()];
    sandbox.write("pom.xml", pom.replace(junit, dependency).replace("<plugins>", &format!("<plugins>{plugin}")));
    files.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
    sandbox.commit("Green");
    sandbox.edit(&main_file("Sum"), "a + b", "a - b");
    let run = [
        "run",
        "--prove",
        "--prove-budget=20m",
        "--test-budget=0s",
        "-o",
        "../report.json",
        "--",
        "mvn",
        "-B",
        "verify",
    ];
    let outcome = Outcome::of(client(&sandbox).args(run));
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(sandbox.root.join("report.json")).unwrap()).unwrap();
    assert_eq!(outcome.code, Some(1));
    assert_undoes(&report["proofs"][0], &[("Sum.java", 4)]);
    let builds = log(&sandbox, "trials.log").lines().filter(|it| it.starts_with("Build")).map(String::from).collect();
    (sandbox, builds)
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_testng_suite_file_under_failsafe_keeps_its_parameters() {
    let plugin = "<plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.4</version>\
        <configuration><suiteXmlFiles><suiteXmlFile>suite.xml</suiteXmlFile></suiteXmlFiles></configuration>\
        <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions></plugin>";
    let suite = "<suite name='s'><parameter name='sum' value='5'/><test name='t'><classes><class name='p.SumIT'/></classes></test></suite>";
    let test = "package p; import org.testng.annotations.*;\n\
        public class SumIT { @Test @Parameters(\"sum\") public void adds(int sum) { org.testng.Assert.assertEquals(Sum.of(3, 2), sum); } }";
    let testng = "<groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.11.0</version>";
    let (sandbox, _) = prove_with(testng, plugin, &[("suite.xml", suite), ("src/test/java/p/SumIT.java", test)]);
    assert!(log(&sandbox, "trial.log").contains("failsafe"));
}

#[test]
#[ignore = "needs Groovy; run with --ignored"]
fn a_spock_test_runs_without_the_rest_of_its_suite() {
    let plugin = "<plugin><groupId>org.codehaus.gmavenplus</groupId><artifactId>gmavenplus-plugin</artifactId><version>3.0.2</version>\
        <executions><execution><goals><goal>compileTests</goal></goals></execution></executions></plugin>";
    let spec = |name: &str, holds: &str| {
        format!("package p\nclass {name} extends spock.lang.Specification {{ def 'it holds'() {{ expect: {holds} }} }}")
    };
    let spock =
        "<groupId>org.spockframework</groupId><artifactId>spock-core</artifactId><version>2.3-groovy-4.0</version>";
    let (sum, other) = (spec("SumTest", "Sum.of(3, 2) == 5"), spec("OtherTest", "1 < 2"));
    let files = [("src/test/groovy/p/SumTest.groovy", &*sum), ("src/test/groovy/p/OtherTest.groovy", &*other)];
    let (_sandbox, builds) = prove_with(spock, plugin, &files);
    assert!(builds.iter().all(|line| line.contains("of 1 test failed") || line.contains("of 0 tests")), "{builds:#?}");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn an_old_surefire_runs_several_methods_of_a_class_at_the_first_try() {
    let sandbox = project(&[("Sum", "class Sum {\nstatic int of(int a, int b) {\nreturn a + b;\n}\n}")]);
    sandbox.edit("pom.xml", ">3.5.4<", ">2.12.4<");
    for (old, new) in [("org.junit.jupiter<", "junit<"), ("junit-jupiter<", "junit<"), ("5.14.4", "4.13.2")] {
        sandbox.edit("pom.xml", old, new);
    }
    let method = |name| format!("@org.junit.Test public void {name}() {{ assert Sum.of(1, 1) == 2; }}");
    let class = format!("package p; public class SumTest {{ {} {} }}", method("adds"), method("doubles"));
    sandbox.write("src/test/java/p/SumTest.java", class);
    sandbox.write("src/test/resources/Sample.java", "class Sample {}");
    sandbox.write("src/main/java/p/resources/Page.java", "package p.resources; class Page {}");
    sandbox.commit("Green");
    sandbox.edit(&main_file("Sum"), "a + b", "a - b");
    let report = prove_failing(&sandbox, &["p.SumTest#adds", "p.SumTest#doubles"], "java.lang.AssertionError", &[]);
    assert_undoes(&report["proofs"][0], &[("Sum.java", 4)]);
    let trials = log(&sandbox, "trials.log");
    assert!(trials.lines().next().unwrap().contains("2 of 2 tests failed"), "{trials}");
    assert!(
        trials.contains("\nWarm"),
        "neither `assert`, a sample nor a package's name may rule out the warm JVM: {trials}"
    );
}
