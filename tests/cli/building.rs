//! Sources in each language, as their authors saved them.
