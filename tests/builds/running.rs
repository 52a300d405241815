//! `run`, and failures that have no test.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::proving::{assert_notes, assert_undoes, assert_verdict, expecting, main_file, project};
use super::{QUICK_START, client, locate};
use crate::support::{Outcome, Sandbox, fixture};

/// `Sum` is used by `User` and by a test.
pub fn green() -> Sandbox {
    let sandbox = project(&[
        ("Sum", "class Sum {\nstatic int of(int a, int b) {\nreturn a + b;\n}\n}"),
        ("User", "class User {\nint twice(int a) {\nint same = a;\nreturn Sum.of(a, same);\n}\n}"),
        ("SumTest", &expecting("4", "new User().twice(2)")),
    ]);
    sandbox.commit("Green");
    sandbox
}

/// The error is in a file that has a harmless edit of its own.
pub fn rename_the_method(sandbox: &Sandbox) {
    sandbox.edit(&main_file("Sum"), "int of(", "int add(");
    sandbox.edit(&main_file("User"), "same = a;", "same = +a;");
}

/// The one line of all the recipes, which must end as the red build does.
fn by_recipe(sandbox: &Sandbox) -> Value {
    let lines = ["github-actions.yml", "gitlab-ci.yml", "Jenkinsfile"].map(|name| {
        let recipe = fs::read_to_string(fixture("../../examples/ci").join(name)).unwrap();
        recipe[recipe.find("autofl-client run").unwrap()..].lines().next().unwrap().trim_end_matches('\'').to_owned()
    });
    assert!(lines.iter().all(|line| *line == lines[0]), "{lines:#?}");
    let programs = Path::new(client(sandbox).get_program()).parent().unwrap().display().to_string();
    let mut shell = sandbox.command("sh");
    shell.args(["-c", &lines[0]]).env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    let outcome = Outcome::of(shell.env("JAVA_TOOL_OPTIONS", QUICK_START));
    assert_eq!(outcome.code, Some(1), "{outcome:#?}");
    for format in ["md", "html", "sarif"] {
        let report = fs::read_to_string(sandbox.repo.join("autofl/report").with_extension(format));
        assert!(report.unwrap_or_default().contains("Is it your change?"), "{format}: {outcome:#?}");
    }
    let report = serde_json::from_slice(&fs::read(sandbox.repo.join("autofl/report.json")).unwrap()).unwrap();
    fs::remove_dir_all(sandbox.repo.join("autofl")).unwrap();
    report
}

#[track_caller]
pub fn assert_kind(report: &Value, kind: &str, yours: Option<bool>) {
    assert_eq!((&report["failures"][0]["kind"], &report["yours"]), (&json!(kind), &json!(yours)), "{report:#}");
}

#[test]
fn a_command_keeps_its_output_and_its_code_and_a_green_one_starts_no_daemon() {
    let sandbox = green();
    let passed = sandbox.run(&["run", "--", "sh", "-c", "echo out; echo err >&2"]);
    assert_eq!((passed.code, &*passed.stdout, &*passed.stderr), (Some(0), "out\n", "err\n"));
    assert!(!sandbox.home.socket().exists());

    let failed = sandbox.run(&["run", "--no-llm", "--", "sh", "-c", "echo no such licence; exit 7"]);
    assert_eq!(failed.code, Some(7));
    assert!(failed.stdout.starts_with("no such licence\nIs it your change?"), "{failed:#?}");
    let killed = sandbox.run(&["run", "--", "sh", "-c", "kill -9 $$"]);
    assert!(killed.code == Some(137) && killed.stdout.contains("a JVM was killed"), "{killed:#?}");
    assert_eq!(sandbox.run(&["run", "--", "no-such-program"]).code, Some(127));
}

#[test]
fn a_signal_reaches_the_command_and_a_cancelled_build_is_not_explained() {
    let (sandbox, script) = (Sandbox::empty(), "trap 'exit 42' TERM; echo ready; while :; do sleep 0.05; done");
    let mut run = sandbox.client().args(["run", "--", "sh", "-c", script]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "ready");
    kill_process(Pid::from_child(&run), Signal::TERM).unwrap();
    assert_eq!((run.wait().unwrap().code(), lines.count()), (Some(42), 0));
}

#[test]
fn any_command_gets_its_culprit_lines() {
    let sandbox = green();
    rename_the_method(&sandbox);
    let script = "! grep -q 'same = +a' src/main/java/p/User.java";
    let outcome = Outcome::of(client(&sandbox).args(["run", "--prove", "--format=json", "--", "sh", "-c", script]));
    assert_kind(&outcome.json(), "build", Some(true));
    assert_undoes(&outcome.json()["proofs"][0], &[("User.java", 4)]);
}

