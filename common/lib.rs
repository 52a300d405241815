//! What the daemon and its clients share: the gRPC API, where to find it, and the files that both read.

pub mod coverage;
pub mod folders;
pub mod home;
pub mod pom;
pub mod saving;
pub mod secrets;
pub mod text;

/// The messages and stubs of `autofl.v1`.
pub mod v1 {
    tonic::include_proto!("autofl.v1");
}

/// The encoded descriptors of the API, for reflection.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The release and a fingerprint of the daemon's sources. A client replaces a local daemon that reports another.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("AUTOFL_FINGERPRINT"));

impl v1::Tool {
    /// `parameters_json`, parsed.
    pub fn schema(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::from_str(&self.parameters_json).unwrap_or_default()
    }
}
