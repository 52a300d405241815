//! Open Test Reporting XML, as JUnit writes it: a stream of events, or the tree that those are turned into.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ending::Ending;
use super::report::Findings;
use super::{Output, Reported, TestName, Trace};
use crate::error::Result;
use crate::inputs::xml::{Element, Xml};

/// Of the nodes that have begun and not ended.
const MOST_OPEN: usize = 10_000;

#[derive(Default)]
struct Node {
    test: TestName,
    parent: String,
    is_test: bool,
    status: String,
    trace: Option<Trace>,
    output: Output,
}

pub fn read(mut xml: Xml, findings: &mut Findings) -> Result<()> {
    let mut open = FxHashMap::default();
    let outcome = read_nodes(&mut xml, &mut open, findings);
    // A JVM that dies leaves the file unfinished. A tree's nodes have no event that ends them.
    let mut nodes = Vec::from_iter(open.into_values().filter(|node| node.is_test || !node.status.is_empty()));
    nodes.sort_by(|a, b| (&a.test.class, &a.test.name).cmp(&(&b.test.class, &b.test.name)));
    nodes.into_iter().for_each(|node| node.end(findings));
    outcome
}

fn read_nodes(xml: &mut Xml, open: &mut FxHashMap<String, Node>, findings: &mut Findings) -> Result<()> {
    let mut id = String::new();
    while let Some(element) = xml.next()? {
        match element.name() {
            "started" if open.len() < MOST_OPEN => {
                id = element.attribute("id");
                open.insert(id.clone(), Node::new(&element));
            }
            "root" | "child" => {
                let ended = open.insert(id.clone(), Node::new(&element));
                ended.into_iter().filter(|node| !node.status.is_empty()).for_each(|node| node.end(findings));
            }
            "reported" => id = element.attribute("id"),
            "finished" => {
                let Some(mut node) = open.remove(&element.attribute("id")) else { continue };
                while let Some(inner) = xml.next_in(&element)? {
                    node.read(xml, &inner)?;
                }
                // A dynamic test may have no source but its factory's.
                if let Some(parent) = open.get(&node.parent).filter(|_| node.test.class.is_empty()) {
                    node.test = TestName { name: node.test.name, ..parent.test.clone() };
                }
                if !node.status.is_empty() {
                    node.end(findings);
                }
            }
            _ => open.get_mut(&id).map_or(Ok(()), |node| node.read(xml, &element))?,
        }
    }
    Ok(())
}

impl Node {
    fn new(element: &Element) -> Self {
        let test = TestName::new("", &element.attribute("name"));
        Self { test, parent: element.attribute("parentId"), ..Self::default() }
    }

    fn read(&mut self, xml: &mut Xml, element: &Element) -> Result<()> {
        let named = |name| TestName::new(&element.attribute("className"), name);
        match element.name() {
            "classSource" => self.test = named(""),
            "methodSource" => {
                let method = Some(TestName::new("", &element.attribute("methodName")).name);
                self.test = TestName { method, ..named(&self.test.name) };
            }
            "type" => self.is_test = xml.text_of(element)?.trim() == "TEST",
            "result" => self.status = element.attribute("status"),
            "throwable" => {
                self.trace = Some(Trace::parse(&xml.text_of(element)?).or_named(&element.attribute("type"), ""))
            }
            "output" => self.output.add_stream(&xml.text_of(element)?),
            _ => {}
        }
        Ok(())
    }

    fn end(self, findings: &mut Findings) {
        match &*self.status {
            "FAILED" | "ERRORED" => {
                let trace = self.trace.unwrap_or_else(|| Trace::parse(""));
                findings.fail(Reported { output: Arc::new(self.output), ..Reported::new(Some(self.test), trace) });
            }
            "SUCCESSFUL" if self.is_test => findings.pass(&self.test),
            "" => findings.fail(Reported::of_death(Some(self.test), Ending::Unknown, Vec::new())),
            _ => {}
        }
    }
}
