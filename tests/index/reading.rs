//! What is found in the files, however they are written or saved.

use std::os::unix::fs::symlink;

use autofl::v1::{self, MemberKind};

use super::{Sandbox, Served, class_with};

const EVERY_DECLARATION: &str = r#"package p;

public class Outer<T> {
    static int count, other = 2;
    static { count = 1; }
    { other = 3; }

    /** Made by the factory. */
    @Deprecated
    Outer(java.util.List<T> items, int... rest) {
        class Local { void inLocal() {} }
        Runnable task = new Runnable() {
            public void run() { String brace = "}"; }
        };
    }

    interface Shape { default int sides() { return 0; } }
    enum Sign { PLUS { int apply() { return 1; } }; int apply() { return 0; } }
    record Point(int x, int y) { Point { assert x > 0; } }
    @interface Marked { String why() default ""; }
}
"#;

#[tokio::test]
async fn every_kind_of_declaration_is_indexed_with_its_lines() {
    let mut served = Served::new(Sandbox::with_files(&[("p/Outer.java", EVERY_DECLARATION)]), &[]).await;
    let status = served.index().await;
    assert_eq!((status.classes, status.methods, status.fields, status.files_with_syntax_errors), (8, 10, 5, 0));
    for (signature, kind, lines) in [
        ("p.Outer.other", MemberKind::Field, (4, 4)),
        ("p.Outer.<clinit>()", MemberKind::Initializer, (5, 5)),
        ("p.Outer.<init>()", MemberKind::Initializer, (6, 6)),
        ("p.Outer.Outer(List, int...)", MemberKind::Constructor, (9, 15)),
        ("p.Outer$1Local.inLocal()", MemberKind::Method, (11, 11)),
        ("p.Outer$1.run()", MemberKind::Method, (13, 13)),
        ("p.Outer.Shape.sides()", MemberKind::Method, (17, 17)),
        ("p.Outer.Sign$1.apply()", MemberKind::Method, (18, 18)),
        ("p.Outer.Point.Point(int, int)", MemberKind::Constructor, (19, 19)),
        ("p.Outer.Point.y", MemberKind::Field, (19, 19)),
        ("p.Outer.Marked.why()", MemberKind::Method, (20, 20)),
    ] {
        let matches = served.matches(signature).await;
        let found: Vec<_> = matches.iter().map(|m| (&*m.signature, m.kind(), (m.start_line, m.end_line))).collect();
        assert_eq!(found, [(signature, kind, lines)]);
    }
}

#[tokio::test]
async fn encodings_and_line_endings_read_alike() {
    let text = "// Größe\nclass Maß {\n    int größe() {\n        return 1; // ½\n    }\n}\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    let variants: [Vec<u8>; 6] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let mut served = Served::new(Sandbox::empty(), &[]).await;
    for bytes in variants {
        served.sandbox.write("Mass.java", &bytes);
        assert_eq!(served.places("Maß.größe").await, ["Mass.java:3-5"], "{bytes:?}");
        let request = v1::GetCodeSnippetRequest { scope: served.scope(), signature: "größe".into(), page: None };
        let lines = served.client.get_code_snippet(request).await.unwrap().into_inner().lines;
        assert_eq!(lines[1].text, "        return 1; // ½");
    }
}

#[tokio::test]
async fn broken_and_too_new_syntax_is_indexed_around() {
    let new = "import module java.base;\nclass New extends Old {\n  New(int n) { check(n); super(n); }\n  \
               int match(Object o) { return switch (o) { case S.P(int x) -> x; case A _, B _ -> 0; }; }\n}\n";
    let sandbox = Sandbox::with_files(&[
        ("New.java", new),
        ("Script.java", "/// Greets.\nvoid main() {\n}\n"),
        ("Typo.java", "class Typo {\n  void before() { int x = ; }\n  int = 3;\n  void after() {}\n}\n"),
        ("Cut.java", "class Cut {\n  void whole() {}\n  void half() {\n    if (true) {\n"),
        ("Open.java", "class Open {\n  void lacksParenthesis() {\n    call(1;\n  }\n  void next() {}\n}\n"),
    ]);
    let mut served = Served::new(sandbox, &[]).await;
    for (name, place) in [
        ("New.match", "New.java:4-4"),
        ("Script.main", "Script.java:2-3"),
        ("Typo.after", "Typo.java:4-4"),
        ("Cut.whole", "Cut.java:2-2"),
        ("Open.next", "Open.java:5-5"),
    ] {
        assert_eq!(served.places(name).await, [place], "{name}");
    }
    assert_eq!(served.index().await.files_with_syntax_errors, 3);
}

