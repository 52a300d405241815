//! Kotlin's names as models write them, and calls across the two languages.

use autofl::v1::{ResolveRequest, Scope, scope};

use super::till;

#[tokio::test]
async fn a_name_resolves_as_kotlin_or_the_jvm_writes_it() {
    let mut sandbox = till();
    let mut client = sandbox.serve(&[]).await;
    sandbox.run(&["index"]);
    let rate = "pricing.DiscountsKt.couponRate(String, Int)";
    let discounted = "pricing.DiscountsKt.discounted(Money, Int)";
    let mut wrong = Vec::new();
    for (written, meant) in [
        ("DiscountsKt.couponRate", rate),
        ("com.acme.till.pricing.couponRate(code: String, fallback: Int? = null)", rate),
        ("couponRate in Discounts.kt", rate),
        ("Discounts.kt:8", rate),
        ("DiscountsKt.couponRate$default(String, Integer, int, Object)", rate),
        ("fun Money.discounted(percent: Int): Money", discounted),
        ("DiscountsKt.discounted-Ab3_x-Q(int, int)", discounted),
        ("Money.plus-impl(int, int)", "pricing.Money.plus(Money)"),
        ("Cart.total", "Cart.getTotal()"),
        ("Cart.getTotal()", "Cart.getTotal()"),
        ("Cart.average_delegate$lambda$0", "Cart.getAverage()"),
        ("Line.getPrice()", "Line.price"),
        ("Cart.of", "Cart.Companion.of(Int...)"),
        ("com.acme.till.Cart$Companion.of(int[])", "Cart.Companion.of(Int...)"),
        ("Cart.share$till(int, Continuation)", "Cart.share(Int)"),
        ("at com.acme.till.Cart$share$1.invokeSuspend(Cart.kt:33)", "Cart.share(Int)"),
        ("Stock$DefaultImpls.holds", "Stock.holds(Line)"),
        ("Cart.init", "Cart.<init>()"),
        ("Cart.<init>(List)", "Cart.Cart(List)"),
        ("CartTest.`pays (at once), with no tries`()", "CartTest.`pays (at once), with no tries`()"),
        ("CartTest.asks the warehouse", "CartTest.`asks the warehouse`()"),
    ] {
        let scope = Some(Scope { of: Some(scope::Of::Repo(sandbox.repo_name())) });
        let answer = client.resolve(ResolveRequest { scope, name: written.into() }).await.unwrap().into_inner();
        let found = Vec::from_iter(answer.resolution.unwrap().matches.into_iter().map(|it| it.signature));
        wrong.extend((found != [format!("com.acme.till.{meant}")]).then(|| format!("{written}: {found:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn tools_read_kdoc_and_follow_calls_in_both_directions() {
    let sandbox = till();
    for (tool, argument, expected) in [
        ("search_code", "voucher percentage", &["couponRate"][..]),
        ("get_comments", "Cart.total", &["What the customer owes."]),
        ("get_callees", "Checkout.charge", &["couponRate", "getTotal"]),
        ("get_callees", "Cart.due", &["Fees.handling", "getTotal", "Money.plus", "discounted"]),
        ("get_callees", "Cart.isAvailable", &["Warehouse.holds"]),
        ("get_callees", "Cart.of", &["Cart.<init>"]),
        ("get_callers", "Fees.handling", &["Cart.due"]),
        ("get_callers", "Money.plus", &["Cart.due"]),
        ("get_callers", "Cart.total", &["Checkout.charge", "Cart.pay", "adds its lines up"]),
    ] {
        let answer = sandbox.run(&["tool", tool, argument]);
        assert!(expected.iter().all(|it| answer.stdout.contains(it)), "{tool} {argument}: {answer:#?}");
    }
}
