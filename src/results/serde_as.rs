//! How times, sizes and flags are written in a results file.

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A time as milliseconds, to the microsecond.
pub mod milliseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(time.as_micros() as f64 / 1e3)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        Ok(Duration::from_micros((f64::deserialize(deserializer)? * 1e3).round() as u64))
    }
}

pub mod kibibytes {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::base::units::Bytes;

    pub fn serialize<S: Serializer>(size: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(size.0.div_ceil(1024))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        u64::deserialize(deserializer).map(Bytes::kib)
    }
}

/// As a config would have them.
pub mod exit_codes {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use crate::problem::ExitCodes;

    pub fn serialize<S: Serializer>(codes: &ExitCodes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&codes.to_string().replace(" or ", ", "))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ExitCodes, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
