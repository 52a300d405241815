use super::Kotlin;
use crate::languages::Language;
use crate::languages::facts::{Action, Value, slice};

/// Each member as `Owner Kind signature first-last`.
fn members(text: &str) -> Vec<String> {
    let symbols = Kotlin.read(text, None).unwrap().symbols;
    let show = |member: &crate::languages::facts::MemberDecl| {
        let owner = symbols.name(symbols.types[member.owner.unwrap() as usize].name);
        let (first, last) = (member.extent.start_line, member.extent.end_line);
        format!("{owner} {:?} {} {first}-{last}", member.kind, symbols.short_signature(member)).trim().to_owned()
    };
    symbols.members.iter().map(show).collect()
}

const DECLARATIONS: &str = r#"@file:JvmName("Prices")
package a.b
import a.C as D
context(log: Log) suspend fun <T : Comparable<T>> Map<T, (Int) -> Unit>?.pick(vararg keys: T, f: T.() -> Unit = {}) =
    if (keys.isEmpty()) null
    else keys
        .first() to
        "a ${keys.map { "}" }} /* $f"
class Cart @Inject private constructor(
    val id: Long,
    size: Int = 2,
) : Base(id), Sized by sizes {
    var note: String = ""
        private set(text) { field = text }
    val half get() = id / 2
    val twice = id * 2
    val cache by lazy { 1 }
    init { /* a /* nested } */ comment */ }
    constructor() : this(0)
    fun sorter() = object : A<B, C>, D { override fun run() {} }
    companion object { const val LIMIT = '}' }
}
enum class Sign(val text: String) { PLUS("+") { override fun of() = 1 }, MINUS("-"); open fun of() = 0 }
val String.`is odd`: Boolean get() = length % 2 == 1
"#;

#[test]
fn every_kind_of_declaration_is_read_with_its_lines() {
    let expected = [
        "Prices Method pick(Map, T..., Function) 4-8",
        "Cart Constructor Cart(Long, Int) 9-12",
        "Cart Field id 10-10",
        "Cart Field note 13-13",
        "Cart Method setNote(String) 14-14",
        "Cart Method getHalf() 15-15",
        "Cart Initializer twice 16-16",
        "Cart Method getCache() 17-17",
        "Cart Initializer <init>() 18-18",
        "Cart Constructor Cart() 19-19",
        "Cart Method sorter() 20-20",
        "Method run() 20-20",
        "Companion Field LIMIT 21-21",
        "Sign Constructor Sign(String) 23-23",
        "Sign Field text 23-23",
        "Sign Field PLUS 23-23",
        "Method of() 23-23",
        "Sign Field MINUS 23-23",
        "Sign Method of() 23-23",
        "Prices Method `is odd`(String) 24-24",
    ];
    assert_eq!(members(DECLARATIONS), expected);
    assert!(!Kotlin.read(DECLARATIONS, None).unwrap().symbols.has_syntax_errors);
}

#[test]
fn a_function_that_is_being_typed_hides_no_other() {
    for broken in ["fun a() {\n        if (x) {\n    }", "fun a() {\n        b(\n    }", "fun a() =\n\n"] {
        let found = members(&format!("class A {{\n    {broken}\n    fun c() = 1\n}}\nfun d() {{}}\n"));
        assert_eq!(found[1..], ["A Method c() 5-5", "Method d() 7-7"], "{broken}");
    }
}

#[test]
fn a_spec_s_calls_are_its_tests() {
    let spec = "class S : FunSpec({\ncontext(\"a\") {\ntest(\"b $n\").config(x) { }\n}\n\"c\" { run(\"d\") { } }\n})";
    assert_eq!(members(spec)[1..], ["S Method a() 2-4", "S Method `b $n`() 3-3", "S Method c() 5-5"]);
}

#[test]
fn receivers_are_typed_by_declarations_values_and_casts() {
    let function = r#"fun f(cart: Cart?, n: Int = limit()) {
        val till = Till(1L, name = "a")
        till.ring(cart!!.total) { line -> line.price }?.close()
        (x as Line).note = "${cart?.id} of $n"
        till + 1.5 shouldBe ::done
    }"#;
    let found = Kotlin.references(function, function.find('{').unwrap() as u32);
    let show = |value: &Value| match value {
        Value::Typed(name) => name.to_string(),
        Value::Result(index) => format!("<{}>", found[*index].name),
        Value::Implicit => String::new(),
        _ => "?".into(),
    };
    let shown = found.iter().map(|it| {
        let arguments = Vec::from_iter(it.arguments.iter().flatten().map(show)).join(",");
        let arguments = if it.action == Action::Name { String::new() } else { format!("({arguments})") };
        format!("{}.{}{arguments}", show(&it.receiver), it.name)
    });
    let expected = ".limit() .Till(Long,?) <Till>.ring(<total>,?) Cart.total ?.price <ring>.close() .x Line.setNote(?) \
        Cart.id <Till>.plus() Double.shouldBe(?) .done()";
    assert_eq!(Vec::from_iter(shown).join(" "), expected);
}

