//! The paths that the grader chose for a command under test, which differ from run to run or from
//! checkout to checkout. They are masked after the config's masks, which may match them too.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::platform::plain;

/// A longer output is compared as it arrives, and so is not masked.
pub(super) const MAX_MASKED: usize = 1 << 20;

#[derive(Default, Clone)]
pub struct OwnPaths {
    pub(super) fresh: Option<PathBuf>,
    pub(super) root: Option<PathBuf>,
}

impl OwnPaths {
    /// The fresh folder comes first, since it may lie below the root.
    fn each(&self) -> impl Iterator<Item = (&[u8], &'static str)> {
        let all = [(&self.fresh, "{workdir}"), (&self.root, "{root}")].into_iter();
        all.filter_map(|(path, name)| {
            let path: &Path = path.as_deref().filter(|path| path.parent().is_some())?;
            Some((plain(path).as_os_str().as_encoded_bytes(), name))
        })
    }

    /// Whether a program's whole output is text that may have something to mask.
    pub(super) fn are_in(&self, output: &[u8]) -> bool {
        output.len() < MAX_MASKED
            && self.each().any(|(path, _)| memmem::find(output, path).is_some())
            && !output.contains(&0)
    }

    pub(super) fn mask(&self, text: &[u8]) -> Vec<u8> {
        let mut text = Cow::Borrowed(text);
        for (path, name) in self.each() {
            text = Cow::Owned(replace_path(&text, path, name));
        }
        text.into_owned()
    }
}

/// Replaces `path` wherever it is not part of a longer name, as `/app` is of `/apple`.
fn replace_path(text: &[u8], path: &[u8], name: &str) -> Vec<u8> {
    let is_in_name = |byte: Option<&u8>| {
        byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
    };
    let (mut masked, mut copied) = (Vec::with_capacity(text.len()), 0);
    for start in memmem::find_iter(text, path) {
        let (before, after) = (&text[..start], &text[start + path.len()..]);
        // A dot may end a sentence, or start an extension.
        let next = after.strip_prefix(b".").unwrap_or(after).first();
        if !is_in_name(before.last()) && !is_in_name(next) {
            masked.extend_from_slice(&text[copied..start]);
            masked.extend_from_slice(name.as_bytes());
            copied = start + path.len();
        }
    }
    masked.extend_from_slice(&text[copied..]);
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_masked() {
        let paths = OwnPaths { fresh: Some("/app/t/work".into()), root: Some("/app".into()) };
        let masked = paths.mask(b"/app/t/work/a /app/b in /app. /apple /app.js /my/app");
        assert_eq!(masked, b"{workdir}/a {root}/b in {root}. /apple /app.js /my/app");
        assert!(!OwnPaths { fresh: None, root: Some("/".into()) }.are_in(b"1 / 2"));
    }
}
