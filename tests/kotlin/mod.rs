//! Kotlin beside Java, on a small project. Its recorded reports come from Gradle, without the runners' frames.

mod builds;
mod frames;
mod navigation;

use serde_json::Value;

use crate::support::{Outcome, Sandbox, fixture};

const CART: &str = "src/main/kotlin/Cart.kt";
const DISCOUNTS: &str = "src/main/kotlin/pricing/Discounts.kt";

fn till() -> Sandbox {
    Sandbox::copy_of(&fixture("kotlin"))
}

#[track_caller]
fn locate(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let mut client = sandbox.client();
    client.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    Outcome::of(client.args(["locate", "--no-llm", "--format=json", "--top=0"]).args(arguments)).json()
}

/// Each failure as `test: method:line` of its top frame, sorted.
fn top_frames(report: &Value) -> Vec<String> {
    let show = |it: &Value| format!("{}: {}:{}", it["method"], it["top_frame"]["method"], it["top_frame"]["line"]);
    let mut shown = Vec::from_iter(report["failures"].as_array().unwrap().iter().map(|it| show(it).replace('"', "")));
    shown.sort();
    shown
}

/// What the project's five red tests give, once its classes are built.
const TOP_FRAMES: [&str; 5] = [
    "asks the warehouse: isAvailable:37",
    "charges with an unknown coupon: couponRate:8",
    "has an average when empty: getAverage:23",
    "pays (at once), with no tries: atMost:14",
    "shares among no people: share:34",
];
