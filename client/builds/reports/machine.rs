//! What a report records of its run: the machine, and the order of the tests.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use autofl::text::pattern;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::conditions::Machine;
use crate::proof::Test;

/// The properties come before any test.
const LONGEST_HEAD: u64 = 4 << 20;

/// With no time in it, the file's own stands.
pub fn machine_of(report: &Path) -> Machine {
    let mut machine = Machine::default();
    let Ok(file) = File::open(report) else { return machine };
    let written = file.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.try_into().ok());
    let mut head = Vec::new();
    let _ = BufReader::new(file).take(LONGEST_HEAD).read_to_end(&mut head);
    let (text, mut stamp) = (autofl::text::decode(&head), None);
    let mut reader = Reader::from_str(&text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().as_ref() {
                "testsuite" => stamp = attribute(&tag, "timestamp"),
                "property" => machine.properties.extend(attribute(&tag, "name").zip(attribute(&tag, "value"))),
                "testcase" => break,
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    let of_launch = || {
        let found =
            pattern(r"(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)_").captures(machine.properties.get("sun.java.command")?)?;
        Some(format!("{}:{}:{}", &found[1], &found[2], &found[3]))
    };
    let zone = machine.property("user.timezone").and_then(|name| TimeZone::get(&name).ok()).unwrap_or(TimeZone::UTC);
    let read = |text: String| text.parse().ok().or_else(|| zone.to_timestamp(text.parse::<DateTime>().ok()?).ok());
    machine.time = stamp.or_else(of_launch).and_then(read).or(written);
    machine
}

/// In the order in which they ran. Those that go by a display name are left out.
pub fn tests_in(report: &Path) -> Vec<Test> {
    let Ok(mut reader) = Reader::from_file(report) else { return Vec::new() };
    let (mut tests, mut buffer, method) = (Vec::new(), Vec::new(), pattern(r"^([\w$]+)(?:$|[(\[{])"));
    loop {
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) if tag.local_name().as_ref() == "testcase" => {
                let name = attribute(&tag, "name").and_then(|name| Some(method.captures(&name)?[1].to_owned()));
                tests.extend(
                    attribute(&tag, "classname").filter(|_| name.is_some()).map(|class| Test { class, method: name }),
                );
            }
            Ok(Event::Eof) | Err(_) => return tests,
            Ok(_) => buffer.clear(),
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(quick_xml::escape::unescape(&tag.try_get_attribute(name).ok()??.value).ok()?.into_owned())
}
