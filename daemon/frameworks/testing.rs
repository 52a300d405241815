//! JUnit, TestNG, and the libraries that tests check things with.

pub const TEST_ANNOTATIONS: &[&str] =
    &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
/// Annotations, and arguments of them, on a method that runs many times with no parameters.
pub const REPEATERS: &[&str] = &["RepeatedTest", "TestFactory", "invocationCount"];
pub const TEST_HOOKS: &[&str] = &["BeforeMethod", "AfterMethod", "BeforeEach", "AfterEach", "Before", "After"];
/// What JUnit 4 and Gradle call a failure outside any test.
pub const WHOLE_CLASS_NAMES: &[&str] = &["", "initializationError", "classMethod", "executionError", "unknown"];
pub const FAILING_CALL: &str = "fail";

pub fn is_assertion(method: &str) -> bool {
    method.starts_with("assert") || matches!(method, FAILING_CALL | "verify")
}

/// Whether a method with this name and these annotations runs before tests.
pub fn is_set_up<'a>(method: &str, mut annotations: impl Iterator<Item = &'a str>) -> bool {
    method == "setUp" || annotations.any(|name| name.starts_with("Before"))
}

/// `CartTest`, `TestCart`, `CartTests$Nested`, `CartIT`, `CartKtTest` and `TestCart_Basics` are all about `Cart`.
pub fn subject_of(test_class: &str) -> &str {
    let name = test_class.split(['$', '_']).next().unwrap_or(test_class);
    let suffixes = ["TestCase", "Tests", "Test", "ITCase", "IT", "Spec"];
    let subject = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).or(name.strip_prefix("Test"));
    subject.unwrap_or(name).trim_end_matches("Kt")
}

/// Kotest's matchers and MockK's checks.
pub fn is_kotlin_assertion(function: &str) -> bool {
    ["should", "verify", "coVerify"].iter().any(|start| function.starts_with(start)) || function == "confirmVerified"
}

/// Whether a class with this supertype declares its tests by calls, as with Kotest's `StringSpec`.
pub fn is_spec(supertype: &str) -> bool {
    supertype.ends_with("Spec")
}

/// The functions that declare a spec's tests and their groups, in lower case.
pub const SPEC_CALLS: [&str; 12] =
    ["test", "context", "should", "describe", "it", "given", "when", "then", "and", "feature", "scenario", "expect"];

const KOTLIN_TEST_PACKAGE: &str = "kotlin.test.";

/// The annotations of methods that run around a whole class, in a file with these imports.
pub fn class_hooks<'a>(mut imports: impl Iterator<Item = &'a str>) -> &'static [&'static str] {
    const HOOKS: &[&str] =
        &["BeforeTest", "AfterTest", "BeforeAll", "AfterAll", "BeforeClass", "AfterClass", "BeforeSuite", "AfterSuite"];
    // Unlike TestNG's, Kotlin's first two run around each test.
    if imports.any(|import| import.starts_with(KOTLIN_TEST_PACKAGE)) { &HOOKS[2..] } else { HOOKS }
}

/// Whether a frame of this class answers a call on a MockK mock. The mocked method is the next frame, but did not run.
pub fn intercepts_for_mock(class: &str) -> bool {
    class.starts_with("io.mockk.proxy.jvm.advice.")
}

/// Whether a class is one that runs tests or checks their values, and so has a part in every failure.
#[rustfmt::skip]
pub fn is_test_library(class: &str) -> bool {
    const PACKAGES: [&str; 9] = [
        "junit.", "org.junit.", "org.opentest4j.", "org.testng.", "org.hamcrest.", "org.assertj.",
        "com.google.common.truth.", "io.kotest.", KOTLIN_TEST_PACKAGE,
    ];
    PACKAGES.iter().any(|package| class.starts_with(package))
}

/// Whether a class is a language's, a build tool's or a test framework's, as most of a trace's are.
#[rustfmt::skip]
pub fn is_runtime_class(class: &str) -> bool {
    const PACKAGES: [&str; 20] = [
        "java.", "javax.", "jdk.", "sun.", "kotlin.", "kotlinx.", "_COROUTINE.", "scala.", "groovy.", "clojure.",
        "org.codehaus.groovy.", "org.gradle.", "worker.org.gradle.", "org.apache.maven.", "junit.", "org.junit.",
        "org.testng.", "org.spockframework.", "org.scalatest.", "io.kotest.",
    ];
    PACKAGES.iter().any(|package| class.starts_with(package))
}
