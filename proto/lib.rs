//! What the daemon and its clients share: the gRPC API and where to find it.

pub mod folders;
pub mod home;

/// The messages and stubs of `autofl.v1`.
pub mod v1 {
    tonic::include_proto!("autofl.v1");
}

/// The encoded descriptors of the API, for reflection.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The release and its API's fingerprint. A client replaces a local daemon that reports another.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("AUTOFL_API_FINGERPRINT"));

impl v1::Tool {
    /// `parameters_json`, parsed.
    pub fn schema(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::from_str(&self.parameters_json).unwrap_or_default()
    }
}
