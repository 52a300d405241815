//! Coverage in each format, and the matching of its paths.

use autofl::v1::{CoverageKind, GetCoveredMethodsRequest, Input};

use super::{Reading, Shop};
use crate::support::api::{content, path, report};

const MATRIX: &str = "1 1 0 -\n1 0 1 +\n";
const SPECTRA: &str = "name
com.acme.shop$Cart#add(int):10
com.acme.shop$Cart#total(java.lang.String):16
com.acme.shop$Cart#bestTotal(java.util.List):20\n";
const TESTS: &str = "name,outcome,runtime,stacktrace
com.acme.shop.CartTest#knownCode,FAIL,12,java.lang.AssertionError: a, b at com.acme.shop.CartTest.knownCode(CartTest.java:18) at a.B.c(B.java:1)
com.acme.shop.CartTest#totals[HALF,500],PASS,3,\n";

impl Shop {
    async fn cover(&mut self, coverage: Vec<Input>) -> Result<Reading, tonic::Status> {
        self.open(vec![content("tests.csv", TESTS)], coverage).await
    }

    /// The names of Cart's covered methods, in order.
    async fn covered(&mut self, reading: &Reading) -> Vec<String> {
        let request = GetCoveredMethodsRequest {
            session_id: reading.opened.session_id.clone(),
            class_name: "Cart".into(),
            page: None,
        };
        let methods = self.api.get_covered_methods(request).await.unwrap().into_inner().methods;
        let mut names: Vec<String> =
            methods.iter().map(|method| method.signature.replace("com.acme.shop.Cart.", "")).collect();
        names.sort();
        names
    }
}

#[tokio::test]
async fn every_format_covers_the_same_methods_and_says_how_much_it_knows() {
    let mut shop = Shop::start().await;
    let one = |text: &str| vec![content("coverage", text)];
    let csv = |passing: &str| {
        one(&format!("path,line,failing,passing\nCart.java,10,1,{passing}\nCart.java,16,1,\nCart.java,20,0,{passing}"))
    };
    let jacoco = r#"<report><group><package name="com/acme/shop"><sourcefile name="Cart.java">
        <line nr="10" ci="1"/><line nr="16" ci="3"/><line nr="20" ci="0"/></sourcefile></package></group></report>"#;
    let cobertura = r#"<!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage><class filename="com/acme/shop/Cart.java">
        <lines><line number="10" hits="1"/><line number="16" hits="3"/><line number="20" hits="0"/></lines></class></coverage>"#;
    let lcov = "TN:\nSF:com/acme/shop/Cart.java\nFN:10,com/acme/shop/Cart::add (I)V\nFNDA:1,com/acme/shop/Cart::add (I)V\nDA:16,2\nDA:20,0\nend_of_record";
    let per_test = r#"{"autofl_coverage":1}
{"file":7,"path":"com/acme/shop/Cart.java"}
{"class":"com.acme.shop.CartTest","method":"knownCode","outcome":"failed","lines":{"7":[10,16]}}
{"class":"com.acme.shop.CartTest","method":"another","outcome":"failed","lines":{"7":[20]}}
{"class":"com.acme.shop.CartTest","method":"totals","outcome":"passed","lines":{"7":[10,20]}}"#;
    let gzoltar = [("matrix.txt", MATRIX), ("spectra.csv", SPECTRA), ("tests.csv", TESTS)];
    let files = gzoltar.map(|(name, text)| shop.sandbox.write(&format!("sfl/txt/{name}"), text));
    shop.sandbox.write("sfl/txt/ochiai.ranking.csv", "name;suspiciousness_value\n");

    let (aggregate, spectrum) = ((CoverageKind::Aggregate, 0, 0), (CoverageKind::Spectrum, 1, 1));
    for (inputs, expected) in [
        (csv("1"), spectrum),
        (csv(""), (CoverageKind::FailingOnly, 1, 0)),
        (one(jacoco), aggregate),
        (one(cobertura), aggregate),
        (one(lcov), aggregate),
        ([one(per_test), one(per_test)].concat(), spectrum),
        (gzoltar.map(|(name, text)| content(name, text)).into(), spectrum),
        (vec![path(&files[0])], spectrum),
        (vec![path(shop.sandbox.repo.join("sfl"))], spectrum),
    ] {
        let reading = shop.cover(inputs.clone()).await.unwrap();
        let summary = reading.opened.coverage.as_ref().unwrap();
        assert_eq!((summary.kind(), summary.failing_tests, summary.passing_tests), expected, "{inputs:?}");
        assert_eq!(shop.covered(&reading).await, ["add(int)", "total(String)"], "{inputs:?}");
        assert_eq!(reading.warns("aggregate"), expected == aggregate);
        assert_eq!(reading.opened.warnings.len(), usize::from(expected == aggregate), "{:?}", reading.opened.warnings);
    }
}

#[tokio::test]
async fn paths_from_elsewhere_match_and_paths_of_other_packages_do_not() {
    let mut shop = Shop::start().await;
    shop.sandbox.write("legacy/src/main/java/com/acme/shop/Cart.java", "package com.acme.shop; class Cart {}");
    for (recorded, matches) in [
        ("./src/main/java/com/acme/shop/Cart.java", true),
        ("/home/runner/work/shop/src/main/java/com/acme/shop/Cart.java", true),
        (r"C:\ci\shop\src\main\java\com\acme\shop\Cart.java", true),
        ("com/acme/shop/Cart.java", true),
        ("/ci/src/main/java/org/other/Cart.java", false),
    ] {
        let reading =
            shop.cover(vec![content("csv", format!("path,line,failing,passing\n{recorded},10,1,0"))]).await.unwrap();
        assert_eq!(reading.opened.coverage.as_ref().unwrap().kind() == CoverageKind::Spectrum, matches, "{recorded}");
        assert_eq!(reading.warns(recorded), !matches, "{recorded}");
    }
}

#[tokio::test]
async fn what_cannot_be_used_is_refused_with_the_remedy() {
    let mut shop = Shop::start().await;
    let gzoltar = |matrix: &str| {
        vec![content("matrix.txt", matrix), content("spectra.csv", SPECTRA), content("tests.csv", TESTS)]
    };
    for (inputs, advice) in [
        (vec![content("jacoco.exec", b"\x01\xC0\xC0\x10\x07")], "mvn jacoco:report"),
        (vec![report("07-assert-all.xml")], "--failures"),
        (vec![content("rows.csv", "Cart.java,10,1,0")], "path,line,failing,passing"),
        (vec![content("bad.csv", "path,line,failing,passing\nCart.java,ten,1,0")], "on line 2, line is \"ten\""),
        (vec![content("new.jsonl", r#"{"autofl_coverage":2}"#)], "upgrade"),
        (vec![content("matrix.txt", MATRIX)], "spectra.csv"),
        (gzoltar("1 1 0 -\n1 0 +\n"), "line 2 has 2 columns"),
        (gzoltar("1 1 0 -\n"), "tests.csv has 2 tests"),
    ] {
        let message = shop.cover(inputs.clone()).await.err().unwrap().message().to_owned();
        assert!(message.starts_with(&inputs[0].name) && message.contains(advice), "{message}");
    }
}
