//! Crashes, damaged files, a disk that takes no more, and a watcher that fails.

use std::fs;
use std::path::{Path, PathBuf};

use autofl::v1;
use rustix::process::{Pid, Signal, kill_process};

use super::generated::{Project, assert_same};
use super::{Sandbox, Served, class_with, crashes};
use crate::support::api::eventually;

#[tokio::test]
async fn kill_9_loses_nothing() {
    crashes::kill_while_working(5).await;
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    walk.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

#[tokio::test]
async fn damaged_stores_are_rebuilt_with_a_notice() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len().min(8000) / 2),
        |bytes| bytes.iter_mut().skip(40).step_by(97).for_each(|byte| *byte ^= 0x55),
        |bytes| bytes.fill(0xff),
    ];
    let mut served = Served::new(Sandbox::empty(), &[]).await;
    Project::new(&served.sandbox.repo, 1, 40);
    let healthy = served.observe().await;
    for (store, notice) in [("/records/", "parsed files"), ("/records/db", "parsed files"), ("/text/", "search index")]
    {
        for (number, damage) in damages.iter().enumerate() {
            served.sandbox.stop().await;
            let files = files_under(&served.sandbox.home.root().join("index"));
            for file in files.iter().filter(|file| file.to_str().unwrap().contains(store)) {
                let mut bytes = fs::read(file).unwrap();
                damage(&mut bytes);
                fs::write(file, bytes).unwrap();
            }
            served.start().await;
            assert_same(&served.observe().await, &healthy, &format!("damage {number} to {store}"));
            let notices = served.index().await.notices.join(" ");
            assert!(notices.contains(notice) && notices.contains("rebuilt"), "damage {number} to {store}: {notices}");
        }
    }
}

#[tokio::test]
async fn a_commit_that_was_cut_short_is_done_again_over_its_leftovers() {
    let mut served = Served::new(Sandbox::with_files(&[("Cart.java", &class_with("Cart", "total"))]), &[]).await;
    Project::new(&served.sandbox.repo, 1, 10);
    served.index().await;
    served.sandbox.stop().await;
    let stored = files_under(&served.sandbox.home.root().join("index/v4/repositories"));
    let before: Vec<_> = stored.into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();

    fs::remove_file(served.sandbox.repo.join("Cart.java")).unwrap();
    served.start().await;
    let expected = served.observe().await;
    served.sandbox.stop().await;
    // The commit's own files stay, as if the daemon had died before it could record them.
    before.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
    served.start().await;
    assert_same(&served.observe().await, &expected, "after the commit is done again");
    assert_eq!(served.index().await.notices, [""; 0]);
}

impl Served {
    /// Starts the daemon in namespaces of its own, so that the script's mounts and limits touch nothing else.
    async fn confined(script: &str) -> Self {
        let mut sandbox = Sandbox::empty();
        Project::new(&sandbox.repo, 1, 40);
        fs::create_dir_all(sandbox.home.root().join("index")).unwrap();
        let mut command = sandbox.command("unshare");
        command.args(["-Urm", "sh", "-c", &format!("{script} && exec \"$0\""), env!("CARGO_BIN_EXE_autofl-daemon")]);
        Self { client: sandbox.serve_with(&mut command).await, sandbox }
    }

    async fn pid(&mut self) -> u32 {
        self.client.get_status(v1::GetStatusRequest {}).await.unwrap().into_inner().pid
    }

