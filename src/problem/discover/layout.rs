//! The ways in which people name an input and its answer. Nothing here touches the disk.
//!
//! A layout reads a relative path as a role and a key; an input and an answer with one key are a
//! pair. Paths are bytes, since names need not be UTF-8.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CaseSide {
    Input,
    Answer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CaseLayout {
    /// `1.in`, `1.out`
    Extension,
    /// `in/1.in`, `out/1.out`
    FolderAndExtension,
    /// `in/1.txt`, `out/1.txt`
    Folder,
    /// `task.in.1`, `task.out.1`; `in1.txt`, `out1.txt`; `I.1`, `O.1`
    Word,
    /// `input/input1.txt`, `output/output1.txt`
    FolderAndWord,
    /// `in/1.json`, `out/1.txt`
    FolderAndStem,
    /// `01`, `01.a`; `1.dat` or `1.txt`, `1.ans`
    Bare,
}

/// In the order in which they get to claim files.
pub const LAYOUTS: [CaseLayout; 7] = [
    CaseLayout::Extension,
    CaseLayout::FolderAndExtension,
    CaseLayout::Folder,
    CaseLayout::Word,
    CaseLayout::FolderAndWord,
    CaseLayout::FolderAndStem,
    CaseLayout::Bare,
];

/// Each word for an input, with the word that its answer is most likely to have.
const INPUT_WORDS: [(&str, &str); 4] =
    [("in", "out"), ("input", "output"), ("inp", "out"), ("inputs", "outputs")];
const ANSWER_WORDS: [&str; 7] =
    ["out", "ans", "output", "answer", "expected", "outputs", "answers"];
/// These mean other things too, so they mark an answer only as an extension.
const OTHER_ANSWER_EXTENSIONS: [&str; 4] = ["sol", "ok", "exp", "a"];
/// What `X.in` or `X.out` is, when it is alone, to a build tool.
const BUILD_STEMS: [&str; 6] =
    ["makefile", "manifest", "requirements", "configure", "doxyfile", "nohup"];
const BUILD_EXTENSIONS: [&str; 8] = ["h", "hpp", "c", "cpp", "py", "pc", "cmake", "sh"];
const PROSE_STEMS: [&str; 3] = ["readme", "license", "cmakelists"];

pub fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

fn answer_word_for(word: &[u8]) -> Option<&'static str> {
    let known = INPUT_WORDS.iter().find(|(input, _)| word.eq_ignore_ascii_case(input.as_bytes()));
    known.map(|&(_, answer)| answer)
}

/// What a word in a file's or folder's name says of it.
pub fn role_of(word: &[u8]) -> Option<CaseSide> {
    match answer_word_for(word) {
        Some(_) => Some(CaseSide::Input),
        None => is_among(word, &ANSWER_WORDS).then_some(CaseSide::Answer),
    }
}

/// The last word of a name that names a role, with any `expected` before it. A word is a run of
/// letters, and a capital after a small letter starts a new one.
fn last_role_word(name: &[u8]) -> Option<(CaseSide, Range<usize>)> {
    let joined = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let mut end = name.len();
    for word in name.chunk_by(joined).rev() {
        let before = &name[..end - word.len()];
        if let Some(role) = role_of(word) {
            let stripped = [&b"expected_"[..], b"expected-", b"expected"]
                .into_iter()
                .find_map(|prefix| before.strip_suffix(prefix));
            return Some((role, stripped.unwrap_or(before).len()..end));
        }
        end = before.len();
    }
    None
}

/// A relative path, split. `folder` keeps its last `/`, and `extension` has no dot.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    path: &'a [u8],
    pub folder: &'a [u8],
    file: &'a [u8],
    pub stem: &'a [u8],
    pub extension: &'a [u8],
}

