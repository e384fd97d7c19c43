//! Turning CRLF into LF, at close to the speed of copying.

use std::io::{self, Read};

use super::read_at_least;

/// The bytes whose carriage returns are found at once, as the bits of a word.
const GROUP: usize = 64;
/// How much is worked on at a time, on the stack.
const PIECE: usize = 32 * GROUP;

/// Turns CRLF into LF, if `crlf` is set.
pub(super) struct LineEnds<R> {
    pub inner: R,
    pub crlf: bool,
    /// The byte that was read to learn that a CR did not end a line.
    pub ahead: Option<u8>,
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.crlf || buffer.is_empty() {
            return self.inner.read(buffer);
        }
        let len = match self.ahead.take() {
            Some(byte) => [byte].as_slice().read(buffer)?,
            None => self.inner.read(buffer)?,
        };
        let ends_in_cr = buffer[..len].ends_with(b"\r");
        let kept = drop_line_end_crs(&mut buffer[..len]);
        let mut next = [0];
        if ends_in_cr && read_at_least(&mut self.inner, &mut next, 1)? == 1 {
            match next {
                [b'\n'] => buffer[kept - 1] = b'\n',
                [byte] => self.ahead = Some(byte),
            }
        }
        Ok(kept)
    }
}

/// Closes the gaps, and gives the new length.
///
/// Lines are often a few bytes long, so a search or a copy of exact length for each would cost more
/// than the line. Each is copied as a whole group instead, and the next overwrites the excess.
fn drop_line_end_crs(bytes: &mut [u8]) -> usize {
    let (mut from, mut to) = ([0; PIECE + GROUP], [0; PIECE + GROUP]);
    let mut kept = 0;
    for start in (0..bytes.len()).step_by(PIECE) {
        let piece = &bytes[start..bytes.len().min(start + PIECE + 1)];
        from[..piece.len()].copy_from_slice(piece);
        from[piece.len()..].fill(0);
        let (length, mut dropped) = (piece.len().min(PIECE), 0);
        for group in (0..length).step_by(GROUP) {
            to[group - dropped..][..GROUP].copy_from_slice(&from[group..][..GROUP]);
            let mut ends = line_ends(&from[group..][..=GROUP]);
            while ends != 0 {
                let next = group + ends.trailing_zeros() as usize + 1;
                dropped += 1;
                to[next - dropped..][..GROUP].copy_from_slice(&from[next..][..GROUP]);
                ends &= ends - 1;
            }
        }
        bytes[kept..][..length - dropped].copy_from_slice(&to[..length - dropped]);
        kept += length - dropped;
    }
    kept
}

/// A bit for each byte of a group that starts a CRLF. `bytes` has one more than the group.
fn line_ends(bytes: &[u8]) -> u64 {
    /// Multiplying eight bytes, each 0 or 1, by this gathers them as the bits of the highest.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags: [u8; GROUP] =
        std::array::from_fn(|at| u8::from((bytes[at] == b'\r') & (bytes[at + 1] == b'\n')));
    let eights = flags.as_chunks().0.iter().rev();
    eights.fold(0, |bits, eight| bits << 8 | u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(64) })]
        #[test]
        fn exactly_the_crs_before_an_lf_go(text in "[a\r\n]{0,5000}") {
            let mut bytes = text.clone().into_bytes();
            let kept = drop_line_end_crs(&mut bytes);
            prop_assert_eq!(&bytes[..kept], &text.replace("\r\n", "\n").into_bytes()[..]);
        }
    }
}
