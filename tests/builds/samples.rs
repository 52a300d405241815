//! Logs that real builds wrote for these very edits, ranked with no proof. Only their folders were renamed.

use super::locate;
use super::running::assert_kind;
use crate::support::{Outcome, Sandbox, fixture};

const SUM: &str = "package p;\n\nclass Sum {\n  static int of(int a, int b) {\n    return a + b;\n  }\n}\n";
const USER: &str =
    "package p;\n\nclass User {\n  int twice(int a) {\n    int same = a;\n    return Sum.of(a, same);\n  }\n}\n";
const LIBRARY: &str = "<dependency><groupId>org.apache.commons</groupId><artifactId>commons-text</artifactId>\n\
    <version>1.10.0</version></dependency>\n";

type Files<'a> = [(&'a str, &'a str); 2];

/// The first file gets the edit, and the second a harmless one.
#[track_caller]
fn assert_first(log: &str, kind: &str, module: &str, files: Files, (old, new): (&str, &str)) {
    let (sandbox, [culprit, user]) = (Sandbox::empty(), files.map(|(path, _)| format!("{module}{path}")));
    sandbox.write(&culprit, files[0].1);
    sandbox.write(&user, files[1].1);
    sandbox.commit("Green");
    sandbox.edit(&culprit, old, new);
    sandbox.edit(&user, " = a", " = +a");
    let report = Outcome::of(locate(&sandbox).arg("--failures").arg(fixture(&format!("logs/{log}.log")))).json();
    assert_kind(&report, kind, None);
    assert_eq!(report["suspects"][0]["path"], culprit, "{log}: {report:#}");
}

fn in_java<'a>(sum: &'a str, user: &'a str) -> Files<'a> {
    [("src/main/java/p/Sum.java", sum), ("src/main/java/p/User.java", user)]
}

#[test]
fn a_check_leads_to_the_lines_that_it_objects_to() {
    let without_braces = ("    return", "    if (a == 0) return b;\n    return");
    let untested = ("  }\n}", "  }\n\n  static int less(int a, int b) {\n    return b - a;\n  }\n}");
    for (log, module, edit) in [
        ("maven-checkstyle", "", without_braces),
        ("maven-checkstyle", "libs/core/", without_braces),
        ("gradle-checkstyle", "", without_braces),
        ("maven-spotless", "core/", ("a + b;", "b + a;  ")),
        ("maven-error-prone", "", ("    return", "    new IllegalArgumentException(\"negative\");\n    return")),
        ("maven-jacoco", "", untested),
        ("gradle-jacoco", "", untested),
    ] {
        assert_first(log, "check", module, in_java(SUM, USER), edit);
    }
}

#[test]
fn a_compile_error_leads_to_a_kotlin_name_an_annotation_or_a_library_that_is_gone() {
    let in_kotlin = [
        ("src/main/kotlin/p/Sum.kt", "package p\n\nfun sumOf(a: Int, b: Int): Int = a + b\n"),
        (
            "src/main/kotlin/p/User.kt",
            "package p\n\nfun twice(a: Int): Int {\n    val same = a\n    return sumOf(a, same)\n}\n",
        ),
    ];
    for log in ["maven-kotlinc", "gradle-kotlinc"] {
        assert_first(log, "compile", "", in_kotlin, ("sumOf", "total"));
    }

    let sum = SUM.replace("class Sum {", "@lombok.Getter\nclass Sum {\n  private int offset;\n");
    let user = USER.replace("same);", "same) + new Sum().getOffset();");
    assert_first("maven-lombok", "compile", "", in_java(&sum, &user), ("@lombok.Getter\n", ""));

    let pom = format!("<project>\n<dependencies>\n{LIBRARY}</dependencies>\n</project>\n");
    let user = USER.replace("same);", "same) + org.apache.commons.lang3.StringUtils.length(\"\");");
    assert_first("maven-transitive", "compile", "", [("pom.xml", &pom), in_java("", &user)[1]], (LIBRARY, ""));
}
