//! What real history is full of, and must not outrank the change that broke the test.

use super::*;

const POM: &str = "<project><dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.12</version>
</dependency></dependencies></project>
";
const TAX: &str = "package p;
class Tax {
    static final String VERSION = \"1.0\";
    static int rounded(int cents) {
        if (cents % 10 >= 5) return cents + 10 - cents % 10;
        return cents - cents % 10;
    }
}
";
const TAX_TEST: &str = "package p;
import org.junit.Test;
class TaxTest {
    @Test public void rounds() { assertEquals(20, Tax.rounded(15)); }
}
";
const MAPPER: &str = "src/main/resources/org/acme/store/data/StockMapper.xml";
const OLD_TEST: &str = "src/test/java/p/OldTaxTest.java";

/// The places of the suspects after a release's chores, and a slip in `rounded`.
fn after_a_release(thrown: &str) -> Vec<String> {
    let (tax, old) = ("src/main/java/p/Tax.java", TAX_TEST.replace("TaxTest", "OldTaxTest"));
    let failure = format!("--- p.TaxTest::rounds\n{thrown}\n\tat p.TaxTest.rounds(TaxTest.java:4)\n");
    let sandbox = Sandbox::with_files(&[
        ("pom.xml", POM),
        (tax, TAX),
        ("src/test/java/p/TaxTest.java", TAX_TEST),
        (OLD_TEST, &old),
        ("../failure.txt", &failure),
    ]);
    sandbox.commit("Begin");
    sandbox.edit("pom.xml", "4.12", "4.13");
    sandbox.edit(tax, "1.0", "1.1");
    sandbox.edit(tax, ">= 5", "> 5");
    sandbox.git(&["rm", OLD_TEST]);
    places(&sandbox.run(&["locate", "--no-llm", "--format=json", "--top=0", "--failures=../failure.txt"]).json())
}

#[test]
fn a_new_junit_and_a_deleted_test_are_not_blamed_for_a_wrong_value() {
    let places = after_a_release("org.junit.ComparisonFailure: wrong\n\tat org.junit.Assert.fail(Assert.java:1)");
    assert_has(&places[0], "Tax.rounded");
    assert_has(places.last().unwrap(), "OldTaxTest");
}

#[test]
fn a_new_junit_is_blamed_for_a_method_that_it_lacks() {
    assert_has(&after_a_release("java.lang.NoSuchMethodError: org.junit.Assert.assertEquals(II)V")[0], "pom.xml");
}

/// The report after these edits, each a path with its old and new text, of a store whose mapper has its SQL in XML.
fn after_edits_of_a_mapper(edits: &[(&str, &str, &str)]) -> Value {
    let test = "package org.acme.store;
import org.acme.store.data.StockMapper;
import org.mockito.Mockito;
class StockTest {
    StockMapper mapper = Mockito.mock(null);
    @Test void counts() { assertEquals(7, Mockito.spy(mapper).left()); }
}";
    let pom = "<project><dependencies>
<dependency><groupId>org.acme</groupId><artifactId>acme-cache</artifactId><version>1.0</version></dependency>
<dependency><groupId>org.mockito</groupId><artifactId>mockito-inline</artifactId><version>4.0</version></dependency>
</dependencies></project>";
    let sandbox = Sandbox::with_files(&[
        ("pom.xml", pom),
        ("src/main/java/org/acme/store/data/StockMapper.java", "package org.acme.store.data; interface StockMapper {}"),
        (MAPPER, "<mapper>\n<select>select a - b</select>\n</mapper>\n"),
        ("src/test/java/org/acme/store/StockTest.java", test),
        ("../failure.txt", "--- org.acme.store.StockTest::counts\njava.lang.AssertionError\n"),
    ]);
    sandbox.commit("Begin");
    edits.iter().for_each(|(path, old, new)| sandbox.edit(path, old, new));
    sandbox.run(&["locate", "--no-llm", "--format=json", "--top=0", "--failures=../failure.txt"]).json()
}

#[test]
fn a_resource_with_the_path_of_a_class_outranks_a_removed_library_that_the_test_still_uses() {
    let inline = "<groupId>org.mockito</groupId><artifactId>mockito-inline</artifactId><version>4.0</version>";
    let removal = format!("<dependency>{inline}</dependency>\n");
    let report = after_edits_of_a_mapper(&[(MAPPER, "a - b", "a + b"), ("pom.xml", &removal, "")]);
    assert_eq!(report["suspects"][0]["path"], MAPPER, "{report:#}");
    assert_has(&report["suspects"][0]["reasons"], "StockMapper uses this file");
    assert!(!report["suspects"].to_string().contains("uses org.mockito"), "{report:#}");
}

#[test]
fn the_repositorys_own_class_is_not_taken_for_one_of_a_library_in_its_group() {
    let report = after_edits_of_a_mapper(&[("pom.xml", "1.0", "1.1")]);
    assert_eq!(report["suspects"][0]["reasons"], serde_json::json!(["org.acme:acme-cache went from 1.0 to 1.1"]));
}
