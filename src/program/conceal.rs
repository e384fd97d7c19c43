//! Keeping the provided files' source out of what a student is shown. A driver may hold tests.

use std::collections::BTreeSet;

use super::Source;
use super::detect::files::{SourceFile, file_name};
use super::detect::provided;
use crate::base::text;

/// A shorter line, such as `return 0;`, tells nothing and may be anyone's.
const MIN_TELLING_LINE: usize = 10;
/// The words around the number and the file of a line that is left out.
const NOTE: [&str; 3] = ["    (line ", " of the provided ", " is not shown)"];

/// The lines of provided code that the program's author cannot be quoting from their own.
pub fn private_lines(files: &[SourceFile]) -> BTreeSet<&str> {
    let own: Vec<_> = files.iter().filter(|file| !file.is_provided).collect();
    let private = files.iter().filter(|file| file.is_private);
    let lines = private.flat_map(|file| str::from_utf8(&file.bytes).unwrap_or_default().lines());
    let is_telling =
        |line: &&str| line.len() >= MIN_TELLING_LINE && line.contains(char::is_alphanumeric);
    lines
        .map(str::trim)
        .filter(is_telling)
        .filter(|line| !own.iter().any(|file| file.contains(line)))
        .collect()
}

/// A compiler's message or a traceback, without the provided lines that it quotes. It still says
/// where in a provided file the fault showed, and what it was.
pub fn conceal(text: Vec<u8>, files: &[SourceFile]) -> Vec<u8> {
    if !files.iter().any(|file| file.is_private) {
        return text;
    }
    let (text, lines) = (String::from_utf8_lossy(&text), private_lines(files));
    let lines: Vec<_> = lines.into_iter().filter(|line| text.contains(line)).collect();
    // The provided file that the last line of the message was about.
    let (mut kept, mut about) = (String::new(), None::<&SourceFile>);
    for line in text.split_inclusive('\n') {
        let is_quoted = about.is_some_and(|file| is_excerpt(line.trim(), file));
        if is_quoted || lines.iter().any(|private| line.contains(private)) {
            let private = files.iter().filter(|file| file.is_private);
            let mut sources = about.into_iter().chain(private);
            kept.extend(sources.find_map(|file| Some(note(file, quoted_line(line, file)?))));
            continue;
        }
        let named =
            files.iter().filter_map(|file| Some((line.find(&file_name(&file.name))?, file)));
        let first = named.min_by_key(|(at, file)| (*at, !file.is_private));
        about = first.map(|(_, file)| file).filter(|file| file.is_private);
        // C's `assert` prints its condition.
        match line.split_once("ssertion ").zip(about) {
            Some(((before, _), file)) => {
                kept += &format!("{before}ssertion failed\n");
                let number = before.split(':').find_map(|part| part.parse().ok());
                kept.extend(number.map(|number| note(file, number)));
            }
            None => kept += line,
        }
    }
    kept.into_bytes()
}

fn note(file: &SourceFile, number: usize) -> String {
    let [start, middle, end] = NOTE;
    format!("{start}{number}{middle}{}{end}\n", file.name)
}

/// The number of the line of `file` that a line of a message quotes, if it is not a mere pointer.
fn quoted_line(quote: &str, file: &SourceFile) -> Option<usize> {
    let lines = (1..).zip(str::from_utf8(&file.bytes).ok()?.lines().map(str::trim));
    let quoted =
        lines.filter(|(_, line)| line.contains(char::is_alphanumeric) && quote.contains(line));
    let gutter = quote.split_once('|').and_then(|(number, _)| number.trim().parse().ok());
    let likeliest = |(number, line): &(usize, &str)| (line.len(), Some(*number) == gutter);
    Some(quoted.max_by_key(likeliest)?.0)
}

/// The file and the number of the line that this line of a message stands for, if it is concealed.
pub fn concealed_place(line: &str) -> Option<(&str, usize)> {
    let [start, middle, end] = NOTE;
    let (number, file) = line.strip_prefix(start)?.strip_suffix(end)?.split_once(middle)?;
    Some((file, number.parse().ok()?))
}

impl Source {
    /// The text of the provided file of this name.
    pub fn provided_text(&self, name: &str) -> Option<String> {
        text::read_to_string(provided::list(self, None).ok()?.get(name)?).ok()
    }
}

/// Whether a line shows part of `file`, bare or behind a gutter such as `12 |`, or points at one.
fn is_excerpt(line: &str, file: &SourceFile) -> bool {
    let has_gutter = line
        .trim_start_matches(|letter: char| letter.is_ascii_digit() || " +".contains(letter))
        .starts_with('|');
    let is_pointer = line.chars().all(|letter| "^~. ".contains(letter));
    !line.is_empty() && (has_gutter || is_pointer || file.contains(line))
}
