//! How kotlinc names what it compiles. Traces and answers give such names before their file is known.

use crate::languages::facts::capitalised;

/// In the name of a class that was copied out of an inline function, after those of the caller.
pub const COPIED: &str = "$$inlined$";
/// It ends the name of a method that only fills in default arguments and passes the call on.
pub const DEFAULTS: &str = "$default";
/// A `suspend` function's last parameter, once it is compiled.
pub const CONTINUATION: &str = "Continuation";
/// The field through which Java reaches an object.
pub const INSTANCE: &str = "INSTANCE";
/// Between a class that several files share and one file's part of it, as in `Prices__DiscountsKt`.
pub const PART: &str = "__";
/// Below it, folders may leave out the start of the package.
pub const MAIN_ROOT: &str = "/main/kotlin/";

/// The stem of the file behind `DiscountsKt`.
pub fn file_stem(class: &str) -> Option<&str> {
    class.strip_suffix("Kt")
}

/// The function behind `total$default` or `total$lambda$0`.
pub fn function_of(method: &str) -> Option<&str> {
    let (function, _) = [DEFAULTS, "$lambda"].iter().find_map(|suffix| method.split_once(suffix))?;
    Some(if function == "_init_" { "<init>" } else { function })
}

/// `discounts-2.kt` gives `Discounts_2Kt`.
pub fn file_class(stem: &str) -> String {
    let lead = if stem.starts_with(char::is_numeric) { "_" } else { "" };
    format!("{lead}{}Kt", capitalised(&stem.replace(|letter: char| !letter.is_alphanumeric(), "_")))
}

pub fn jvm_type(written: &str) -> &str {
    match written {
        "Int" => "int",
        "Long" => "long",
        "Short" => "short",
        "Byte" => "byte",
        "Char" => "char",
        "Float" => "float",
        "Double" => "double",
        "Boolean" => "boolean",
        "IntArray" => "int[]",
        "LongArray" => "long[]",
        "ByteArray" => "byte[]",
        "CharArray" => "char[]",
        "ShortArray" => "short[]",
        "BooleanArray" => "boolean[]",
        "FloatArray" => "float[]",
        "DoubleArray" => "double[]",
        "Any" => "Object",
        _ => written.strip_prefix("Mutable").filter(|rest| COLLECTIONS.contains(rest)).unwrap_or(written),
    }
}

const COLLECTIONS: [&str; 6] = ["List", "Set", "Map", "Collection", "Iterable", "Iterator"];

/// A lambda's class is named after the function around it, as in `Cart$total$1`. A method keeps its function's name
/// before a suffix: `$default`, `$lambda$0`, `$module`, or a hyphen and the hash of its value classes.
pub fn names_behind<'a>(class: &'a str, method: &'a str) -> Vec<&'a str> {
    // What follows `$$inlined` names the function that was inlined.
    let (class, method) = class.split_once("$$inlined").map_or((class, method), |(host, _)| (host, ""));
    let mut names = Vec::new();
    for part in class.split('$').skip(1).chain(method.split('$')) {
        // A name in backticks may have hyphens of its own.
        let unhashed = part.match_indices('-').map(|(hyphen, _)| &part[..hyphen]);
        names.extend(unhashed.chain([part]).map(|name| match name {
            "_init_" | "constructor" | "special" => "<init>",
            name => name.strip_suffix("_delegate").unwrap_or(name),
        }));
    }
    names.retain(|name| !name.is_empty());
    names
}
