//! JUnit, TestNG, and the libraries that tests check things with.

pub const TEST_ANNOTATIONS: &[&str] =
    &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
/// Annotations, and arguments of them, on a method that runs many times with no parameters.
pub const REPEATERS: &[&str] = &["RepeatedTest", "TestFactory", "invocationCount"];
pub const CLASS_HOOKS: &[&str] =
    &["BeforeAll", "AfterAll", "BeforeClass", "AfterClass", "BeforeSuite", "AfterSuite", "BeforeTest", "AfterTest"];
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

/// `CartTest`, `TestCart`, `CartTests$Nested`, `CartIT` and `TestCart_Basics` are all about `Cart`.
pub fn subject_of(test_class: &str) -> &str {
    let name = test_class.split(['$', '_']).next().unwrap_or(test_class);
    let suffixes = ["TestCase", "Tests", "Test", "ITCase", "IT", "Spec"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).or(name.strip_prefix("Test")).unwrap_or(name)
}
