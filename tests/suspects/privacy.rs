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

#[tokio::test]
async fn the_daemon_itself_shows_a_resource_only_while_git_tracks_it() {
    use autofl::v1;
    let mut sandbox = store();
    let names = ["kept", "new", "dropped", "module/kept", "module/new", "clone/kept"];
    let paths = names.map(|name| format!("web/src/main/resources/{name}.properties"));
    paths.iter().for_each(|path| drop(sandbox.write(path, "store.surcharge=90 # private words\n")));
    for folder in ["web/src/main/resources/module", "web/src/main/resources/clone"] {
        for step in ["init", "add kept.properties", "-c user.name=a -c user.email=a@example.com commit -m Keep"] {
            sandbox.git(&Vec::from_iter(["-C", folder].into_iter().chain(step.split(' '))));
        }
    }
    sandbox.git(&["add", &paths[0], &paths[2], "web/src/main/resources/module"]);
    // The shared half of a split index still lists a file that was dropped.
    sandbox.git(&["update-index", "--split-index"]);
    sandbox.git(&["-c", "splitIndex.maxPercentChange=100", "rm", "--cached", &paths[2]]);

    let mut api = sandbox.serve(&[]).await;
    let hunk = v1::Hunk { start: 1, count: 1, removed: "store.surcharge=0\n".into(), ..Default::default() };
    let hunks = paths.iter().map(|path| v1::FileHunks { path: path.clone(), hunks: vec![hunk.clone()] }).collect();
    let failures =
        vec![crate::support::api::content("failure", format!("--- store.OrderPagesTest::shows\n{WRONG_COST}"))];
    let request = v1::OpenSessionRequest { hunks, ..sandbox.session_of(failures, Vec::new()) };
    let session_id = api.open_session(request).await.unwrap().into_inner().session_id;
    let request = v1::ListSuspectsRequest { session_id: session_id.clone(), with_source: 50, ..Default::default() };
    let suspects = api.list_suspects(request).await.unwrap().into_inner().suspects;
    let mut call = async |name: &str, argument: &str| {
        let request = v1::CallToolRequest {
            scope: Some(v1::Scope { of: Some(v1::scope::Of::SessionId(session_id.clone())) }),
            name: name.into(),
            arguments_json: serde_json::json!({"argument": argument}).to_string(),
            paper: false,
        };
        api.call_tool(request).await.unwrap().into_inner().text
    };
    for (path, is_tracked) in paths.iter().zip([true, false, false, true, false, false]) {
        let suspect = format!("{:?}", suspects.iter().find(|it| it.path == *path).unwrap());
        for text in [suspect, call("read_file", path).await, call("get_diff", path).await] {
            assert_eq!(text.contains("private words"), is_tracked, "{path}: {text}");
        }
        assert_eq!(call("find_text", "private").await.contains(path), is_tracked, "{path}");
    }
}
