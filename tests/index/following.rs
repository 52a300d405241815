//! The index follows the files, while the daemon runs and across restarts, and parses only what is new.

use std::fs;
use std::process::Command;
use std::time::Duration;

use autofl::v1::{self, Scope, input, scope};

use super::generated::{Project, assert_same, observe};
use super::{Sandbox, Served, class_with};

fn git(sandbox: &Sandbox, args: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
    let output = git.args(args.split(' ')).current_dir(&sandbox.repo).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn resolve_sees_every_edit_saved_before_it() {
    let sandbox = Sandbox::empty();
    for method in ["first", "other", "third"] {
        sandbox.write("Cart.java", class_with("Cart", method));
        let answer = sandbox.run(&["resolve", "--repo", ".", "--format", "json", method]).json();
        assert_eq!(answer["matches"][0]["signature"], format!("Cart.{method}()"));
    }
}

#[tokio::test]
async fn an_edit_becomes_visible_unasked_whether_watched_or_polled() {
    for args in [&[][..], &["--poll"]] {
        let mut served = Served::new(Sandbox::empty(), args).await;
        assert_eq!(served.index().await.polling, !args.is_empty());
        served.sandbox.write("new/folder/Cart.java", class_with("Cart", "total"));
        let appears = async {
            while served.matches("Cart.total").await.is_empty() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), appears).await.unwrap();
    }
}

#[tokio::test]
async fn a_session_keeps_the_code_that_it_began_with() {
    let mut served = Served::new(Sandbox::with_files(&[("Cart.java", &class_with("Cart", "total"))]), &[]).await;
    let trace = input::Source::Content("java.lang.Error\n\tat Cart.total(Cart.java:2)\n".into());
    let failures = vec![v1::Input { name: "trace".into(), source: Some(trace) }];
    let request = v1::OpenSessionRequest { repo: served.sandbox.repo_name(), failures, ..Default::default() };
    let session = served.client.open_session(request).await.unwrap().into_inner().session_id;

    served.sandbox.write("Cart.java", format!("\n\n{}", class_with("Cart", "total").replace("{}", "{ edited(); }")));
    assert_eq!(served.places("total").await, ["Cart.java:4-4"]);
    let scope = Some(Scope { of: Some(scope::Of::SessionId(session)) });
    let request = v1::GetCodeSnippetRequest { scope, signature: "total".into(), page: None };
    let lines = served.client.get_code_snippet(request).await.unwrap().into_inner().lines;
    assert_eq!((lines[0].number, lines[0].text.trim()), (2, "void total() {}"));
}

#[tokio::test]
async fn a_restart_parses_only_what_changed() {
    let mut served = Served::new(Sandbox::empty(), &[]).await;
    Project::new(&served.sandbox.repo, 1, 30);
    served.sandbox.write("Cart.java", class_with("Cart", "before"));
    served.sandbox.write("Old.java", class_with("Old", "gone"));
    assert_eq!(served.index().await.parsed_files, 32);
    served.sandbox.stop().await;

    served.sandbox.write("Cart.java", class_with("Cart", "edited"));
    fs::remove_file(served.sandbox.repo.join("Old.java")).unwrap();
    served.start().await;
    let status = served.index().await;
    assert_eq!((status.files, status.parsed_files, status.notices.len()), (31, 1, 0));
    assert_eq!(served.places("edited").await, ["Cart.java:2-2"]);
    assert!(served.places("gone").await.is_empty());
}

#[tokio::test]
async fn branches_and_worktrees_share_what_was_parsed() {
    let sandbox = Sandbox::with_files(&[("Cart.java", &class_with("Cart", "onMain"))]);
    Project::new(&sandbox.repo, 1, 40);
    for args in ["init -b main", "add .", "commit -m one", "switch -c topic"] {
        git(&sandbox, args);
    }
    let mut served = Served::new(sandbox, &[]).await;
    let on_main = served.observe().await;

    fs::remove_dir_all(served.sandbox.repo.join("src")).unwrap();
    served.sandbox.write("Cart.java", class_with("Cart", "onTopic"));
    git(&served.sandbox, "commit -am two");
    assert_eq!((served.places("onTopic").await.len(), served.index().await.files), (1, 1));
    git(&served.sandbox, "switch main");
    assert_same(&served.observe().await, &on_main, "back on main");
    assert!(served.places("onTopic").await.is_empty());

    git(&served.sandbox, "worktree add ../second");
    let second = served.sandbox.root.join("second").display().to_string();
    assert_same(&observe(&mut served.client, &second).await, &on_main, "in the worktree");
    let status = served.client.index(v1::IndexRequest { repo: second }).await.unwrap().into_inner().status.unwrap();
    assert_eq!(status.parsed_files, 0);
}

