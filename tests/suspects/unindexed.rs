//! Frames in files that the index does not hold.

use super::{assert_has, report, store};

#[test]
fn a_frame_in_such_a_file_is_a_suspect_by_its_line() {
    let large = format!("package store;\n{}", "// A table.\n".repeat(800_000));
    for (path, text) in [
        ("core/src/main/groovy/store/Rates.groovy", "package store\n\nclass Rates {}\n"),
        ("core/src/main/scala/Rates.scala", "package store\n\nobject Rates\n"),
        ("core/src/main/java/store/Rates.java", &large),
        ("core/generated/store/Rates.java", "package store;\n\nclass Rates {}\n"),
    ] {
        let sandbox = store();
        sandbox.write(".gitignore", "generated/\n");
        sandbox.write(path, text);
        let name = path.rsplit('/').next().unwrap();
        let trace = format!(
            "java.lang.NullPointerException\n\tat other.Rates.of({name}:2)\n\tat store.Rates.of({name}:3)\n\
            \tat store.FlatShipping.cost(FlatShipping.java)"
        );
        let report = report(&sandbox, &trace, &["--since=none"]);
        let suspects = report["suspects"].as_array().unwrap();
        assert_eq!((&suspects[0]["path"], &suspects[0]["start_line"]), (&path.into(), &3.into()), "{report}");
        assert_has(&suspects[0]["reasons"], "at the top of the stack trace");
        assert!(suspects[1..].iter().all(|it| it["path"] != path && !it["reasons"].to_string().contains("the top")));
        assert_has(&report["warnings"], &format!("only their lines can be named: {path}"));
    }
}
