//! Commands for a person to paste into a shell.

use std::fmt::Write;

use super::escape;
use crate::results::Repeat;

/// The command that runs one case again.
pub fn repeat(repeat: &Repeat, case: &[u8]) -> String {
    // `--only` takes text, in which a wildcard stands for bytes that are not.
    let name = String::from_utf8_lossy(case).replace('\u{fffd}', "?");
    let only = match name.starts_with('-') {
        true => vec![format!("--only={name}")],
        false => vec!["--only".into(), name],
    };
    let before = repeat.before.iter().map(|word| &word[..]);
    line(
        before
            .chain(only.iter().map(String::as_bytes))
            .chain(repeat.after.iter().map(|word| &word[..])),
    )
}

/// Words as one line that a shell reads back as those words, and that is safe to print.
pub fn line<'a>(words: impl IntoIterator<Item = &'a [u8]>) -> String {
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn quote(word: &[u8]) -> String {
    let shown = escape::terminal(word);
    if shown.as_bytes() != word {
        let mut quoted = String::from("$'");
        for &byte in word {
            let plain = byte.is_ascii_alphanumeric() || b" ./-_".contains(&byte);
            let _ =
                if plain { quoted.write_char(byte.into()) } else { write!(quoted, "\\{byte:03o}") };
        }
        return quoted + "'";
    }
    if cfg!(windows) && !shown.contains(['"', '$', '%', '`']) && !shown.ends_with('\\') {
        // Both PowerShell and cmd read these.
        let is_plain = |letter: char| letter.is_alphanumeric() || r"-_./\:=+".contains(letter);
        let is_bare = !shown.is_empty() && shown.chars().all(is_plain);
        return if is_bare { shown.into_owned() } else { format!("\"{shown}\"") };
    }
    // shell-words leaves alone some characters that only an interactive shell acts on.
    let quoted = shell_words::quote(&shown);
    if quoted == shown && shown.contains(['!', '{', '^']) {
        format!("'{shown}'")
    } else {
        quoted.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_every_word() {
        let words: [&[u8]; 7] =
            ["과제 1/it's #1".as_bytes(), b"a{1,2}", b"$(id)", b"", b"\x1b[2J\n", b"\xff1", b"*"];
        let script = format!("printf '%s\\0' {}", line(words));
        assert!(!script.contains(['\x1b', '\n']));
        let printed =
            std::process::Command::new("bash").args(["-c", &script]).output().unwrap().stdout;
        assert_eq!(printed, words.map(|word| [word, b"\0"].concat()).concat());
    }
}
