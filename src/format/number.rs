//! Numbers as text. A decimal is held as an integer, in units of its last possible place.

/// An `i128` has 38 digits, and a product of two decimals has the places of both.
pub(super) const MAX_PLACES: u32 = 18;

/// Appends a number, with zeros in front up to `width` digits, and without those trailing zeros
/// that `min_places` does not ask for.
pub(super) fn write(out: &mut Vec<u8>, value: i128, width: usize, min_places: u32, places: u32) {
    if value < 0 {
        out.push(b'-');
    }
    let mut digits = [b'0'; 48];
    let mut start = digits.len();
    let mut wide = value.unsigned_abs();
    // Division is far quicker in 64 bits.
    while wide > u128::from(u64::MAX) {
        start -= 1;
        digits[start] = b'0' + (wide % 10) as u8;
        wide /= 10;
    }
    let mut narrow = wide as u64;
    while narrow > 0 {
        start -= 1;
        digits[start] = b'0' + (narrow % 10) as u8;
        narrow /= 10;
    }
    let point = digits.len() - places as usize;
    out.extend_from_slice(&digits[start.min(point - width.max(1))..point]);
    let mut fraction = &digits[point..];
    while let [rest @ .., b'0'] = fraction
        && fraction.len() > min_places as usize
    {
        fraction = rest;
    }
    if !fraction.is_empty() {
        out.push(b'.');
        out.extend_from_slice(fraction);
    }
}

pub(super) fn show(value: i128, places: u32) -> String {
    let mut text = Vec::new();
    write(&mut text, value, 0, 0, places);
    String::from_utf8_lossy(&text).into_owned()
}

/// Why a word is not a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Misspelt {
    NotANumber,
    PlusSign,
    LeadingZero,
    MinusZero,
    TooLong,
}

/// The digits of a number as one integer, and how many of them follow the point.
pub(super) fn parse(word: &[u8]) -> Result<(i128, u32), Misspelt> {
    let unsigned = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
    let mut parts = unsigned.splitn(2, |&byte| byte == b'.');
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next());
    let is_digits = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
    if !is_digits(whole) || !fraction.is_none_or(is_digits) {
        return Err(Misspelt::NotANumber);
    } else if word[0] == b'+' {
        return Err(Misspelt::PlusSign);
    } else if whole.len() > 1 && whole[0] == b'0' {
        return Err(Misspelt::LeadingZero);
    }
    let (fraction, sign) = (fraction.unwrap_or_default(), if word[0] == b'-' { -1 } else { 1 });
    let value = whole.iter().chain(fraction).try_fold(0_i128, |value, digit| {
        value.checked_mul(10)?.checked_add(sign * i128::from(digit - b'0'))
    });
    match value {
        None => Err(Misspelt::TooLong),
        // `printf` writes a small negative decimal as -0.000, and real inputs are full of those.
        Some(0) if sign < 0 && fraction.is_empty() => Err(Misspelt::MinusZero),
        Some(value) => Ok((value, fraction.len() as u32)),
    }
}

/// The well-spelt integer of up to 23 digits that `window` starts with, and its length.
#[inline]
pub(super) fn parse_quickly(window: &[u8; 32]) -> Option<(i128, usize)> {
    const POWERS: [u64; 9] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let sign = usize::from(window[0] == b'-');
    let (first, mut digits) = leading_digits(window[sign..].first_chunk()?);
    let mut value = i128::from(first);
    for full in [8, 16] {
        if digits != full {
            break;
        }
        let (more, count) = leading_digits(window[sign + full..].first_chunk()?);
        value = value * i128::from(POWERS[count]) + i128::from(more);
        digits += count;
    }
    let is_padded = window[sign] == b'0' && digits + sign > 1;
    if digits == 0 || digits == 24 || is_padded {
        return None;
    }
    Some((if sign == 1 { -value } else { value }, sign + digits))
}

/// The value and the number of the digits at the start of eight bytes, all worked on at once.
#[inline]
fn leading_digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * b'0' as u64);
    // A byte's top bit is set here if it is above 9. A carry only spoils later bytes.
    let others = (values | values.wrapping_add(EACH * 0x76)) & (EACH * 0x80);
    let count = others.trailing_zeros() as usize / 8;
    if count == 0 {
        return (0, 0);
    }
    let ones = values << (64 - 8 * count);
    let twos = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff, count)
}