/// In the words of Maven, Gradle, Bazel and kotlinc, with the paths of another machine.
#[test]
fn the_hunk_that_took_a_name_away_is_ranked_above_the_line_of_the_error() {
    let sandbox = green();
    sandbox.write("src/main/kotlin/p/Use.kt", "package p\nfun use() = Sum.of(1, 2)\n");
    sandbox.commit("Use it from Kotlin");
    rename_the_method(&sandbox);
    let of_javac = "src/main/java/p/User.java:5: error: cannot find symbol\nreturn Sum.of(a, same);\n          ^\n  \
        symbol:   method of(int,int)\n  location: class Sum\n1 error\n";
    let of_maven = "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.14.1:compile \
        (default-compile) on project rentals: Compilation failure\n\
        [ERROR] /ci/work/src/main/java/p/User.java:[5,11] cannot find symbol\n\
        [ERROR]   symbol:   method of(int,int)\n[ERROR]   location: class p.Sum\n[ERROR] -> [Help 1]\n";
    let of_gradle = "* What went wrong:\nExecution failed for task ':compileJava'.\n> Compilation failed\n\n* Try:\n";
    let logs = [
        of_maven.into(),
        of_maven.lines().map(|line| format!("2026-03-01T10:00:00.1234567Z \x1b[1m{line}\x1b[m\r\n")).collect(),
        format!("/ci/work/{of_javac}\n{of_gradle}"),
        format!(
            "ERROR: /ci/work/BUILD:1:13: Building libp.jar (2 source files) failed: (Exit 1): java failed\n{of_javac}"
        ),
        format!("e: file:///ci/work/src/main/kotlin/p/Use.kt:2:17 Unresolved reference 'of'.\n\n{of_gradle}"),
    ];
    for log in logs {
        sandbox.write("../red/build.log", &log);
        for given in ["../red", "../red/build.log"] {
            let outcome = Outcome::of(locate(&sandbox).args(["--failures", given]));
            assert_eq!(outcome.code, Some(0), "{log}: {outcome:#?}");
            assert_kind(&outcome.json(), "compile", None);
            assert_eq!(outcome.json()["suspects"][0]["path"], main_file("Sum"), "{log}: {:#}", outcome.json());
        }
    }
}

#[test]
fn a_library_is_not_blamed_for_the_words_of_a_path_or_of_the_jdk() {
    let sandbox = green();
    sandbox.edit(&main_file("Sum"), "int b) {", "int b) throws java.io.IOException {");
    let library = "<dependency><groupId>io.main</groupId><artifactId>io</artifactId><version>1</version></dependency>";
    sandbox.edit("pom.xml", "<dependencies>", &format!("<dependencies>\n{library}"));
    let log = "src/main/java/p/User.java:5: error: unreported exception java.io.IOException; must be caught\n1 error\n";
    sandbox.write("../build.log", log);
    let report = Outcome::of(locate(&sandbox).arg("--failures=../build.log")).json();
    assert_eq!(report["suspects"][0]["path"], main_file("Sum"), "{report:#}");
}

