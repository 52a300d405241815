//! Driving Gradle through an init script, which reads a plan from the run's folder.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::project::Project;
use super::selection::{Reporting, Selection};

pub fn command(
    project: &Project,
    selection: &Selection,
    reporting: Reporting,
    jvm_options: &[String],
    run_folder: &Path,
) -> Result<Command> {
    let plan = json!({
        "modules": selection.modules,
        "tasks": selection.tasks,
        "patterns": selection.patterns,
        "jvmOptions": jvm_options,
        "reports": reporting == Reporting::On,
    });
    fs::write(run_folder.join("plan.json"), plan.to_string())?;
    let script = run_folder.join("init.gradle");
    fs::write(&script, include_str!("init.gradle"))?;

    let mut command = project.command();
    // A shared Gradle daemon could not be ended on Ctrl-C without harm to the user's other builds.
    command.args(["--no-daemon", "--console=plain", "--continue", "--no-configure-on-demand"]);
    command.args(["-Dorg.gradle.isolated-projects=false", "-Dorg.gradle.unsafe.isolated-projects=false"]);
    command.args(["-Dorg.gradle.configuration-cache=false", "--init-script"]).arg(script).arg(":autoflTests");
    Ok(command)
}
