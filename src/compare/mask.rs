//! Masks: text that varies from run to run, replaced on both sides before they are compared.

use std::borrow::Cow;

use regex_lite::{Regex, RegexBuilder};
use serde::{Serialize, Serializer};

use super::MAX_WHOLE;

#[derive(Debug, Clone)]
pub struct Mask {
    pattern: Regex,
    replacement: String,
}

impl Mask {
    /// `^` and `$` match at each line. The replacement may name groups, as `$1` or `${name}`.
    pub fn new(pattern: &str, replacement: &str) -> Result<Self, String> {
        let built = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
        let pattern = built.map_err(|why| format!("this is not a regular expression: {why}"))?;
        if pattern.is_match("") && !pattern.as_str().starts_with('^') {
            return Err("this pattern matches nothing at all, so it would match everywhere".into());
        }
        Ok(Self { pattern, replacement: replacement.into() })
    }

    /// Bytes that are not UTF-8 match nothing, and stay. It gives up once past [`MAX_WHOLE`].
    pub fn apply<'a>(masks: &[Self], text: Cow<'a, [u8]>) -> Cow<'a, [u8]> {
        masks.iter().fold(text, |text, mask| Cow::Owned(mask.replace(&text)))
    }

    fn replace(&self, text: &[u8]) -> Vec<u8> {
        let mut masked = Vec::with_capacity(text.len());
        for chunk in text.utf8_chunks() {
            let (valid, mut copied) = (chunk.valid(), 0);
            for groups in self.pattern.captures_iter(valid) {
                let (Some(found), mut replacement) = (groups.get(0), String::new()) else {
                    continue;
                };
                groups.expand(&self.replacement, &mut replacement);
                masked.extend_from_slice(&valid.as_bytes()[copied..found.start()]);
                masked.extend_from_slice(replacement.as_bytes());
                copied = found.end();
                if masked.len() as u64 > MAX_WHOLE.0 {
                    return masked;
                }
            }
            masked.extend_from_slice(&valid.as_bytes()[copied..]);
            masked.extend_from_slice(chunk.invalid());
        }
        masked
    }

    fn as_written(&self) -> (&str, &str) {
        (self.pattern.as_str(), &self.replacement)
    }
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
