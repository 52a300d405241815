//! How Gradle words a task that failed.

use regex::Captures;

pub const FAILED: &str = r"^\* What went wrong:";
pub const END: &str = r"^\* (Try|Exception is|Get more help)|^BUILD FAILED|^={10}";
pub const OF_TESTS: &str = "There were failing tests|Gradle Test Executor|No tests found|Timeout has been exceeded";
/// A task with one of these in its name is never run: it would reach beyond this machine.
const OUTWARD: [&str; 8] = ["publish", "upload", "deploy", "release", "push", "jib", "install", "sonar"];

pub fn name(_: &Captures, message: &str) -> (String, Option<String>) {
    let task = message.lines().next().and_then(|line| line.split_once(" task '")?.1.split('\'').next());
    (task.unwrap_or_default().into(), task.map(String::from))
}

pub fn may_run(task: &str) -> bool {
    let name = task.rsplit(':').next().unwrap_or(task).to_lowercase();
    name.starts_with("compile") || !OUTWARD.iter().any(|word| name.contains(word))
}
