//! What both programs must agree on about folders: which of their files are inputs, and which checkout they are in.

use std::path::Path;

/// Test reports, the logs that stand in where there are none, and Surefire's dumps.
pub const FAILURE_EXTENSIONS: &[&str] = &["xml", "txt", "log", "dump", "dumpstream"];
pub const COVERAGE_EXTENSIONS: &[&str] = &["xml", "csv", "txt", "jsonl", "info", "lcov", "dat", "exec"];

pub fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}

/// Whether a file is one that Surefire or the JVM leaves when a test JVM dies.
pub fn is_dump(file: &Path) -> bool {
    has_extension(file, &["dump", "dumpstream"])
        || file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"hs_err_pid"))
}

/// The nearest folder with a `.git`, from this one outwards.
pub fn checkout_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a path in a repository lies in a folder that builds write. A package may have such a name too.
pub fn is_build_output(path: &Path) -> bool {
    let mut above_sources = path.iter().take_while(|folder| *folder != "src");
    above_sources.any(|folder| ["target", "build", "out", ".gradle"].iter().any(|name| folder == *name))
}

/// Whether a file says how to build, by its path in the repository.
pub fn is_build_file(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "pom.xml",
        "build.xml",
        "gradle.properties",
        "gradle-wrapper.properties",
        "lombok.config",
        "BUILD",
        "WORKSPACE",
    ];
    const ENDINGS: &[&str] = &[".gradle", ".gradle.kts", ".versions.toml", ".lockfile", ".bazel", ".bzl", ".bazelrc"];
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_named_so = NAMES.contains(&name) || ENDINGS.iter().any(|ending| name.ends_with(ending));
    is_named_so && !path.contains("/resources/") || path.split('/').any(|folder| matches!(folder, ".mvn" | "buildSrc"))
}

/// Whether a path is the written one, which may lack its first folders.
pub fn is_meant(path: &str, written: &str) -> bool {
    path.strip_suffix(written).is_some_and(|folders| folders.is_empty() || folders.ends_with('/'))
}
