//! A draft of the input's format, from the cases. It is written for the user to edit, and the
//! config names it only in a comment, so nothing is judged by it.

use std::path::Path;

use crate::base::atomic;
use crate::base::units::{Bytes, count};
use crate::error::Result;
use crate::format;
use crate::judge::Data;
use crate::problem::Problem;

const NAME: &str = "input.fmt";
/// All inputs are held in memory.
const MAX_INPUTS: Bytes = Bytes::mib(256);

/// For the config.
pub const KEY: &str = "\
# The input's format, which validates, generates and shrinks inputs. Once it is right, set:
# format = \"input.fmt\"
";

/// Writes the draft if it can, and returns a sentence on how that went.
pub fn write(folder: &Path, problem: &Problem) -> Result<String> {
    let path = folder.join(NAME);
    let shown = path.strip_prefix(".").unwrap_or(&path).display();
    if path.symlink_metadata().is_ok() {
        return Ok(format!("{shown} is there already; set `format` in the config to use it"));
    }
    let (mut inputs, mut bytes) = (Vec::new(), 0);
    for case in &problem.cases {
        let input = Data::File(case.input.clone());
        bytes += input.size().unwrap_or(0);
        if bytes > MAX_INPUTS.0 {
            return Ok(format!("none was drafted: the inputs hold more than {MAX_INPUTS}"));
        }
        match input.cleaned().and_then(|(clean, _)| Ok(clean.start(usize::MAX)?.into_owned())) {
            Ok(input) => inputs.push(input),
            Err(error) => return Ok(format!("none was drafted: {error}")),
        }
    }
    let Some(draft) = format::draft(&inputs) else {
        return Ok("none was drafted: no one format was found that fits all the inputs".into());
    };
    let heading = format!(
        "# A DRAFT from {}. Each range is only what was observed in them.\n\
         # Correct the names and ranges from the statement, and add its promises with `require`.\n",
        count(inputs.len(), "input"),
    );
    atomic::create(&path, |out| out.write_all([heading, draft].concat().as_bytes()))?;
    Ok(format!(
        "{shown} is a draft; correct it from the statement, then set `format` in the config"
    ))
}
