//! Students' ids as the names of files.

use std::collections::HashMap;

use crate::platform::is_name_on_windows;

/// In bytes, well within what any file system allows.
const MAX_STEM: usize = 100;

/// A file name, without extension, for each student that is theirs alone, even where letter case does not count.
pub fn file_stems(ids: &[&str]) -> Vec<String> {
    let mut uses = HashMap::new();
    ids.iter().for_each(|id| *uses.entry(id.to_lowercase()).or_insert(0) += 1);
    let name = |id: &str| {
        let is_safe = |letter: char| letter.is_alphanumeric() || " .-_@".contains(letter);
        let safe = id.replace(|letter| !is_safe(letter), "_");
        let stem = safe[..safe.floor_char_boundary(MAX_STEM)].trim_start_matches(['.', '-', ' ']);
        match stem == id
            && uses[&id.to_lowercase()] == 1
            && is_name_on_windows(&format!("{id}.txt"))
        {
            true => id.to_owned(),
            // No id that stands as it is holds a `~`.
            false => format!(
                "{}~{}",
                stem.replace('.', "_"),
                &blake3::hash(id.as_bytes()).to_hex()[..12]
            ),
        }
    };
    ids.iter().map(|id| name(id)).collect()
}
