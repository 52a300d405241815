//! A random project that is edited at random, and what a daemon says of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{self, Scope, scope};
use tonic::transport::Channel;

const TOPICS: [&str; 8] = ["price", "stock", "route", "audit", "badge", "queue", "cache", "token"];

pub struct Project {
    root: PathBuf,
    random: fastrand::Rng,
    names_used: usize,
}

impl Project {
    pub fn new(root: &Path, seed: u64, files: usize) -> Self {
        let mut project = Self { root: root.into(), random: fastrand::Rng::with_seed(seed), names_used: 0 };
        (0..files).for_each(|_| project.create());
        project
    }

    /// Does one of the things that editors, refactorings and version control do.
    pub fn edit(&mut self) {
        let Some(file) = self.random.choice(self.files()) else { return self.create() };
        let folder = file.parent().unwrap();
        match self.random.u8(..20) {
            0..=4 => self.create(),
            5..=7 => fs::write(&file, self.source()).unwrap(),
            8..=9 => {
                let draft = file.with_extension("tmp");
                fs::write(&draft, self.source()).unwrap();
                fs::rename(draft, &file).unwrap();
            }
            10..=11 => self.rewrite_keeping_size_and_time(&file),
            12 => drop(fs::copy(&file, self.new_file()).unwrap()),
            13..=14 => fs::rename(&file, self.new_file()).unwrap(),
            15..=16 => fs::remove_file(&file).unwrap(),
            17 => fs::rename(folder, self.new_folder().with_file_name(self.new_name("moved"))).unwrap(),
            18 if self.random.bool() => fs::remove_dir_all(folder).unwrap(),
            18 => fs::write(&file, &self.source()[..40]).unwrap(),
            _ => {
                let ignored = self.new_folder().strip_prefix(&self.root).unwrap().display().to_string();
                fs::write(self.root.join(".gitignore"), format!("/{ignored}/\n")).unwrap();
            }
        }
    }

    fn create(&mut self) {
        fs::write(self.new_file(), self.source()).unwrap();
    }

    fn rewrite_keeping_size_and_time(&mut self, file: &Path) {
        let modified = fs::metadata(file).unwrap().modified().unwrap();
        let (old, new) = (self.topic(), self.topic());
        fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
        fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
    }

    fn files(&self) -> Vec<PathBuf> {
        let walk =
            ignore::WalkBuilder::new(self.root.join("src")).standard_filters(false).sort_by_file_name(Ord::cmp).build();
        walk.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
    }

    fn new_folder(&mut self) -> PathBuf {
        let folder = self.root.join("src").join(self.topic()).join(self.topic());
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    fn new_file(&mut self) -> PathBuf {
        self.new_folder().join(self.new_name("File") + ".java")
    }

    fn new_name(&mut self, stem: &str) -> String {
        self.names_used += 1;
        format!("{stem}{}", self.names_used)
    }

    fn topic(&mut self) -> &'static str {
        TOPICS[self.random.usize(..TOPICS.len())]
    }

    fn source(&mut self) -> String {
        let mut source = format!("package generated;\n\nclass {} {{\n", self.new_name("Type"));
        for _ in 0..self.random.usize(1..4) {
            let (topic, name) = (self.topic(), self.new_name("Of"));
            source += &format!(
                "{}    int {topic}{name}(int n) {{\n        return n;\n    }}\n",
                "\n".repeat(self.random.usize(..3))
            );
        }
        source + "}\n"
    }
}

/// The index's counts, all that a search finds, and what some of those names resolve to.
pub async fn observe(client: &mut AutoflServiceClient<Channel>, repo: &str) -> BTreeSet<String> {
    let status = client.index(v1::IndexRequest { repo: repo.into() }).await.unwrap().into_inner().status.unwrap();
    let counts = [status.files, status.classes, status.methods, status.skipped_count, status.files_with_syntax_errors];
    let mut seen = BTreeSet::from([format!("counts {counts:?}")]);
    let scope = Some(Scope { of: Some(scope::Of::Repo(repo.into())) });
    for topic in TOPICS {
        let page = Some(v1::Page { size: 1000, token: String::new() });
        let found = client.search(v1::SearchRequest { scope: scope.clone(), query: topic.into(), page }).await.unwrap();
        let methods: Vec<_> = found.into_inner().hits.into_iter().filter_map(|hit| hit.method).collect();
        seen.insert(format!("{} hits for {topic}", methods.len()));
        seen.extend(methods.iter().map(|method| format!("{topic}: {method:?}")));
        if let Some(signature) = methods.into_iter().map(|method| method.signature).max() {
            let request = v1::GetCodeSnippetRequest { scope: scope.clone(), signature, page: None };
            seen.insert(format!("{:?}", client.get_code_snippet(request).await.unwrap().into_inner()));
        }
    }
    seen
}

#[track_caller]
pub fn assert_same(kept: &BTreeSet<String>, fresh: &BTreeSet<String>, when: &str) {
    assert!(fresh.len() > 2 * TOPICS.len(), "{when}: too little is left to compare: {fresh:#?}");
    let (stale, missing): (Vec<_>, Vec<_>) = (kept.difference(fresh).collect(), fresh.difference(kept).collect());
    assert!(stale.is_empty() && missing.is_empty(), "{when}: stale {stale:#?}, missing {missing:#?}");
}
