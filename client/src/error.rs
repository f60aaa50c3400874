//! Why there is no verdict. A caller treats each of these as a deny.

use std::error::Error as _;
use std::path::PathBuf;

use assent_policy::InvalidCall;
use tonic::{Code, Status};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no daemon is listening on {}", .0.display())]
    NotRunning(PathBuf),
    #[error(transparent)]
    Invalid(#[from] InvalidCall),
    /// The daemon would not do it, and said why.
    #[error("{}", .0.message())]
    Refused(Status),
    /// The daemon could not be started or reached, or stopped answering.
    #[error("{0}")]
    Unreachable(String),
}

impl Error {
    pub(crate) fn hung() -> Self {
        Self::Unreachable(
            "the daemon does not answer; if it stays so, end its process, and the next call starts another".into(),
        )
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let cause = std::iter::successors(status.source(), |&error| error.source()).last();
        let text = cause.map_or_else(|| status.message().into(), ToString::to_string);
        match status.code() {
            Code::InvalidArgument => Self::Invalid(InvalidCall(text)),
            Code::Unimplemented => {
                Self::Unreachable("the daemon is older than this client; run `assent stop` to restart it".into())
            }
            Code::NotFound | Code::PermissionDenied | Code::FailedPrecondition | Code::OutOfRange => {
                Self::Refused(status)
            }
            _ if text.contains("timed out") => Self::hung(),
            _ => Self::Unreachable(format!("the connection to the daemon was lost: {text}")),
        }
    }
}
