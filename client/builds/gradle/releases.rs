//! Other releases of a library, which Gradle fetches from the build's own repositories.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::builds::launch::Launch;
use crate::builds::report::name_of;
use crate::builds::tool::Wanted;
use crate::proof::Library;

const ANSWER: &str = "autofl-answer ";

/// By its place in the cache of dependencies.
pub fn library_at(jar: &Path) -> Option<Library> {
    let [_, _, version, artifact, group, cache] = Vec::from_iter(jar.ancestors().take(6).map(name_of))[..] else {
        return None;
    };
    let jar = jar.display().to_string();
    cache.starts_with("files-").then(|| Library { name: format!("{group}:{artifact}"), version: version.into(), jar })
}

pub async fn fetch(launch: &Launch<'_>, name: &str, wanted: Wanted<'_>, options: &[&str]) -> Result<Vec<String>> {
    let plan = match wanted {
        Wanted::Versions => json!({"name": name}),
        Wanted::Jar { version, sources } => {
            json!({"jar": format!("{name}:{version}{}@jar", if sources { ":sources" } else { "" })})
        }
        Wanted::Paths { module } => json!({"name": name, "module": module}),
    };
    let script = launch.folder.join("releases.gradle");
    fs::write(launch.folder.join("plan.json"), plan.to_string())?;
    fs::write(&script, include_str!("releases.gradle"))?;
    let mut command = launch.project.command();
    command.args(options).args(&launch.settings.build_args).arg("--init-script").arg(script).arg(":autoflReleases");
    let (ending, log) = (launch.execute(command, None).await?, launch.log.borrow().text());
    ensure!(
        ending.is_success(),
        "{}",
        log.lines().rfind(|line| line.trim().starts_with("> Could")).unwrap_or("Gradle failed").trim()
    );
    Ok(log.lines().filter_map(|line| line.strip_prefix(ANSWER)).map(String::from).collect())
}
