//! Sizes and times as people write and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A number of bytes.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Bytes(pub u64);

impl Bytes {
    pub const fn kib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 10))
    }

    pub const fn mib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 20))
    }

    pub const fn gib(count: u64) -> Self {
        Self(count.saturating_mul(1 << 30))
    }
}

impl std::ops::Add for Bytes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// Reads a limit as judges write it: a bare number, `M` and `MB` all mean MiB.
impl FromStr for Bytes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let shift = match text.trim()[number.len()..].to_ascii_lowercase().as_str() {
            "b" => Some(0),
            "k" | "kb" | "kib" => Some(10),
            "" | "m" | "mb" | "mib" => Some(20),
            "g" | "gb" | "gib" => Some(30),
            _ => None,
        };
        let (Some(shift), Ok(count)) = (shift, number.trim().parse::<f64>()) else {
            return Err(format!("`{text}` is not a size; write one like 256MiB or 1GiB"));
        };
        let bytes = count * (1u64 << shift) as f64;
        if (1.0..=Self::gib(1024).0 as f64).contains(&bytes) {
            Ok(Self(bytes as u64))
        } else {
            Err(format!("`{text}` is not between 1B and 1024GiB; a bare number means MiB"))
        }
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, size) = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)]
            .into_iter()
            .find(|&(_, size)| self.0 >= size)
            .unwrap_or(("B", 1));
        if self.0.is_multiple_of(size) {
            f.pad(&format!("{} {unit}", self.0 / size))
        } else {
            f.pad(&format!("{:.1} {unit}", self.0 as f64 / size as f64))
        }
    }
}

/// Reads a span of time such as `500ms`, `1.5s` or `2m`. A bare number is seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).unwrap_or_default(),
        Err(_) => humantime::parse_duration(text.trim())
            .map_err(|_| format!("`{text}` is not a time; write one like 2s or 500ms"))?,
    };
    if (Duration::from_millis(1)..=Duration::from_secs(24 * 3600)).contains(&time) {
        Ok(time)
    } else {
        Err(format!("`{text}` is not between 1ms and 24h; a bare number means seconds"))
    }
}

/// A measured time, to about three digits: `0.64 ms`, `120 ms`, `1.25 s`.
pub fn show_time(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        ms if ms < 0.0995 => format!("{ms:.3} ms"),
        ms if ms < 9.995 => format!("{ms:.2} ms"),
        ms if ms < 99.95 => format!("{ms:.1} ms"),
        ms if ms < 999.5 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

/// A chosen time, without padding digits: `500 ms`, `1.5 s`.
pub fn show_limit(time: Duration) -> String {
    match time.as_millis() {
        ms if ms < 1000 => format!("{ms} ms"),
        ms => format!("{} s", ms as f64 / 1e3),
    }
}

/// `12 cases` if the part is all of them, and otherwise `9 of 12 cases`.
pub fn share(part: usize, all: usize, noun: &str) -> String {
    if part == all { count(all, noun) } else { format!("{part} of {}", count(all, noun)) }
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_judges_mean_them() {
        for text in ["128", "128M", "128MB", "128 MiB", "128mb", "131072KiB", "0.125G"] {
            assert_eq!(text.parse(), Ok(Bytes::mib(128)), "{text}");
        }
        for text in ["", "0", "-1", "lots", "12 apples", "nan", "268435456"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_bare_time_is_seconds() {
        for text in ["1.5", "1.5s", "1500ms", " 1500 ms "] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "0", "-1", "soon", "inf", "25h"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn values_print_briefly() {
        assert_eq!(Bytes::mib(128).to_string(), "128 MiB");
        assert_eq!(Bytes::kib(1320).to_string(), "1.3 MiB");
        assert_eq!(show_time(Duration::from_micros(640)), "0.64 ms");
        assert_eq!(show_time(Duration::from_micros(999_900)), "1.00 s");
        assert_eq!(show_limit(Duration::from_millis(1500)), "1.5 s");
    }
}
