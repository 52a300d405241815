//! Choosing the build to run. A wrapper script that echoes its arguments shows the choice.

use super::{assert_error, run_tests};
use crate::support::{Outcome, Sandbox};

const WRAPPER: &str = "echo \"wrapper in $(basename \"$PWD\")\"; printf '%s\\n' \"$@\" | tail -n 6; exit 1";
const REACTOR: &str = "<project><modules><module>cart</module><!-- <module>demo</module> --></modules></project>";

#[test]
fn the_wrapper_of_the_tests_own_build_runs() {
    let sandbox = Sandbox::with_files(&[
        ("shop/mvnw", WRAPPER),
        ("shop/pom.xml", REACTOR),
        ("shop/cart/pom.xml", "<project/>"),
        ("shop/cart/src/test/java/a/CartTest.java", "package a; class CartTest {}"),
        ("shop/demo/pom.xml", "<project/>"),
        ("shop/demo/src/test/java/a/DemoTest.java", "package a; class DemoTest {}"),
        ("app/gradlew", WRAPPER),
        ("app/settings.gradle.kts", ""),
    ]);
    let in_reactor = run_tests(&sandbox, &["--test", "CartTest", "--build-arg=-Pci"]);
    assert_error(&in_reactor, &["wrapper in shop", "./cart", "--also-make", "-Dtest=CartTest", "-Pci"]);
    sandbox.edit("shop/mvnw", "tail -n 6", "grep cache");
    assert_error(&run_tests(&sandbox, &["--test", "CartTest"]), &["-Dmaven.build.cache.enabled=false"]);
    assert_error(&run_tests(&sandbox, &["--test", "a.Demo*"]), &["wrapper in demo"]);
    assert_error(&run_tests(&sandbox, &["--module", "app"]), &["wrapper in app", ":autoflTests"]);
    assert_error(&run_tests(&sandbox, &[]), &["several builds (app, shop)", "--module"]);
}

#[test]
fn what_is_missing_is_named() {
    let sandbox = Sandbox::with_files(&[("A.java", "class A {}")]);
    assert_error(&run_tests(&sandbox, &[]), &["no Maven, Gradle or Bazel build", "--test-command"]);
    assert_error(&run_tests(&sandbox, &["--module", ".."]), &["--module .. is not a folder of"]);

    std::fs::remove_file(sandbox.home.root().join("agent")).unwrap();
    let without_tools =
        || Outcome::of(sandbox.client().args(["locate", "--run-tests"]).env("PATH", "").env_remove("JAVA_HOME"));
    sandbox.write("pom.xml", "<project/>");
    assert_error(&without_tools(), &["has no mvnw and mvn is not on PATH"]);
    sandbox.write("mvnw", WRAPPER);
    assert_error(&without_tools(), &["no javac", "JAVA_HOME"]);
}

#[test]
fn of_a_pom_and_a_bazel_workspace_the_one_that_ran_last_is_used() {
    let sandbox = Sandbox::with_files(&[
        ("MODULE.bazel", ""),
        ("bazelw", "echo \"bazelw was asked to $3\" >&2; exit 1"),
        ("cart/BUILD", ""),
        ("cart/mvnw", WRAPPER),
        ("cart/pom.xml", "<project/>"),
        ("cart/src/test/java/a/CartTest.java", "package a; class CartTest {}"),
    ]);
    assert_error(&run_tests(&sandbox, &["--test", "CartTest"]), &["wrapper in cart"]);
    sandbox.write("bazel-testlogs/cart/tests/test.xml", "<testsuite><testcase name=\"works\"/></testsuite>");
    assert_error(&run_tests(&sandbox, &["--test", "CartTest"]), &["bazelw was asked to query"]);
}

#[test]
fn of_two_builds_in_one_folder_the_one_that_wrote_the_failures_is_used() {
    let sandbox = Sandbox::with_files(&[
        ("pom.xml", "<project/>"),
        ("mvnw", "echo by mvnw; exit 1"),
        ("settings.gradle", ""),
        ("gradlew", "echo by gradlew; exit 1"),
        ("src/test/java/a/CartTest.java", "package a; class CartTest {}"),
    ]);
    let red = r#"<testcase classname="a.CartTest" name="adds"><failure/></testcase></testsuite>"#;
    let of_maven =
        r#"<testsuite><properties><property name="sun.java.command" value="surefirebooter1.jar"/></properties>"#;
    let of_gradle = "<testsuite name=\"a.CartTest\" hostname=\"ci\" time=\"1\">\n  <properties/>";
    for (head, stale_results, wrapper) in
        [(of_gradle, "target/surefire-reports/old", "by gradlew"), (of_maven, "build/test-results/old", "by mvnw")]
    {
        sandbox.write(stale_results, "");
        sandbox.write("../red/TEST-a.CartTest.xml", format!("{head}{red}"));
        for given in ["../red", "../red/TEST-a.CartTest.xml"] {
            assert_error(&run_tests(&sandbox, &["--failures", given]), &[wrapper]);
        }
    }
}
