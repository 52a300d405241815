mod cache;
mod error;
mod graph;
mod index;
mod java;

fn main() {}
