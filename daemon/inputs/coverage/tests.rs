use autofl::coverage::Kind;

use super::*;

fn read_text(text: &str) -> Result<Read<Recording>> {
    read(&[Source::bytes("input", text.as_bytes())], &Opener::default())
}

#[test]
fn a_written_recording_reads_back_the_same() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let counted = Counts { failing: random.u32(3..9), passing: random.u32(3..9) };
        let mut recording = Recording { kind: Kind::Spectrum, counted, ..Recording::default() };
        for number in 0..random.u32(1..5) {
            let lines =
                (1..random.u32(1..9)).map(|line| (line, Counts { failing: random.u32(..3), passing: random.u32(..3) }));
            let lines = lines.collect();
            recording.files.push(RecordedFile {
                path: format!("a \"b\"/É{number}.java"),
                hash: random.bool().then(|| "0f".into()),
                lines,
            });
            let lines = vec![(0, random.u32(1..9)), (number, 9)];
            recording.failing.push(FailingTest {
                class: "a.T".into(),
                method: random.bool().then(|| "m".into()),
                name: "\n".into(),
                lines,
            });
        }
        let mut written = Vec::new();
        write(&recording, &mut written).unwrap();
        assert_eq!(read_text(std::str::from_utf8(&written).unwrap()).unwrap().found, recording);
    }
}

#[test]
fn a_cut_last_line_costs_only_that_test() {
    let text = r#"{"autofl_coverage":1}
{"file":0,"path":"A.java"}
{"class":"T","method":"a","outcome":"failed","lines":{"0":[1]}}
{"class":"T","method":"b","outcome":"fai"#;
    let read = read_text(text).unwrap();
    assert_eq!(read.found.failing.len(), 1);
    assert!(read.warnings[0].starts_with("input: line 4 is truncated"));
}

#[test]
fn a_spectrum_reads_alike_however_a_spreadsheet_saved_it() {
    let expected = read_text("path,line,failing,passing\na/B.java,12,1,2890\n").unwrap().found;
    for saved in [
        "\u{FEFF}Path;Line;Failing;Passing\r\na\\B.java;12;1;2890\r\n;;;\r\n",
        "sep=,\nMy report\n\n\"passing\", \"path\", note, line, failing\n\"2890\", a/B.java ,\"x\ny\",12.0,1",
        "path\tline\tfailing\tpassing\na/B.java\t12\t1\t2890\npath\tline\tfailing\tpassing\na/B.java\t12\t1\t2890",
        "```csv\npath,line,failing,passing\na/B.java,12,1,2890.0\n```",
    ] {
        let read = read_text(saved).unwrap();
        assert_eq!((&read.found, read.warnings), (&expected, vec![]), "{saved}");
    }
    for unclear in ["1.000", "1.5", "-1", "2,890", "2.89e3"] {
        let error = read_text(&format!("path;line;failing;passing\na/B.java;12;{unclear};0")).unwrap_err();
        assert!(error.to_string().contains(unclear), "{error}");
    }
}
