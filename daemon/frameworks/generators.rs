//! Lombok and MapStruct, which write code that the repository does not hold.

pub const LOMBOK_PACKAGE: &str = "lombok.";
/// These lead from a class to its builder and back, so a chain of calls stays with the class's fields.
pub const BUILDER_CALLS: [&str; 3] = ["builder", "toBuilder", "build"];
pub const MAPPER_ANNOTATION: &str = "Mapper";

/// Whether an accessor, or a builder's method, of this name is the field's.
pub fn is_accessor_of(method: &str, field: &str) -> bool {
    let named = ["get", "set", "is", "with"].iter().find_map(|prefix| method.strip_prefix(prefix));
    let is_field =
        |name: &str| [Some(field), field.strip_prefix("is")].iter().flatten().any(|it| it.eq_ignore_ascii_case(name));
    method == field || named.is_some_and(is_field)
}

/// The mapper that a generated class of this name would implement.
pub fn mapper_of(class: &str) -> Option<&str> {
    class.strip_suffix("Impl").or(class.strip_suffix("Impl_"))
}