    async fn assert_disk_error(&mut self, cause: &str) {
        let error = self.try_index().await.unwrap_err();
        assert_eq!(error.code(), tonic::Code::FailedPrecondition, "{error}");
        assert!(error.message().contains(cause) && error.message().contains("AUTOFL_HOME"), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn a_read_only_disk_gives_a_clear_error() {
    let mut served = Served::confined(r#"mount -t tmpfs -o ro none "$AUTOFL_HOME/index""#).await;
    served.assert_disk_error("Read-only file system").await;
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn a_full_disk_gives_a_clear_error_and_no_stale_answer_until_there_is_room() {
    let mut served = Served::confined(r#"mount -t tmpfs -o size=8m none "$AUTOFL_HOME/index""#).await;
    let filler = format!("/proc/{}/root{}/index/filler", served.pid().await, served.sandbox.home.root().display());
    for method in ["atFirst", "later"] {
        fs::write(&filler, vec![1; 9 << 20]).unwrap_err();
        served.sandbox.write("Cart.java", class_with("Cart", method));
        served.assert_disk_error("No space left").await;
        served.client.resolve(v1::ResolveRequest { scope: served.scope(), name: method.into() }).await.unwrap_err();
        fs::remove_file(&filler).unwrap();
        assert_eq!(served.places(method).await, ["Cart.java:2-2"]);
    }
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn with_no_watches_left_it_polls_and_says_so() {
    for limit in ["echo 3 > /proc/sys/user/max_inotify_watches", "echo 0 > /proc/sys/user/max_inotify_instances"] {
        let mut served = Served::confined(limit).await;
        let status = served.index().await;
        assert!(status.polling && status.notices[0].contains("polling"), "{status:?}");
        served.sandbox.write("src/price/stock/Cart.java", class_with("Cart", "total"));
        assert_eq!(served.places("total").await, ["src/price/stock/Cart.java:2-2"]);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_overflow_of_events_causes_a_rescan_and_a_notice() {
    let mut served = Served::new(Sandbox::with_files(&[("src/Cart.java", &class_with("Cart", "before"))]), &[]).await;
    served.index().await;
    let queue = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    let daemon = Pid::from_raw(served.pid().await as i32).unwrap();

    kill_process(daemon, Signal::STOP).unwrap();
    // Two files take turns, because the kernel merges an event with the one before it.
    let noise = ["a.log", "b.log"].map(|name| fs::File::create(served.sandbox.repo.join(name)).unwrap());
    for mut file in noise.iter().cycle().take(2 * queue.trim().parse::<usize>().unwrap()) {
        std::io::Write::write_all(&mut file, b".").unwrap();
    }
    served.sandbox.write("src/Cart.java", class_with("Cart", "unheard"));
    kill_process(daemon, Signal::CONT).unwrap();

    assert_eq!(served.places("unheard").await, ["src/Cart.java:2-2"]);
    assert!(served.index().await.notices[0].contains("scanned again"));
}

#[tokio::test]
async fn an_unused_repository_leaves_memory_and_then_the_disk() {
    let sandbox = Sandbox::with_files(&[("Cart.java", &class_with("Cart", "total"))]);
    let mut served = Served::new(sandbox, &["--keep-in-memory", "200ms", "--keep-on-disk", "400ms"]).await;
    served.index().await;
    let repositories = served.sandbox.home.root().join("index/v4/repositories");
    let leaves = async {
        while fs::read_dir(&repositories).unwrap().next().is_some() {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(60), leaves).await.unwrap();
    assert!(served.client.get_status(v1::GetStatusRequest {}).await.unwrap().into_inner().repositories.is_empty());
    // The call that loads it again must also give the count, since it may leave again before the next.
    assert_eq!(served.index().await.parsed_files, 1, "its parsed files left the disk too");
    assert_eq!(served.places("total").await, ["Cart.java:2-2"]);
}

#[tokio::test]
async fn the_index_of_an_earlier_format_is_removed_and_a_later_ones_is_kept() {
    let sandbox = Sandbox::with_files(&[("Cart.java", &class_with("Cart", "total"))]);
    let [earlier, later] = ["index/v1", "index/v999"].map(|folder| sandbox.home.root().join(folder));
    for folder in [&earlier, &later] {
        fs::create_dir_all(folder.join("records")).unwrap();
    }
    let mut served = Served::new(sandbox, &["--session-timeout", "100ms"]).await;
    assert_eq!(served.places("total").await, ["Cart.java:2-2"]);
    eventually("the earlier index is gone", async || (!earlier.exists()).then_some(())).await;
    assert!(later.exists());
}

#[tokio::test]
async fn a_cache_that_is_deleted_under_a_running_daemon_is_rebuilt() {
    let mut served = Served::new(Sandbox::with_files(&[("Cart.java", &class_with("Cart", "total"))]), &[]).await;
    served.index().await;
    fs::rename(served.sandbox.home.root().join("index"), served.sandbox.root.join("gone")).unwrap();
    served.sandbox.write("Tax.java", class_with("Tax", "total"));
    assert_eq!(served.places("total").await, ["Cart.java:2-2", "Tax.java:2-2"]);
    assert!(served.index().await.notices[0].contains("rebuilt"));
}
