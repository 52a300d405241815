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
