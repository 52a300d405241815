//! The tools as a model calls them, and the same answers through the typed calls.

use autofl::v1::{self, CallToolResponse, Scope};
use serde_json::json;

use super::{Bank, SPECTRUM};

impl Bank {
    async fn call_raw(&mut self, scope: &Option<Scope>, name: &str, arguments: &str, paper: bool) -> CallToolResponse {
        let request =
            v1::CallToolRequest { scope: scope.clone(), name: name.into(), arguments_json: arguments.into(), paper };
        self.client.call_tool(request).await.unwrap().into_inner()
    }

    /// Calls a tool with the one argument that its published schema asks for.
    async fn call(&mut self, scope: &Option<Scope>, name: &str, argument: &str) -> CallToolResponse {
        let tools = self.client.list_tools(v1::ListToolsRequest {}).await.unwrap().into_inner().tools;
        let schema = &tools.iter().find(|tool| tool.name == name).unwrap().parameters_json;
        let schema: serde_json::Value = serde_json::from_str(schema).unwrap();
        let arguments = schema["required"][0].as_str().map_or(json!({}), |key| json!({ key: argument }));
        self.call_raw(scope, name, &arguments.to_string(), false).await
    }
}

#[track_caller]
fn assert_in_order(answer: &CallToolResponse, pieces: &[&str]) {
    let mut rest = answer.text.as_str();
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} at its place in:\n{}", answer.text)).1;
    }
}

