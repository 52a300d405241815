mod cache;
mod error;
mod graph;
mod index;
mod inputs;
mod java;
mod roots;
mod session;

fn main() {}
