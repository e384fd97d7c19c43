//! A format as a validator in Python, for a judge that does not have the grader: `standalone.py`,
//! and then the parsed format as JSON, which that walks as the reader does.

use serde::Serialize;

use super::expr::text_key;
use super::model::Format;
use crate::error::{Context, Result};

#[derive(Serialize)]
struct ExportedFormat<'f> {
    #[serde(flatten)]
    format: &'f Format,
    /// The key of each long word, which Python cannot work out.
    long_keys: Vec<i128>,
}

impl Format {
    /// The source of a Kattis input validator in Python 3. Each group is a name and a condition,
    /// to which the argument `--group NAME` holds an input too.
    pub fn standalone_validator(&self, groups: &[(&str, &str)]) -> Result<String> {
        let (runtime, whole) = (include_str!("standalone.py"), self.in_python()?);
        let mut source = format!("{runtime}\n\nWHOLE = {whole}\nGROUPS = {{\n");
        for (name, condition) in groups {
            let narrowed = self.with(condition, &format!("the `where` of group {name}"))?;
            source += &format!("    {}: {},\n", python_string(name), narrowed.in_python()?);
        }
        Ok(source + "}\n\nif __name__ == \"__main__\":\n    sys.exit(main(WHOLE, GROUPS))\n")
    }

    fn in_python(&self) -> Result<String> {
        let long_keys = self.long_words.iter().map(|word| text_key(word)).collect();
        let json = serde_json::to_string(&ExportedFormat { format: self, long_keys });
        Ok(python_string(&json.map_err(std::io::Error::from).cannot("write the format as JSON")?))
    }
}

/// JSON's strings are among Python's.
fn python_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
