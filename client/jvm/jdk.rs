//! The user's JDK, which compiles the agent.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const REMEDY: &str = "install a JDK of version 8 or later, and set JAVA_HOME to it or put its javac on PATH";

pub struct Jdk {
    bin: PathBuf,
    /// Such as 17.0.2, or 1.8.0_412.
    version: String,
}

impl Jdk {
    /// The one in `JAVA_HOME`, as build tools choose, or else the one on `PATH`.
    pub fn find() -> Result<Self> {
        let in_java_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
        let javac = in_java_home.filter(|javac| javac.is_file()).or_else(|| which::which("javac").ok());
        let javac = javac.with_context(|| format!("there is no javac to build the coverage agent with; {REMEDY}"))?;
        let said = output_of(Command::new(&javac).arg("-version")).context(REMEDY)?;
        let version = said.lines().find_map(|line| line.strip_prefix("javac ")).unwrap_or_default().trim().to_owned();
        Ok(Self { bin: javac.parent().unwrap_or(&javac).to_owned(), version })
    }

    /// The javac options that give class files for Java 8.
    pub(super) fn java_8_options(&self) -> &'static [&'static str] {
        if self.version.starts_with("1.") { &[] } else { &["--release", "8"] }
    }

    pub fn unpack(&self, jar: &Path, folder: &Path) -> Result<()> {
        self.run("jar", folder, [OsStr::new("-J-XX:TieredStopAtLevel=1"), "xf".as_ref(), jar.as_ref()])
    }

    /// Runs one of the JDK's tools to its end.
    pub(super) fn run(&self, tool: &str, folder: &Path, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<()> {
        output_of(Command::new(self.bin.join(tool)).current_dir(folder).args(args)).map(drop)
    }
}

impl fmt::Display for Jdk {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "javac {} in {}", self.version, self.bin.display())
    }
}

/// Both streams, because javac 8 prints its version to stderr.
fn output_of(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot start {program}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{program} failed: {}", text.trim());
    Ok(text)
}
