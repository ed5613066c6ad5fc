//! Which names Palo allows, and when two names are the same.

use compact_str::CompactString;

use crate::{ErrorCode, Result};

/// The form under which a name is unique: simple Unicode case folding, so `ß` is not `ss`.
#[inline]
pub fn fold(name: &str) -> CompactString {
    if name.is_ascii() {
        let mut folded = CompactString::new(name);
        folded.make_ascii_lowercase();
        return folded;
    }
    let fold_char = |c: char| char::from_u32(unicode_case_mapping::case_folded(c)?.get());
    name.chars().map(|c| fold_char(c).unwrap_or(c)).collect()
}

/// Whether two spellings name the same object.
#[inline]
pub fn same(one: &str, other: &str) -> bool {
    one == other
        || one.eq_ignore_ascii_case(other)
        || (!(one.is_ascii() && other.is_ascii()) && fold(one) == fold(other))
}

/// Refuses a name that no element may have.
pub fn check_element(name: &str) -> Result<()> {
    refuse(ErrorCode::InvalidElementName, "element", name, element_fault(name))
}

/// Refuses a name that no dimension may have.
pub fn check_dimension(name: &str) -> Result<()> {
    refuse(ErrorCode::InvalidDimensionName, "dimension", name, object_fault(name))
}

/// Refuses a name that no cube may have.
pub fn check_cube(name: &str) -> Result<()> {
    refuse(ErrorCode::InvalidCubeName, "cube", name, object_fault(name))
}

/// Refuses a name that no database may have.
pub fn check_database(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    let fault = if name.bytes().all(allowed) {
        object_fault(name)
    } else {
        Some("may hold only A-Z, a-z, 0-9, '_', '-' and '.'")
    };
    refuse(ErrorCode::InvalidDatabaseName, "database", name, fault)
}

/// Refuses a text that no cell may hold.
pub fn check_text(text: &str) -> Result<()> {
    if text.bytes().any(|byte| byte < b' ' && !b"\t\n\r".contains(&byte)) {
        let message = "a text may hold no control character but tab, line feed and carriage return";
        return Err(ErrorCode::InvalidString.because(message));
    }
    Ok(())
}

fn element_fault(name: &str) -> Option<&'static str> {
    if name.is_empty() {
        Some("must not be empty")
    } else if name.starts_with(' ') || name.ends_with(' ') {
        Some("must not begin or end with a space")
    } else {
        name.bytes().any(|byte| byte < b' ').then_some("must not hold a control character")
    }
}

fn object_fault(name: &str) -> Option<&'static str> {
    if name.starts_with('.') {
        Some("must not begin with a dot")
    } else if name.contains(['\\', '/', '?', '*', ':', '|', '<', '>']) {
        Some("must not hold any of \\ / ? * : | < >")
    } else {
        element_fault(name)
    }
}

fn refuse(code: ErrorCode, object: &str, name: &str, fault: Option<&str>) -> Result<()> {
    fault.map_or(Ok(()), |fault| Err(code.because(format!("the {object} name {name:?} {fault}"))))
}

#[cfg(test)]
mod tests {
    use super::same;

    #[test]
    fn only_case_is_ignored() {
        assert!(same("οδός", "ΟΔΌΣ") && same("Äpfel", "äPFEL") && same("k", "\u{212A}"));
        for (one, other) in [("Straße", "STRASSE"), ("x²", "x2"), ("ı", "i"), ("a\u{200B}", "a")]
        {
            assert!(!same(one, other), "{one} is not {other}");
        }
    }
}
