//! The coverage that the daemon keeps.

use std::fs;
use std::time::Duration;

use autofl::v1::{
    CoverageKind, ExportCoverageRequest, ImportCoverageRequest, Input, OpenSessionRequest, OpenSessionResponse,
};
use tonic::Code;

use super::one_failure;
use crate::support::Sandbox;
use crate::support::api::{Api, content, report};

const COUPONS: &str = "src/main/java/com/acme/shop/Coupons.java";

/// `unknownCode` failed, and this many tests passed.
fn recording(passing: u32) -> Input {
    let test = |method: &str, outcome: &str| {
        format!(
            r#"{{"class":"com.acme.shop.CartTest","method":"{method}","outcome":"{outcome}","lines":{{"0":[10]}}}}"#
        )
    };
    let start = [r#"{"autofl_coverage":1}"#.into(), r#"{"file":0,"path":"com/acme/shop/Coupons.java"}"#.into()];
    let tests = (0..passing).map(|number| test(&format!("t{number}"), "passed")).chain([test("unknownCode", "failed")]);
    content("coverage.jsonl", start.into_iter().chain(tests).collect::<Vec<_>>().join("\n"))
}

fn import(sandbox: &Sandbox, coverage: Input) -> ImportCoverageRequest {
    ImportCoverageRequest { repo: sandbox.repo_name(), coverage: vec![coverage] }
}

async fn open_with_stored(api: &mut Api, request: OpenSessionRequest) -> OpenSessionResponse {
    api.open_session(OpenSessionRequest { use_stored_coverage: true, ..request }).await.unwrap().into_inner()
}

#[tokio::test]
async fn stored_coverage_serves_only_its_own_failures_and_flags_changed_source() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&[]).await;
    api.import_coverage(import(&sandbox, recording(2))).await.unwrap();

    let own = open_with_stored(&mut api, one_failure(&sandbox)).await;
    let coverage = own.coverage.unwrap();
    assert_eq!((coverage.kind(), coverage.failing_tests, coverage.passing_tests), (CoverageKind::Spectrum, 1, 2));
    assert_eq!(own.warnings, [""; 0]);
    let other = open_with_stored(&mut api, sandbox.session_of(vec![report("07-assert-all.xml")], vec![])).await;
    assert_eq!(other.coverage.unwrap().kind(), CoverageKind::None);

    sandbox.write(COUPONS, format!("\n\n\n\n{}", fs::read_to_string(sandbox.repo.join(COUPONS)).unwrap()));
    let edited = open_with_stored(&mut api, one_failure(&sandbox)).await;
    assert_eq!(edited.coverage.unwrap().changed_files, [COUPONS]);
    assert!(edited.warnings.iter().any(|warning| warning.contains("changed since")), "{:?}", edited.warnings);
}

#[tokio::test]
async fn an_export_reads_alike_on_another_machine_with_other_line_ends() {
    let mut here = Sandbox::shop();
    let mut api = here.serve(&[]).await;
    let request = ExportCoverageRequest { repo: here.repo_name() };
    assert_eq!(api.export_coverage(request.clone()).await.unwrap_err().code(), Code::NotFound);
    let stored = api.import_coverage(import(&here, recording(3))).await.unwrap().into_inner().coverage;
    let (mut chunks, mut exported) = (api.export_coverage(request).await.unwrap().into_inner(), Vec::new());
    while let Some(message) = chunks.message().await.unwrap() {
        exported.extend(message.chunk);
    }

    let mut there = Sandbox::shop();
    there.write(COUPONS, fs::read_to_string(there.repo.join(COUPONS)).unwrap().replace('\n', "\r\n"));
    let request = OpenSessionRequest { coverage: vec![content("saved", exported)], ..one_failure(&there) };
    assert_eq!(there.serve(&[]).await.open_session(request).await.unwrap().into_inner().coverage, stored);
}

#[tokio::test]
async fn a_failed_import_keeps_what_was_stored() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&[]).await;
    api.import_coverage(import(&sandbox, recording(2))).await.unwrap();
    for useless in ["not coverage", "path,line,failing,passing\nother/Project.java,1,1,0\n"] {
        let refusal = api.import_coverage(import(&sandbox, content("bad", useless))).await.unwrap_err();
        assert_eq!(refusal.code(), Code::InvalidArgument);
    }
    let scratch = sandbox.home.root().join("run/scratch");
    fs::remove_dir(&scratch).and_then(|()| fs::write(&scratch, "in the way")).unwrap();
    let refusal = api.import_coverage(import(&sandbox, recording(5))).await.unwrap_err();
    assert!(refusal.code() == Code::FailedPrecondition && refusal.message().contains("AUTOFL_HOME"), "{refusal:?}");
    assert_eq!(open_with_stored(&mut api, one_failure(&sandbox)).await.coverage.unwrap().passing_tests, 2);
}

#[tokio::test]
async fn acknowledged_coverage_survives_kills_and_the_loss_of_the_index() {
    let mut sandbox = Sandbox::shop();
    let mut random = fastrand::Rng::with_seed(5);
    let mut acknowledged = 1;
    let mut api = sandbox.serve(&[]).await;
    api.import_coverage(import(&sandbox, recording(acknowledged))).await.unwrap();
    for round in 0..6 {
        let repo = sandbox.repo_name();
        let importing = tokio::spawn(async move {
            let next = |passing| ImportCoverageRequest { repo: repo.clone(), coverage: vec![recording(passing)] };
            while api.import_coverage(next(acknowledged + 1)).await.is_ok() {
                acknowledged += 1;
            }
            acknowledged
        });
        tokio::time::sleep(Duration::from_millis(random.u64(0..100))).await;
        sandbox.kill_daemons();
        acknowledged = importing.await.unwrap();
        if round % 2 == 0 {
            fs::remove_dir_all(sandbox.home.root().join("index")).unwrap();
        }
        api = sandbox.serve(&[]).await;
        let found = open_with_stored(&mut api, one_failure(&sandbox)).await.coverage.unwrap().passing_tests;
        assert!([acknowledged, acknowledged + 1].contains(&found), "{found} after {acknowledged} was acknowledged");
    }
}