impl<'a> Parts<'a> {
    pub fn new(path: &'a [u8]) -> Self {
        let (folder, file) = path.split_at(memchr::memrchr(b'/', path).map_or(0, |at| at + 1));
        // What follows the dot in `task.in.2a` or `I.1` is the case's number.
        let dot = memchr::memrchr(b'.', file)
            .filter(|&dot| file.get(dot + 1).is_some_and(u8::is_ascii_alphabetic));
        let (stem, extension) = dot.map_or((file, &[][..]), |dot| (&file[..dot], &file[dot + 1..]));
        Self { path, folder, file, stem, extension }
    }

    pub fn without_extension(&self) -> &'a [u8] {
        &self.path[..self.folder.len() + self.stem.len()]
    }

    /// The path without its extension, which in `task.in.1` and `1.in.txt` includes `.in`.
    pub fn case_name(&self, layout: CaseLayout) -> Vec<u8> {
        let name = self.without_extension();
        let word = || self.marked_word().filter(|(_, word)| self.is_dotted(word));
        match matches!(layout, CaseLayout::Word | CaseLayout::FolderAndWord).then(word).flatten() {
            Some((_, word)) => [&name[..word.start - 1], &name[word.end..]].concat(),
            None => name.to_vec(),
        }
    }

    /// What files that play one part in sibling folders share: their depth, and their name but for
    /// its numbers.
    pub fn shape(&self) -> Vec<u8> {
        let depth = self.folder.iter().filter(|&&byte| byte == b'/');
        depth.chain(self.file.iter().filter(|byte| !byte.is_ascii_digit())).copied().collect()
    }

    /// `1.txt` or `1.dat`.
    pub fn is_numbered_data(&self) -> bool {
        !self.extension.is_empty()
            && self.is_plain_data()
            && self.stem.iter().all(u8::is_ascii_digit)
    }

    pub fn extension_role(&self) -> Option<CaseSide> {
        role_of(self.extension).or_else(|| {
            is_among(self.extension, &OTHER_ANSWER_EXTENSIONS).then_some(CaseSide::Answer)
        })
    }

    /// The last folder that is named for a role, and its place in the path.
    fn marked_folder(&self) -> Option<(CaseSide, Range<usize>)> {
        let mut end = self.folder.len().checked_sub(1)?;
        for part in self.folder[..end].rsplit(|&byte| byte == b'/') {
            // `test_input` is named for a role, but `built-in` is not.
            let marked = last_role_word(part)
                .filter(|(_, word)| word.end == part.len() && (word.start == 0 || word.len() > 4));
            if let Some((role, word)) = marked {
                return Some((role, end - word.len()..end));
            }
            end = end.saturating_sub(part.len() + 1);
        }
        None
    }

    /// The last word of the stem that names a role, and its place in the path.
    fn marked_word(&self) -> Option<(CaseSide, Range<usize>)> {
        let start = self.folder.len();
        if let [letter @ (b'I' | b'O' | b'i' | b'o'), b'.', b'0'..=b'9', ..] = self.stem {
            let role =
                if letter.eq_ignore_ascii_case(&b'i') { CaseSide::Input } else { CaseSide::Answer };
            return Some((role, start..start + 1));
        }
        last_role_word(self.stem).map(|(role, word)| (role, start + word.start..start + word.end))
    }

    fn is_dotted(&self, word: &Range<usize>) -> bool {
        word.start > 0
            && self.path[word.start - 1] == b'.'
            && self.path.get(word.end) == Some(&b'.')
    }

    pub fn is_plain_data(&self) -> bool {
        is_among(self.extension, &["", "txt", "dat"])
    }

    /// `input.py` beside `output.py` is no case.
    fn data_word(&self) -> Option<(CaseSide, Range<usize>)> {
        self.marked_word().filter(|(_, word)| self.is_plain_data() || self.is_dotted(word))
    }

    /// `text`, a prefix of the path, without the folder that names a role.
    fn unmarked(&self, text: &[u8]) -> Vec<u8> {
        match self.marked_folder() {
            Some((_, folder)) => [&text[..folder.start], &text[folder.end + 1..]].concat(),
            None => text.to_vec(),
        }
    }

    pub fn is_prose(&self) -> bool {
        is_among(self.stem, &PROSE_STEMS)
    }

    /// The file has a well-known use that is not a case.
    pub fn is_unrelated(&self) -> bool {
        self.is_prose()
            || is_among(self.stem, &BUILD_STEMS)
            || self.stem.starts_with(b"slurm-")
            || is_among(Parts::new(self.stem).extension, &BUILD_EXTENSIONS)
    }
}

