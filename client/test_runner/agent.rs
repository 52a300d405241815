//! Building the Java agent from the source that is compiled into the client.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::jdk::Jdk;
use crate::terminal;

/// The manifest's `Boot-Class-Path` has this name too.
const JAR: &str = "autofl-agent.jar";
const MANIFEST: &str = "MANIFEST.MF";

macro_rules! java_files {
    ($($name:literal),* $(,)?) => {
        [$((concat!($name, ".java"), include_str!(concat!("../../agent/src/autofl/agent/", $name, ".java")))),*]
    };
}

const MANIFEST_TEXT: &str = include_str!("../../agent/MANIFEST.MF");
const SOURCES: &[(&str, &str)] = &java_files![
    "Agent",
    "Instrumenter",
    "Sources",
    "bytecode/Attribute",
    "bytecode/ClassFile",
    "bytecode/Code",
    "bytecode/ConstantPool",
    "bytecode/Instructions",
    "bytecode/Layout",
    "bytecode/Method",
    "bytecode/Snippet",
    "bytecode/StackMap",
    "frameworks/Api",
    "frameworks/Hook",
    "frameworks/JUnit3",
    "frameworks/JUnit4",
    "frameworks/JUnitPlatform",
    "frameworks/TestNg",
    "recording/Outcome",
    "recording/Output",
    "recording/Probes",
    "recording/Recorder",
    "recording/TestId",
];

/// The agent's jar, built now if the cache lacks this version of it.
pub fn jar(home: &Path) -> Result<PathBuf> {
    let folder = home.join("agent").join(fingerprint());
    let jar = folder.join(JAR);
    if !jar.is_file() {
        let jdk = Jdk::find()?;
        terminal::note(&format!("Building the coverage agent with {jdk}"));
        build(&jdk, &folder).with_context(|| format!("cannot build the coverage agent in {}", folder.display()))?;
    }
    Ok(jar)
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
    let options = jdk.java_8_options().iter().chain(&["-nowarn", "-proc:none", "-cp", "classes", "-d", "classes"]);
    jdk.run("javac", scratch, options.chain(SOURCES.iter().map(|(name, _)| name)))?;
    jdk.run("jar", scratch, ["cfm", JAR, MANIFEST, "-C", "classes", "."])?;
    Ok(fs::rename(scratch.join(JAR), folder.join(JAR))?)
}

fn fingerprint() -> String {
    let mut hash = Xxh3::new();
    for text in SOURCES.iter().map(|(_, text)| text).chain([&MANIFEST_TEXT]) {
        hash.update(text.as_bytes());
    }
    format!("{:016x}", hash.digest())
}
