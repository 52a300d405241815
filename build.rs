//! Compiles the protos with protox, so that no protoc is needed, and fingerprints the daemon.

#[path = "common/fingerprint.rs"]
mod fingerprint;

use std::path::{Path, PathBuf};
use std::{env, error::Error, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    fingerprint::SOURCES.iter().for_each(|source| println!("cargo:rerun-if-changed={source}"));
    println!("cargo:rustc-env=AUTOFL_FINGERPRINT={}", fingerprint::of(Path::new("."))?);

    let descriptors = protox::compile(["autofl/v1/service.proto"], ["proto"])?;
    // compile_fds does not write the descriptors that reflection serves.
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure().compile_fds(descriptors)?;
    Ok(())
}
