//! Drives the two real binaries over a real socket. Only the model is replaced.

mod builds;
mod client;
mod daemon;
mod index;
mod inputs;
mod kotlin;
mod navigation;
mod ranking;
mod released;
mod support;
mod suspects;
