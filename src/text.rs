//! Text as users save it.
