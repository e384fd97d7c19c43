//! How a nearer value combines with a farther one.

use std::collections::BTreeMap;

pub trait Layer {
    fn over(self, farther: Self) -> Self;
}

/// The nearest value decides.
impl<T> Layer for Option<T> {
    fn over(self, farther: Self) -> Self {
        self.or(farther)
    }
}

/// Lists add up, the farthest first.
impl<T> Layer for Vec<T> {
    fn over(self, farther: Self) -> Self {
        farther.into_iter().chain(self).collect()
    }
}

impl<K: Ord, V> Layer for BTreeMap<K, V> {
    fn over(self, farther: Self) -> Self {
        farther.into_iter().chain(self).collect()
    }
}

impl Layer for bool {
    fn over(self, _: Self) -> Self {
        self
    }
}

/// A key that is missing from its table's list does not compile.
macro_rules! merged_key_by_key {
    ($($table:ident { $($key:ident),* })*) => {$(
        impl Layer for $table {
            fn over(self, farther: Self) -> Self {
                Self { $($key: self.$key.over(farther.$key)),* }
            }
        }
    )*};
}
pub(crate) use merged_key_by_key;
