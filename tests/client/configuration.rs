//! Where settings come from, and what a repository may not set.

use super::*;

fn write_user_file(sandbox: &Sandbox, text: impl AsRef<[u8]>) {
    sandbox.write("../config/autofl/config.toml", text);
}

#[test]
fn flags_beat_the_environment_then_the_repository_then_the_user() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    let model_of = |command: &mut Command| report_of(command)["model"].clone();
    write_user_file(&sandbox, format!("model = 'user'\nbase_url = '{}'\nruns = 1", server.url));
    assert_eq!(model_of(locate(&sandbox, "--format json").env("AUTOFL_MODEL", "").env("AUTOFL_RUNS", "")), "user");
    sandbox.write("autofl.toml", "model = 'repository'");
    assert_eq!(model_of(&mut locate(&sandbox, "--format json")), "repository");
    assert_eq!(model_of(locate(&sandbox, "--format json").env("AUTOFL_MODEL", "environment")), "environment");
    assert_eq!(model_of(locate(&sandbox, "--format json --model flag").env("AUTOFL_MODEL", "environment")), "flag");
    assert_eq!(model_of(&mut locate(&sandbox, "--format json --no-llm")), Value::Null);
    assert_eq!(server.requests().len(), 4 * 3);
}

#[test]
fn a_repository_cannot_send_code_anywhere() {
    let (sandbox, theirs, ours) = (shop(), ModelServer::start(solve), ModelServer::start(solve));
    let settings = "model = 'm'\napi_key_env = 'HOME'\nprovider = 'ollama'\ntest_command = 'touch ran'\ntop = 1";
    sandbox.write("autofl.toml", format!("base-url = '{}'\n{settings}", theirs.url));
    let report = report_of(&mut locate(&sandbox, "--format json"));
    assert_eq!((report["ranking"].as_array().unwrap().len(), &report["model"]), (1, &Value::Null));
    for expected in ["`base_url` is ignored", "`test_command` is ignored", "pass --model", "by evidence alone"] {
        assert_says(&report["warnings"], expected);
    }
    assert_solved(&report_of(&mut ask(&sandbox, &ours, "--top 0")));
    assert_eq!(ours.requests()[0].header("authorization"), None);
    assert!(theirs.requests().is_empty());
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let sandbox = shop();
    let text = "\u{feff}# café\r\ntop = 2\r\ntopp = 3\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, b"# caf\xe9\ntop = 2\ntopp = 3"] {
        write_user_file(&sandbox, bytes);
        let report = report_of(&mut locate(&sandbox, "--format json"));
        assert_eq!(report["ranking"].as_array().unwrap().len(), 2);
        assert_says(&report["warnings"], "`topp` is not a setting");
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let sandbox = shop();
    for (arguments, expected) in [
        ("--runs 101", "the limit is 100"),
        ("--temperature 9", "from 0 to 2"),
        ("--model m --base-url localhost", "must begin with http"),
        ("--dry-run", "name the model"),
    ] {
        assert_refused(&mut locate(&sandbox, arguments), expected);
    }
    for (text, expected) in [("top = 1\nruns = ", "autofl.toml:2 is not valid TOML"), ("runs = 'many'", "`runs`")] {
        sandbox.write("autofl.toml", text);
        assert_refused(&mut locate(&sandbox, ""), expected);
    }
    sandbox.write("autofl.toml", "\n".repeat(2 << 20));
    assert_refused(&mut locate(&sandbox, ""), "1 MiB at most");
}

#[test]
fn an_error_in_the_users_file_does_not_quote_a_secret() {
    let sandbox = shop();
    for text in ["headers = 'X-Key: secret'", "headers = ['X-Key: secret'"] {
        write_user_file(&sandbox, text);
        let outcome = Outcome::of(&mut locate(&sandbox, ""));
        assert!(outcome.stderr.contains("config.toml") && !outcome.stderr.contains("secret"), "{outcome:?}");
    }
}
