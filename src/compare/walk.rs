//! The one pass over an answer and an output.
//!
//! Under any rules, equal texts have matching tokens in the same order. So the walk pairs token
//! with token and gap with gap, and the rules only say which differences are allowed. The first
//! that is not fixes the marks of both streams. The walk then goes on, noting which settings would
//! allow each difference, until it meets one that none would.

use std::io;

use super::number::{LongNumber, NumberPair};
use super::scan::{common_len, is_blank, is_space, run_len};
use super::stream::SideReader;
use super::token::Likeness;
use super::{Form, Mismatch, Mode, NearMiss, Rules};

/// The most extra text amid which the answer is still looked for.
const EXTRA_TEXT_BYTES: usize = 256 << 10;
/// The last characters of prompts and labels.
pub const PROMPT_ENDS: &[u8] = b":=>?";

pub struct ComparisonWalk<'a> {
    rules: &'a Rules,
    answer: SideReader<'a>,
    output: SideReader<'a>,
    /// The marks are on the first difference, and stay there.
    failed: bool,
    needs: Form,
}

impl<'a> ComparisonWalk<'a> {
    pub fn new(rules: &'a Rules, answer: SideReader<'a>, output: SideReader<'a>) -> Self {
        let needs = Form { kattis: rules.kattis, ..Form::default() };
        Self { rules, answer, output, failed: false, needs }
    }

    pub fn run(mut self) -> io::Result<Option<Mismatch>> {
        let near_miss = self.walk()?;
        if !self.failed {
            return Ok(None);
        }
        let (answer, output) = (self.answer.into_excerpt()?, self.output.into_excerpt()?);
        Ok(Some(Mismatch { answer, output, near_miss, fault: None }))
    }

    fn walk(&mut self) -> io::Result<Option<NearMiss>> {
        let mut short = NearMiss::NoOutput;
        loop {
            let cut_off = match self.gaps()? {
                (Some(_), Some(_)) => None,
                (None, None) => return Ok(Some(NearMiss::Form(self.needs))),
                (None, Some(_)) => Some(NearMiss::ExtraOutput),
                (Some(_), None) => Some(short),
            };
            if cut_off.is_some() {
                // Where lines count, the marks must stay on the same line of both sides.
                if !self.rules.keeps_lines() {
                    self.mark(0);
                }
                self.failed = true;
                return Ok(cut_off.filter(|_| self.tokens_match()));
            }
            short = NearMiss::TooShort;

            let (likeness, consumed) = self.tokens()?;
            self.failed |= !likeness.is_equal();
            match likeness {
                Likeness::Identical => self.skip_equal(self.mode())?,
                Likeness::Equal => {}
                Likeness::OtherCase => self.needs.case = true,
                Likeness::Close(numbers) => {
                    let worst = self.needs.numbers.filter(|old| old.is_worse_than(numbers));
                    self.needs.numbers = worst.or(Some(numbers));
                }
                Likeness::Different => {
                    let amid = !consumed && self.tokens_match() && self.is_amid_text()?;
                    return Ok(amid.then_some(NearMiss::AmidText));
                }
            }
        }
    }

    /// The mode that allows all the whitespace so far.
    fn mode(&self) -> Mode {
        self.needs.whitespace.unwrap_or(self.rules.mode)
    }

    /// Whether all the tokens so far are equal under the rules.
    fn tokens_match(&self) -> bool {
        !self.needs.case && self.needs.numbers.is_none()
    }

    fn mark(&mut self, offset: usize) {
        if !self.failed {
            self.answer.mark(offset);
            self.output.mark(offset);
        }
    }

    /// Notes a difference in whitespace that `mode` is the strictest to allow.
    fn need(&mut self, mode: Mode) {
        if self.mode() != mode && self.mode() != Mode::Tokens {
            self.failed = true;
            self.needs.whitespace = Some(mode);
        }
    }

    /// Moves past the whitespace on both sides, and returns the next byte of each. If only one
    /// side has ended, the marks are where it stopped following the other.
    #[inline]
    fn gaps(&mut self) -> io::Result<(Option<u8>, Option<u8>)> {
        const NEWLINE: Option<u8> = Some(b'\n');
        loop {
            let (a, b) = (self.answer.peek()?, self.output.peek()?);
            if a == b && a.is_some_and(is_space) {
                self.answer.advance(1);
                self.output.advance(1);
                continue;
            }
            self.mark(0);
            if !a.is_some_and(is_space) && !b.is_some_and(is_space) {
                return Ok((a, b));
            }
            let (a, b) = (self.answer.skip(is_blank)?, self.output.skip(is_blank)?);
            if a == NEWLINE && b == NEWLINE {
                self.need(Mode::Lines);
                continue;
            }
            let breaks = a == NEWLINE || b == NEWLINE;
            let next = (self.answer.skip(is_space)?, self.output.skip(is_space)?);
            match next {
                (None, None) => self.need(Mode::Lines),
                (Some(_), Some(_)) if breaks || self.rules.keeps_spacing() => {
                    self.need(Mode::Tokens);
                }
                _ => {}
            }
            return Ok(next);
        }
    }

    /// Compares the next tokens, and says whether it moved on. It stays before short tokens that
    /// are different, since the answer's may still turn up later.
    #[inline]
    fn tokens(&mut self) -> io::Result<(Likeness, bool)> {
        let ((a, true), (b, true)) = (self.answer.token()?, self.output.token()?) else {
            return Ok((self.long_tokens()?, true));
        };
        let (likeness, lens) = (self.rules.compare_tokens(a, b), (a.len(), b.len()));
        if !likeness.is_equal() && !self.failed {
            let at = self.rules.first_difference(a, b);
            self.mark(at.unwrap_or(0));
        }
        if likeness != Likeness::Different {
            self.answer.advance(lens.0);
            self.output.advance(lens.1);
        }
        Ok((likeness, likeness != Likeness::Different))
    }

