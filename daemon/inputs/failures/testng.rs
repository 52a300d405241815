//! TestNG's own report, testng-results.xml.

use super::report::Findings;
use super::{Reported, TestName, Trace};
use crate::error::Result;
use crate::inputs::xml::{Element, Xml};

const MAX_PARAMETERS: usize = 20;

pub fn read(mut xml: Xml, findings: &mut Findings) -> Result<()> {
    let mut class = String::new();
    // Attempts that a retry analyzer ran again, and that no later attempt has settled.
    let mut retried: Option<TestName> = None;
    while let Some(element) = xml.next()? {
        match element.name() {
            "class" => class = element.attribute("name"),
            "test-method" => {
                let (test, trace) = read_method(&mut xml, &element, &class)?;
                match element.attribute("status").as_str() {
                    "FAIL" => findings.fail(Reported::new(Some(test), trace)),
                    "SKIP" if element.attribute("retried") == "true" => retried = Some(test),
                    "PASS" if retried.take_if(|attempt| *attempt == test).is_some() => findings.flake(test),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_method(xml: &mut Xml, method: &Element, class: &str) -> Result<(TestName, Trace)> {
    let (mut parameters, mut exception, mut text) = (Vec::new(), String::new(), String::new());
    while let Some(child) = xml.next_in(method)? {
        match child.name() {
            "value" if parameters.len() < MAX_PARAMETERS => parameters.push(xml.text_of(&child)?.trim().to_owned()),
            "exception" => exception = child.attribute("class"),
            "message" if text.is_empty() => text = xml.text_of(&child)?,
            "full-stacktrace" | "short-stacktrace" => text = xml.text_of(&child)?,
            _ => {}
        }
    }
    let name = match method.attribute("name") {
        // A failed @BeforeClass or @BeforeMethod is a failure of the whole class.
        _ if method.attribute("is-config") == "true" => String::new(),
        name if parameters.is_empty() => name,
        name => format!("{name}({})", parameters.join(", ")),
    };
    Ok((TestName::new(class, &name), Trace::parse(&text).or_named(&exception, "")))
}
