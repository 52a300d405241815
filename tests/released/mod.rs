//! What users of a release rely on. Each folder of `fixtures/released` was written by the commit that it is named for.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::model::{Answer, ModelServer};
use crate::support::{Outcome, Sandbox, fixture};

fn released(name: &str) -> PathBuf {
    fixture("released/3905633").join(name)
}

fn read<T: serde::de::DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&fs::read(released(name)).unwrap()).unwrap()
}

/// The shop as the release saw it, with a source file in Latin-1.
fn shop() -> Sandbox {
    let sandbox = Sandbox::shop();
    sandbox.write("src/main/java/com/acme/shop/Sizes.java", fs::read(released("Sizes.java")).unwrap());
    sandbox
}

#[test]
fn stored_coverage_opens_whole() {
    let (sandbox, stored) = (shop(), fs::read_to_string(released("stored-coverage.jsonl")).unwrap());
    let folder = sandbox.home.root().join("coverage");
    let name = format!("{:016x}.jsonl", xxhash_rust::xxh3::xxh3_64(sandbox.repo.as_os_str().as_bytes()));
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), &stored)).unwrap();

    let failures = fixture("reports/09-colour-codes-in-xml.xml");
    let report = sandbox.run(&["locate", "--no-llm", "--format=json", "--failures", failures.to_str().unwrap()]).json();
    let summary = json!({"kind": "spectrum", "failing_tests": 1, "passing_tests": 2, "files": 3, "changed_files": []});
    assert_eq!((&report["coverage"], &report["warnings"]), (&summary, &json!([])));

    // Importing reads every record, and exporting writes them all again.
    for arguments in [["export", "saved.jsonl"], ["import", "saved.jsonl"], ["export", "again.jsonl"]] {
        assert_eq!(sandbox.run(&[&["coverage"], &arguments[..]].concat()).code, Some(0));
    }
    let records = |text: &str| -> Vec<Value> { text.lines().map(|line| serde_json::from_str(line).unwrap()).collect() };
    assert_eq!(records(&fs::read_to_string(sandbox.repo.join("again.jsonl")).unwrap()), records(&stored));
}

#[test]
fn every_flag_variable_and_value_is_still_offered() {
    let sandbox = Sandbox::empty();
    for (command, words) in read::<BTreeMap<String, String>>("flags.json") {
        let mut program = if command == "autofl-daemon" { sandbox.daemon() } else { sandbox.client() };
        let help = Outcome::of(program.args(command.split(' ').skip(1)).arg("--help"));
        let offered: BTreeSet<_> = help.stdout.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
        let lost: Vec<_> = words.split(' ').filter(|word| !offered.contains(word)).collect();
        assert_eq!((help.code, lost), (Some(0), vec![]), "{command}");
    }
}

#[derive(Deserialize)]
struct Answered {
    exit: i32,
    /// Such as `.ranking[].score number`.
    keys: BTreeSet<String>,
}

fn keys_of(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, it)| keys_of(it, &format!("{path}.{key}"), keys));
        }
        Value::Array(items) => {
            items.iter().for_each(|item| keys_of(item, &format!("{path}[]"), keys));
            "list"
        }
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    keys.insert(format!("{path} {kind}"));
}

#[test]
fn every_json_key_keeps_its_type_and_every_command_its_exit_code() {
    let sandbox = shop();
    let model = ModelServer::start(|_, request| Answer::blaming("com.acme.shop.Cart.add(int)", request));
    sandbox.write("reports/01-surefire-reruns.xml", fs::read(fixture("reports/01-surefire-reruns.xml")).unwrap());
    sandbox.write("two-causes.txt", fs::read(released("two-causes.txt")).unwrap());
    sandbox.write("green.xml", r#"<testsuite><testcase classname="A" name="b"/></testsuite>"#);
    for (arguments, then) in read::<BTreeMap<String, Answered>>("answers.json") {
        let mut client = sandbox.client();
        let now =
            Outcome::of(client.args(arguments.split(' ')).arg("--format=json").env("AUTOFL_BASE_URL", &model.url));
        let mut keys = BTreeSet::new();
        keys_of(&now.json(), "", &mut keys);
        let lost: Vec<_> = then.keys.difference(&keys).collect();
        assert_eq!((now.code, lost), (Some(then.exit), vec![]), "{arguments}");
    }
}
