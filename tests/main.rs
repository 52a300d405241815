//! Drives the two real binaries over a real socket. Only the model is replaced.

mod builds;
mod client;
mod daemon;
mod inputs;
mod index;
mod navigation;
mod support;