#[test]
fn the_statements_of_a_test_are_those_of_its_wrapping_lambda() {
    let test = "fun `a b`() = runTest {
        val a = make()
        for (i in a) { run { assertTrue(i) } }
        a.size shouldBe 2
        a.first().shouldBeNull()
        fail() }";
    let shown = Kotlin.statements(test, test.find('=').unwrap() as u32).into_iter().map(|it| {
        format!(
            "{:?} {} {} {}",
            it.nesting,
            u8::from(it.is_assertion),
            u8::from(it.always_fails),
            slice(test, &it.bytes)
        )
    });
    let expected = [
        "Outermost 0 0 val a = make()",
        "Outermost 0 0 for (i in a)",
        "InBlock 0 0 run { assertTrue(i) }",
        "InClosure 1 0 assertTrue(i)",
        "Outermost 1 0 a.size shouldBe 2",
        "Outermost 1 0 a.first().shouldBeNull()",
        "Outermost 1 1 fail()",
    ];
    assert_eq!(Vec::from_iter(shown), expected);
}

#[test]
fn shape_counts_as_for_java() {
    let function =
        "override fun f() {\nrequire(a && b)\nval c = d ?: g(\n1,\n2\n)\nwhen (c) {\n1 -> h { x -> x }\n}\n}";
    let shape = Kotlin.shape(function, function.find('{').unwrap() as u32);
    assert_eq!((shape.statements, shape.branches, shape.overrides), (3, 3, true));
    assert_eq!(shape.throws, ["IllegalArgumentException".into()]);
}

#[test]
fn any_text_gives_facts_that_lie_within_it() {
    let pieces = "fun val var class object enum companion init constructor get set by if else when in as this a B é 1 \
        ( ) { } [ ] < > . , : :: ; = -> ? ! @ ` ' \\ \" \"\"\" $ ${ /* */ // \n \n : BSpec( test import package where";
    let (pieces, mut random) = (Vec::from_iter(pieces.split(' ')), fastrand::Rng::with_seed(9));
    for round in 0..6000 {
        let mut text = if round % 8 == 0 { DECLARATIONS.into() } else { String::new() };
        for _ in 0..random.usize(1..30) {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            text.insert_str(at, &[random.choice(&pieces).unwrap(), random.choice(["", " ", " "]).unwrap()].concat());
        }
        let symbols = Kotlin.read(&text, None).unwrap().symbols;
        let members = symbols.members.iter().map(|it| (&it.extent.bytes, it.body_start));
        for (bytes, body) in members.chain(symbols.types.iter().map(|it| (&it.extent.bytes, it.body_start))) {
            assert!([bytes.start, body, bytes.end].is_sorted() && !slice(&text, bytes).is_empty(), "{text}");
        }
        let code = random.u32(..=text.len() as u32);
        for (index, reference) in Kotlin.references(&text, code).iter().enumerate() {
            assert!(!matches!(reference.receiver, Value::Result(receiver) if receiver >= index), "{text}");
        }
        for it in if round % 8 == 1 { Kotlin.statements(&text, code) } else { Vec::new() } {
            assert!([it.lead, it.bytes.start, it.bytes.end, it.end, text.len() as u32].is_sorted(), "{text}");
        }
        assert!(Kotlin.highlights(&text).iter().flat_map(|(bytes, _)| [bytes.start, bytes.end]).is_sorted(), "{text}");
        assert!(Kotlin.shape(&text, code).tokens as usize <= 2 * text.len());
        assert!(Kotlin.annotations(&text).iter().all(|annotation| text.contains(&annotation.name)));
    }
}

#[test]
fn deep_nesting_is_cut_off() {
    let text = ["val a = object { ".repeat(20_000), "}".repeat(20_000)].concat();
    assert_eq!(Kotlin.read(&text, None).unwrap().symbols.types.len(), 65);
}