#[tokio::test]
async fn covered_code_is_ordered_by_suspicion_and_in_paper_mode_by_source() {
    let mut bank = Bank::serve().await;
    let session = bank.session(&[SPECTRUM]).await;
    let classes = bank.call(&session, "get_covered_classes", "").await;
    assert_in_order(&classes, &["the failing tests ran", "com.acme.bank.FlatFee", "AccountTest (test code)"]);
    assert!(!classes.text.contains("PercentFee"));

    let methods = bank.call(&session, "get_covered_methods", "Account").await;
    assert_eq!(methods.listed, ["com.acme.bank.Account.withdraw(long)", "com.acme.bank.Account.deposit(long)"]);
    let in_paper = bank.call_raw(&session, "get_covered_methods", r#"{"class_name": "Account"}"#, true).await;
    assert_eq!(in_paper.listed, ["com.acme.bank.Account.deposit(long)", "com.acme.bank.Account.withdraw(long)"]);
    assert!(!in_paper.text.contains("suspicious"));
    assert!(bank.call_raw(&session, "search_code", r#"{"query": "fee"}"#, true).await.is_error);
}

#[tokio::test]
async fn with_no_coverage_the_classes_of_the_trace_and_the_test_are_offered() {
    let mut bank = Bank::serve().await;
    let session_id = bank.session_id(&[]).await;
    let request = v1::GetCoveredClassesRequest { session_id: session_id.clone(), page: None };
    let mut classes = bank.client.get_covered_classes(request).await.unwrap().into_inner();
    classes.class_names.sort();
    assert_eq!(classes.class_names, ["com.acme.bank.Account", "com.acme.bank.AccountTest", "com.acme.bank.FlatFee"]);
    assert!(classes.inferred);

    let (mut token, mut methods) = (String::new(), Vec::new());
    for _ in 0..3 {
        let page = Some(v1::Page { size: 4, token });
        let request =
            v1::GetCoveredMethodsRequest { session_id: session_id.clone(), class_name: "account".into(), page };
        let answer = bank.client.get_covered_methods(request).await.unwrap().into_inner();
        token = answer.next_page_token;
        methods.extend(answer.methods);
    }
    assert_eq!((methods.len(), token.as_str()), (9, ""));

    let session = bank.session(&[]).await;
    assert_in_order(&bank.call(&session, "get_covered_classes", "").await, &["There is no coverage."]);
    assert_in_order(&bank.call(&session, "get_covered_methods", "FlatFee").await, &["no coverage", "charge(long)"]);
}

#[tokio::test]
async fn code_is_shown_with_the_lines_that_failing_tests_ran() {
    let mut bank = Bank::serve().await;
    let session = bank.session(&[SPECTRUM]).await;
    let code = bank.call(&session, "get_code_snippet", "Account.witdraw").await;
    let taken = "Took `Account.witdraw` to mean com.acme.bank.Account.withdraw(long).";
    assert_in_order(&code, &[taken, "24 :     public void withdraw", "25 >", "26 >", "27 !", "29 :", "30 :     }"]);
    assert_eq!(code.read, ["com.acme.bank.Account.withdraw(long)"]);
    assert_in_order(&bank.call(&session, "get_code_snippet", "Account.LIMIT").await, &["LIMIT = 1000"]);
    let in_paper = bank.call_raw(&session, "get_code_snippet", r#"{"signature": "withdraw"}"#, true).await;
    assert_in_order(&in_paper, &["25 :"]);

    let request = v1::GetCodeSnippetRequest { scope: session, signature: "withdraw".into(), page: None };
    let lines = bank.client.get_code_snippet(request).await.unwrap().into_inner().lines;
    assert_eq!(
        lines.iter().filter(|line| line.run_by_failing).map(|line| line.number).collect::<Vec<_>>(),
        [25, 26, 27]
    );
}

#[tokio::test]
async fn a_long_method_is_shown_in_parts() {
    let mut bank = Bank::serve().await;
    bank.sandbox.write("Long.java", format!("class Long {{\n void go() {{\n{} }}\n}}", "  go();\n".repeat(300)));
    let repository = bank.repository();
    let first = bank.call(&repository, "get_code_snippet", "Long.go").await;
    let rest = bank.call(&repository, "get_code_snippet", first.text.rsplit("ask for ").next().unwrap()).await;
    assert_in_order(&first, &["251 :", "ask for Long.go():252"]);
    assert_in_order(&rest, &["Long.java:2\n252 :", "303 :  }"]);
}

#[tokio::test]
async fn javadoc_is_inherited() {
    let mut bank = Bank::serve().await;
    let repository = bank.repository();
    let text = bank.call(&repository, "get_comments", "FlatFee.charge").await;
    assert_in_order(&text, &["inherited from com.acme.bank.Fee.charge(long)", "never negative"]);
    assert_in_order(&bank.call(&repository, "get_comments", "Account").await, &["may not be overdrawn"]);
    assert_in_order(&bank.call(&repository, "get_comments", "withdraw").await, &["has no Javadoc"]);

    let request = v1::GetCommentsRequest { scope: repository, signature: "PercentFee.charge".into() };
    let typed = bank.client.get_comments(request).await.unwrap().into_inner();
    assert_eq!(typed.comment, "The commission on a withdrawal, never negative.");
    assert_eq!(typed.inherited_from.unwrap().signature, "com.acme.bank.Fee.charge(long)");
}

#[tokio::test]
async fn a_repository_can_be_explored_with_no_failure() {
    let mut bank = Bank::serve().await;
    let repository = bank.repository();
    for (tool, argument, pieces) in [
        ("search_code", "closing books", &["Ledger.closeMonth(int)", "Closes the books for the month."][..]),
        ("get_callers", "FlatFee.charge", &["Account.withdraw(long)", "Account.java:25", "fee.charge(cents)"]),
        ("get_callees", "chargesFee", &["Account.Account(Fee)", "Account.deposit(long)", "withdraw(long)  on line 10"]),
        ("get_class_outline", "Account", &["Supertypes: Ledger", "Entry", "long getBalance()", "int LIMIT"]),
        ("get_code_snippet", "com.acme.bank.Account", &["class com.acme.bank.Account", "void withdraw(long)"]),
        ("get_code_snippet", "Account.deposit", &["fits several", "deposit(long)", "deposit(String, Map)"]),
        ("get_class_outline", "Strings", &["fits several", "batch/src", "web/src"]),
        (
            "get_code_snippet",
            "Account.withdrawEverything",
            &["not in this repository", "are:\ncom.acme.bank.Account.withdraw"],
        ),
        ("get_covered_classes", "", &["needs a failure"]),
    ] {
        assert_in_order(&bank.call(&repository, tool, argument).await, pieces);
    }
}

#[tokio::test]
async fn slips_in_a_call_are_forgiven_and_faults_are_explained() {
    let mut bank = Bank::serve().await;
    let repository = bank.repository();
    for (tool, arguments) in [
        ("functions.getCodeSnippet", r#"{"signature": "Account.withdraw"}"#),
        ("get_code_snippet", r#"{"sig": "Account.withdraw"}"#),
        ("get_code_snippet", r#"{"class_name": "Account", "method_name": "withdraw"}"#),
        ("get_code_snippet", r#""{\"signature\": \"Account.withdraw\"}""#),
        ("get_code_snippet", r#"{"arguments": {"signature": ["Account.withdraw"]}}"#),
    ] {
        let answer = bank.call_raw(&repository, tool, arguments, false).await;
        assert_eq!(answer.read, ["com.acme.bank.Account.withdraw(long)"], "{arguments}: {}", answer.text);
    }
    for (tool, arguments, remedy) in [
        ("write_file", "{}", "The tools are: get_covered_classes, "),
        ("get_comments", r#"{"signature": "Acc"#, r#"not valid JSON. Call get_comments with {"signature": "#),
        ("get_comments", r#"{"signature": 7}"#, "signature is missing"),
        ("get_comments", "", "Call get_comments with"),
    ] {
        let answer = bank.call_raw(&repository, tool, arguments, false).await;
        assert!(answer.is_error && answer.text.contains(remedy), "{arguments}: {}", answer.text);
    }
}
