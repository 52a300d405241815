mod cache;
mod error;
mod index;
mod java;

fn main() {}
