//! What of a resource may be shown, or sent to a model.

use super::*;

#[test]
fn secrets_are_masked_and_untracked_text_is_withheld() {
    let sandbox = store();
    sandbox.edit(SETTINGS, "hunter2", "swordfish");
    sandbox.edit(SETTINGS, "25", "115");
    sandbox.write("web/src/main/resources/application.properties", "store.surcharge=90 # private words\n");
    report(
        &sandbox,
        WRONG_COST,
        &["-o", "../r.txt", "-o", "../r.md", "-o", "../r.sarif", "-o", "../r.html", "-o", "../r.json"],
    );
    let request = Outcome::of(locate(&sandbox, WRONG_COST).args(["--model=any", "--dry-run"])).stdout;
    let read = |extension| std::fs::read_to_string(sandbox.root.join(format!("r.{extension}"))).unwrap();
    for text in ["txt", "md", "sarif", "html", "json"].map(read).iter().chain([&request]) {
        assert!(!["hunter2", "swordfish", "private words"].iter().any(|secret| text.contains(secret)), "{text}");
        assert_has(text, "surcharge: 115");
    }
    assert_has(request, "password: ***");
    assert_has(read("json"), "Git does not track it");
}

#[tokio::test]
async fn a_change_cannot_make_the_daemon_read_outside_the_repository() {
    use autofl::v1;
    let mut sandbox = store();
    std::fs::write(sandbox.root.join("outside.properties"), "private=words\n").unwrap();
    std::os::unix::fs::symlink("../outside.properties", sandbox.repo.join("link.properties")).unwrap();
    let mut api = sandbox.serve(&[]).await;
    let hunks = [(1, 1), (u32::MAX, u32::MAX), (0, 0)].map(|(start, count)| v1::Hunk {
        start,
        count,
        removed: "a=b\n".into(),
        ..Default::default()
    });
    let paths = ["../outside.properties", "link.properties", ".git/config", SHIPPING, SETTINGS];
    let hunks = paths.map(|path| v1::FileHunks { path: path.into(), hunks: hunks.to_vec() }).into();
    let failures =
        vec![crate::support::api::content("failure", format!("--- store.OrderPagesTest::shows\n{WRONG_COST}"))];
    let request = v1::OpenSessionRequest { hunks, ..sandbox.session_of(failures, Vec::new()) };
    let session_id = api.open_session(request).await.unwrap().into_inner().session_id;
    let request = v1::ListSuspectsRequest { session_id, with_source: 50, ..Default::default() };
    let answer = format!("{:?}", api.list_suspects(request).await.unwrap().into_inner());
    assert!(
        answer.contains("link.properties") && !answer.contains("private") && !answer.contains("[core]"),
        "{answer}"
    );
}
