//! Names that the format allows, and that keep their order.

use std::collections::HashSet;

const MAX_NAME: usize = 100;

/// The name, with `_` for each character that the format forbids.
pub fn legal(name: &str) -> String {
    let letter = |(index, letter): (usize, char)| match letter {
        '-' | '.' if index > 0 => letter,
        '/' if index > 0 => '-',
        _ if letter.is_ascii_alphanumeric() => letter,
        _ => '_',
    };
    let name: String = name.chars().enumerate().map(letter).collect();
    // The end holds the extension.
    let name = &name[name.len().saturating_sub(MAX_NAME)..];
    if name.starts_with(['-', '.']) || name.is_empty() { format!("_{name}") } else { name.into() }
}

/// Legal names in the same order. The format sorts by name, so they are numbered unless they sort
/// rightly as they are.
pub fn in_order<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<_> = names.map(legal).collect();
    let distinct: HashSet<_> = names.iter().map(|name| name.to_ascii_lowercase()).collect();
    // Tools sort cases with or without their extension, which differs if one name starts another.
    let ascends = |pair: &[String]| pair[0] < pair[1] && !pair[1].starts_with(&pair[0]);
    if distinct.len() == names.len() && names.windows(2).all(ascends) {
        return names;
    }
    let width = names.len().to_string().len();
    names.iter().zip(1..).map(|(name, number)| format!("{number:0width$}-{name}")).collect()
}

/// A name that `taken` does not hold yet, in any letter case.
pub fn unused(taken: &mut HashSet<String>, folder: &str, name: &str) -> String {
    let (mut free, mut number) = (format!("{folder}{}", legal(name)), 1);
    while !taken.insert(free.to_ascii_lowercase()) {
        number += 1;
        free = format!("{folder}{number}-{}", legal(name));
    }
    free
}

/// As a YAML string. JSON's are among those.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_numbered_only_if_they_would_sort_otherwise_or_collide() {
        let ordered = |names: &[&str]| in_order(names.iter().copied()).join(" ");
        assert_eq!(ordered(&["a", "b c", "c/1"]), "a b_c c-1");
        assert_eq!(ordered(&["small", "large"]), "1-small 2-large");
        assert_eq!(ordered(&["9", "10"]), "1-9 2-10");
        assert_eq!(ordered(&["A", "a"]), "1-A 2-a");
        assert_eq!(ordered(&["-x", "가"]), "1-_x 2-_");
    }
}
