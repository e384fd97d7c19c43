use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Hands out its bytes in pieces of the given sizes, as a pipe may. Size 0 is an interruption.
pub struct Pieces<'a>(&'a [u8], std::iter::Cycle<std::slice::Iter<'a, usize>>);

pub fn in_pieces<'a>(bytes: &'a [u8], sizes: &'a [usize]) -> Pieces<'a> {
    Pieces(bytes, sizes.iter().cycle())
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.next().map_or(buffer.len(), |&size| size.min(buffer.len())) {
            0 if !buffer.is_empty() => Err(io::ErrorKind::Interrupted.into()),
            size => self.0.read(&mut buffer[..size]),
        }
    }
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[test]
fn every_way_to_save_gives_the_clean_file() {
    let forms = [
        ("뱀 1\n2\n".into(), "LF line endings"),
        ("뱀 1\r\n2\n".into(), "CRLF line endings"),
        ("\u{feff}뱀 1\n2\n".into(), "a BOM"),
        ("\u{feff}뱀 1\r\n2\r\n".into(), "a BOM and CRLF line endings"),
        (utf16("뱀 1\n2\n", u16::to_be_bytes), "UTF-16 encoding"),
        (utf16("뱀 1\r\n2\r\n", u16::to_le_bytes), "UTF-16 encoding and CRLF line endings"),
    ];
    for (bytes, description) in forms {
        let (cleaned, saved) = clean_bytes(&bytes);
        assert_eq!(cleaned, "뱀 1\n2\n".as_bytes());
        assert_eq!(saved.to_string(), description);
    }
    assert_eq!(clean_bytes(b"\xFF\xFE").0, &b""[..]);
    assert_eq!(clean_bytes(b"\xB9\xEC\r\n").0, &b"\xB9\xEC\n"[..]);
}

#[test]
fn data_that_is_not_text_is_left_alone() {
    let late_nul = [&b"1\r\n".repeat(BLOCK)[..], b"\0"].concat();
    let utf32 = b"\xFF\xFE\0\0a\0\0\0";
    for bytes in [b"\xEF\xBB\xBFa\r\n\0", &late_nul[..], utf32, b"\xFF\xFE\x01\xD8\r\n"] {
        assert_eq!(clean_bytes(bytes), (Cow::Borrowed(bytes), TextEncoding::default()));
        let mut streamed = Vec::new();
        clean(bytes, TextEncoding::default()).read_to_end(&mut streamed).unwrap();
        assert_eq!(streamed, bytes);
    }
}

#[test]
fn a_config_that_is_not_utf8_names_its_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, utf16("a = 1\r\n", u16::to_le_bytes)).unwrap();
    assert_eq!(read_to_string(&file).unwrap(), "a = 1\n");
    std::fs::write(&file, b"a = 1\r\nb = '\xE9'\r\n").unwrap();
    let error = read_to_string(&file).unwrap_err();
    assert_eq!((error.line, error.cause.as_str()), (Some(2), "byte 0xE9 is not UTF-8 text"));
}

#[test]
fn raw_bytes_are_readable_in_json() {
    let raw = ByteString(["뱀 C:\\tmp \\x41 ".as_bytes(), b"\xFF"].concat());
    assert_eq!(serde_json::to_string(&raw).unwrap(), r#""뱀 C:\\tmp \\x5Cx41 \\xFF""#);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn cleaning_does_not_depend_on_chunks(
        parts in vec(select(vec!["\r", "\n", "\r\n", "a", "뱀", "🐍"]), 0..12),
        form in 0..3,
        sizes in vec(1..6usize, 1..4),
        room in 1..9usize,
    ) {
        let text = parts.concat();
        let bytes = match form {
            0 => text.clone().into_bytes(),
            1 => format!("\u{feff}{text}").into_bytes(),
            _ => utf16(&text, u16::to_le_bytes),
        };
        let saved = inspect(in_pieces(&bytes, &sizes)).unwrap();
        assert_eq!(saved, TextEncoding { bom: form == 1, utf16: form == 2, crlf: text.contains("\r\n") });
        let mut reader = clean(in_pieces(&bytes, &sizes), saved);
        let (mut cleaned, mut buffer) = (Vec::new(), vec![0; room]);
        while let len @ 1.. = reader.read(&mut buffer).unwrap() {
            cleaned.extend_from_slice(&buffer[..len]);
        }
        assert_eq!(cleaned, text.replace("\r\n", "\n").into_bytes());
    }

    #[test]
    fn raw_bytes_come_back_exactly(bytes in vec(select(&b"\\\\xx5CF\xFF\xC3\xA9\0"[..]), 0..12)) {
        let stored = serde_json::to_string(&ByteString(bytes.clone())).unwrap();
        assert_eq!(serde_json::from_str::<ByteString>(&stored).unwrap().0, bytes);
    }
}
