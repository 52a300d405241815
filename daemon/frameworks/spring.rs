//! Spring, JPA and Bean Validation: what they load unasked, and what their messages mean.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

/// Annotations and names that show that a test starts an application context.
pub fn starts_context(name: &str) -> bool {
    const SLICES: [&str; 9] =
        ["SpringBoot", "WebMvc", "WebFlux", "DataJpa", "DataJdbc", "Jdbc", "Json", "RestClient", "Quarkus"];
    name.strip_suffix("Test").is_some_and(|slice| SLICES.contains(&slice))
        || matches!(name, "ContextConfiguration" | "SpringJUnitConfig" | "SpringExtension" | "SpringRunner")
}

/// Annotations and supertypes of classes that take part in a request though no code calls them.
#[rustfmt::skip]
pub const AMBIENT: [&str; 14] = [
    "Configuration", "ConfigurationProperties", "SpringBootApplication", "ControllerAdvice", "RestControllerAdvice",
    "Aspect", "Converter", "AttributeConverter", "Formatter", "Filter", "OncePerRequestFilter", "HandlerInterceptor",
    "WebMvcConfigurer", "EventListener",
];

/// Whether a context reads a resource unasked, by its path below the resources folder.
pub fn loads(resource: &str) -> bool {
    static LOADED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(config/)?(application|bootstrap|messages|ValidationMessages|data|schema|import)\b|^messages_|^(db|META-INF)/",
        )
    });
    LOADED.is_match(resource)
}

/// The profile or locale that a file is only for: `prod` of `application-prod.yml`.
pub fn variant_of(resource: &str) -> Option<&str> {
    let stem = resource.rsplit('/').next()?.split('.').next()?;
    stem.strip_prefix("application-").or(stem.strip_prefix("messages_")).filter(|it| !matches!(*it, "default" | "en"))
}

/// Whether the framework reads a key itself. `None` for those that only say what is logged or reported.
pub fn reads_key(key: &str) -> Option<bool> {
    let first = key.split('.').next().unwrap_or(key);
    (!matches!(first, "logging" | "management" | "info")).then_some(matches!(first, "spring" | "server"))
}

/// So much of a dump is enough to tell what kind it is.
pub const DUMP_OPENING: &str = "Failed to load ApplicationContext";

/// A message that lists a context's whole configuration and none of its trouble.
pub fn is_dump(message: &str) -> bool {
    message.starts_with(DUMP_OPENING) || is_echo(message)
}

/// A message that only says that an earlier test's context failed.
pub fn is_echo(message: &str) -> bool {
    message.starts_with("ApplicationContext failure threshold")
}

/// What tells one context from another in such a dump.
pub fn configuration_in(message: &str) -> Option<&str> {
    message.split_once(" locations = ")?.1.split(", contextCustomizers").next()
}

/// The annotation of a method that makes the bean of its name.
pub const FACTORY: &str = "Bean";

/// The beans that a message names, by name or by type.
pub fn beans_in(message: &str) -> impl Iterator<Item = &str> {
    static BEAN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:bean with name|bean named|bean of type|Entity|bind properties under '[^']*' to|managed type:(?: class)?) '?([\w.$]+)",
        )
    });
    BEAN.captures_iter(message).filter_map(|found| Some(found.get(1)?.as_str().trim_end_matches('.')))
}

/// A resource that a message names.
pub enum Spot {
    Line(u32),
    /// From 1.
    Statement(u32),
}

/// Each resource, as the message writes it, with its place in it.
pub fn spots_in(message: &str) -> impl Iterator<Item = (&str, Spot)> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?:template:? "(?:class path resource \[)?|resource \[|file \[)([^"\]]+)\]?"?(?: - | at |, )(?:line )?(\d+)"#,
        )
    });
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"statement #(\d+) of [^\[]*\[([^\]]+)\]"));
    let lines = LINE.captures_iter(message).map(|found| found.extract().1);
    let lines = lines.filter_map(|[name, line]| Some((name, Spot::Line(line.parse().ok()?))));
    let statements = STATEMENT.captures_iter(message).map(|found| found.extract().1);
    lines.chain(statements.filter_map(|[number, name]| Some((name, Spot::Statement(number.parse().ok()?)))))
}

/// A kind of failure, and the words of the code that governs it.
pub struct Concern {
    pub name: &'static str,
    pub failure: Regex,
    pub code: Regex,
}

#[rustfmt::skip]
pub static CONCERNS: LazyLock<[Concern; 8]> = LazyLock::new(|| [
    ("validation", r"(?i)<(400|422)\b|ConstraintViolation|NotValid|No errors for|has (no )?errors|Binding/validation",
        r"^(valid|validated|not(null|blank|empty)|size|(decimal)?(min|max)|pattern|email|digits|(positive|negative)(orzero)?|past(orpresent)?|future(orpresent)?|asserttrue|requestparam|required|datetimeformat)$"),
    ("routing", r"<(404|405|406|415)\b|No static resource|NoHandlerFound|Ambiguous mapping", r"^(\w+mapping|(rest)?controller|pathvariable)$"),
    ("a response's status", r"(?i)status.{0,12}expected", r"^(responsestatus|httpstatus|responseentity|exceptionhandler|(rest)?controlleradvice)$"),
    ("access", r"<(401|403)\b|AccessDenied", r"^(preauthorize|secured|rolesallowed|has(any)?(role|authority)|permitall|authenticated|csrf)$"),
    ("transactions", r"LazyInitialization|TransactionRequired|Transient\w+Exception|[Nn]o Session|UnexpectedRollback",
        r"^(transactional|readonly|fetch|fetchtype|lazy|eager|cascade|cascadetype|entitygraph|modifying)$"),
    ("the wiring of beans", r"NoSuchBean|NoUniqueBean|BeanCurrentlyInCreation",
        r"^(component|service|repository|bean|configuration|primary|qualifier|profile|conditional\w*|\w*componentmodel|mock(ito)?bean|autowired|enable\w+|requiredargsconstructor|\w*scan)$"),
    ("JSON", r"No value at JSON path|Unrecognized field|HttpMessageNot|JSON parse", r"^(json\w+|jackson|mapping)$"),
    ("the database's schema", r"DataIntegrity|SQLGrammar|JdbcSQL|Schema.validation|QueryCreation|PropertyReference",
        r"^(column|joincolumn|table|nullable|unique|length|enumerated|query|varchar|references|generatedvalue)$"),
].map(|(name, failure, code)| Concern { name, failure: pattern(failure), code: pattern(code) }));
