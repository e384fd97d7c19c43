//! Primes and common divisors.

/// With these bases, the Miller-Rabin test decides every number of 64 bits.
const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

pub(super) fn is_prime(number: u64) -> bool {
    if number < 2 || BASES.iter().any(|&base| number.is_multiple_of(base)) {
        return BASES.contains(&number);
    }
    let times =
        |one: u64, other: u64| (u128::from(one) * u128::from(other) % u128::from(number)) as u64;
    let squares = |first| std::iter::successors(Some(first), move |&last| Some(times(last, last)));
    let twos = (number - 1).trailing_zeros();
    let odd = (number - 1) >> twos;
    BASES.iter().all(|&base| {
        let bits = squares(base).zip(0..=odd.ilog2()).filter(|(_, bit)| odd >> bit & 1 == 1);
        let power = bits.fold(1, |product, (square, _)| times(product, square));
        power == 1 || squares(power).take(twos as usize).any(|square| square == number - 1)
    })
}

pub(super) fn gcd(mut one: u128, mut other: u128) -> u128 {
    while other > 0 {
        (one, other) = (other, one % other);
    }
    one
}

#[cfg(test)]
mod tests {
    use super::is_prime;

    #[test]
    fn primes_are_those_of_trial_division_and_no_pseudoprime_is_one() {
        for number in 0..5000 {
            let by_division = number > 1 && (2..number).all(|divisor| number % divisor != 0);
            assert_eq!(is_prime(number), by_division, "{number}");
        }
        assert!(is_prime(1_000_000_007) && is_prime(u64::MAX - 58));
        assert!(!is_prime(3_215_031_751) && !is_prime(3_825_123_056_546_413_051));
    }
}
