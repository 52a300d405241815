//! The commands, their JSON and their exit codes.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::*;

const COUPONS: &str = "src/main/java/com/acme/shop/Coupons.java";

#[test]
fn locate_gives_the_contracts_json_and_says_that_it_had_no_model() {
    let report = report_of(&mut locate(&shop(), "--format json"));
    let failure = &report["failures"][0];
    let expected = [
        "com.acme.shop.CheckoutTest",
        "paysWithUnknownCode",
        "java.lang.IllegalStateException",
        "java.lang.NullPointerException",
    ];
    assert_eq!(["class", "method", "exception", "root_cause"].map(|key| &failure[key]), expected);
    let path = "src/main/java/com/acme/shop/Coupons.java";
    assert_eq!(
        failure["top_frame"],
        json!({"path": path, "class": "com.acme.shop.Coupons", "method": "percentFor", "line": 10})
    );
    let suspect = culprit_in(&report);
    assert_eq!(
        json!(["signature", "path", "start_line", "end_line"].map(|key| &suspect[key])),
        json!([CULPRIT, COUPONS, 9, 11])
    );
    assert!(suspect["score"].as_f64().unwrap() > 0.0 && suspect["signals"].is_null());
    assert_eq!(report["flaky_tests"], json!(["com.acme.shop.CheckoutTest#paysWithKnownCode"]));
    assert_eq!(report["runs"], json!([]));
    assert_says(&report["warnings"], "no model is configured");
}

#[test]
fn a_green_report_exits_with_1_and_an_unreadable_one_with_2() {
    let sandbox = shop();
    sandbox.write(
        "report.xml",
        r#"<testsuite><testcase classname="com.acme.shop.CartTest" name="knownCode"/></testsuite>"#,
    );
    let green = Outcome::of(&mut locate(&sandbox, "--format json"));
    assert_eq!((green.code, &green.json()["failures"], &green.json()["ranking"]), (Some(1), &json!([]), &json!([])));

    assert_refused(&mut locate(&sandbox, "--coverage missing.csv"), "cannot read missing.csv");
    assert_refused(&mut locate(&sandbox, "--repo nowhere"), "cannot open the repository nowhere");
    assert_refused(&mut locate(&sandbox, "--failures - --coverage -"), "only once");
}

#[test]
fn top_0_pages_through_every_suspect() {
    let sandbox = shop();
    let methods: String = (0..2100).map(|number| format!("  int m{number}() {{ return {number}; }}\n")).collect();
    sandbox.write("src/main/java/Wide.java", format!("class Wide {{\n{methods}}}\n"));
    let rows: String = (2..2102).map(|line| format!("src/main/java/Wide.java,{line},1,\n")).collect();
    sandbox.write("wide.csv", format!("path,line,failing,passing\n{rows}"));
    let all = report_of(&mut locate(&sandbox, "--format json --coverage wide.csv --top 0 --signals"));
    let ranking = all["ranking"].as_array().unwrap();
    let distinct: std::collections::HashSet<_> = ranking.iter().map(|suspect| suspect["signature"].as_str()).collect();
    assert!(distinct.len() > 2100 && all["candidates"] == ranking.len() && distinct.len() == ranking.len());
    assert!(!ranking[0]["signals"].as_object().unwrap().is_empty());

    let some = report_of(&mut locate(&sandbox, "--format json --coverage wide.csv --top 1001 --signals"));
    assert_eq!(some["ranking"].as_array().unwrap(), &ranking[..1001]);
}

