//! Searches in slices, eight bytes at a time. Most runs are too short to repay a call to `memchr`.

/// Whitespace as C and Kattis have it: unlike `u8::is_ascii_whitespace`, with the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whitespace within a line.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    byte != b'\n' && is_space(byte)
}

/// Whether the byte continues a UTF-8 character.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// Each with its line ending.
pub fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

pub fn trim_end(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// The number of leading bytes that are `wanted`.
#[inline]
pub fn run_len(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len())
}

#[inline]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    bytes.get(at..)?.first_chunk().map(|word| u64::from_le_bytes(*word))
}

/// The number of bytes before the first whitespace.
#[inline]
pub fn token_len(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    let mut at = 0;
    while let Some(word) = word_at(bytes, at) {
        // The lowest bit that is set lies in the first byte below 0x21.
        let low = word.wrapping_sub(ONES * 0x21) & !word & (ONES * 0x80);
        at += low.trailing_zeros() as usize / 8;
        if low != 0 {
            if is_space(bytes[at]) {
                return at;
            }
            at += 1;
        }
    }
    at + run_len(&bytes[at..], |byte| !is_space(byte))
}

/// The number of leading bytes that are identical.
#[inline]
pub fn common_len(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 512;
    let mut at = 0;
    while let (Some(x), Some(y)) = (word_at(a, at), word_at(b, at)) {
        if x != y {
            return at + (x ^ y).trailing_zeros() as usize / 8;
        }
        at += 8;
        // A stretch that has come this far is likely to be long enough for `memcmp`.
        if at == 128 {
            let blocks = a[at..].chunks_exact(BLOCK).zip(b[at..].chunks_exact(BLOCK));
            at += BLOCK * blocks.take_while(|(x, y)| x == y).count();
        }
    }
    at + a[at..].iter().zip(&b[at..]).take_while(|(x, y)| x == y).count()
}
