//! How a test JVM ended, if it was before its tests did.

/// From the vaguest to the most telling.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Ending {
    /// A report only shows that a test began.
    Unfinished,
    Unknown,
    Exit(i32),
    /// With the signal.
    Crash(String),
    OutOfMemory,
    TimedOut,
}

impl Ending {
    pub fn words(&self) -> String {
        match self {
            Self::Unfinished => {
                "The test began and has no result, as when its JVM dies or is stopped; the build's log says which"
                    .into()
            }
            Self::Unknown => "The test JVM ended before its tests did".into(),
            Self::Exit(code @ (137 | 143)) => {
                format!("The test JVM was killed (exit code {code}), as by a limit on memory or time")
            }
            Self::Exit(code @ (134 | 139)) => {
                format!("The test JVM crashed (exit code {code}); its hs_err_pid file has the stack")
            }
            Self::Exit(code) => {
                format!("The test JVM exited with code {code} in the middle of a test, as System.exit does")
            }
            Self::Crash(signal) => format!("The test JVM crashed with {signal}"),
            Self::OutOfMemory => "The test JVM ran out of memory".into(),
            Self::TimedOut => "The test JVM was stopped at the build's time limit".into(),
        }
    }

    pub fn may_be_exit_call(&self) -> bool {
        matches!(self, Self::Unfinished | Self::Unknown | Self::Exit(..128))
    }
}