#[test]
fn a_failed_download_is_not_the_change_unless_that_brought_the_host() {
    let sandbox = green();
    rename_the_method(&sandbox);
    let log = "[ERROR] Failed to execute goal on project rentals: Could not resolve dependencies for project a:b:jar:1: \
        Could not transfer artifact c:d:pom:2 from/to mirror (https://mirror.example.com/m2): status: 503 -> [Help 1]\n";
    sandbox.write("../build.log", log);
    let report = || Outcome::of(locate(&sandbox).arg("--failures=../build.log")).json();
    assert_kind(&report(), "build", Some(false));
    assert_notes(&report()["proofs"][0], "status: 503");
    assert!(!report()["suspects"].to_string().contains("\"changed\":true"));

    sandbox.edit("pom.xml", "<build>", "<url>https://mirror.example.com/m2</url>\n<build>");
    assert_eq!((&report()["proofs"], &report()["suspects"][0]["path"]), (&json!([]), &json!("pom.xml")));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_recipes_prove_a_compile_error_and_a_failed_check() {
    let sandbox = green();
    rename_the_method(&sandbox);
    let report = by_recipe(&sandbox);
    assert_kind(&report, "compile", Some(true));
    assert_undoes(&report["proofs"][0], &[("Sum.java", 3)]);

    sandbox.git(&["checkout", "--", &main_file("Sum")]);
    let rule = "<plugin><artifactId>maven-enforcer-plugin</artifactId><version>3.5.0</version><executions><execution>\
        <goals><goal>enforce</goal></goals><configuration><rules><requireProperty><property>owner</property>\
        </requireProperty></rules></configuration></execution></executions></plugin>";
    sandbox.edit("pom.xml", "<plugins>", &format!("<plugins>{rule}"));
    let report = by_recipe(&sandbox);
    assert_kind(&report, "check", Some(true));
    assert_undoes(&report["proofs"][0], &[("pom.xml", 23)]);
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_recipes_tell_a_busy_port_from_a_missing_version_and_from_an_exit() {
    let (sandbox, busy) = (green(), TcpListener::bind("127.0.0.1:0").unwrap());
    sandbox.edit("pom.xml", "5.14.4", "5.99.0");
    let report = by_recipe(&sandbox);
    assert_kind(&report, "build", Some(true));
    assert_undoes(&report["proofs"][0], &[("pom.xml", 17)]);

    sandbox.git(&["checkout", "."]);
    sandbox.edit(&main_file("Sum"), "return a + b;", "System.exit(3); return 0;");
    let report = by_recipe(&sandbox);
    assert_kind(&report, "test", Some(true));
    assert_undoes(&report["proofs"][0], &[("Sum.java", 4)]);

    sandbox.git(&["checkout", "."]);
    let port = busy.local_addr().unwrap().port();
    let binds =
        format!("new java.net.ServerSocket({port}, 1, java.net.InetAddress.getLoopbackAddress());\nassertEquals(");
    sandbox.edit("src/test/java/p/SumTest.java", "assertEquals(", &binds);
    let report = by_recipe(&sandbox);
    assert_undoes(&report["proofs"][0], &[("SumTest.java", 4)]);

    sandbox.commit("Listen");
    sandbox.edit(&main_file("User"), "same = a;", "same = +a;");
    assert_verdict(&by_recipe(&sandbox)["proofs"][0], "infrastructure", Some(false));
}

#[test]
#[ignore = "downloads several releases; run with --ignored"]
fn an_update_is_followed_to_its_release_its_class_and_who_needs_what() {
    let sandbox =
        project(&[("SumTest", &expecting("\"&lt;\"", "org.apache.commons.text.StringEscapeUtils.escapeHtml4(\"<\")"))]);
    let library = |name, version| {
        format!(
            "<dependency><groupId>org.apache.commons</groupId><artifactId>{name}</artifactId>\n<version>{version}</version></dependency>\n"
        )
    };
    let both = library("commons-lang3", "3.11") + &library("commons-text", "1.9");
    sandbox.edit("pom.xml", "<dependencies>", &format!("<dependencies>\n{both}"));
    sandbox.commit("Green");
    sandbox.edit("pom.xml", ">1.9<", ">1.12.0<");
    let proof = &by_recipe(&sandbox)["proofs"][0];
    let classes = ["org.apache.commons.text.translate.NumericEntityEscaper"];
    let found =
        json!({"name": "org.apache.commons:commons-text", "passes": "1.10.0", "fails": "1.11.0", "classes": classes});
    assert_eq!(proof["dependency"], found, "{proof:#}");
    assert!(proof["diff"].as_str().unwrap().contains("Range.of("), "{proof:#}");
    assert_notes(proof, "commons-text 1.12.0 asks for 3.14.0, which loses");
}

#[test]
#[ignore = "needs Gradle; run with --ignored"]
fn a_compile_error_and_an_unknown_task_are_proven_under_gradle() {
    let sandbox = green();
    fs::remove_file(sandbox.repo.join("pom.xml")).unwrap();
    fs::remove_dir_all(sandbox.repo.join("src/test")).unwrap();
    sandbox.write(".gitignore", "build/\n.gradle/\n");
    sandbox.write("settings.gradle", "");
    sandbox.write("limit.txt", "low\n");
    let task =
        "tasks.register('audit') { def limit = file('limit.txt'); doLast { assert limit.text.trim() == 'low' } }";
    sandbox.write("build.gradle", format!("plugins {{ id 'java' }}\n{task}\n"));
    sandbox.commit("Use Gradle");
    rename_the_method(&sandbox);
    sandbox.write("limit.txt", "high\n");
    for (task, kind, culprit) in [("classes", "compile", ("Sum.java", 3)), ("audit", "build", ("limit.txt", 1))] {
        let run = ["run", "--prove", "--prove-budget=20m", "-o", "../report.json", "--", "gradle", "--no-daemon", task];
        assert_eq!(Outcome::of(client(&sandbox).args(run)).code, Some(1));
        let report: Value = serde_json::from_slice(&fs::read(sandbox.root.join("report.json")).unwrap()).unwrap();
        assert_kind(&report, kind, Some(true));
        assert_undoes(&report["proofs"][0], &[culprit]);
    }
}
