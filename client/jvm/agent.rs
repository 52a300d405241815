//! Building the Java agent from the source that is compiled into the client.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::jdk::Jdk;
use crate::terminal;

/// The manifest's `Boot-Class-Path` has this name too.
const JAR: &str = "autofl-agent.jar";
/// It lies beside the agent's, and apart from it because the boot class path cannot see the compiler.
pub const WORKER_JAR: &str = "autofl-worker.jar";
/// A JVM that starts with this file in its folder takes conditions.
pub const CONDITIONS: &str = "conditions";
const MANIFEST: &str = "MANIFEST.MF";
/// Tests that overlap in one JVM would share their coverage.
const ONE_TEST_AT_A_TIME: &str = "-Djunit.jupiter.execution.parallel.enabled=false";

macro_rules! java_files {
    ($($name:literal),* $(,)?) => {
        [$((concat!($name, ".java"), include_str!(concat!("../../agent/src/autofl/", $name, ".java")))),*]
    };
}

const MANIFEST_TEXT: &str = include_str!("../../agent/MANIFEST.MF");
const SOURCES: &[(&str, &str)] = &java_files![
    "agent/Agent",
    "agent/Instrumenter",
    "agent/Sources",
    "agent/bytecode/Attribute",
    "agent/bytecode/ClassFile",
    "agent/bytecode/Code",
    "agent/bytecode/ConstantPool",
    "agent/bytecode/Instruction",
    "agent/bytecode/Instructions",
    "agent/bytecode/Layout",
    "agent/bytecode/LineMap",
    "agent/bytecode/Method",
    "agent/bytecode/Snippet",
    "agent/bytecode/StackMap",
    "agent/bytecode/Variable",
    "agent/conditions/Clock",
    "agent/conditions/Condition",
    "agent/conditions/Conditions",
    "agent/conditions/Delays",
    "agent/conditions/FileState",
    "agent/conditions/Memento",
    "agent/conditions/Order",
    "agent/conditions/Patch",
    "agent/conditions/Points",
    "agent/conditions/Reads",
    "agent/conditions/Seeds",
    "agent/conditions/Site",
    "agent/conditions/State",
    "agent/frameworks/Api",
    "agent/frameworks/Hook",
    "agent/frameworks/JUnit3",
    "agent/frameworks/JUnit4",
    "agent/frameworks/JUnitPlatform",
    "agent/frameworks/TestNg",
    "agent/recording/Json",
    "agent/recording/Jvm",
    "agent/recording/LineMaps",
    "agent/recording/Outcome",
    "agent/recording/Output",
    "agent/recording/Probes",
    "agent/recording/Recorder",
    "agent/recording/TestId",
    "agent/values/Rendering",
    "agent/values/Taps",
    "agent/values/Values",
    "worker/Compiler",
    "worker/Launchers",
    "worker/LibraryCaches",
    "worker/Trial",
    "worker/Worker",
];

/// The agent's jar, built now if the cache lacks this version of it.
pub fn jar() -> Result<PathBuf> {
    let folder = autofl::home::Home::from_env()?.root().join("agent").join(fingerprint());
    let jar = folder.join(JAR);
    if !jar.is_file() {
        let jdk = Jdk::find()?;
        terminal::note(&format!("Building the coverage agent with {jdk}"));
        build(&jdk, &folder).with_context(|| format!("cannot build the coverage agent in {}", folder.display()))?;
    }
    Ok(jar)
}

/// What a test JVM needs to record into a run's folder.
pub fn jvm_options(jar: &Path, folder: &Path) -> [String; 2] {
    [format!("-javaagent:{}={}", jar.display(), folder.display()), ONE_TEST_AT_A_TIME.into()]
}

/// Writes what the agent reads in a run's folder: the source files, and any conditions.
pub fn brief<'a>(
    folder: &Path,
    repo: &Path,
    sources: impl Iterator<Item = &'a str>,
    conditions: Option<&str>,
) -> Result<()> {
    let paths = sources.filter(|path| !path.contains('\n'));
    fs::write(folder.join("sources.txt"), paths.fold(repo.display().to_string(), |all, path| all + "\n" + path))?;
    Ok(conditions.map_or(Ok(()), |text| fs::write(folder.join(CONDITIONS), text))?)
}

/// As the end of `JAVA_TOOL_OPTIONS`.
pub fn quoted(options: &[String]) -> String {
    options.iter().map(|option| format!(" \"{option}\"")).collect()
}

/// The jar is renamed into place, so a client that runs at the same time never sees half of one.
fn build(jdk: &Jdk, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let scratch = tempfile::tempdir_in(folder)?;
    let scratch = scratch.path();
    for (name, text) in SOURCES.iter().chain(&[(MANIFEST, MANIFEST_TEXT)]) {
        let path = scratch.join(name);
        fs::create_dir_all(path.parent().unwrap_or(scratch))?;
        fs::write(path, text)?;
    }
    fs::create_dir(scratch.join("classes"))?;
    let options = jdk.java_8_options().iter().chain(&[
        "-encoding",
        "UTF-8",
        "-nowarn",
        "-proc:none",
        "-cp",
        "classes",
        "-d",
        "classes",
    ]);
    jdk.run("javac", scratch, options.chain(SOURCES.iter().map(|(name, _)| name)))?;
    jdk.run("jar", scratch, ["cfm", JAR, MANIFEST, "-C", "classes", "autofl/agent"])?;
    jdk.run("jar", scratch, ["cf", WORKER_JAR, "-C", "classes", "autofl/worker"])?;
    fs::rename(scratch.join(WORKER_JAR), folder.join(WORKER_JAR))?;
    Ok(fs::rename(scratch.join(JAR), folder.join(JAR))?)
}

fn fingerprint() -> String {
    let mut hash = Xxh3::new();
    for text in SOURCES.iter().map(|(_, text)| text).chain([&MANIFEST_TEXT]) {
        hash.update(text.as_bytes());
    }
    format!("{:016x}", hash.digest())
}
