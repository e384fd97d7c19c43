//! The placeholders in a command's arguments.

use std::ffi::{OsStr, OsString};

use crate::platform::os_str;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Placeholder {
    Input,
    Case,
    Name,
    Root,
}

const ALL: [(&str, Placeholder); 4] = [
    ("{input}", Placeholder::Input),
    ("{case}", Placeholder::Case),
    ("{name}", Placeholder::Name),
    ("{root}", Placeholder::Root),
];

/// Replaces each placeholder that has a value. `{{name}}` is the text `{name}`.
pub(super) fn expand(
    word: &OsStr,
    value: &mut impl FnMut(Placeholder) -> Option<OsString>,
) -> OsString {
    let (mut rest, mut expanded) = (word.as_encoded_bytes(), OsString::new());
    while let Some(brace) = memchr::memchr(b'{', rest) {
        let (before, from) = rest.split_at(brace);
        let Some((text, placeholder)) =
            ALL.iter().find(|(text, _)| from.starts_with(text.as_bytes()))
        else {
            let escaped = ALL.iter().map(|(text, _)| text.as_bytes()).find(|text| {
                from[1..].strip_prefix(*text).is_some_and(|after| after.starts_with(b"}"))
            });
            expanded.extend([os_str(before), os_str(escaped.unwrap_or(b"{"))]);
            rest = &from[escaped.map_or(1, |text| text.len() + 2)..];
            continue;
        };
        expanded.push(os_str(before));
        expanded.push(value(*placeholder).unwrap_or_else(|| text.into()));
        rest = &from[text.len()..];
    }
    expanded.push(os_str(rest));
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_placeholders_are_replaced_and_only_once() {
        let mut value = |placeholder| (placeholder == Placeholder::Name).then(|| "{case}".into());
        for (word, expected) in [
            ("a{name}-{name}", "a{case}-{case}"),
            ("{print $1}{", "{print $1}{"),
            ("{{name}} {{name} {root}", "{name} {{case} {root}"),
        ] {
            assert_eq!(expand(word.as_ref(), &mut value), expected);
        }
    }
}
