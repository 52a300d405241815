//! A stand-in for Maven's local repository, for a trial that has to download or install something.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Result;
use autofl::text::pattern;

use crate::builds::launch::Launch;

pub const PROPERTY: &str = "-Dmaven.repo.local=";

/// The options that select one. From 3.9 on, Maven can read through to the user's by itself.
pub fn stand_in(launch: &Launch) -> Result<Vec<String>> {
    let said = launch.project.command().args(["--batch-mode", "--version"]).stdin(Stdio::null()).output()?.stdout;
    if !pattern(r"Apache Maven (3\.(9|\d\d)|[4-9])\.").is_match(&String::from_utf8_lossy(&said)) {
        return Ok(vec![mirrored(launch)?]);
    }
    let (head, tail) =
        (launch.settings.scratch.join("maven"), users_own(&launch.project.root, &launch.settings.build_args));
    Ok(vec![format!("{PROPERTY}{}", head.display()), format!("-Dmaven.repo.local.tail={}", tail.display())])
}

/// The option for one that any version can use. It is made if need be.
pub fn mirrored(launch: &Launch) -> Result<String> {
    let folder = launch.settings.scratch.join("maven");
    if !folder.exists() {
        fs::create_dir(&folder)?;
        mirror(&users_own(&launch.project.root, &launch.settings.build_args), &folder)?;
    }
    Ok(format!("{PROPERTY}{}", folder.display()))
}

/// What Maven never rewrites is linked, and the rest copied.
fn mirror(own: &Path, folder: &Path) -> Result<()> {
    for entry in ignore::WalkBuilder::new(own).standard_filters(false).build().flatten() {
        let (file, copy) = (entry.path(), folder.join(entry.path().strip_prefix(own)?));
        let is_installed = || file.ancestors().nth(2).is_some_and(|it| it.join("maven-metadata-local.xml").exists());
        let is_artifact = file
            .extension()
            .is_some_and(|it| it != "xml" && it != "properties" && it != "repositories" && it != "lastUpdated");
        if file.is_dir() {
            fs::create_dir_all(copy)?;
        } else if is_artifact
            && !file.to_string_lossy().contains("SNAPSHOT")
            && !file.to_string_lossy().contains("maven-metadata")
            && !is_installed()
        {
            std::os::unix::fs::symlink(file, copy)?;
        } else {
            fs::copy(file, copy)?;
        }
    }
    Ok(())
}

fn users_own(build_root: &Path, build_args: &[String]) -> PathBuf {
    let home = dirs::home_dir().unwrap_or_default();
    let read = |file: PathBuf| autofl::text::decode(&fs::read(file).unwrap_or_default());
    let options =
        [read(build_root.join(".mvn/maven.config")), std::env::var("MAVEN_OPTS").unwrap_or_default()].join(" ");
    let given = build_args
        .iter()
        .map(String::as_str)
        .chain(options.split_whitespace())
        .find_map(|it| it.strip_prefix(PROPERTY));
    let settings = autofl::pom::texts(&read(home.join(".m2/settings.xml")));
    let set = settings.iter().find(|text| text.tag() == "localRepository").map(|text| text.value.as_str());
    let named = given.or(set).unwrap_or("${user.home}/.m2/repository");
    build_root.join(named.replace("${user.home}", &home.to_string_lossy()))
}