#[test]
fn a_long_log_is_read_from_a_pipe() {
    let sandbox = shop();
    let log = "[INFO] Downloading a dependency\n".repeat(200_000)
        + &std::fs::read_to_string(fixture("reports/13-ci-log-colour.txt")).unwrap();
    for name in ["-", "/dev/stdin"] {
        let mut command = sandbox.client();
        let mut client =
            command.args(["locate", "--failures", name]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        client.stdin.take().unwrap().write_all(log.as_bytes()).unwrap();
        assert_says(
            String::from_utf8(client.wait_with_output().unwrap().stdout).unwrap(),
            "CartTest.totals(String, int)[2]",
        );
    }
}

#[test]
fn lookups_find_the_enclosing_repository_and_see_the_latest_edit() {
    let sandbox = shop();
    sandbox.write("pom.xml", "<project/>");
    assert_eq!(sandbox.run(&["index", "--format", "json"]).json()["files"], 8);
    sandbox.write("lib/Till.java", "class Till {\n  /** Opens the drawer. */\n  void unlock() {}\n}\n");
    let within =
        |arguments: &[&str]| Outcome::of(sandbox.client().current_dir(sandbox.repo.join("src")).args(arguments));

    let resolved = within(&["resolve", "--format", "json", "Till.unlock()"]).json();
    assert_eq!((&resolved["verdict"], &resolved["matches"][0]["path"]), (&json!("exact"), &json!("lib/Till.java")));
    let missing = within(&["resolve", "--format", "json", "- BigDecimal.equals"]);
    assert_eq!((missing.code, missing.json()), (Some(0), json!({"verdict": "none", "matches": []})));
    let expected = format!("Till.unlock()  {}/lib/Till.java:3\n    Opens the drawer.\n", sandbox.repo.display());
    assert_eq!(within(&["search", "drawer", "--top", "1"]).stdout, expected);
    assert_says(within(&["status"]).stdout, "9 files");
}

#[test]
fn the_models_tools_run_from_the_command_line() {
    let sandbox = shop();
    assert_says(sandbox.run(&["tool"]).stdout, "get_code_snippet SIGNATURE");
    assert_says(sandbox.run(&["tool", "get_code_snippet", "Coupons.percentFor"]).stdout, "percentByCode.get(code)");
    assert_says(sandbox.run(&["tool", "get-comments", "signature=percentFor"]).stdout, "gives no discount");
    assert_says(sandbox.run(&["tool", "get_covered_classes", "--failures", "report.xml"]).stdout, "Coupons");
    assert_eq!(sandbox.run(&["tool", "get_code_snippet", "Nowhere.nothing"]).code, Some(1));
    assert_refused(sandbox.client().args(["tool", "get_comments", "a", "b", "c"]), "too many arguments");
    assert_refused(sandbox.client().args(["tool", "fix_it"]), "there is no tool fix_it");
}

#[test]
fn coverage_is_stored_saved_and_loaded_elsewhere() {
    let (here, there) = (shop(), shop());
    let test = r#"{"class":"com.acme.shop.CheckoutTest","method":"paysWithUnknownCode","outcome":"failed","lines":{"0":[10]}}"#;
    here.write("run.jsonl", format!("{{\"autofl_coverage\":1}}\n{{\"file\":0,\"path\":\"{COUPONS}\"}}\n{test}\n"));
    let kind = |sandbox, arguments| report_of(&mut locate(sandbox, arguments))["coverage"]["kind"].clone();
    assert_eq!(kind(&here, "--format json --coverage run.jsonl --save-coverage saved"), "failing_only");
    assert_eq!(kind(&here, "--format json"), "failing_only");

    assert_eq!(kind(&there, "--format json"), "none");
    assert_refused(there.client().args(["coverage", "export", "nothing"]), "coverage");
    assert!(!there.repo.join("nothing").exists());
    assert_says(there.run(&["coverage", "import", here.repo.join("saved").to_str().unwrap()]).stdout, "over 1 file");
    assert_eq!(kind(&there, "--format json"), "failing_only");
}

#[test]
fn doctor_says_how_to_fix_each_part() {
    let sandbox = shop();
    let server =
        ModelServer::start(|place, _| if place == 0 { Answer::text("OK") } else { Answer::error(401, "", "no") });
    let doctor = |arguments: &[&str]| {
        let outcome = Outcome::of(
            sandbox
                .client()
                .args(["doctor", "--format", "json"])
                .args(arguments)
                .env("PATH", "")
                .env_remove("JAVA_HOME"),
        );
        (outcome.code, outcome.json()["checks"].clone())
    };
    let (code, checks) = doctor(&[]);
    assert_eq!((code, column(&checks, "state")), (Some(0), json!(["ok", "absent", "absent", "absent"])));
    for (check, remedy) in ["8 source files", "install a JDK", "--test-command", "--model"].into_iter().enumerate() {
        assert_says(&checks[check]["detail"], remedy);
    }

    let with_model = ["--model", "m", "--base-url", &server.url];
    assert_eq!(doctor(&with_model).1[3]["state"], "ok");
    assert!(!server.requests()[0].body.to_string().contains("acme"));
    let (code, checks) = doctor(&with_model);
    assert_eq!((code, &checks[3]["state"]), (Some(1), &json!("failed")));
    assert_says(&checks[3]["detail"], "check the key in AUTOFL_API_KEY");
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let sandbox = Sandbox::empty();
    assert_says(sandbox.run(&["locate", "--help"]).stdout, "mvn test | autofl-client locate --failures -");
    for shell in ["bash", "zsh", "fish"] {
        assert_says(sandbox.run(&["completions", shell]).stdout, "base-url");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = shop();
    let mut completions = sandbox.client();
    completions.args(["completions", "bash"]);
    for mut command in [locate(&sandbox, "--output kept.json"), completions] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(command.stdout(writer));
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    }
    assert!(sandbox.repo.join("kept.json").exists());
}
