//! A failure's exhibits as text: for the terminal, and for any format that holds plain text.
//!
//! Every line of users' text is escaped and stands behind a bar, so none can pass for ours.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::exhibit::{Exhibit, exhibits};
use super::{diff, escape};
use crate::base::units::Bytes;
use crate::process::{Speaker, Transcript};
use crate::results::{Clip, Detail};

const CLIP_LINES: usize = 12;
const STDERR_LINES: usize = 15;
/// In columns.
const MAX_FACT: usize = 2000;

pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

/// How text is laid out.
#[derive(Debug, Clone, Copy)]
pub struct RenderOptions {
    pub width: usize,
    pub colour: bool,
    /// Lines of a diff around the first difference.
    pub context: usize,
}

impl RenderOptions {
    /// For a file or a pipe.
    pub const PLAIN: Self = Self { width: 100, colour: false, context: 3 };

    pub fn paint(&self, style: Style, text: impl std::fmt::Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

/// All that is known of a failure, but for its reason. Each line is indented and ends in a newline.
pub fn render(detail: &Detail, look: RenderOptions) -> String {
    let mut page = Page { text: String::new(), look };
    for exhibit in exhibits(detail, look.context) {
        match exhibit {
            Exhibit::Input { title, clip } | Exhibit::Data { title, clip } => {
                page.clip(&title, clip)
            }
            Exhibit::Fact { title, text } => {
                page.line(&format!(
                    "{} {}",
                    look.paint(BOLD, format_args!("{title}:")),
                    escape::clip(&text, MAX_FACT)
                ));
            }
            Exhibit::Diff { title, rows } => {
                if !title.is_empty() {
                    page.title(&title);
                }
                diff::render(&rows, look.width - 2, look.colour)
                    .lines()
                    .for_each(|line| page.line(line));
            }
            Exhibit::Transcript(transcript) => page.transcript(transcript),
            Exhibit::Said { title, text } => page.block(title, text, STDERR_LINES),
            Exhibit::Dialogue { title, text } => page.block(title, text, usize::MAX),
            Exhibit::Scene { board, why } => {
                page.title("game");
                board.iter().for_each(|line| page.quote(&escape::line(line)));
                page.sentence("why", why);
            }
            Exhibit::Hint(hint) => page.sentence("hint", &hint),
        }
    }
    page.text
}

/// Users' text under a title, with its last `most` lines if it has more.
pub fn block(title: &str, text: &[u8], most: usize, look: RenderOptions) -> String {
    let mut page = Page { text: String::new(), look };
    page.block(title, text, most);
    page.text
}

/// `label: sentence`, folded at spaces to the width.
pub fn sentence(label: &str, sentence: &str, look: RenderOptions) -> String {
    let mut page = Page { text: String::new(), look };
    page.sentence(label, sentence);
    page.text
}

struct Page {
    text: String,
    look: RenderOptions,
}

impl Page {
    fn line(&mut self, line: &str) {
        let _ = writeln!(self.text, "  {line}");
    }

    fn title(&mut self, title: &str) {
        self.line(&self.look.paint(BOLD, title));
    }

    fn quote(&mut self, escaped: &str) {
        let line =
            format!("{} {}", self.look.paint(DIM, "│"), escape::clip(escaped, self.look.width - 4));
        self.line(line.trim_end());
    }

    fn note(&mut self, note: &str) {
        self.line(&self.look.paint(DIM, format_args!("┊ {note}")));
    }

    fn clip(&mut self, title: &str, clip: &Clip) {
        self.title(title);
        let text = escape::terminal_lines(&crate::base::text::clean_bytes(&clip.start).0);
        text.lines().take(CLIP_LINES).for_each(|line| self.quote(line));
        if clip.size == 0 {
            self.note("empty");
        } else if !clip.is_whole() || text.lines().count() > CLIP_LINES {
            self.note(&format!("more follows; {} in all", Bytes(clip.size)));
        }
    }

    /// Long lines stay whole here: a message's point is often at its end.
    fn block(&mut self, title: &str, text: &[u8], most: usize) {
        self.title(title);
        let text = escape::terminal_lines(text.trim_ascii_end());
        let skipped = text.lines().count().saturating_sub(most);
        if skipped > 0 {
            self.note("earlier lines left out");
        }
        let bar = self.look.paint(DIM, "│");
        text.lines()
            .skip(skipped)
            .for_each(|line| self.line(format!("{bar} {}", escape::clip(line, 400)).trim_end()));
    }

    fn transcript(&mut self, transcript: &Transcript) {
        self.title("transcript (< interactor, > program)");
        let say = |page: &mut Self, (speaker, line): &(Speaker, crate::base::text::ByteString)| {
            let arrow = if *speaker == Speaker::Program { '>' } else { '<' };
            page.quote(&format!(
                "{arrow} {}",
                escape::terminal(line.strip_suffix(b"\n").unwrap_or(line))
            ));
        };
        transcript.head.iter().for_each(|line| say(self, line));
        if transcript.skipped > 0 {
            self.note(&format!("{} more lines", transcript.skipped));
        }
        transcript.tail.iter().for_each(|line| say(self, line));
        if transcript.unanswered > 0 {
            self.note(&format!("{} more lines of the program's", transcript.unanswered));
        }
        if transcript.tail.is_empty() {
            self.note("nothing was said");
        }
    }

    /// Folded only on a terminal, so that a search of a log finds the whole sentence.
    fn sentence(&mut self, label: &str, sentence: &str) {
        let (mut line, indent) = (self.look.paint(HINT, format_args!("{label}:")), label.len() + 1);
        let mut used = indent;
        for word in escape::terminal(sentence.as_bytes()).split(' ') {
            if self.look.colour && used > indent && used + 3 + escape::width(word) > self.look.width
            {
                self.line(&std::mem::replace(&mut line, " ".repeat(indent)));
                used = indent;
            }
            let _ = write!(line, " {word}");
            used += 1 + escape::width(word);
        }
        self.line(&line);
    }
}
