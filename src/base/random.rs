//! Random choices that depend on nothing but the seed.
//!
//! Only the raw ChaCha8 stream comes from a library. Seeding, ranges and shuffles are spelled out
//! here, because `rand` may change its own between versions and word sizes.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};

pub struct Rng(ChaCha8Rng);

impl Rng {
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// Evenly from `low` to `high`, both included.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + ((u64::from(self.0.next_u32()) * u64::from(high - low + 1)) >> 32) as u32
    }

    /// As [`Self::between`], for any integers.
    pub fn within(&mut self, low: i128, high: i128) -> i128 {
        let span = high.abs_diff(low);
        let offset = match u32::try_from(span) {
            Ok(span) => (u128::from(self.0.next_u64()) * (u128::from(span) + 1)) >> 64,
            Err(_) => loop {
                let bits = u128::from(self.0.next_u64()) << 64 | u128::from(self.0.next_u64());
                if bits >> span.leading_zeros() <= span {
                    break bits >> span.leading_zeros();
                }
            },
        };
        low.wrapping_add_unsigned(offset)
    }

    /// From 0 to `most`, with each number of binary digits as likely as any other.
    pub fn of_any_magnitude(&mut self, most: i128) -> i128 {
        match self.between(0, 128 - most.leading_zeros()) {
            0 => 0,
            digits => self.within(1 << (digits - 1), most.min(i128::MAX >> (127 - digits))),
        }
    }

    /// An index into a list of this length, which is not 0.
    pub fn index(&mut self, length: usize) -> usize {
        self.between(0, length as u32 - 1) as usize
    }

    /// From `low` to `high`, favouring both ends and small values, where bugs live.
    pub fn edgy(&mut self, low: u32, high: u32) -> u32 {
        match self.between(0, 11) {
            0 => low,
            1..=4 => high,
            5..=7 => self.between(low, high),
            _ => self.between(low, high.min(low + 9)),
        }
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.between(1, count) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.between(0, last as u32) as usize);
        }
    }
}
