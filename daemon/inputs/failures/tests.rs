use std::fmt::Write;

use super::*;

fn read_bytes(bytes: &[u8]) -> Result<Vec<Reported>> {
    let reports = read(&[Source::bytes("input", bytes)], &Opener::default())?.found;
    Ok(reports.into_iter().flat_map(|report| report.failures).collect())
}

/// An exception whose last frames are those of the one around it.
fn random_thrown(random: &mut fastrand::Rng, enclosing: &[Frame]) -> (Thrown, usize) {
    let methods = ["run", "<init>", "lambda$run$0", "adds one (or two) at once"];
    let own = (0..random.usize(1..4)).map(|_| Frame {
        class: random.choice(["a.B", "a.b.C$D$1", "é.Ü"]).unwrap().into(),
        method: random.choice(methods).unwrap().into(),
        file: "B.kt".into(),
        line: random.u32(1..999),
    });
    let own: Vec<_> = own.collect();
    let shared = random.usize(0..=enclosing.len());
    let message =
        random.choice(["", "no", "two\nlines", "x at a.B.c(B.java:1)", "all:\n\t\t\t\t\ta.OddError: <&>"]).unwrap();
    let frames = [&own[..], &enclosing[enclosing.len() - shared..]].concat();
    (Thrown { exception: "a.OddException".into(), message: message.into(), frames }, shared)
}

/// Prints a chain as the JVM does, and adds the chains that it suppressed to `suppressed`.
fn print_chain(
    random: &mut fastrand::Rng,
    out: &mut String,
    depth: usize,
    enclosing: &[Frame],
    suppressed: &mut Vec<Vec<Thrown>>,
) -> Vec<Thrown> {
    let indent = "\t".repeat(depth);
    let mut chain: Vec<Thrown> = Vec::new();
    for _ in 0..random.usize(1..3) {
        let (thrown, shared) = random_thrown(random, chain.last().map_or(enclosing, |last| &last.frames));
        let label = if !chain.is_empty() {
            "Caused by: "
        } else if depth > 0 {
            "Suppressed: "
        } else {
            ""
        };
        writeln!(out, "{indent}{label}{}: {}", thrown.exception, thrown.message).unwrap();
        for Frame { class, method, file, line } in &thrown.frames[..thrown.frames.len() - shared] {
            writeln!(out, "{indent}\tat {class}.{method}({file}:{line})").unwrap();
        }
        if shared > 0 {
            writeln!(out, "{indent}\t... {shared} more").unwrap();
        }
        for _ in 0..random.usize(0..=2 - depth) {
            let place = suppressed.len();
            suppressed.push(Vec::new());
            suppressed[place] = print_chain(random, out, depth + 1, &thrown.frames, suppressed);
        }
        chain.push(thrown);
    }
    chain
}

#[test]
fn a_printed_trace_reads_back_as_the_tree_that_it_was() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let (mut text, mut suppressed) = (String::new(), Vec::new());
        let chain = print_chain(&mut random, &mut text, 0, &[], &mut suppressed);
        let expected = Trace { chain, suppressed, ..Trace::default() };
        let stamped: String = text.lines().map(|line| format!("2025-03-03T09:15:02Z [ERROR] {line}\r\n")).collect();
        let xml = format!("<testsuite><testcase><error><![CDATA[{text}]]></error></testcase></testsuite>");
        for form in [text, stamped, xml] {
            let traces: Vec<_> =
                read_bytes(form.as_bytes()).unwrap().into_iter().map(|failure| failure.trace).collect();
            assert_eq!(traces, std::slice::from_ref(&expected), "{form}");
        }
    }
}

#[test]
fn a_report_cut_anywhere_never_reads_as_green() {
    let report = include_bytes!("../../../tests/fixtures/reports/09-colour-codes-in-xml.xml").trim_ascii();
    for length in 0..report.len() {
        assert!(!read_bytes(&report[..length]).is_ok_and(|failures| failures.is_empty()), "cut at {length}");
    }
}

#[test]
fn damage_gives_failures_or_an_error_that_names_the_input() {
    let samples: [&[u8]; 3] = [
        include_bytes!("../../../tests/fixtures/reports/01-surefire-reruns.xml"),
        include_bytes!("../../../tests/fixtures/reports/13-ci-log-colour.txt"),
        include_bytes!("../../../tests/fixtures/reports/tools/surefire-2-testng/testng-results.xml"),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..600 {
        let mut bytes = random.choice(samples).unwrap().to_vec();
        for _ in 0..random.usize(1..20) {
            let at = random.usize(..bytes.len() - 8);
            let piece = random
                .choice(["<", ">", "]]>", "&", "(", ")", "\n", " ", "é", "\u{2003}", ".", "\"", "\x1b", ""])
                .unwrap();
            bytes.splice(at..at + random.usize(0..8), piece.bytes());
        }
        match read_bytes(&bytes) {
            Ok(failures) => assert!(failures.iter().all(|failure| !failure.trace.chain.is_empty())),
            Err(error) => assert!(error.to_string().starts_with("input: "), "{error}"),
        }
    }
}

#[test]
fn an_endless_chain_keeps_its_root_cause() {
    let links = "Caused by: a.MiddleError\n\tSuppressed: a.SideError\n".repeat(500);
    let trace = Trace::parse(&format!("a.TopError\n{links}Caused by: a.RootError"));
    assert_eq!(trace.chain.last().unwrap().exception, "a.RootError");
    assert!(trace.chain.len() + trace.suppressed.len() < 70);
}
