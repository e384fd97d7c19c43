//! Feedback in the two forms that Moodle imports: a zip of files, and a worksheet's comments.

use std::io::{self, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::student::first_step;
use super::{escape, words};
use crate::results::Total;

/// One student's feedback, for the participant or team of this number.
pub struct Letter<'a> {
    pub number: &'a str,
    pub name: &'a str,
    pub text: &'a [u8],
}

/// For "Upload multiple feedback files in a zip".
///
/// Moodle splits a name at its first four underscores, and passes over one that starts with `.` or
/// `~`. It knows the student by the number alone.
pub fn write_zip(letters: &[Letter], out: &mut dyn Write) -> io::Result<()> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for Letter { number, name, text } in letters {
        let name = name.replace(|letter: char| !letter.is_alphanumeric(), " ");
        let name = if name.trim().is_empty() { "Participant" } else { name.trim() };
        let name = &name[..name.floor_char_boundary(100)];
        let entry = format!("{name}_{number}_assignsubmission_file_feedback.txt");
        zip.start_file(entry, SimpleFileOptions::default())?;
        zip.write_all(text)?;
    }
    out.write_all(&zip.finish()?.into_inner())
}

/// A few sentences on one student's result. Moodle shows them as HTML.
pub fn comment(total: Total) -> String {
    let mut text = format!("{}.", words::score_of(total.grade).unwrap_or_default());
    text.extend(words::adjustment(total.grade).map(|change| format!(" Adjusted: {change}.")));
    text.extend(total.marker_comment().map(|comment| format!(" Comment: {comment}.")));
    text.extend(first_step(total).map(|step| format!(" First: {step}.")));
    let mut html = escape::line(&text).replace('&', "&amp;");
    for (letter, entity) in [('<', "&lt;"), ('>', "&gt;"), ('[', "&#91;"), (']', "&#93;")] {
        html = html.replace(letter, entity);
    }
    super::gradebook::inert_parts(&html)
}
