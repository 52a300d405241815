//! A repository large enough for the short cuts that a monorepo needs, which must not change an answer.

use std::fmt::Write;

use autofl::v1::{self, Scope, Verdict, scope};

use super::{Sandbox, Served};
use crate::support::api::content;

const TOPICS: [&str; 7] = ["price", "stock", "route", "audit", "badge", "queue", "cache"];
const CLASSES: usize = 120;

/// 120 of these are past the 10,000 members from which searches use blocks.
fn class(number: usize, version: usize) -> String {
    let mut text = format!("package shop;\nclass Part{number:03} {{\n    void refreshView() {{}}\n");
    for member in 0..100 {
        let [a, b, c] = [1, 7, 49].map(|step| TOPICS[(number * 5 + version + member / step) % TOPICS.len()]);
        writeln!(text, "    /** The {c}{}. */ int {a}_{b}{member}() {{}}", format!(" of {a}").repeat(member % 3))
            .unwrap();
    }
    text + "}\n"
}

fn path(number: usize) -> String {
    format!("shop/Part{number:03}.java")
}

async fn serve() -> Served {
    let sandbox = Sandbox::empty();
    for number in 0..CLASSES {
        sandbox.write(&path(number), class(number, 0));
    }
    Served::new(sandbox, &[]).await
}

impl Served {
    async fn search(&mut self, query: &str, size: u32) -> v1::SearchResponse {
        let page = Some(v1::Page { size, token: String::new() });
        let request = v1::SearchRequest { scope: self.scope(), query: query.into(), page };
        self.client.search(request).await.unwrap().into_inner()
    }

    async fn answers(&mut self) -> Vec<String> {
        self.index().await;
        let mut answers = Vec::new();
        for query in ["price", "stock route", "Part007 audit of badge", "refresh view", "queue_cache45"] {
            let found = self.search(query, 30).await;
            assert_eq!(found.hits.len(), 30, "{query}");
            answers.push(format!("{found:#?}"));
        }
        for name in ["refreshVeiw", "Prat011.refreshView", "price_stokc7"] {
            let matches = self.matches(name).await;
            assert!(!matches.is_empty(), "{name}");
            answers.push(format!("{matches:#?}"));
        }
        answers
    }
}

#[tokio::test]
async fn search_and_typos_answer_alike_when_edited_restarted_and_fresh() {
    let mut served = serve().await;
    let before = served.answers().await;
    for number in (0..CLASSES).step_by(9).rev() {
        served.sandbox.write(&path(number), class(number, 3));
        served.index().await;
    }
    std::fs::remove_file(served.sandbox.repo.join(path(4))).unwrap();
    served.sandbox.write("shop/First.java", class(500, 0));
    let edited = served.answers().await;
    assert_ne!(edited, before);

    served.sandbox.stop().await;
    served.start().await;
    assert_eq!(served.answers().await, edited, "after a restart");
    served.sandbox.stop().await;
    std::fs::remove_dir_all(served.sandbox.home.root().join("index")).unwrap();
    served.start().await;
    assert_eq!(served.answers().await, edited, "from a fresh index");
}

#[tokio::test]
async fn the_best_of_many_namesakes_is_found_however_late_it_comes() {
    let mut served = serve().await;
    served.sandbox.write("shop/Zone.java", "package shop; class Zone { void refreshView(long when) {} }");
    let trace = content("trace", "java.lang.Error\n\tat shop.Part101.refreshView(Part101.java:3)\n");
    let request = served.sandbox.session_of(vec![trace], vec![]);
    let session = served.client.open_session(request).await.unwrap().into_inner().session_id;
    let (in_session, in_repo) = (Some(Scope { of: Some(scope::Of::SessionId(session)) }), served.scope());

    let first_twenty: Vec<_> = (0..20).map(|number| format!("shop.Part{number:03}.refreshView()")).collect();
    let one = |signature: &str| vec![signature.to_owned()];
    for name in ["refreshView", "refreshVeiw"] {
        let is_spelt = name == "refreshView";
        for (scope, name, verdict, expected) in [
            (&in_repo, name.to_owned(), Verdict::Ambiguous, first_twenty.clone()),
            (&in_session, name.to_owned(), Verdict::Likely, one("shop.Part101.refreshView()")),
            (&in_repo, format!("{name}(long)"), Verdict::Likely, one("shop.Zone.refreshView(long)")),
            (&in_repo, format!("Part099 {name}()"), Verdict::Likely, one("shop.Part099.refreshView()")),
        ] {
            let verdict = if is_spelt && name.contains('(') { Verdict::Exact } else { verdict };
            let request = v1::ResolveRequest { scope: scope.clone(), name: name.clone() };
            let found = served.client.resolve(request).await.unwrap().into_inner().resolution.unwrap();
            let signatures: Vec<_> = found.matches.iter().map(|method| method.signature.clone()).collect();
            assert_eq!((found.verdict(), signatures), (verdict, expected), "{name}");
        }
    }
}

#[tokio::test]
async fn classes_with_the_searched_name_take_no_members_place() {
    let sandbox = Sandbox::empty();
    for module in 0..10 {
        sandbox.write(&format!("m{module}/Cart.java"), format!("package m{module}; class Cart {{ int size; }}"));
    }
    let mut served = Served::new(sandbox, &[]).await;
    let found = served.search("cart", 3).await;
    let signatures: Vec<_> = found.hits.into_iter().map(|hit| hit.method.unwrap().signature).collect();
    assert_eq!(signatures, ["m0.Cart.size", "m1.Cart.size", "m2.Cart.size"]);
    assert_ne!(found.next_page_token, "");
}