#[tokio::test]
async fn test_code_is_told_by_its_source_root_or_its_content() {
    let sandbox = Sandbox::with_files(&[
        ("a/src/main/java/test/Probe.java", "package test; class Probe { void inMain() {} }"),
        ("a/src/integrationTest/java/Helper.java", &class_with("Helper", "inTestRoot")),
        ("flat/CartCheck.java", "class CartCheck { @Test void annotated() {} }"),
    ]);
    let mut served = Served::new(sandbox, &[]).await;
    for (name, is_test) in [("inMain", false), ("inTestRoot", true), ("annotated", true)] {
        assert_eq!(served.matches(name).await[0].test, is_test, "{name}");
    }
}

#[tokio::test]
async fn ignored_files_are_left_out_and_skipped_ones_are_counted_with_the_reason() {
    let sandbox = Sandbox::with_files(&[
        (".gitignore", "target/\n*.gen.java\n!Kept.gen.java\n"),
        ("target/Built.java", &class_with("Built", "go")),
        ("src/Made.gen.java", &class_with("Made", "go")),
        ("src/Kept.gen.java", &class_with("Kept", "go")),
        ("src/Braces.java", &"{".repeat(600_000)),
        ("src/Binary.java", "\u{1}\0\0\0\0\0"),
    ]);
    symlink("..", sandbox.repo.join("src/loop")).unwrap();
    std::fs::File::create(sandbox.repo.join("src/Huge.java")).unwrap().set_len(100 << 20).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(sandbox.repo.join("src/Pipe.java")).status().unwrap().success());

    let mut served = Served::new(sandbox, &[]).await;
    assert_eq!(served.places("go").await, ["src/Kept.gen.java:2-2"]);
    let status = served.index().await;
    let skipped: Vec<_> = status.skipped.iter().map(|file| format!("{}: {}", file.path, file.reason)).collect();
    let expected = [
        "src/Binary.java: it is binary, or UTF-16 with no byte order mark",
        "src/Braces.java: it is too long or too broken to parse",
        "src/Huge.java: it is larger than 8 MiB",
        "src/Pipe.java: it is not a regular file",
        "src/loop: it is a symbolic link, which is never followed",
    ];
    assert_eq!((status.skipped_count, skipped), (5, expected.map(String::from).into()));
}

#[tokio::test]
async fn deep_nesting_takes_nothing_down() {
    let nested = |class: &str, open: &str, close: &str| {
        format!(
            "class {class} {{\n  void deep() {{ {}{} }}\n  void after() {{}}\n}}",
            open.repeat(100_000),
            close.repeat(100_000)
        )
    };
    let sandbox = Sandbox::with_files(&[
        ("Blocks.java", &nested("Blocks", "{", "}")),
        ("Calls.java", &nested("Calls", "after(", ")")),
        ("Classes.java", &nested("Classes", "class C {", "}")),
        ("Unclosed.java", &nested("Unclosed", "{", "")),
    ]);
    let mut served = Served::new(sandbox, &[]).await;
    for class in ["Blocks", "Calls", "Classes"] {
        assert_eq!(served.places(&format!("{class}.after")).await, [format!("{class}.java:3-3")]);
        for tool in ["get_code_snippet", "get_callees"] {
            let arguments_json = format!(r#"{{"signature": "{class}.deep"}}"#);
            let request =
                v1::CallToolRequest { scope: served.scope(), name: tool.into(), arguments_json, ..Default::default() };
            let answer = served.client.call_tool(request).await.unwrap().into_inner();
            assert!(!answer.is_error && answer.text.len() < 1000, "{}", answer.text);
        }
    }
}
