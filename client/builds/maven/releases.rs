//! Other releases of a library. Maven fetches them with the user's settings, into a local repository of AutoFL's own.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use autofl::home::Home;
use autofl::text::pattern;

use super::local_repository::PROPERTY;
use crate::builds::launch::Launch;
use crate::builds::report::{name_of, text_of};
use crate::builds::tool::Wanted;
use crate::jvm::QUICK_START;
use crate::proof::Library;

const PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1";

/// By its place in a local repository, and the group in the pom beside it.
pub fn library_at(jar: &Path) -> Option<Library> {
    let (folder, above) = (jar.parent()?, jar.ancestors().nth(3)?);
    let (version, artifact) = (name_of(folder), name_of(folder.parent()?));
    let texts = autofl::pom::texts(&text_of(folder.join(format!("{artifact}-{version}.pom"))));
    let group =
        texts.into_iter().find(|it| it.path.ends_with("groupId") && above.ends_with(it.value.replace('.', "/")))?;
    Some(Library {
        name: format!("{}:{artifact}", group.value),
        version: version.into(),
        jar: jar.display().to_string(),
    })
}

pub async fn fetch(launch: &Launch<'_>, name: &str, wanted: Wanted<'_>) -> Result<Vec<String>> {
    let store = Home::from_env()?.root().join("releases");
    let (group, artifact) = name.split_once(':').unwrap_or_default();
    let folder = store.join(group.replace('.', "/")).join(artifact);
    let get = |tail: &str| {
        vec![
            "--non-recursive".into(),
            format!("{PLUGIN}:get"),
            "-Dtransitive=false".into(),
            format!("-Dartifact={name}:{tail}"),
        ]
    };
    match wanted {
        Wanted::Versions => {
            let asked = run(launch, &store, get("RELEASE:pom")).await;
            let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let lists =
                files.filter(|file| name_of(file).starts_with("maven-metadata") && name_of(file).ends_with(".xml"));
            let texts = lists.flat_map(|file| autofl::pom::texts(&text_of(file)));
            let versions = Vec::from_iter(texts.filter(|it| it.path.ends_with("versions/version")).map(|it| it.value));
            if versions.is_empty() { asked.map(|_| versions) } else { Ok(versions) }
        }
        Wanted::Jar { version, sources } => {
            let jar: PathBuf =
                folder.join(format!("{version}/{artifact}-{version}{}.jar", if sources { "-sources" } else { "" }));
            if !jar.is_file() {
                run(launch, &store, get(&format!("{version}:jar{}", if sources { ":sources" } else { "" }))).await?;
            }
            Ok(vec![jar.display().to_string()])
        }
        Wanted::Paths { module } => {
            let module = Path::new(".").join(module.strip_prefix(&launch.project.root)?).display().to_string();
            let tree = [
                "--projects",
                &module,
                "--also-make",
                &format!("{PLUGIN}:tree"),
                "-Dverbose",
                &format!("-Dincludes={name}"),
            ];
            Ok(paths_in(&run(launch, &store, tree.map(String::from).into()).await?, name))
        }
    }
}

async fn run(launch: &Launch<'_>, store: &Path, arguments: Vec<String>) -> Result<String> {
    let mut command = launch.project.command();
    command.env("MAVEN_OPTS", format!("{QUICK_START} {}", std::env::var("MAVEN_OPTS").unwrap_or_default()));
    let options =
        launch.settings.build_args.iter().filter(|it| !["package", "verify", "install"].contains(&it.as_str()));
    command.arg("--batch-mode").args(options).arg(format!("{PROPERTY}{}", store.display())).args(arguments);
    let (ending, log) = (launch.execute(command, None).await?, launch.log.borrow().text());
    if !ending.is_success() {
        bail!("{}", log.lines().find_map(|line| line.strip_prefix("[ERROR] ")).unwrap_or("Maven failed"));
    }
    Ok(log)
}

/// A sentence for each way to the library, in the last tree of the log.
fn paths_in(log: &str, name: &str) -> Vec<String> {
    let node = pattern(r"^\[INFO\] ([| +\\-]*)\(?([\w.\-]+:[\w.\-]+):[\w\-]+:(?:[a-z][\w\-]*:)?([\w.\-]+)(.*)");
    let (mut way, mut sentences) = (Vec::<String>::new(), Vec::new());
    for (_, [indent, library, version, remark]) in log.lines().filter_map(|line| Some(node.captures(line)?.extract())) {
        way.truncate(indent.len() / 3);
        if way.is_empty() {
            sentences.clear();
        } else if library == name {
            let asked = remark.split("managed from ").nth(1).and_then(|rest| rest.split([';', ')', ' ']).next());
            let outcome = match asked {
                Some(_) => format!("and dependency management makes that {version}"),
                None if remark.contains("omitted for conflict") => "which loses".into(),
                None => "which wins".into(),
            };
            sentences.push(format!("{} asks for {}, {outcome}", way.join(" → "), asked.unwrap_or(version)));
        }
        way.push(if way.is_empty() { library.into() } else { format!("{library} {version}") });
    }
    sentences
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tree_says_who_asks_for_which_version_and_who_wins() {
        let log = "[INFO] com.example:app:jar:1.0\n\
            [INFO] +- org.apache.commons:commons-lang3:jar:3.5:compile\n\
            [INFO] \\- org.apache.commons:commons-text:jar:1.12.0:compile\n\
            [INFO]    \\- (org.apache.commons:commons-lang3:jar:3.14.0:compile - omitted for conflict with 3.5)\n";
        assert_eq!(
            super::paths_in(log, "org.apache.commons:commons-lang3"),
            [
                "com.example:app asks for 3.5, which wins",
                "com.example:app → org.apache.commons:commons-text 1.12.0 asks for 3.14.0, which loses"
            ]
        );
    }
}
