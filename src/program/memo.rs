//! Doing a piece of work once, however many workers ask for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::base::hash::Digest;

#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<Digest, Arc<T>>>);

impl<T: Default> Memo<T> {
    /// The one value for this key.
    pub fn slot(&self, key: Digest) -> Arc<T> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(slots.entry(key).or_default())
    }
}

impl<T: Clone> Memo<OnceLock<T>> {
    /// The result of the first `work` for this key. Only those who want that key wait for it.
    pub fn once(&self, key: Digest, work: impl FnOnce() -> T) -> T {
        self.slot(key).get_or_init(work).clone()
    }
}
