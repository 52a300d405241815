//! Drives the two real binaries over a real socket. Only the model is replaced.

mod navigation;
mod support;
