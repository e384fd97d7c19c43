//! The languages that a file's extension shows, whether or not they are set up.

const NAMES: [(&str, &str); 39] = [
    ("adb", "Ada"),
    ("asm s", "assembly"),
    ("c", "C"),
    ("cbl cob", "COBOL"),
    ("cc cpp cxx", "C++"),
    ("clj", "Clojure"),
    ("cr", "Crystal"),
    ("cs", "C#"),
    ("dart", "Dart"),
    ("erl", "Erlang"),
    ("ex exs", "Elixir"),
    ("f f90 f95", "Fortran"),
    ("fs", "F#"),
    ("go", "Go"),
    ("groovy", "Groovy"),
    ("hs", "Haskell"),
    ("java", "Java"),
    ("jl", "Julia"),
    ("js", "JavaScript"),
    ("kt", "Kotlin"),
    ("lisp", "Lisp"),
    ("lua", "Lua"),
    ("m", "MATLAB or Objective-C"),
    ("ml sml", "ML"),
    ("nim", "Nim"),
    ("pas", "Pascal"),
    ("php", "PHP"),
    ("pl", "Perl or Prolog"),
    ("py pyw", "Python"),
    ("r", "R"),
    ("rb", "Ruby"),
    ("rkt scm", "Scheme"),
    ("rs", "Rust"),
    ("scala", "Scala"),
    ("sh", "shell"),
    ("swift", "Swift"),
    ("ts", "TypeScript"),
    ("vb", "Visual Basic"),
    ("zig", "Zig"),
];

/// The name of the language whose sources have this extension, in any letter case.
pub fn language_name(extension: &str) -> Option<&'static str> {
    let has = |list: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(extension));
    NAMES.iter().find(|(list, _)| has(list)).map(|&(_, name)| name)
}
