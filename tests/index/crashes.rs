//! `kill -9` at random moments of indexing and importing. The speed benchmark runs this with more rounds.

use std::time::{Duration, Instant};

use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{self, input};
use tonic::transport::Channel;

use super::Sandbox;
use super::generated::{Project, assert_same, observe};

type Client = AutoflServiceClient<Channel>;

/// Returns how many kills came before the index was complete.
pub async fn kill_while_working(rounds: u64) -> u64 {
    let mut sandbox = Sandbox::with_files(&[("Anchor.java", "class Anchor {\n  void run() {\n    run();\n  }\n}\n")]);
    let repo = sandbox.repo_name();
    let mut project = Project::new(&sandbox.repo, 1, 150);
    let (mut random, mut usual_time) = (fastrand::Rng::with_seed(1), Duration::from_millis(50));
    let (mut acknowledged, mut interrupted) = (0, 0);
    for round in 0..rounds {
        (0..20).for_each(|_| project.edit());
        if round % 4 == 0 {
            std::fs::remove_dir_all(sandbox.home.root().join("index")).ok();
        }
        let worker = tokio::spawn(work_until_killed(sandbox.serve(&[]).await, repo.clone(), acknowledged));
        tokio::time::sleep(usual_time.mul_f64(2.0 * random.f64())).await;
        sandbox.kill_daemons();
        let (indexed, imported) = worker.await.unwrap();
        (acknowledged, interrupted) = (imported, interrupted + u64::from(!indexed));

        let mut fresh_sandbox = Sandbox::empty();
        let (mut survivor, mut fresh) = (sandbox.serve(&[]).await, fresh_sandbox.serve(&[]).await);
        let began = Instant::now();
        fresh.index(v1::IndexRequest { repo: repo.clone() }).await.unwrap();
        usual_time = began.elapsed();
        assert_same(&observe(&mut survivor, &repo).await, &observe(&mut fresh, &repo).await, &format!("round {round}"));
        if acknowledged > 0 {
            let kept = import(&mut fresh, &repo, export(&mut survivor, &repo).await).await.unwrap();
            assert!([acknowledged, acknowledged + 1].contains(&kept), "round {round}: kept {kept} of {acknowledged}");
            acknowledged = kept;
        }
        sandbox.kill_daemons();
    }
    interrupted
}

/// Indexes, then imports one coverage after another, each told apart by its count of failing tests.
async fn work_until_killed(mut client: Client, repo: String, mut acknowledged: u32) -> (bool, u32) {
    let indexed = client.index(v1::IndexRequest { repo: repo.clone() }).await.is_ok();
    let spectrum = |failing: u32| format!("path,line,failing,passing\nAnchor.java,3,{failing},0\n").into_bytes();
    while let Ok(kept) = import(&mut client, &repo, spectrum(acknowledged + 1)).await {
        acknowledged = kept;
    }
    (indexed, acknowledged)
}

async fn import(client: &mut Client, repo: &str, content: Vec<u8>) -> tonic::Result<u32> {
    let coverage = vec![v1::Input { name: "coverage".into(), source: Some(input::Source::Content(content)) }];
    let imported = client.import_coverage(v1::ImportCoverageRequest { repo: repo.into(), coverage }).await?;
    Ok(imported.into_inner().coverage.unwrap().failing_tests)
}

async fn export(client: &mut Client, repo: &str) -> Vec<u8> {
    let mut chunks =
        client.export_coverage(v1::ExportCoverageRequest { repo: repo.into() }).await.unwrap().into_inner();
    let mut content = Vec::new();
    while let Some(piece) = chunks.message().await.unwrap() {
        content.extend(piece.chunk);
    }
    content
}
