//! Dates and times as people, spreadsheets and downloads write them. None has a time zone.

use std::fmt;
use std::str::FromStr;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// A time on a wall clock. A date alone stands for the last second of that day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct LocalTime(SystemTime);

impl LocalTime {
    /// How many days have begun since `earlier`.
    pub fn days_begun_since(self, earlier: Self) -> u64 {
        self.0.duration_since(earlier.0).map_or(0, |span| span.as_secs().div_ceil(SECONDS_PER_DAY))
    }
}

impl FromStr for LocalTime {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const NO_DATE: &str = "is not a date such as 2027-02-01 23:59, with no time zone";
        if text.contains('+') || text.ends_with(['Z', 'z']) {
            return Err(NO_DATE);
        }
        let numbers = order(&with_year_first(text.trim())?).ok_or(NO_DATE)?;
        let [year, month, day, hour, minute, second] = match numbers[..] {
            [year, month, day] => [year, month, day, 23, 59, 59],
            [year, month, day, hour, minute] => [year, month, day, hour, minute, 0],
            _ => numbers.try_into().map_err(|_| NO_DATE)?,
        };
        let plain = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
        humantime::parse_rfc3339_weak(&plain).map(Self).map_err(|_| NO_DATE)
    }
}

/// A spreadsheet saves a date in its country's form, as `14.02.2027` or `2/14/2027`.
fn with_year_first(text: &str) -> Result<String, &'static str> {
    let (date, clock) = text.split_once(' ').unwrap_or((text, ""));
    let parts: Result<Vec<u64>, _> = date.split(['/', '.', '-']).map(str::parse).collect();
    let Ok(&[first @ 1..=31, second, year @ 2000..=9999]) = parts.as_deref() else {
        return Ok(text.into());
    };
    if date.contains('.') || first > 12 || first == second {
        Ok(format!("{year}-{second}-{first} {clock}"))
    } else if second > 12 {
        Ok(format!("{year}-{first}-{second} {clock}"))
    } else {
        Err("could have the day or the month first")
    }
}

impl fmt::Display for LocalTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = humantime::format_rfc3339_seconds(self.0).to_string();
        f.write_str(text.replace('T', " ").trim_end_matches('Z'))
    }
}

impl From<LocalTime> for String {
    fn from(time: LocalTime) -> Self {
        time.to_string()
    }
}

impl TryFrom<String> for LocalTime {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|why| format!("`{text}` {why}"))
    }
}

/// Numbers that put versions or dates in order, unless that would take a guess, as for `01-02-2026`.
pub fn order(version: &str) -> Option<Vec<u64>> {
    let version = version.to_lowercase();
    let digits = version.split(|letter: char| !letter.is_ascii_digit());
    let mut numbers: Vec<u64> = digits.filter_map(|number| number.parse().ok()).collect();
    let words: Vec<_> = version.split(|letter: char| !letter.is_alphabetic()).collect();
    let month = MONTHS.iter().position(|month| words.iter().any(|word| word.starts_with(month)));
    let year = numbers.iter().position(|number| (2000..2100).contains(number));
    let clock = match (month, year) {
        (Some(month), Some(year @ (0 | 1))) if numbers.len() > 1 => {
            numbers.swap(0, year);
            numbers.insert(1, month as u64 + 1);
            3
        }
        (None, Some(0)) => 3,
        (None, None) => return Some(numbers),
        _ => return None,
    };
    if let Some(half) = ["am", "pm"].iter().position(|half| words.contains(half)) {
        // Brightspace writes 9:05 as 905.
        let (hour, rest) = match numbers.split_off(clock.min(numbers.len()))[..] {
            [time] if time >= 100 => (time / 100, vec![time % 100]),
            [hour, ref rest @ ..] => (hour, rest.to_vec()),
            [] => return None,
        };
        numbers.push(hour % 12 + 12 * half as u64);
        numbers.extend(rest);
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_come_in_the_order_of_time() {
        for versions in [
            &["v2", "v9", "v10"][..],
            &["2026-03-01 09.00", "2026-03-01 10.00", "2026-11-01 08.00"],
            &["Dec 31, 2025 1159 PM", "Mar 1, 2026 1205 AM", "Mar 1, 2026 900 AM"],
            &["Mar 1, 2026 1159 AM", "Mar 1, 2026 1201 PM", "1 March 2026 1:00 PM", "Apr 1, 2026"],
        ] {
            let orders: Vec<_> = versions.iter().map(|version| order(version).unwrap()).collect();
            assert!(orders.is_sorted_by(|a, b| a < b), "{versions:?}");
        }
        assert_eq!((order("01-02-2026"), order("1 mrt 2026")), (None, None));
    }

    #[test]
    fn a_date_is_read_in_any_form_that_leaves_no_doubt() {
        let read = |text: &str| text.parse::<LocalTime>().map(String::from);
        for text in [
            "2027-02-14T21:05:00",
            "2027-02-14-21-05-00",
            "14.02.2027 21:05",
            "14/02/2027 21:05",
            "2/14/2027 9:05:00 PM",
            "Feb 14, 2027 905 PM",
            "Sunday, 14 February 2027, 9:05 PM",
        ] {
            assert_eq!(read(text).as_deref(), Ok("2027-02-14 21:05:00"), "{text}");
        }
        assert_eq!(read("3 Feb 2027").as_deref(), Ok("2027-02-03 23:59:59"));
        for text in ["2/3/2027", "2/14/27", "2027-02-30", "46432", "v3", "2027-02-14 21:05+01"] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
