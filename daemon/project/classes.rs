//! The class files that a build made of a source file.

use std::path::Path;

use super::read_bytes;

/// Below a module. Those that end in `/` hold a folder for each source set.
const OUTPUTS: [&str; 7] = [
    "target/classes",
    "target/test-classes",
    "build/classes/kotlin/",
    "build/classes/kotlin/jvm/",
    "build/tmp/kotlin-classes/",
    "out/production/",
    "out/test/",
];

/// The contents of each file of a class in the outputs of the source's module and of those around it, nearest first.
pub fn class_files(repo: &Path, source: &str, class: &str) -> impl Iterator<Item = Vec<u8>> {
    let name = class.replace('.', "/") + ".class";
    let outputs = Path::new(source).ancestors().skip(1).flat_map(|module| OUTPUTS.map(|output| (module, output)));
    let folders = outputs.flat_map(move |(module, output)| {
        let folder = module.join(output);
        if !output.ends_with('/') {
            return vec![folder];
        }
        let sets = repo.join(&folder).read_dir().into_iter().flatten().flatten();
        sets.map(|set| folder.join(set.file_name())).collect()
    });
    folders.filter_map(move |folder| read_bytes(repo, folder.join(&name).to_str()?))
}
