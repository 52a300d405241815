//! From Kotlin's traces, coverage and changes to its declarations.

use serde_json::Value;

use super::{CART, DISCOUNTS, TOP_FRAMES, locate, till, top_frames};
use crate::support::{Sandbox, fixture};

const UNKNOWN_COUPON: &str = "java.lang.NullPointerException
\tat com.acme.till.pricing.DiscountsKt.couponRate(Discounts.kt:8)
\tat com.acme.till.Checkout.charge(Checkout.java:7)
\tat com.acme.till.CartTest.charges with an unknown coupon(CartTest.kt:16)";
const WRONG_AMOUNT: &str = "org.opentest4j.AssertionFailedError: expected: <135> but was: <140>
\tat com.acme.till.CartTest.takes a discount off(CartTest.kt:37)";

#[track_caller]
fn locate_trace(sandbox: &Sandbox, trace: &str, arguments: &[&str]) -> Value {
    std::fs::write(sandbox.root.join("trace.txt"), trace).unwrap();
    locate(sandbox, &[&["--failures=../trace.txt"], arguments].concat())
}

/// Only the end of the class file, with the part of kotlinc's map that line 51 needs.
fn write_line_map(sandbox: &Sandbox) {
    let map = "SMAP\nCart.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Cart.kt\ncom/acme/till/Cart\n+ 2 Discounts.kt\n\
        com/acme/till/pricing/DiscountsKt\n*L\n1#1,49:1\n14#2,2:51\n*S KotlinDebug\n*F\n+ 1 Cart.kt\n\
        com/acme/till/Cart\n*L\n29#1:51,2\n*E\n";
    let class = [&(map.len() as u32).to_be_bytes(), map.as_bytes()].concat();
    sandbox.write("build/classes/kotlin/main/com/acme/till/Cart.class", class);
}

#[test]
fn a_report_s_frames_and_tests_are_found_in_any_encoding() {
    let reports = fixture("reports/kotlin");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for encode in [|text: &str| text.into(), windows, utf16] as [fn(&str) -> Vec<u8>; 3] {
        let sandbox = till();
        write_line_map(&sandbox);
        for path in [CART, DISCOUNTS, "src/test/kotlin/CartSpec.kt"] {
            sandbox.write(path, encode(&std::fs::read_to_string(sandbox.repo.join(path)).unwrap()));
        }
        let report = locate(&sandbox, &["--failures", reports.to_str().unwrap()]);
        assert_eq!(top_frames(&report), TOP_FRAMES);
        assert!(report["failures"].as_array().unwrap().iter().all(|it| it["test"]["test"] == true), "{report}");
    }
}

#[test]
fn the_kotlin_function_that_crashed_comes_before_its_java_caller() {
    let report = locate_trace(&till(), UNKNOWN_COUPON, &[]);
    assert_eq!(report["suspects"][0]["name"], "com.acme.till.pricing.DiscountsKt.couponRate(String, Int)");
    assert_eq!(report.to_string().matches("top of the stack trace (line 7)").count(), 0);
}

#[test]
fn an_inlined_line_is_not_guessed_without_a_map_of_today_s_source() {
    let trace = "java.lang.IllegalStateException: no tries are left\n\tat com.acme.till.Cart.pay(Cart.kt:51)";
    let (unbuilt, edited) = (till(), till());
    write_line_map(&edited);
    edited.edit(CART, "\ninterface Stock {\n    fun holds(line: Line): Boolean\n}\n", "");
    for sandbox in [unbuilt, edited] {
        let report = locate_trace(&sandbox, trace, &[]);
        assert_eq!(report["failures"][0]["top_frame"]["method"], "pay");
        assert!(report["warnings"].to_string().contains("lines from inline functions"), "{report}");
        assert!(!report["suspects"].to_string().contains("top of the stack trace"), "{report}");
    }
}

#[test]
fn coverage_by_package_finds_a_file_in_another_folder() {
    let sandbox = till();
    let spectrum = "path,line,failing,passing\ncom/acme/till/pricing/Discounts.kt,11,1,0\ncom/acme/till/Cart.kt,21,1,9\n\
        com/acme/till/Cart.kt,53,1,0\n";
    std::fs::write(sandbox.root.join("coverage.csv"), spectrum).unwrap();
    let report = locate_trace(&sandbox, WRONG_AMOUNT, &["--coverage=../coverage.csv"]);
    let ranked = Vec::from_iter(report["ranking"].as_array().unwrap().iter().map(|it| it["start_line"].clone()));
    assert_eq!(ranked, [11, 20], "{report}");
}

#[test]
fn a_changed_constant_or_operator_is_the_suspect() {
    for (old, new, trace, name) in [
        ("cents + other.cents", "cents + other.cents + 5", WRONG_AMOUNT, "Money.plus(Money)"),
        ("\"SPRING\" to 10", "\"NONE\" to null", UNKNOWN_COUPON, "DiscountsKt.RATES"),
    ] {
        let sandbox = till();
        sandbox.commit("Open the till");
        sandbox.edit(DISCOUNTS, old, new);
        sandbox.edit(CART, "line.count < 10", "line.count < 20");
        let report = locate_trace(&sandbox, trace, &["--since=HEAD"]);
        assert_eq!(report["suspects"][0]["name"], format!("com.acme.till.pricing.{name}"));
    }
}
