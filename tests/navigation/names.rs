//! Loosely written names, and those that must not be taken for anything.

use autofl::v1::{self, Scope, Verdict};

use super::{Bank, SPECTRUM};

const WITHDRAW: &str = "Account.withdraw(long)";
const DEPOSIT: &str = "Account.deposit(long)";
const DEPOSIT_TEXT: &str = "Account.deposit(String, Map)";
const STATEMENT: &str = "Account.sendStatement(Mailer, String...)";

/// Each case is a name, and the signatures that it must give, without their package.
async fn check(bank: &mut Bank, scope: Option<Scope>, verdict: Verdict, cases: &[(&str, &[&str])]) {
    let mut wrong = Vec::new();
    for &(name, expected) in cases {
        let request = v1::ResolveRequest { scope: scope.clone(), name: name.into() };
        let found = bank.client.resolve(request).await.unwrap().into_inner().resolution.unwrap();
        let signatures: Vec<_> = found.matches.iter().map(short).collect();
        if found.verdict() != verdict || signatures != expected {
            wrong.push(format!("{name}: {:?} {signatures:?}", found.verdict()));
        }
    }
    assert!(wrong.is_empty(), "not {verdict:?} as expected: {wrong:#?}");
}

fn short(method: &v1::Method) -> &str {
    method.signature.trim_start_matches("com.acme.bank.").trim_start_matches("com.acme.util.")
}

