//! The minimized test and the folded trace.

use autofl::v1::{DescribeFailureRequest, DescribeFailureResponse, Input};

use super::Shop;
use crate::support::api::{content, path, report};
use crate::support::fixture;

const LONG_TEST: &str = r#"package com.acme.shop;
class LongTest {
    @Test
    void steps() {
        Cart cart = new Cart();
        assertEquals("; }", 0,
                cart.total("A"));
        cart.add(1); assertTrue(true);
        try {
            Assert.assertNotNull(cart);
            assertEquals(1, cart.total("B"));
        } finally {
            cart.add(2);
        }
        assertEquals(3, cart.total("C"));
    }
}"#;

async fn describe(shop: &mut Shop, input: Input, method: &str) -> DescribeFailureResponse {
    let reading = shop.open(vec![input], vec![]).await.unwrap();
    let index = reading.failures.iter().find(|failure| failure.method() == method).unwrap().index;
    let request = DescribeFailureRequest { session_id: reading.opened.session_id, index, paper: false };
    shop.api.describe_failure(request).await.unwrap().into_inner()
}

#[tokio::test]
async fn a_test_is_cut_after_the_failing_statement_and_loses_the_assertions_that_passed() {
    let mut shop = Shop::start().await;
    shop.sandbox.write("src/test/java/com/acme/shop/LongTest.java", LONG_TEST);
    let trace = content("trace", "java.lang.AssertionError\n\tat com.acme.shop.LongTest.steps(LongTest.java:11)");
    let expected = r#" 3 :     @Test
 4 :     void steps() {
 5 :         Cart cart = new Cart();
 8 :         cart.add(1); assertTrue(true);
 9 :         try {
11 :             assertEquals(1, cart.total("B")); // error occurred here
12 :         } finally {
13 :             cart.add(2);
14 :         }
16 :     }"#;
    assert_eq!(describe(&mut shop, trace, "steps").await.test_source, expected);
}

#[tokio::test]
async fn a_very_long_test_keeps_its_start_and_its_failing_line() {
    let mut shop = Shop::start().await;
    let source =
        format!("class HugeTest {{ @Test void huge() {{ try {{\n{}}} finally {{}} }} }}", "step();\n".repeat(2000));
    shop.sandbox.write("src/test/java/HugeTest.java", source);
    let trace = content("trace", "java.lang.AssertionError\n\tat HugeTest.huge(HugeTest.java:1000)");
    let shown = describe(&mut shop, trace, "huge").await.test_source;
    assert!(shown.starts_with("   1 : class") && shown.contains("1000 : step(); // error occurred here"), "{shown}");
    assert_eq!(shown.lines().count(), 202);
}

#[tokio::test]
async fn a_trace_keeps_the_repositorys_frames_and_folds_recursion() {
    let mut shop = Shop::start().await;
    let cycle = "\tat com.acme.shop.Cart.total(Cart.java:15)
\tat java.util.List.forEach(List.java:1)
\tat com.acme.shop.Cart.lambda$bestTotal$0(Cart.java:21)\n";
    let trace = format!(
        "java.lang.StackOverflowError\n{}\tat com.acme.shop.CartTest.knownCode(CartTest.java:18)",
        cycle.repeat(6)
    );
    let expected = "java.lang.StackOverflowError
  at com.acme.shop.Cart.total(Cart.java:15)
  at com.acme.shop.Cart.bestTotal(Cart.java:21)
  ... the 2 frames above are repeated 6 times
  at com.acme.shop.CartTest.knownCode(CartTest.java:18)";
    assert_eq!(describe(&mut shop, content("trace", trace), "knownCode").await.trace, expected);
}

#[tokio::test]
async fn a_timeout_comes_with_the_trace_that_another_thread_printed() {
    let mut shop = Shop::start().await;
    for input in [path(fixture("reports/tools/surefire-2")), report("tools/surefire-2.txt")] {
        let trace = describe(&mut shop, input, "pricesInBackground").await.trace;
        let (own, printed) = trace.split_once("Printed during the test: java.lang.NullPointerException").unwrap();
        assert!(own.contains("TestTimedOutException") && printed.contains("Coupons.percentFor"), "{trace}");
    }
}

#[tokio::test]
async fn output_is_cut_to_its_end_and_properties_are_never_read() {
    let mut shop = Shop::start().await;
    let printed = format!("{}\x1b[31mthe end", "chatter & more\n".repeat(100_000));
    let xml = format!(
        r#"<testsuite name="com.acme.shop.CartTest"><properties><property name="db.password" value="hunter2"/></properties>
        <testcase name="knownCode"><failure message="no"/></testcase><system-out><![CDATA[{printed}]]></system-out></testsuite>"#
    );
    let described = describe(&mut shop, content("report", xml), "knownCode").await;
    assert!(described.output.ends_with("chatter & more\nthe end") && described.output.len() <= 2000);
    assert!(!format!("{described:?}").contains("hunter2"));
}
