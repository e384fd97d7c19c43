//! Masks: text that varies from run to run, replaced on both sides before they are compared.

use std::borrow::Cow;
use std::io;
use std::time::{Duration, Instant};

use regex::bytes::{Regex, RegexBuilder};
use serde::{Serialize, Serializer};

use super::MAX_WHOLE;
use crate::base::units::show_limit;
use crate::platform::thread_time;

/// The CPU time of one mask on one text. Each search is linear, but a pattern such as `a.*z|a` may
/// read to the end of the line for every match.
const MAX_TIME: Duration = Duration::from_secs(10);
/// In bytes. A Unicode `\w` takes about 50 KB each time that it is repeated.
const MAX_COMPILED_SIZE: usize = 64 << 20;

#[derive(Debug, Clone)]
pub struct Mask {
    pattern: Regex,
    replacement: String,
}

impl Mask {
    pub fn new(pattern: &str, replacement: &str) -> Result<Self, String> {
        Ok(Self {
            pattern: compile_pattern(pattern, replacement)?,
            replacement: replacement.into(),
        })
    }

    /// Bytes that are not UTF-8 match nothing, and stay. It gives up once past [`MAX_WHOLE`].
    pub fn apply<'a>(masks: &[Self], text: Cow<'a, [u8]>) -> io::Result<Cow<'a, [u8]>> {
        masks.iter().try_fold(text, |text, mask| mask.replace(&text, MAX_TIME).map(Cow::Owned))
    }

    pub(super) fn replace(&self, text: &[u8], max_time: Duration) -> io::Result<Vec<u8>> {
        let (mut masked, mut copied) = (Vec::with_capacity(text.len()), 0);
        let (start, cpu_start) = (Instant::now(), thread_time());
        for groups in self.pattern.captures_iter(text) {
            let found = groups.get_match();
            masked.extend_from_slice(&text[copied..found.start()]);
            groups.expand(self.replacement.as_bytes(), &mut masked);
            copied = found.end();
            if masked.len() as u64 > MAX_WHOLE.0 {
                return Ok(masked);
            }
            // The wall clock is the cheaper one to read.
            if start.elapsed() > max_time && thread_time() - cpu_start > max_time {
                let (pattern, limit) = (self.pattern.as_str(), show_limit(max_time));
                let cause =
                    format!("the mask `{pattern}` takes more than {limit}; make it narrower");
                return Err(io::Error::other(cause));
            }
        }
        masked.extend_from_slice(&text[copied..]);
        Ok(masked)
    }

    fn as_written(&self) -> (&str, &str) {
        (self.pattern.as_str(), &self.replacement)
    }
}

/// A user's regular expression. `^` and `$` match at each line. The replacement may name groups, as
/// `$1` or `${name}`.
pub fn compile_pattern(pattern: &str, replacement: &str) -> Result<Regex, String> {
    let mut builder = RegexBuilder::new(pattern);
    let built = builder.multi_line(true).crlf(true).size_limit(MAX_COMPILED_SIZE).build();
    let pattern = built.map_err(|why| {
        // The lines before the last repeat the pattern.
        let why = why.to_string();
        let why = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("this is not a regular expression: {why}")
    })?;
    if pattern.is_match(b"") && !pattern.as_str().starts_with('^') {
        return Err("this pattern matches nothing at all, so it would match everywhere".into());
    }
    check_groups(&pattern, replacement)?;
    Ok(pattern)
}

/// Fails if the replacement would drop what it seems to keep, and so hide a wrong output.
fn check_groups(pattern: &Regex, replacement: &str) -> Result<(), String> {
    let has_group = |name: &str| match name.parse::<usize>() {
        Ok(number) => number < pattern.captures_len(),
        Err(_) => pattern.capture_names().flatten().any(|known| known == name),
    };
    let mut rest = replacement;
    while let Some(at) = rest.find(['$', '\\']) {
        let (sign, after) = rest[at..].split_at(1);
        rest = after;
        if sign == "\\" {
            let named = after.strip_prefix("g<").and_then(|inner| Some(inner.split_once('>')?.0));
            if let Some(name) = named.or(after.get(..1).filter(|digit| has_group(digit))) {
                return Err(format!("`replace` takes a group as `${{{name}}}`, not after a `\\`"));
            }
        } else if let Some(after_both) = after.strip_prefix('$') {
            rest = after_both;
        } else {
            let braced = after.strip_prefix('{').and_then(|inner| Some(inner.split_once('}')?.0));
            let mut words = after.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
            let name = braced.or(words.next().filter(|word| !word.is_empty()));
            if let Some(name) = name.filter(|name| !has_group(name)) {
                return Err(format!(
                    "`replace` names the group `{name}`, which this pattern lacks; \
                     write `${{1}}` where a letter follows, and `$$` for a dollar sign"
                ));
            }
        }
    }
    Ok(())
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        self.as_written() == other.as_written()
    }
}

impl Serialize for Mask {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_written().serialize(serializer)
    }
}
