//! Where a build put its classes and resources, and how it compiled them, as learnt from one run.

use std::path::{Path, PathBuf};

use autofl::folders::is_build_output;

use crate::test_runner::recording::Jvm;
use crate::test_runner::sources::source_set;

/// What a module's jar is made from.
const UNPACKED: [&str; 5] = [
    "target/classes",
    "build/classes/java/main",
    "build/classes/kotlin/main",
    "build/classes/groovy/main",
    "build/resources/main",
];
const PATH_OPTIONS: [&str; 4] = ["-classpath", "-cp", "--class-path", "--module-path"];
/// Those with a value that a trial sets itself, or that only a named module takes.
const DROPPED_PAIRS: [&str; 8] =
    ["-d", "-s", "-h", "-sourcepath", "--source-path", "--patch-module", "--add-reads", "--module-version"];

pub struct Compilation {
    pub output: PathBuf,
    /// Without the files and the output folders.
    pub options: Vec<String>,
}

pub struct Classes {
    root: PathBuf,
    /// The test's class path, with the project's jars unpacked.
    pub class_path: Vec<PathBuf>,
    /// A module comes after those that it needs.
    pub compilations: Vec<Compilation>,
}

impl Classes {
    /// `runs` holds the options of each run of javac that was seen.
    pub fn new(root: &Path, jvm: &Jvm, runs: &[Vec<String>]) -> Self {
        let mut classes = Self { root: root.into(), class_path: Vec::new(), compilations: Vec::new() };
        classes.class_path = classes.unpacked(jvm.class_path.iter().map(|entry| jvm.folder.join(entry)));
        for compilation in Vec::from_iter(runs.iter().filter_map(|options| classes.compilation(options))) {
            if classes.compilations.iter().all(|known| known.output != compilation.output) {
                classes.compilations.push(compilation);
            }
        }
        // A javac that runs in a process of its own, or that of Java 8, is not seen.
        if classes.compilations.is_empty() {
            let path = joined(&classes.class_path);
            let options = ["-g", "-parameters", "-implicit:none", "-nowarn", "-cp", &path].map(String::from);
            let folders = classes.own().rev().filter(|entry| entry.is_dir());
            classes.compilations =
                folders.map(|output| Compilation { output: output.clone(), options: options.to_vec() }).collect();
        }
        classes
    }

    /// The project's part of the class path.
    pub fn own(&self) -> impl DoubleEndedIterator<Item = &PathBuf> {
        self.class_path.iter().filter(|entry| entry.starts_with(&self.root) && self.module_of(entry).is_some())
    }

    pub fn libraries(&self) -> Vec<PathBuf> {
        self.class_path.iter().filter(|entry| !self.own().any(|own| own == *entry)).cloned().collect()
    }

    /// The place of the compilation that holds a source file, by one of its classes if it has any today.
    pub fn compilation_of(&self, path: &str, class: Option<&str>) -> Option<usize> {
        let class_file = class.map(|class| class.replace('.', "/") + ".class");
        self.compilations.iter().position(|Compilation { output, .. }| match &class_file {
            Some(file) => {
                self.module_of(output).is_some_and(|it| Path::new(path).starts_with(it)) && output.join(file).is_file()
            }
            None => self.is_output_for(output, path),
        })
    }

    /// Where the build copies a resource to, if that is on the class path.
    pub fn copy_of(&self, resource: &str) -> Option<PathBuf> {
        let name = resource.split_once("/resources/")?.1;
        let folders = self.own().filter(|folder| self.is_output_for(folder, resource));
        let folder =
            folders.max_by_key(|folder| (folder.join(name).exists(), folder.iter().any(|it| it == "resources")))?;
        Some(folder.join(name))
    }

    /// Whether the test's class path has anything of the module that a file of some source set belongs to.
    pub fn needs_module_of(&self, path: &str) -> bool {
        self.own()
            .filter_map(|entry| self.module_of(entry))
            .any(|module| Path::new(path).starts_with(module.join("src")))
    }

    fn is_output_for(&self, folder: &Path, path: &str) -> bool {
        let is_of_set = |set: &str| match folder.file_name().and_then(|name| name.to_str()) {
            Some("classes") => set == "main",
            Some("test-classes") => set != "main",
            name => name == Some(set),
        };
        self.module_of(folder).is_some_and(|it| Path::new(path).starts_with(it.join("src")))
            && source_set(path).is_some_and(is_of_set)
    }

    /// Relative to the repository.
    fn module_of<'a>(&self, output: &'a Path) -> Option<&'a Path> {
        let relative = output.strip_prefix(&self.root).ok().filter(|it| is_build_output(it))?;
        relative.ancestors().find(|folder| !is_build_output(folder))
    }

    fn unpacked(&self, entries: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
        let unpack = |entry: PathBuf| {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            let is_main_jar = name.ends_with(".jar")
                && !["-tests.jar", "-test-fixtures.jar", "surefire"].iter().any(|it| name.contains(it));
            let module = self.module_of(&entry).filter(|_| {
                is_main_jar && entry.ancestors().nth(1).is_some_and(|it| it.ends_with("target") || it.ends_with("libs"))
            });
            let folders =
                module.into_iter().flat_map(|module| UNPACKED.map(|folder| self.root.join(module).join(folder)));
            Some(Vec::from_iter(folders.filter(|folder| folder.is_dir())))
                .filter(|it| !it.is_empty())
                .unwrap_or(vec![entry])
        };
        entries.flat_map(unpack).filter(|entry| entry.exists()).collect()
    }

    fn compilation(&self, given: &[String]) -> Option<Compilation> {
        let output = PathBuf::from(given.iter().skip_while(|option| *option != "-d").nth(1)?);
        self.module_of(&output)?;
        let (mut options, mut class_path, mut given) = (Vec::new(), vec![output.clone()], given.iter());
        while let Some(option) = given.next() {
            match option.as_str() {
                name if PATH_OPTIONS.contains(&name) => {
                    class_path.extend(std::env::split_paths(given.next()?).filter(|it| it.is_absolute()))
                }
                name if DROPPED_PAIRS.contains(&name) => drop(given.next()),
                other if other == "-Werror" || other.starts_with("-Xplugin") || other.ends_with(".java") => {}
                _ => options.push(option.clone()),
            }
        }
        let class_path = joined(&self.unpacked(class_path.into_iter()));
        options.extend(["-implicit:none", "-nowarn", "-sourcepath", "", "-cp", &class_path].map(String::from));
        Some(Compilation { output, options })
    }
}

pub fn joined<'a>(entries: impl IntoIterator<Item = &'a PathBuf>) -> String {
    Vec::from_iter(entries.into_iter().map(|entry| entry.to_string_lossy())).join(":")
}
