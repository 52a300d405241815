//! Compiles the protos with protox, so that no protoc is needed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=proto/autofl");
    let descriptors = protox::compile(["autofl/v1/service.proto"], ["proto"])?;
    let encoded = descriptors.encode_to_vec();

    let mut fingerprint = DefaultHasher::new();
    encoded.hash(&mut fingerprint);
    println!("cargo:rustc-env=AUTOFL_API_FINGERPRINT={:08x}", fingerprint.finish() as u32);

    // compile_fds does not write the descriptors that reflection serves.
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), encoded)?;
    tonic_prost_build::configure().compile_fds(descriptors)?;
    Ok(())
}
