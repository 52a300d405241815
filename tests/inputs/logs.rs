//! CI logs, application logs and pasted traces.

use super::{NPE, Shop, at_fault};
use crate::support::api::report;
use crate::support::fixture;

#[tokio::test]
async fn gradles_console_names_the_tests_and_its_reports_fill_in_the_traces() {
    let mut shop = Shop::start().await;
    let log = || vec![report("tools/gradle-short.txt")];
    let abridged = shop.open(log(), vec![]).await.unwrap();
    let expected = [
        "CheckoutTest#pricesInBackground TestTimedOutException at CheckoutTest.pricesInBackground:26",
        "CheckoutTest#paysWithUnknownCode NullPointerException at CheckoutTest.paysWithUnknownCode:19",
        "CartTest#totals NullPointerException at CartTest.totals:35",
        "CartTest#expiredCode NullPointerException at CartTest.expiredCode:29",
        "CartTest#mistypedCodes NullPointerException at CartTest.mistypedCodes:41",
        "CartTest#unknownCode NullPointerException at CartTest.unknownCode:23",
        "CartTest$SeveralCodes#picksCheapest NullPointerException at CartTest$SeveralCodes.picksCheapest:49",
        "GuestCartTest#- NullPointerException at GuestCartTest.priceOnce:13",
        "CouponsTest#percent NullPointerException at CouponsTest.percent:16",
    ];
    assert_eq!(abridged.briefs(), expected);
    assert!(abridged.warns("build/test-results"));

    for task in ["gradle", "gradle-testng"] {
        for file in fixture("reports/tools").join(task).read_dir().unwrap().flatten() {
            let place = format!("build/test-results/{task}/{}", file.file_name().display());
            shop.sandbox.write(&place, std::fs::read(file.path()).unwrap());
        }
    }
    let whole = shop.open(log(), vec![]).await.unwrap();
    let at_the_fault: Vec<_> = expected[1..].iter().map(|brief| at_fault(brief.split(' ').next().unwrap())).collect();
    assert_eq!(whole.briefs()[1..], at_the_fault);
    assert_eq!(whole.opened.warnings, [""; 0]);
}

#[tokio::test]
async fn a_trace_reads_alike_whatever_surrounds_its_lines() {
    let mut shop = Shop::start().await;
    let trace = "java.lang.IllegalStateException: payment failed
coupon: NOPE
\tat com.acme.shop.Checkout.pay(Checkout.java:10)
\tat com.acme.shop.Checkout$$SpringCGLIB$$0.pay(<generated>)
Caused by: java.lang.NullPointerException
\tat java.base@17.0.2/java.util.Objects.requireNonNull(Objects.java:208)
\tat com.acme.shop.Coupons$MockitoMock$1.percentFor(Unknown Source)
\tat com.acme.shop.Coupons.access$000(Coupons.java:5)
\tat app//com.acme.shop.Coupons.percentFor (Coupons.java:10) ~[shop-1.0.jar:na]
\t... 1 common frames omitted";
    let prefixes =
        ["", "2025-03-03T09:15:02.1Z ", "[ERROR] ", "    [junit] ", "app_1  | ", "pod/shop-7d stdout F ", "> "];
    let mut forms: Vec<_> =
        prefixes.iter().map(|prefix| trace.lines().map(|line| format!("{prefix}{line}\n")).collect()).collect();
    forms.push(format!("09:15 ERROR c.a.Api - request failed\n{trace}\n09:16 INFO retrying\n{trace}"));
    forms.push(format!("Exception in thread \"main\" {trace}"));
    forms.push(trace.replace('\t', ""));
    forms.push(trace.replace("\tat ", "\u{A0} \u{A0} at "));
    forms.push(trace.replace('\n', " ").replace(" ~[shop-1.0.jar:na]", "").replace(" (", "("));
    forms.push(serde_json::json!({"level": "ERROR", "stack_trace": trace}).to_string());
    for form in forms {
        let reading = shop.read(&form).await;
        assert_eq!(reading.briefs(), [at_fault("-#-")], "{form}");
        assert_eq!(reading.failures[0].exception, "java.lang.IllegalStateException", "{form}");
    }
}

