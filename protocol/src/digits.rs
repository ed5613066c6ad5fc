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

/// The number that the last `length` bytes spell, if they are one to eight digits.
#[inline]
pub fn last(bytes: [u8; 8], length: usize) -> Option<u32> {
    (1..=8).contains(&length).then_some(())?;
    let ones = (u64::from_le_bytes(bytes) ^ ZEROS) & u64::MAX << (64 - 8 * length);
    let others = (ones | ones.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (others == 0).then_some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// Appends the first `length` bytes. Copying all and cutting back beats a copy of computed length.
#[inline]
pub fn append<const N: usize>(out: &mut Vec<u8>, bytes: [u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}
