//! The results as one page that works offline.
//!
//! The page is a fixed document, style and script, with the results beside them as JSON. The script
//! sets users' text only as text. The page's policy lets nothing else load or run, and lets no
//! string become markup.

mod data;
mod facts;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::results::Results;

const BODY: &str = include_str!("page/body.html");
const STYLE: &str = concat!(
    include_str!("page/base.css"),
    include_str!("page/overview.css"),
    include_str!("page/grid.css"),
    include_str!("page/detail.css"),
    include_str!("page/print.css"),
);
/// The files share one scope, in this order.
const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/model.js"),
    include_str!("page/search.js"),
    include_str!("page/grid.js"),
    include_str!("page/table.js"),
    include_str!("page/address.js"),
    include_str!("page/print.js"),
    include_str!("page/replay.js"),
    include_str!("page/code.js"),
    include_str!("page/detail.js"),
    include_str!("page/views.js"),
    include_str!("page/overview.js"),
    include_str!("page/leads.js"),
    include_str!("page/main.js"),
);

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let [style, script] = [STYLE, SCRIPT].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>grader report</title>
<style>{STYLE}</style>
{BODY}<script type="application/json" id="data">"#
    )?;
    let mut json = serde_json::Serializer::with_formatter(&mut *out, InScript);
    let results = &*results.revealed();
    let page = data::Page::of(results);
    serde::Serialize::serialize(&page, &mut json)?;
    writeln!(out, "</script>\n<script type=\"module\">{SCRIPT}</script>")
}

/// JSON without a `<`, which could end the element that holds it.
struct InScript;

impl serde_json::ser::Formatter for InScript {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(text.replace('<', r"\u003c").as_bytes())
    }
}
