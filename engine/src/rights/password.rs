//! How passwords are stored: as a salted Argon2id hash of the MD5 digest that clients send.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use palomino_protocol::{Error, ErrorCode, Result, password_digest};
use parking_lot::Mutex;

/// Comes before an MD5 digest in Palo's own cells.
const DIGEST: &str = "\t1\t";
/// Comes before a hash in the PHC string format.
const HASH: &str = "\t2\t";

/// The built-in users, whose passwords are their names. Nothing is gained by hashing those slowly.
pub(crate) const DEFAULTS: [(&str, &str); 4] = [
    ("admin", "\t2\t$argon2id$v=19$m=8,t=1,p=1$cGFsb21pbm8$btnynCUsjSSC0CWP71UXeQ"),
    ("poweruser", "\t2\t$argon2id$v=19$m=8,t=1,p=1$cGFsb21pbm8$LPJuxefFTgLjrp9WXsb36g"),
    ("editor", "\t2\t$argon2id$v=19$m=8,t=1,p=1$cGFsb21pbm8$+ccORaDGcLDLexMGz9eh3g"),
    ("viewer", "\t2\t$argon2id$v=19$m=8,t=1,p=1$cGFsb21pbm8$rSzJH88q8q4ZCMtCs/dBjg"),
];

/// Fills a cell, but matches no password.
pub(crate) const UNUSABLE: &str = "\t2\t-";

/// A stored hash that asks for more KiB or passes than these is not computed.
const DEAREST: (u32, u32) = (65_536, 10);

/// How many proven passwords are remembered.
const REMEMBERED: usize = 10_000;

/// How much work a hash takes. Each hash names its own cost, so any can be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// 7 MiB and 5 passes. Debug builds, where that takes most of a second, use 128 KiB and 1.
    Full,
    /// Next to none, for a password that is given anew at each start and never stored.
    Light,
}

impl Cost {
    fn kib_and_passes(self) -> (u32, u32) {
        match self {
            Self::Full if cfg!(debug_assertions) => (128, 1),
            Self::Full => (7168, 5),
            Self::Light => (8, 1),
        }
    }
}

/// What to store for the text of a password cell, in any form that Palo or this server knows.
///
/// That is plain text, Palo's tab, `1`, tab and MD5 digest, or a result of this function, which is
/// kept as it is. The empty text, which means no password, stays empty.
pub fn stored_password(text: &str) -> Result<String> {
    if text.is_empty() || text.starts_with(HASH) {
        return Ok(text.to_owned());
    }
    let Some(digest) = text.strip_prefix(DIGEST) else {
        return hash_plain(text.as_bytes(), Cost::Full);
    };
    // An imported default password must still be known for one.
    match DEFAULTS.iter().find(|(name, _)| password_digest(name.as_bytes()) == digest) {
        Some(&(_, stored)) => Ok(stored.to_owned()),
        None => hash(digest, Cost::Full),
    }
}

pub(crate) fn hash_plain(password: &[u8], cost: Cost) -> Result<String> {
    hash(&password_digest(password), cost)
}

fn hash(digest: &str, cost: Cost) -> Result<String> {
    let (mut salt, (kib, passes)) = ([0; 16], cost.kib_and_passes());
    getrandom::fill(&mut salt).map_err(failed)?;
    let argon2 = Argon2::from(Params::new(kib, passes, 1, None).map_err(failed)?);
    let hash = argon2.hash_password_with_salt(digest.as_bytes(), &salt).map_err(failed)?;
    let stored = format!("{HASH}{hash}");
    PROVEN.remember(&stored, digest);
    Ok(stored)
}

fn failed(error: impl std::fmt::Display) -> Error {
    ErrorCode::Internal.because(format!("cannot hash the password: {error}"))
}

pub(crate) fn is_default(stored: &str) -> bool {
    DEFAULTS.iter().any(|&(_, default)| default == stored)
}

pub(crate) fn verify(stored: &str, digest: &str) -> bool {
    /// One hash at a time, so that a flood of logins cannot use up memory or every core.
    static HASHING: Mutex<()> = Mutex::new(());
    if PROVEN.knows(stored, digest) {
        return true;
    }
    let hash = stored.strip_prefix(HASH).and_then(|hash| PasswordHash::new(hash).ok());
    let affordable = |params: Params| params.m_cost() <= DEAREST.0 && params.t_cost() <= DEAREST.1;
    let Some(hash) = hash.filter(|hash| Params::try_from(hash).is_ok_and(affordable)) else {
        return false;
    };
    let _turn = HASHING.lock();
    let right = PROVEN.knows(stored, digest)
        || Argon2::default().verify_password(digest.as_bytes(), &hash).is_ok();
    if right {
        PROVEN.remember(stored, digest);
    }
    right
}

/// The passwords that matched their hashes, since some clients log in for every request.
#[derive(Default)]
struct Proven {
    /// Only fingerprints under this random key are kept.
    key: RandomState,
    by_hash: Mutex<HashMap<Box<str>, u64>>,
}

static PROVEN: LazyLock<Proven> = LazyLock::new(Proven::default);

impl Proven {
    fn knows(&self, stored: &str, digest: &str) -> bool {
        let fingerprint = self.key.hash_one((stored, digest));
        self.by_hash.lock().get(stored) == Some(&fingerprint)
    }

    fn remember(&self, stored: &str, digest: &str) {
        let mut by_hash = self.by_hash.lock();
        if by_hash.len() >= REMEMBERED {
            by_hash.clear();
        }
        by_hash.insert(stored.into(), self.key.hash_one((stored, digest)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opens(stored: &str, password: &str) -> bool {
        PROVEN.by_hash.lock().remove(stored);
        verify(stored, &password_digest(password.as_bytes()))
    }

    #[test]
    fn each_default_opens_with_its_name_alone() {
        for (name, stored) in DEFAULTS {
            assert!(opens(stored, name) && !opens(stored, "other"), "{name}");
        }
    }

    #[test]
    fn every_form_converts_to_a_salted_hash() {
        let digest = password_digest(b"secret");
        let [plain, palo] =
            ["secret", &format!("\t1\t{digest}")].map(|text| stored_password(text).unwrap());
        assert_ne!(plain, palo);
        for stored in [plain, palo] {
            assert!(stored.starts_with("\t2\t$argon2id$") && !stored.contains(&digest));
            assert!(opens(&stored, "secret") && !opens(&stored, "Secret"));
            assert_eq!(stored_password(&stored).unwrap(), stored);
        }
        assert_eq!(stored_password("").unwrap(), "");
    }

    #[test]
    fn an_imported_default_is_still_a_default() {
        let palo = format!("\t1\t{}", password_digest(b"viewer"));
        assert!(is_default(&stored_password(&palo).unwrap()));
    }

    #[test]
    fn malformed_and_ruinous_hashes_open_nothing() {
        let ruinous = DEFAULTS[0].1.replace("m=8,", "m=4000000000,");
        for stored in [UNUSABLE, "admin", "\t2\t$argon2id$", &ruinous] {
            assert!(!opens(stored, "admin"));
        }
    }
}