#[tokio::test]
async fn a_name_whose_every_part_fits_is_exact_in_any_notation() {
    let mut bank = Bank::serve().await;
    let cases: &[(&str, &[&str])] = &[
        ("com.acme.bank.Account.withdraw(long)", &[WITHDRAW]),
        ("withdraw", &[WITHDRAW]),
        ("  1. **`Account#withdraw`** (most likely)", &[WITHDRAW]),
        ("```java\nAccount::withdraw\n```", &[WITHDRAW]),
        ("The fault is in the withdraw method of the Account class.", &[WITHDRAW]),
        (r#"{"class": "Account", "method": "deposit", "parameters": ["long"]}"#, &[DEPOSIT]),
        ("public void deposit(final long cents) throws Exception {", &[DEPOSIT]),
        ("com/acme/bank/Account.deposit(J)V", &[DEPOSIT]),
        ("Account.deposit(J)", &[DEPOSIT]),
        ("at com.acme.bank.Account.deposit(Account.java:21)", &[DEPOSIT_TEXT]),
        ("core/src/main/java/com/acme/bank/Account.java:17", &[DEPOSIT]),
        ("Account.deposit(java.lang.String a,\n    java.util.Map<String, List<Long>> b)", &[DEPOSIT_TEXT]),
        ("Account :: withdraw ( long )", &[WITHDRAW]),
        ("Account.sendStatement(Mailer, String[])", &[STATEMENT]),
        ("Account.lambda$sendStatement$0", &[STATEMENT]),
        ("Account.<init>", &["Account.Account(Fee)"]),
        ("new Account(Fee)", &["Account.Account(Fee)"]),
        ("com.acme.bank.Account.Account", &["Account.Account(Fee)"]),
        ("com.acme.bank.Account$Entry.<init>([I)V", &["Account.Entry.Entry(int[])"]),
        ("Account$1.run()", &["Account$1.run()"]),
        ("Ledger.<clinit>", &["Ledger.<clinit>()"]),
        ("Account.LIMIT", &["Account.LIMIT"]),
        ("Fee.charge", &["Fee.charge(long)"]),
        ("web/src/main/java/com/acme/util/Strings.java#padLeft", &["Strings.padLeft(String, int)"]),
    ];
    let scope = bank.repository();
    check(&mut bank, scope, Verdict::Exact, cases).await;
}

#[tokio::test]
async fn a_partly_wrong_name_is_likely() {
    let mut bank = Bank::serve().await;
    let cases: &[(&str, &[&str])] = &[
        ("org.example.Account.withdraw(long)", &[WITHDRAW]),
        ("Account.withdraw(int, String)", &[WITHDRAW]),
        ("account.WITHDRAW()", &[WITHDRAW]),
        ("Acount.withdraw", &[WITHDRAW]),
        ("Acount.witdhraw(long)", &[WITHDRAW]),
        ("withdarw", &[WITHDRAW]),
        ("deposit(\"1,5\", rates)", &[DEPOSIT_TEXT]),
        ("com.acme.bank.account.account(fee)", &["Account.Account(Fee)"]),
        ("Account.Missing.withdraw", &[WITHDRAW]),
        ("Account.deposit(Long)", &[DEPOSIT]),
        ("Account.deposit(String, HashMap)", &[DEPOSIT_TEXT]),
        ("Account.send_statement", &[STATEMENT]),
        ("FlatFee.sendStatement", &[STATEMENT]),
        ("AccountService.sendStatement()", &[STATEMENT]),
        ("Account.closeMonth(int)", &["Ledger.closeMonth(int)"]),
        ("Ledger.withdraw(long)", &[WITHDRAW]),
        ("Account.annotate(Object)", &["Account.Entry.annotate(T)"]),
        ("Account.run()", &["Account$1.run()"]),
    ];
    let scope = bank.repository();
    check(&mut bank, scope, Verdict::Likely, cases).await;
}

#[tokio::test]
async fn a_whole_signature_is_exact_beside_a_shaded_copy() {
    let mut bank = Bank::serve().await;
    let shaded = "package shaded.com.acme.bank; class Account { void withdraw(long cents) {} }";
    bank.sandbox.write("shaded/Account.java", shaded);
    let scope = bank.repository();
    check(&mut bank, scope, Verdict::Exact, &[("com.acme.bank.Account.withdraw(long)", &[WITHDRAW])]).await;
}

#[tokio::test]
async fn an_inherited_name_in_another_style_beats_an_own_one_with_a_slip() {
    let mut bank = Bank::serve().await;
    let classes = "class Base { int MAX_RATE; int minRate; } class Loan extends Base { int maxRates; int minRates; }";
    bank.sandbox.write("Loan.java", classes);
    let cases: &[(&str, &[&str])] = &[("Loan.maxRate", &["Base.MAX_RATE"]), ("Loan.min_rate", &["Base.minRate"])];
    let scope = bank.repository();
    check(&mut bank, scope, Verdict::Likely, cases).await;
}

#[tokio::test]
async fn equal_candidates_are_ambiguous() {
    let mut bank = Bank::serve().await;
    let cases: &[(&str, &[&str])] = &[
        ("Account.deposit", &[DEPOSIT, DEPOSIT_TEXT]),
        ("Account.deposit()", &[DEPOSIT, DEPOSIT_TEXT]),
        ("charge(long)", &["Fee.charge(long)", "FlatFee.charge(long)", "PercentFee.charge(long)"]),
        ("com.acme.util.Strings.padLeft(String, int)", &["Strings.padLeft(String, int)"; 2]),
    ];
    let scope = bank.repository();
    check(&mut bank, scope, Verdict::Ambiguous, cases).await;
}

#[tokio::test]
async fn library_code_and_other_words_are_not_taken_for_look_alikes() {
    let mut bank = Bank::serve().await;
    let names = [
        "BigDecimal.equals",
        "java.math.BigDecimal.equals(Object)",
        "Account.equals(Object)",
        "BigDecimal - equals(Object)",
        "Thread.run()",
        "Mailer.sendStatement",
        "java.util.Strings.padLeft(String, int)",
        "org.other.text.Padding.padLeft(String, int)",
        "Account.setBalance(long)",
        "Account.transfer(long)",
        "Account.doWithdraw(long)",
        "Account.account()",
        "FlatFee.<init>(long)",
        "I could not find the culprit.",
        "()",
    ];
    let scope = bank.repository();
    check(&mut bank, scope, Verdict::None, &names.map(|name| (name, &[][..]))).await;
}

#[tokio::test]
async fn a_session_prefers_what_its_failing_test_ran() {
    let mut bank = Bank::serve().await;
    let cases: &[(&str, &[&str])] = &[
        ("Account.deposit", &[DEPOSIT]),
        ("charge", &["FlatFee.charge(long)"]),
        ("Fee.charge(long)", &["FlatFee.charge(long)"]),
    ];
    let scope = bank.session(&[SPECTRUM]).await;
    check(&mut bank, scope.clone(), Verdict::Likely, cases).await;
    check(&mut bank, scope, Verdict::Exact, &[("PercentFee.charge", &["PercentFee.charge(long)"])]).await;
}

#[tokio::test]
async fn an_answer_accuses_what_it_lists_or_else_what_it_speaks_of() {
    let mut bank = Bank::serve().await;
    let answers = [
        "Culprits:\n1. `FlatFee.charge(long)` - called by Account.withdraw\n2. Math.abs(long)\n\nNote: deposit() is fine.",
        "I believe that `Account.withdraw(long)` is wrong, because of Math.abs.",
    ];
    let runs = answers.map(|answer| v1::Run { answer: answer.into(), ..Default::default() }).into();
    let request = v1::RankRequest { session_id: bank.session_id(&[SPECTRUM]).await, runs, ..Default::default() };
    let v1::RankResponse { runs: readings, ranking, .. } = bank.client.rank(request).await.unwrap().into_inner();
    let votes_of = |run| ranking.iter().find(|suspect| suspect.named_by == [run]).unwrap().votes;
    assert_eq!((votes_of(0), votes_of(1)), (0.5, 1.0), "a name that is not found still takes its share");
    let read = |run: usize| {
        let matches =
            |name: &v1::NamedMethod| name.resolution.as_ref().unwrap().matches.iter().map(short).collect::<String>();
        readings[run].names.iter().map(|name| format!("{} = {}", name.text, matches(name))).collect::<Vec<_>>()
    };
    assert_eq!(read(0), ["FlatFee.charge(long) = FlatFee.charge(long)", "Math.abs(long) = "]);
    assert_eq!(read(1), ["Account.withdraw(long) = Account.withdraw(long)"]);
}

#[tokio::test]
async fn a_huge_name_or_query_is_refused() {
    let mut bank = Bank::serve().await;
    let (scope, huge) = (bank.repository(), "a.".repeat(500_000));
    let name = bank.client.resolve(v1::ResolveRequest { scope: scope.clone(), name: huge.clone() }).await.unwrap_err();
    let query = bank.client.search(v1::SearchRequest { scope, query: huge, page: None }).await.unwrap_err();
    for refusal in [name, query] {
        assert_eq!(refusal.code(), tonic::Code::InvalidArgument);
        assert!(refusal.message().contains("4096 bytes"), "{refusal}");
    }
}
