//! Linking with a compiler that takes the options of GCC.

use std::ffi::OsString;

use super::BuildRecipe;
use super::attempt::BuildAttempt;
use crate::doubt::Doubt;
use crate::error::Result;

/// The option for a linker that does the build's work sooner, unless the user has a say in linking.
pub fn quicker_linker(recipe: &BuildRecipe) -> Option<OsString> {
    let is_about_linking = |flag: &String| {
        ["-fuse-ld", "-flto", "-Wl,", "-l"].iter().any(|start| flag.starts_with(start))
    };
    let is_ours = !recipe.plan.has_own_build
        && recipe.plan.language.build.iter().any(|word| word == "-idirafter")
        && !recipe.flags.iter().any(is_about_linking);
    let is_static = recipe.flags.iter().any(|flag| flag == "-static");
    (is_ours && is_static && recipe.toolchains[0].c.has_gold).then(|| "-fuse-ld=gold".into())
}

/// Compiles each source alone, and lets the linker take its pick of those that compile. The
/// attempt's failure has a doubt if the linker had to choose between two of them.
pub fn link_what_is_needed(attempt: &mut BuildAttempt) -> Result<bool> {
    let plan = &attempt.recipe.plan;
    let tool = OsString::from(&attempt.recipe.toolchains[0].path);
    let (mut others, mut spares) = (Vec::new(), Vec::new());
    for (index, source) in plan.sources.iter().chain(&plan.spares).enumerate() {
        let object = format!("../{index}.o");
        let mut argv = attempt.build_command(std::slice::from_ref(source), &object);
        argv.push("-c".into());
        // The first attempt compiled a C file as C++, if the program is in C++.
        if index > 0 && source.ends_with(".c") {
            argv.insert(1, "-xc".into());
        }
        match attempt.run(argv)? {
            false if index == 0 => return Ok(false),
            true if index >= plan.sources.len() => spares.push(OsString::from(object)),
            true if index > 0 => others.push(OsString::from(object)),
            _ => {}
        }
    }
    attempt.run(vec![tool.clone(), "-print-prog-name=ar".into()])?;
    let archiver = OsString::from(attempt.printed.trim());
    let link = |attempt: &mut BuildAttempt, archive: &str, objects: &[OsString]| -> Result<bool> {
        let inputs = ["../0.o".to_owned(), archive.to_owned()];
        Ok(attempt.run([&[archiver.clone(), "rcs".into(), archive.into()], objects].concat())?
            && attempt.run(attempt.build_command(&inputs, attempt.recipe.output))?)
    };
    if !link(attempt, "../all.a", &[&others[..], &spares].concat())? {
        return Ok(false);
    }
    // Of two sources that define one name, the linker has silently taken the first.
    let join = ["-r", "-nostdlib", "-no-pie", "-o", "../all.o"].map(OsString::from);
    if others.is_empty() || attempt.run([&[tool][..], &join, &others].concat())? {
        return Ok(true);
    }
    let needs_neither = link(attempt, "../spares.a", &spares)?;
    if let Some(failure) = &mut attempt.failure {
        failure.doubt = Some(Doubt::ClashingSources);
    }
    Ok(needs_neither)
}
