//! Text in an unknown encoding, and the one spelling of a name.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

const PROTECTED_BACKSLASH: &str = "%5C";

/// The encoding that the user declares for text that is not Unicode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct LegacyEncoding(&'static Encoding);

impl FromStr for LegacyEncoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        // Windows and Python know these by names that the Encoding Standard lacks.
        let standard = match label.to_ascii_lowercase().as_str() {
            "cp932" => "shift_jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            _ => label,
        };
        let encoding = Encoding::for_label(standard.as_bytes());
        encoding.filter(|encoding| encoding.is_ascii_compatible()).map(Self).ok_or_else(|| {
            format!(
                "`{label}` is not an encoding; write one like euc-kr, shift_jis, gbk or windows-1252"
            )
        })
    }
}

impl TryFrom<String> for LegacyEncoding {
    type Error = String;

    fn try_from(label: String) -> Result<Self, String> {
        label.parse()
    }
}

impl fmt::Display for LegacyEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.name().to_ascii_lowercase())
    }
}

/// The encoding of `bytes`. A declared one replaces any guess but UTF-8, since one class hands in
/// both kinds.
pub fn encoding_of(bytes: &[u8], declared: Option<LegacyEncoding>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let guess = detector.guess(None, Utf8Detection::Allow);
    match declared {
        Some(declared) if guess != UTF_8 => declared.0,
        _ => guess,
    }
}

/// `bytes` as text. A BOM is obeyed and dropped, and a byte that has no meaning becomes U+FFFD.
pub fn to_unicode(bytes: &[u8], declared: Option<LegacyEncoding>) -> Cow<'_, str> {
    encoding_of(bytes, declared).decode(bytes).0
}

/// The form in which names are compared. macOS writes `é` and `김` in parts, other systems whole.
pub fn nfc(name: &str) -> String {
    name.nfc().collect()
}

/// Reads the file names of one archive or folder. One name is too short to tell its encoding, so
/// that is told from all of them together.
#[derive(Debug, Clone, Copy)]
pub struct NameDecoder {
    encoding: &'static Encoding,
    is_guess: bool,
}

impl NameDecoder {
    pub const UTF_8: Self = Self { encoding: &encoding_rs::UTF_8_INIT, is_guess: false };

    pub fn new<'a>(
        names: impl IntoIterator<Item = &'a [u8]>,
        declared: Option<LegacyEncoding>,
    ) -> Self {
        let names: Vec<_> = names.into_iter().filter(|name| !name.is_ascii()).collect();
        let encoding = encoding_of(&names.join(&b'\n'), declared);
        Self { encoding, is_guess: declared.is_none() && encoding != UTF_8 }
    }

    /// Whether the names may be misread: they are not Unicode, and no encoding was declared.
    pub fn is_guess(self) -> bool {
        self.is_guess
    }

    /// For names on a disk, where nothing marks those that are in UTF-8.
    pub fn decode_all(paths: &[&Path], declared: Option<LegacyEncoding>) -> Vec<String> {
        let parts = paths.iter().flat_map(|path| path.iter());
        let legacy = parts.filter(|part| part.to_str().is_none()).map(OsStr::as_encoded_bytes);
        let decoder = Self::new(legacy, declared);
        let decode = |part: &OsStr| match part.to_str() {
            Some(text) => nfc(text),
            None => decoder.decode(part.as_encoded_bytes()),
        };
        paths.iter().map(|path| path.iter().map(decode).collect::<Vec<_>>().join("/")).collect()
    }

    /// A name or a path, in its one form. A part that is not in the encoding is written as in a URL,
    /// where U+FFFD would make two names one.
    pub fn decode(self, path: &[u8]) -> String {
        let escaped = |&byte: &u8| match byte {
            b'%' | b'\\' | 0x80.. => format!("%{byte:02X}"),
            _ => char::from(byte).to_string(),
        };
        let decode =
            |part| match self.encoding.decode_without_bom_handling_and_without_replacement(part) {
                Some(text) => nfc(&self.protect_backslashes(&text)),
                None => part.iter().map(escaped).collect(),
            };
        path.split(|&byte| byte == b'/').map(decode).collect::<Vec<_>>().join("/")
    }

    /// If the guess is wrong, a backslash after a lone high byte is half of a character. Taken for
    /// a separator, it would put two students into one folder.
    fn protect_backslashes(self, text: &str) -> String {
        let mut protected = String::new();
        for piece in text.split_inclusive('\\') {
            let before = piece.strip_suffix('\\').and_then(|start| start.chars().next_back());
            let is_lone_high_byte = |letter: char| {
                matches!(*self.encoding.encode(&letter.to_string()).0, [0x80..=0xFF])
            };
            if self.is_guess && before.is_some_and(is_lone_high_byte) {
                protected += &piece.replace('\\', PROTECTED_BACKSLASH);
            } else {
                protected += piece;
            }
        }
        protected
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;
    use crate::base::text::tests::utf16;

    #[test]
    fn legacy_encodings_are_detected() {
        for (encoding, text) in [
            (EUC_KR, "print('뱀이 사과를 먹었습니다')"),
            (SHIFT_JIS, "puts(\"結果を表示します\");"),
            (GBK, "// 计算两个整数的和"),
            (WINDOWS_1251, "# Читаем два числа и выводим их сумму"),
            (WINDOWS_1252, "# Größe des Feldes prüfen"),
        ] {
            assert_eq!(to_unicode(&encoding.encode(text).0, None), text);
        }
    }

    #[test]
    fn a_declared_encoding_replaces_the_guess_and_leaves_unicode_alone() {
        let declared = Some("CP949".parse().unwrap());
        assert_eq!(to_unicode(&GBK.encode("计算").0, declared), "셕炬");
        for bytes in ["é뱀".into(), "\u{feff}é뱀".into(), utf16("é뱀", u16::to_le_bytes)] {
            assert_eq!(to_unicode(&bytes, declared), "é뱀");
        }
        assert!("klingon".parse::<LegacyEncoding>().is_err());
    }

    #[test]
    fn names_that_are_not_in_the_declared_encoding_stay_apart() {
        let names: [&[u8]; 2] = [b"\xb1\xe8/\xff\\a", b"\xb1\xe8/\xfe\\a"];
        let decoder = NameDecoder::new(names, Some("euc-kr".parse().unwrap()));
        assert_eq!(names.map(|name| decoder.decode(name)), ["김/%FF%5Ca", "김/%FE%5Ca"]);
    }

    #[test]
    fn a_name_has_one_form() {
        assert_eq!(nfc("Jose\u{301} \u{1100}\u{1175}\u{11b7}"), "José 김");
    }
}
