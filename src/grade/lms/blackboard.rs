//! The names in a Blackboard download, `Title_username_attempt_time_file`, and its receipts.

use std::sync::LazyLock;

use regex::Regex;

use super::Lms;
use crate::grade::layout::{Content, Label, ListedName, content, pattern};
use crate::results::Layout;

pub(super) const LMS: Lms = Lms {
    layout: Layout::Blackboard,
    labels,
    // Nobody writes such a name by chance, so one is enough.
    is_download: |_, _| Ok(true),
    has_own_numbers: false,
    starts_roster: |_| false,
    columns: |_, _| Ok(None),
};

static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<who>.+?_.+?)_(?<word>[^_\d]+)_(?<time>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$")
});

/// A label for each entry that Blackboard may have named.
fn labels(entries: &[ListedName]) -> Vec<Option<Label>> {
    let found: Vec<_> = entries.iter().map(|entry| BLACKBOARD.captures(&entry.name)).collect();
    // The word is in the teacher's language. One that varies is something else, such as a name.
    let words: Vec<_> = found.iter().flatten().map(|parts| &parts["word"]).collect();
    let is_constant = words.windows(2).all(|pair| pair[0] == pair[1]);
    let word = words.first().copied().filter(|_| is_constant).unwrap_or("attempt");
    let label = |(entry, parts): (&ListedName, &Option<regex::Captures>)| {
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
    /// The student typed something into the LMS that may be a program, or a link to one.
    pub has_text: bool,
}

impl Receipt {
    /// It starts `Name: Full Name (username)`, with the first word in any language.
    pub fn parse(text: &str) -> Option<Self> {
        let (_, who) = text.lines().next()?.split_once([':', '：'])?;
        let (name, username) = who.rsplit_once(" (").unwrap_or((who, ""));
        Some(Self {
            name: crate::base::text::nfc(name.trim()),
            username: crate::base::text::nfc(username.trim_end().trim_end_matches(')')),
            has_text: has_text(text),
        })
    }
}

/// After its head, a receipt has three sections: the typed text, the comments and the files. Where
/// nothing was typed, a sentence in the teacher's language says so.
fn has_text(receipt: &str) -> bool {
    let is_words = |line: &str| {
        line.chars().all(|letter| {
            !letter.is_ascii() || letter.is_ascii_alphabetic() || " .,'-".contains(letter)
        })
    };
    let is_title = |line: &str| line.strip_suffix([':', '：']).is_some_and(is_words);
    let body = receipt.lines().map(str::trim).skip_while(|line| !line.is_empty());
    let lines: Vec<_> = body.filter(|line| !line.is_empty()).collect();
    // Typed text may have lines that look like titles, so its end is found from the back.
    let mut titles = (1..lines.len()).filter(|&at| is_title(lines[at]));
    let end = titles.clone().nth_back(1).or(titles.next()).unwrap_or(lines.len());
    match lines.get(1..end) {
        None | Some([]) => false,
        Some([line]) => !is_words(line),
        Some(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_text_is_found_in_a_receipt_of_any_language() {
        for [field, nothing, comments, files] in [
            [
                "Submission Field:",
                "There is no student submission text data.",
                "Comments:",
                "Files:",
            ],
            ["Champ d'envoi :", "Il n'y a pas de texte.", "Commentaires :", "Fichiers :"],
            ["提交区域：", "没有文本。", "注释：", "文件："],
        ] {
            let has = |text: &str| {
                let head = "N: S (s01)\r\nD: 1 March 2026\r\n";
                let rest = format!("{comments}\r\n2 days late!\r\n\r\n{files}\r\n\tF: a.py\r\n");
                has_text(&format!("{head}\r\n{field}\r\n{text}\r\n\r\n{rest}"))
            };
            assert!(!has(nothing) && !has(""), "{field}");
            for typed in ["print(2)", "<p>here</p>", "import sys\nwhile True:\n  pass"] {
                assert!(has(typed), "{field} {typed}");
            }
        }
    }
}
