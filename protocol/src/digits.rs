//! Decimal digits, eight at a time. A reply is mostly these.

/// The character `0` in every byte.
pub const ZEROS: u64 = 0x3030_3030_3030_3030;

/// The eight digits of a number below 10^8 as bytes from 0 to 9, the first in the lowest byte.
///
/// Each step halves all groups at once. The multiplications stand in for divisions by 100 and 10.
#[inline]
pub fn eight(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let high = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let twos = high | (fours - 100 * high) << 16;
    let high = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    high | (twos - 10 * high) << 8
}

/// The characters of a number that has at most seven, the first in the lowest byte, and their count.
#[inline(always)]
#[expect(clippy::inline_always, reason = "a call costs as much as the work")]
pub fn short(number: u32) -> Option<(u64, usize)> {
    if number < 10 {
        return Some((u64::from(b'0') | u64::from(number), 1));
    }
    (number < 10_000_000).then(|| {
        let digits = eight(number);
        let zeros = digits.trailing_zeros() / 8;
        ((digits | ZEROS) >> (8 * zeros), 8 - zeros as usize)
    })
}

/// Appends the first `length` bytes. Copying all and cutting back beats a copy of computed length.
#[inline]
pub fn append<const N: usize>(out: &mut Vec<u8>, bytes: [u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}
