//! The commit that the work tree is compared with.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::git::Git;

/// What CI systems call the branch or commit that a pull request goes into.
const PULL_REQUEST_BASES: [&str; 7] = [
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CHANGE_TARGET",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
];
/// What they call the commit that a branch had before a push, or at its last green build.
const PREVIOUS_COMMITS: [&str; 2] = ["CI_COMMIT_BEFORE_SHA", "GIT_PREVIOUS_SUCCESSFUL_COMMIT"];
const DEFAULT_BRANCHES: [&str; 7] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop"];
const SHALLOW: &str = "this clone is shallow; run `git fetch --unshallow`, or check out with fetch-depth: 0";

#[derive(Clone)]
pub struct Base {
    pub commit: String,
    /// What a person calls it.
    pub name: String,
    /// Whether commits lead from it to HEAD.
    pub is_ancestor: bool,
}

pub enum Choice {
    Base(Base, Git),
    /// With the reason.
    None(String),
}

/// `since` is what `--since` was given. Only then is a missing base an error.
pub fn choose(repo: &Path, since: Option<&str>, warnings: &mut Vec<String>) -> Result<Choice> {
    if since == Some("none") {
        return Ok(Choice::None("--since none was given".into()));
    }
    match (Checkout::of(repo), since) {
        (Ok(checkout), Some(revision)) => Ok(Choice::Base(checkout.given(revision, warnings)?, checkout.git)),
        (Ok(checkout), None) => Ok(Choice::Base(checkout.guessed(warnings), checkout.git)),
        (Err(reason), Some(revision)) => bail!("--since {revision} cannot be used: {reason}"),
        (Err(reason), None) => Ok(Choice::None(reason.to_string())),
    }
}

struct Checkout {
    git: Git,
    head: String,
    is_shallow: bool,
}

impl Checkout {
    fn of(repo: &Path) -> Result<Self> {
        let git = Git::around(repo).map_err(|cause| match cause.to_string() {
            text if text.contains("not a git repository") => anyhow!("this folder is not in a Git repository"),
            text => anyhow!("{}", text.lines().next().unwrap_or_default()),
        })?;
        let said = git.text(&["rev-parse", "--is-shallow-repository", "--revs-only", "HEAD", "HEAD:./"])?;
        match said.lines().collect::<Vec<_>>()[..] {
            [shallow, head, _] => Ok(Self { git, head: head.into(), is_shallow: shallow == "true" }),
            _ => bail!("Git has no commit of this folder yet"),
        }
    }

    fn given(&self, since: &str, warnings: &mut Vec<String>) -> Result<Base> {
        let endings = ["...HEAD", "...", "..HEAD", ".."];
        let name = endings.iter().find_map(|ending| since.strip_suffix(ending)).unwrap_or(since);
        let Some(commit) = self.git.commit(name) else {
            let remedy = if self.is_shallow { SHALLOW } else { "check the name, or fetch it" };
            bail!("--since {name} is no commit here: {remedy}");
        };
        Ok(self.fork_from(name, &commit).unwrap_or_else(|| {
            let reason = if self.is_shallow { SHALLOW } else { "their histories are unrelated" };
            warnings.push(format!("{name} has no merge base with HEAD, so its own changes count too: {reason}"));
            Base { commit, name: name.into(), is_ancestor: false }
        }))
    }

    /// Where this branch left the one that it is meant for. Failing that, HEAD.
    fn guessed(&self, warnings: &mut Vec<String>) -> Base {
        let of_ci = first_variable(&PULL_REQUEST_BASES);
        let of_ci = of_ci.as_deref().map(|name| name.trim_start_matches("refs/heads/"));
        let found = match of_ci {
            Some(name) => {
                [format!("origin/{name}"), name.into()].into_iter().find_map(|it| Some((self.git.commit(&it)?, it)))
            }
            None => self.default_branch(),
        };
        let base = found.as_ref().and_then(|(commit, name)| self.fork_from(name, commit));
        let base = match base {
            None if of_ci.is_some() => self.target_of_merge(),
            base if base.as_ref().is_none_or(|base| base.commit == self.head) => self.before_the_push().or(base),
            base => base,
        };
        if base.is_none() && (self.is_shallow || of_ci.is_some()) {
            let name = of_ci.or(found.as_ref().map(|(_, name)| name.as_str())).unwrap_or("the default branch");
            let reason = if self.is_shallow { SHALLOW } else { "fetch it, or pass --since" };
            warnings.push(format!("the merge base with {name} is not here, so only uncommitted work counts: {reason}"));
        }
        base.unwrap_or_else(|| Base { commit: self.head.clone(), name: "HEAD".into(), is_ancestor: true })
    }

    /// CI checks out a pull request as a merge into its target, so a clone of depth 2 holds the whole change.
    fn target_of_merge(&self) -> Option<Base> {
        let is_detached = self.git.text(&["symbolic-ref", "--quiet", "HEAD"]).is_err();
        let commit = self.git.commit("HEAD^2").filter(|_| is_detached).and_then(|_| self.git.commit("HEAD^1"))?;
        // A commit at a shallow clone's edge would seem to have added every file.
        Some(Base { commit, name: "the target of the pull request".into(), is_ancestor: !self.is_shallow })
    }

    /// It may be gone, after a forced push, and it is all zeros for a new branch.
    fn before_the_push(&self) -> Option<Base> {
        let of_event = || {
            let event = std::fs::read(std::env::var_os("GITHUB_EVENT_PATH")?).ok()?;
            Some(serde_json::from_slice::<serde_json::Value>(&event).ok()?["before"].as_str()?.to_owned())
        };
        let commit = self.git.commit(&of_event().or_else(|| first_variable(&PREVIOUS_COMMITS))?)?;
        self.fork_from("the commit before", &commit).filter(|base| base.commit != self.head)
    }

    /// Its commit and its name.
    fn default_branch(&self) -> Option<(String, String)> {
        let full = |name: &str| format!("refs/{}/{name}", if name.contains('/') { "remotes" } else { "heads" });
        let refs = DEFAULT_BRANCHES.map(full);
        let mut arguments = vec!["for-each-ref", "--format=%(refname) %(objectname) %(symref:short)"];
        arguments.extend(refs.iter().map(String::as_str));
        let listing = self.git.text(&arguments).ok()?;
        DEFAULT_BRANCHES.iter().zip(&refs).find_map(|(name, full)| {
            let rest = listing.lines().find_map(|line| line.strip_prefix(full)?.strip_prefix(' '))?;
            let (commit, target) = rest.split_once(' ')?;
            Some((commit.into(), if target.is_empty() { name } else { target }.into()))
        })
    }

    fn fork_from(&self, name: &str, commit: &str) -> Option<Base> {
        let fork =
            if commit == self.head { commit.into() } else { self.git.text(&["merge-base", commit, "HEAD"]).ok()? };
        let name = if fork == commit { name.into() } else { format!("the merge base with {name}") };
        Some(Base { commit: fork, name, is_ancestor: true })
    }
}

fn first_variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}
