//! The names in a Blackboard download, `Title_username_attempt_time_file`, and its receipts.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Content, Label, ListedName, content, pattern};

static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<who>.+?_.+?)_(?<word>[^_\d]+)_(?<time>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$")
});

/// What an English receipt has in place of text that the student typed.
const NO_TEXT: &str = "There is no student submission text data";

pub(super) fn fits(name: &str) -> bool {
    BLACKBOARD.is_match(name)
}

/// A label for each entry that Blackboard may have named.
pub(super) fn labels(entries: &[ListedName]) -> Vec<Option<Label>> {
    let found: Vec<_> = entries.iter().map(|entry| BLACKBOARD.captures(&entry.name)).collect();
    // The word is in the teacher's language. One that varies is something else, such as a name.
    let words: Vec<_> = found.iter().flatten().map(|parts| &parts["word"]).collect();
    let is_constant = words.windows(2).all(|pair| pair[0] == pair[1]);
    let word = words.first().copied().filter(|_| is_constant).unwrap_or("attempt");
    let label = |(entry, parts): (&ListedName, &Option<regex_lite::Captures>)| {
        let parts = parts.as_ref().filter(|parts| &parts["word"] == word)?;
        Some(Label {
            id: parts["who"].into(),
            attempt: parts["time"].into(),
            content: content(entry, parts.name("file").map(|file| file.as_str()), Content::Receipt),
            ..Label::default()
        })
    };
    let mut labels: Vec<_> = entries.iter().zip(&found).map(label).collect();
    drop_title(labels.iter_mut().flatten().collect());
    labels
}

/// Both an assignment's title and a username may hold `_`. The title is what all entries share.
fn drop_title(labels: Vec<&mut Label>) {
    let Some(first) = labels.first().map(|label| label.id.clone()) else { return };
    let mut titles = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let is_shared = |title: &&str| {
        labels.iter().all(|label| label.id.len() > title.len() && label.id.starts_with(title))
    };
    let length = titles.find(is_shared).map_or(0, str::len);
    for label in labels {
        label.id.drain(..length);
    }
}

/// Blackboard's record of one attempt.
pub(in crate::grade) struct Receipt {
    pub name: String,
    pub username: String,
    /// The student typed text into the LMS. Only an English receipt tells.
    pub has_text: bool,
}

impl Receipt {
    /// It starts `Name: Full Name (username)`, with the first word in any language.
    pub fn parse(text: &str) -> Option<Self> {
        let (_, who) = text.lines().next()?.split_once([':', '：'])?;
        let (name, username) = who.rsplit_once(" (").unwrap_or((who, ""));
        let field = text.split_once("\nSubmission Field:").map(|(_, rest)| rest.trim_start());
        let is_empty = |field: &str| field.starts_with(NO_TEXT) || field.starts_with("Comments:");
        Some(Self {
            name: crate::text::nfc(name.trim()),
            username: crate::text::nfc(username.trim_end().trim_end_matches(')')),
            has_text: field.is_some_and(|field| !is_empty(field)),
        })
    }
}