#[tokio::test]
async fn each_runners_heading_names_the_test() {
    let mut shop = Shop::start().await;
    for heading in [
        "--- com.acme.shop.CartTest::unknownCode",
        "1) unknownCode(com.acme.shop.CartTest)",
        "    [junit] Testcase: unknownCode(com.acme.shop.CartTest):\tCaused an ERROR\nno such code",
        "build\tRun tests\t2025-03-03T09:15:02.1Z Error:  com.acme.shop.CartTest.unknownCode  Time elapsed: 0 s  <<< ERROR!",
        "CartTest > unknownCode() FAILED",
    ] {
        let noise = "java.io.IOException: logged by a passing test\n\tat com.acme.shop.Cart.add(Cart.java:10)";
        assert_eq!(
            shop.read(&format!("{noise}\n{heading}\n{NPE}\n{noise}")).await.briefs(),
            [at_fault("CartTest#unknownCode")]
        );
    }
    let pasted = format!("{NPE}\n\tat com.acme.shop.CartTest.unknownCode(CartTest.java:23)");
    assert_eq!(shop.read(&pasted).await.briefs(), [at_fault("CartTest#unknownCode")]);
    assert_eq!(shop.read(&format!("--- com.acme.shop.CartTest\n{NPE}")).await.briefs(), [at_fault("CartTest#-")]);
    let quoting = NPE.replace("no such code", "differs\n--- a/receipt.txt\n1) see Cart.total(Cart.java:15)");
    assert_eq!(shop.read(&quoting).await.briefs(), [at_fault("-#-")]);
    let runner = shop.open(vec![report("tools/junit-4-runner.txt")], vec![]).await.unwrap();
    assert_eq!(runner.briefs()[1..], [at_fault("CheckoutTest#paysWithUnknownCode")]);
}

#[tokio::test]
async fn mavens_summary_gives_the_flakes_and_the_failures_that_the_log_has_lost() {
    let mut shop = Shop::start().await;
    let log = format!(
        "[ERROR] com.acme.shop.CartTest.knownCode -- Time elapsed: 0.1 s <<< ERROR!\n{NPE}
[INFO] Results:
[ERROR] Errors:
[ERROR]   CartTest.unknownCode:23 » NullPointer no such code
[WARNING] Flakes:
[WARNING] com.acme.shop.CartTest.knownCode
[ERROR]   Run 1: CartTest.knownCode:18 » NullPointer no such code
[INFO]   Run 2: PASS
[ERROR] Tests run: 2, Failures: 0, Errors: 1, Skipped: 0, Flakes: 1"
    );
    let reading = shop.read(&log).await;
    assert_eq!(reading.briefs(), ["CartTest#unknownCode NullPointerException at CartTest.unknownCode:23"]);
    assert_eq!(reading.opened.flaky_tests, ["com.acme.shop.CartTest#knownCode"]);
}

#[tokio::test]
async fn a_green_log_has_no_failure_and_a_broken_build_is_not_green() {
    let mut shop = Shop::start().await;
    let green = format!("{NPE}\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS");
    assert_eq!(shop.read(&green).await.opened.failure_count, 0);
    assert!(shop.refusal("[ERROR] COMPILATION ERROR :\n[INFO] BUILD FAILURE").await.contains("compile error"));
    assert!(shop.refusal("Dear diary,").await.contains("no failed test"));
    let crashed = green.replace("SUCCESS", "FAILURE");
    assert_eq!(shop.read(&crashed).await.briefs(), [at_fault("-#-")]);
}

#[tokio::test]
async fn a_trace_from_other_code_gets_a_warning() {
    let mut shop = Shop::start().await;
    assert!(shop.read("a.OddError\n\tat org.other.Cart.total(Cart.java:15)").await.warns("check --repo"));
    let older = shop.read("a.OddError\n\tat com.acme.shop.Cart.total(Cart.java:10)").await;
    assert!(older.warns("do not fit src/main/java/com/acme/shop/Cart.java"));
    assert_eq!(older.briefs(), ["-#- OddError at Cart.total:10"]);
}
