//! Text in an unknown encoding, and the one spelling of a name.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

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
        Encoding::for_label_no_replacement(standard.as_bytes()).map(Self).ok_or_else(|| {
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

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;
    use crate::text::tests::utf16;

    #[test]
    fn legacy_encodings_are_detected() {
        for (encoding, text) in [
            (EUC_KR, "print('뱀이 사과를 먹었습니다')"),
            (SHIFT_JIS, "puts(\"結果を表示します\");"),
            (GBK, "// 计算两个整数的和"),
            (WINDOWS_1251, "# читаем два числа"),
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
    fn a_name_has_one_form() {
        assert_eq!(nfc("Jose\u{301} \u{1100}\u{1175}\u{11b7}"), "José 김");
    }
}