#[tokio::test]
async fn ignore_rules_outside_the_watched_folders_are_followed() {
    let sandbox = Sandbox::with_files(&[("app/Cart.java", &class_with("Cart", "total"))]);
    for args in ["init -b main", "add .", "commit -m one", "worktree add ../second"] {
        git(&sandbox, args);
    }
    let (module, worktree) = (sandbox.repo.join("app"), sandbox.root.join("second"));
    // Rules hold only for untracked files.
    ["rm --cached -r app", "-C ../second rm --cached -r app"].iter().for_each(|args| git(&sandbox, args));
    let mut served = Served::new(sandbox, &[]).await;
    for (repo, rules) in [
        (served.sandbox.repo.clone(), ".git/info/exclude"),
        (worktree, ".git/info/exclude"),
        (module.clone(), ".git/info/exclude"),
        (module, ".gitignore"),
    ] {
        for (rule, files) in [("", 1), ("Cart.java\n", 0), ("Other.java\n", 1)] {
            served.sandbox.write(rules, rule);
            let status = served.client.index(v1::IndexRequest { repo: repo.display().to_string() }).await.unwrap();
            assert_eq!(status.into_inner().status.unwrap().files, files, "{repo:?} with {rule:?} in {rules}");
        }
    }
}

#[tokio::test]
async fn a_tracked_file_is_followed_though_a_rule_ignores_it() {
    const PLAN: &str = "src/a/build/Plan.java";
    for (start, format) in
        [("init", "--index-version 2"), ("init", "--index-version 4"), ("init --object-format=sha256", "--split-index")]
    {
        let sandbox = Sandbox::with_files(&[(".gitignore", "build/\n"), (PLAN, &class_with("Plan", "first"))]);
        sandbox.write("src/a/build/Loose.java", class_with("Loose", "loose"));
        sandbox.write("src/a/build/Order.kt", "fun order() = 1\n");
        let mut served = Served::new(sandbox, &[]).await;
        git(&served.sandbox, start);
        assert_eq!(served.index().await.files, 0);

        for args in
            [&format!("add --force {PLAN}"), "add -N --force src/a/build/Order.kt", &format!("update-index {format}")]
        {
            git(&served.sandbox, args);
        }
        assert_eq!(served.index().await.files, 2, "{format}");
        served.sandbox.write(PLAN, class_with("Plan", "edited"));
        assert_eq!(served.places("edited").await, [format!("{PLAN}:2-2")]);
        std::fs::remove_file(served.sandbox.repo.join(PLAN)).unwrap();
        assert_eq!(served.index().await.files, 1);
    }
}

#[tokio::test]
async fn a_repository_that_is_deleted_and_made_again_is_followed() {
    let mut served = Served::new(Sandbox::with_files(&[("a/Cart.java", &class_with("Cart", "before"))]), &[]).await;
    served.index().await;
    for method in ["second", "third"] {
        fs::remove_dir_all(&served.sandbox.repo).unwrap();
        served.sandbox.write("a/Cart.java", class_with("Cart", method));
        assert_eq!(served.places(method).await, ["a/Cart.java:2-2"]);
        served.sandbox.write("a/Cart.java", class_with("Cart", "edited"));
        assert_eq!(served.places("edited").await, ["a/Cart.java:2-2"]);
    }
}

#[tokio::test]
async fn random_edits_end_equal_to_a_fresh_index() {
    for seed in 0..3 {
        let mut served = Served::new(Sandbox::empty(), &[]).await;
        let mut project = Project::new(&served.sandbox.repo, seed, 30);
        for round in 0..5 {
            // Edits race with the passes that earlier ones set off.
            for burst in 0..6 {
                served.index().await;
                (0..burst).for_each(|_| project.edit());
                tokio::time::sleep(Duration::from_millis(3 * burst)).await;
                project.edit();
            }
            let mut fresh = Served::new(Sandbox::empty(), &[]).await;
            let expected = observe(&mut fresh.client, &served.sandbox.repo_name()).await;
            assert_same(&served.observe().await, &expected, &format!("seed {seed}, round {round}"));
        }
    }
}