    /// Compares tokens that the buffers need not hold, a window of each at a time.
    #[cold]
    fn long_tokens(&mut self) -> io::Result<Likeness> {
        // The output has a digest of its own only once it differs.
        let (mut answer, mut output) = (LongNumber::default(), None::<LongNumber>);
        let (mut same_letters, mut marked) = (true, false);
        loop {
            let ((a, _), (b, _)) = (self.answer.token()?, self.output.token()?);
            let lens = (a.len(), b.len());
            let mut difference = None;
            if a != b {
                output.get_or_insert_with(|| answer.clone());
                same_letters = same_letters && a.eq_ignore_ascii_case(b);
                difference = (!marked).then(|| self.rules.first_difference(a, b)).flatten();
            }
            answer.feed(a);
            output.iter_mut().for_each(|output| output.feed(b));
            if let Some(at) = difference {
                self.mark(at);
                marked = true;
            }
            self.answer.advance(lens.0);
            self.output.advance(lens.1);
            let numeric =
                !answer.is_broken() && !output.as_ref().is_some_and(LongNumber::is_broken);
            if lens == (0, 0) || !same_letters && !numeric {
                return Ok(output.map_or(Likeness::Identical, |output| {
                    self.rules.likeness(NumberPair::from_digests(&answer, &output), || same_letters)
                }));
            }
        }
    }

    /// The fast path: moves past as much of the buffers as is plainly equal in `mode`.
    fn skip_equal(&mut self, mode: Mode) -> io::Result<()> {
        let (a, b) = equal_stretch(self.answer.ahead()?, self.output.ahead()?, mode);
        self.answer.advance(a);
        self.output.advance(b);
        Ok(())
    }

    /// Whether the rest of the output is the rest of the answer with prompts and labels among it.
    ///
    /// Any other text, such as the `not` of `7 is not prime`, may make it another answer. So each
    /// stretch of extra words must end as a prompt does, on its own line.
    fn is_amid_text(&mut self) -> io::Result<bool> {
        let (mut extra, mut in_phrase) = (0, false);
        loop {
            if in_phrase && self.output.skip(is_blank)?.is_none_or(|next| next == b'\n') {
                return Ok(false);
            }
            let more_wanted = self.answer.skip(is_space)?.is_some();
            if self.output.skip(is_space)?.is_none() {
                return Ok(!more_wanted && extra > 0);
            }
            let (wanted, token) = match (self.answer.token()?, self.output.token()?) {
                ((wanted, whole), (token, true)) => {
                    ((whole && more_wanted).then_some(wanted), token)
                }
                ((_, false), (_, false)) if !in_phrase => match self.long_tokens()?.is_equal() {
                    true => continue,
                    false => return Ok(false),
                },
                _ => return Ok(false),
            };
            let is_wanted = |token| wanted.is_some_and(|wanted| self.rules.equal(wanted, token));
            let (label, bare) =
                if is_wanted(token) { (&[][..], token) } else { split_label(token) };
            let (found, lens) = (is_wanted(bare), (wanted.map_or(0, <[u8]>::len), token.len()));
            if found && in_phrase && !label.iter().any(|byte| PROMPT_ENDS.contains(byte)) {
                return Ok(false);
            }
            in_phrase = !found && !token.last().is_some_and(|byte| PROMPT_ENDS.contains(byte));
            extra += token.len() - if found { bare.len() } else { 0 };
            self.output.advance(lens.1);
            if extra > EXTRA_TEXT_BYTES {
                return Ok(false);
            }
            if found {
                self.answer.advance(lens.0);
                self.skip_equal(Mode::Tokens)?;
            }
        }
    }
}

/// What stands before the `9` of `N:9`, `sum=9`, `[9,` or `9.`, and that `9`.
fn split_label(token: &[u8]) -> (&[u8], &[u8]) {
    let end = token.iter().rposition(|byte| !b".,;!)]".contains(byte)).map_or(0, |at| at + 1);
    let label = token[..end].iter().rposition(|byte| PROMPT_ENDS.contains(byte));
    let label = label.map_or(0, |at| at + 1);
    let brackets = run_len(&token[label..end], |byte| b"([".contains(&byte));
    token[..end].split_at(label + brackets)
}

/// The lengths of two prefixes that are equal in `mode` and do not end inside a token.
fn equal_stretch(answer: &[u8], output: &[u8], mode: Mode) -> (usize, usize) {
    let (mut a, mut b) = (answer, output);
    loop {
        let same = common_len(a, b);
        let Some((a_gap, b_gap)) = allowed_gaps(&a[same..], &b[same..], mode) else {
            let whole = a[..same].iter().rposition(|&byte| is_space(byte)).map_or(0, |at| at + 1);
            return (answer.len() - a.len() + whole, output.len() - b.len() + whole);
        };
        (a, b) = (&a[same + a_gap..], &b[same + b_gap..]);
    }
}

/// The lengths of the whitespace at the start of both sides, if `mode` allows it to differ.
#[inline]
fn allowed_gaps(a: &[u8], b: &[u8], mode: Mode) -> Option<(usize, usize)> {
    let gap = |bytes: &[u8]| match mode {
        Mode::Exact | Mode::Json | Mode::Contains => None,
        Mode::Lines => {
            let blanks = run_len(bytes, is_blank);
            (bytes.get(blanks) == Some(&b'\n')).then_some(blanks + 1)
        }
        Mode::Tokens => bytes.iter().position(|&byte| !is_space(byte)).filter(|&len| len > 0),
    };
    Some((gap(a)?, gap(b)?))
}
