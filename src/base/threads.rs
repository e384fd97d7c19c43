//! The threads that rayon's parallel iterators run on.

use std::sync::OnceLock;

use crate::error::{Context, Result};

/// Call this before a parallel iterator, which would panic if it could not start them itself.
pub fn start() -> Result<()> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let start = || match rayon::ThreadPoolBuilder::new().build_global() {
        // Only a failure of the system has a source. Otherwise they are running already.
        Err(error) if std::error::Error::source(&error).is_some() => {
            Err(error).cannot("start threads")
        }
        _ => Ok(()),
    };
    STARTED.get_or_init(start).clone()
}
