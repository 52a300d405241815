//! Checks the symbols of a whole corpus: the skeleton against a full parse, and both against javac.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::extract;
use super::lexer::tokenize;
use crate::languages::facts::{MemberKind, Symbols};

fn java_files(folder: &Path) -> Vec<PathBuf> {
    let paths = ignore::Walk::new(folder).flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "java")).collect()
}

/// What `ListSymbols.java` prints for each file.
fn read_by_javac(folder: &Path) -> BTreeMap<PathBuf, BTreeSet<String>> {
    let lister = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ListSymbols.java");
    let output = Command::new("java").arg(lister).arg(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (path, symbol) in String::from_utf8(output.stdout).unwrap().lines().filter_map(|line| line.split_once('\t')) {
        files.entry(path.into()).or_default().insert(symbol.into());
    }
    files
}

fn in_javac_terms(symbols: &Symbols) -> BTreeSet<String> {
    let imports = symbols.list(symbols.imports).chain(symbols.list(symbols.static_imports));
    let types =
        symbols.types.iter().map(|class| format!("type {} {}", symbols.name(class.name), class.extent.end_line));
    let members = symbols.members.iter().map(|member| {
        let (name, first, last) = (symbols.name(member.name), member.extent.start_line, member.extent.end_line);
        let (params, is_private) = (symbols.list(member.params).count(), member.modifiers.is_private);
        match member.kind {
            MemberKind::Field => format!("field {name} {first}"),
            _ => format!("code {name} {params} {is_private} {first}-{last}"),
        }
    });
    imports.map(|name| format!("import {name}")).chain(types).chain(members).collect()
}

/// Set `CORPUS` to a folder of sources that the JDK on the `PATH` can parse. The default is this project's own Java.
#[test]
fn the_skeleton_a_full_parse_and_javac_agree() {
    let corpus =
        std::env::var_os("CORPUS").map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("agent"), PathBuf::from);
    let (files, mut by_javac) = (java_files(&corpus), read_by_javac(&corpus));
    let (mut count, mut differences) = (0, Vec::new());
    for path in &files {
        let text = autofl::text::decode(&std::fs::read(path).unwrap());
        let tokens = tokenize(&text);
        let symbols = extract::symbols(&tokens).unwrap();
        if Some(&symbols) != extract::extract(&tokens, None).as_ref() {
            differences.push(format!("{}: the full parse differs", path.display()));
        }
        let (ours, theirs) = (in_javac_terms(&symbols), by_javac.remove(path).unwrap_or_default());
        differences.extend(ours.difference(&theirs).map(|symbol| format!("{}: only ours: {symbol}", path.display())));
        differences.extend(theirs.difference(&ours).map(|symbol| format!("{}: only javac: {symbol}", path.display())));
        count += symbols.types.len() + symbols.members.len();
    }
    println!("{} files, {count} types and members, {} differences", files.len(), differences.len());
    assert!(count > 0 && differences.is_empty(), "{:#?}", &differences[..differences.len().min(40)]);
}
