//! Very red builds, odd paths, full disks and clients that vanish.

use std::process::Stdio;
use std::sync::mpsc;

use rustix::process::Signal;

use super::*;

#[test]
fn no_format_grows_with_failures_times_suspects() {
    let sandbox = shop();
    let methods = String::from_iter((0..400).map(|at| format!("int part{at}() {{ return {at}; }}\n")));
    sandbox
        .write("src/main/java/com/acme/shop/Parts.java", format!("package com.acme.shop; class Parts {{\n{methods}}}"));
    let failure = |at| format!("--- com.acme.shop.CartTest::totals[{at}]\njava.lang.AssertionError: {at}\n");
    let sizes = [1, 100].map(|failures| {
        sandbox.write("report.xml", String::from_iter((0..failures).map(failure)));
        let formats = ["txt", "json", "md", "sarif", "html"];
        let report =
            report_of(locate(&sandbox, "--top 0 --format json").args(formats.map(|it| format!("-o../r.{it}"))));
        assert_eq!(report["failures"].as_array().unwrap().len(), failures);
        formats.map(|it| sandbox.root.join(format!("r.{it}")).metadata().unwrap().len())
    });
    assert!(sizes[0].iter().zip(sizes[1]).all(|(one, many)| many < one + 100 * 2000), "{sizes:?}");
}

#[test]
fn a_report_that_cannot_be_written_leaves_the_old_one() {
    let sandbox = shop();
    daemon_pid(&sandbox);
    let old = sandbox.write("out/report.html", "the old report");
    let mut limited = sandbox.command("sh");
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" locate --no-llm --failures report.xml -o out/report.html";
    let outcome = Outcome::of(limited.args(["-c", script, env!("CARGO_BIN_EXE_autofl-client")]));
    assert_says(outcome.stderr, "cannot write out/report.html");
    assert_eq!(std::fs::read_to_string(&old).unwrap(), "the old report");
    assert_eq!(old.parent().unwrap().read_dir().unwrap().count(), 1);
    assert_says(Outcome::of(&mut locate(&sandbox, "--format markdown -o json=/dev/stdout")).stdout, "\"suspects\"");
}

#[test]
fn a_client_that_is_ended_or_killed_frees_its_session() {
    let mut sandbox = shop();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(sandbox.serve(&["--max-sessions", "1"]));
    for ending in [Signal::TERM, Signal::KILL, Signal::KILL] {
        let (asked, waiting) = mpsc::channel();
        let server = ModelServer::start(move |_, _| {
            asked.send(()).unwrap();
            loop {
                std::thread::park();
            }
        });
        let client = ask(&sandbox, &server, "").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        waiting.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        signal(client.id() as i32, ending);
        let printed = client.wait_with_output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&printed).contains(CULPRIT), ending == Signal::TERM);
    }
    report_of(&mut locate(&sandbox, "--format json"));
}

#[test]
fn a_deleted_repository_is_not_said_to_be_indexing() {
    let sandbox = shop();
    sandbox.run(&["index"]);
    std::fs::remove_dir_all(&sandbox.repo).unwrap();
    let status = || Outcome::of(sandbox.client().current_dir(&sandbox.root).arg("status")).stdout;
    let said = (0..600)
        .map(|_| status())
        .inspect(|it| assert!(!it.contains("still indexing"), "{it}"))
        .find(|it| it.contains("not indexed"));
    assert_says(said.unwrap(), "cannot read the repository");
}

#[test]
fn control_characters_in_a_path_stay_text() {
    let sandbox = shop();
    let (old, odd) = ("src/main/java/com/acme/shop/Coupons.java", "src/main/a\nb\t\"\u{1b}[2J\r/Coupons.java");
    sandbox.write(odd, std::fs::read(sandbox.repo.join(old)).unwrap());
    std::fs::remove_file(sandbox.repo.join(old)).unwrap();
    sandbox.commit("Green");
    sandbox.edit(odd, "(code);", "(code.trim());");
    sandbox.commit("Trim");
    let first = &report_of(&mut locate(&sandbox, "--since HEAD~1 --format json -o ../r.txt"))["suspects"][0];
    assert_eq!((&first["path"], &first["commit"]["subject"]), (&odd.into(), &"Trim".into()));
    let text = std::fs::read_to_string(sandbox.root.join("r.txt")).unwrap();
    assert_says(&text, "    src/main/a\u{fffd}b\u{fffd}\"\u{fffd}/Coupons.java:");
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'));
}

#[test]
fn settings_and_coverage_are_spoken_of_in_plain_words() {
    let sandbox = shop();
    for (setting, expected) in
        [("runs = 0", "a whole number from 1 up"), ("top = -1", "from 0 up"), ("temperature = 'hot'", "a number")]
    {
        sandbox.write("autofl.toml", setting);
        assert_refused(&mut locate(&sandbox, ""), expected);
    }
    sandbox.write("autofl.toml", "ranker = 'Weighed'");
    assert_refused(&mut locate(&sandbox, "--runs 0"), "a whole number from 1 up");
    assert_eq!(report_of(&mut locate(&sandbox, "--format JSON"))["ranker"], "weighed");
    sandbox.write("lines.csv", "path,line,failing\nsrc/main/java/com/acme/shop/Coupons.java,10,1\n");
    let report = report_of(&mut locate(&sandbox, "--format json --ranker PAPER --coverage lines.csv"));
    assert_says(&report["warnings"], "no `passing` column");
}