impl CaseLayout {
    /// The role and key of a file, if this layout has a place for it.
    pub fn read<'a>(self, file: &Parts<'a>) -> Option<(CaseSide, Cow<'a, [u8]>)> {
        let name = file.without_extension();
        let masked = |word: Range<usize>| [&name[..word.start], b"\0", &name[word.end..]].concat();
        Some(match self {
            Self::Extension => (file.extension_role()?, name.into()),
            Self::FolderAndExtension => (file.extension_role()?, file.unmarked(name).into()),
            Self::Folder => (file.marked_folder()?.0, file.unmarked(file.path).into()),
            Self::Word => file.data_word().map(|(role, word)| (role, masked(word).into()))?,
            Self::FolderAndWord => {
                file.data_word().map(|(role, word)| (role, file.unmarked(&masked(word)).into()))?
            }
            Self::FolderAndStem => (file.marked_folder()?.0, file.unmarked(name).into()),
            Self::Bare => {
                let numbered =
                    file.extension.is_empty() && file.stem.iter().all(u8::is_ascii_digit);
                let numbered_text = is_among(file.extension, &["txt"])
                    && file.stem.last().is_some_and(u8::is_ascii_digit);
                let input = numbered || numbered_text || is_among(file.extension, &["dat"]);
                (if input { CaseSide::Input } else { file.extension_role()? }, name.into())
            }
        })
    }

    /// Whether a file that this layout reads is half a case even with no pair like it nearby.
    pub fn is_sure_of(self, file: &Parts, role: CaseSide) -> bool {
        match self {
            Self::Extension => role_of(file.extension).is_some(),
            Self::Folder => role == CaseSide::Input && file.is_plain_data(),
            Self::Word => file.data_word().is_some_and(|(_, word)| {
                let after = &file.path[word.end..];
                let numbered = matches!(after, [b'0'..=b'9', ..] | [_, b'0'..=b'9', ..]);
                numbered && (file.is_dotted(&word) || word.start == file.folder.len())
            }),
            _ => false,
        }
    }

    /// Where the answer of `input` belongs, after the answer of a pair in its folder if any.
    pub fn answer_for(self, input: &Parts, example: Option<Parts>) -> Vec<u8> {
        let swap = |word: &Range<usize>| match &input.path[word.clone()] {
            b"I" => &b"O"[..],
            b"i" => b"o",
            word => answer_word_for(word).unwrap_or("out").as_bytes(),
        };
        let folder = match (example, input.marked_folder()) {
            (Some(example), _) => example.folder.to_vec(),
            (None, Some((CaseSide::Input, word))) => {
                [&input.folder[..word.start], swap(&word), &input.folder[word.end..]].concat()
            }
            (None, _) => input.folder.to_vec(),
        };
        let word = input.data_word().filter(|(role, _)| *role == CaseSide::Input);
        match (self, word, example) {
            (Self::Folder, _, Some(_)) | (Self::Folder, None, _) => [&folder, input.file].concat(),
            (Self::Folder | Self::Word | Self::FolderAndWord, Some((_, word)), _) => {
                let copied =
                    example.and_then(|example| Some(&example.path[example.marked_word()?.1]));
                let before = &input.path[input.folder.len()..word.start];
                [&folder, before, copied.unwrap_or(swap(&word)), &input.path[word.end..]].concat()
            }
            _ => {
                let extension = example.map_or(&b"out"[..], |example| example.extension);
                let dot = if extension.is_empty() { &b""[..] } else { b"." };
                [&folder, input.stem, dot, extension].concat()
            }
        }
    }
}
