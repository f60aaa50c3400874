//! Makes scripts from harmless pieces. No piece names a path outside the scratch folder, or a program that is not a
//! stub or a wrapper, so no way of misquoting them can do harm.

use fastrand::Rng;

/// Each symbol's choices. Past the depth limit the first is taken, so it must end. `%name%` is a symbol and `%%` a
/// percent sign; `%'name%`, `%"name%` and ``%`name%`` put the symbol in those quotes.
#[rustfmt::skip]
const RULES: &[(&str, &[&str])] = &[
    ("list", &[
        "%command%", "%command%", "%command%; %list%", "%command%\n%list%", "%command% && %list%",
        "%command% || %list%", "%command% | %command%", "%command% |& %command%", "%command% & %list%",
        "! %command%", "time %command%", "%set%; %list%", "%set%; %list%", "%set% && %list%", "%move%; %list%",
        "%move% && %list%", "%command% # %word%\n%list%", "%heredoc%\n%list%", "%command% &&\n%list%",
    ]),
    ("command", &[
        "%simple%", "%simple%", "%simple%", "%simple%", "%simple% %redirect%", "%simple% %redirect%", "%compound%",
        "%compound%", "%compound% %redirect%", "%redirect% %simple%", "%redirect%", "%script%", "%wrapper% %simple%",
    ]),
    ("simple", &[
        "%program%", "%program% %word%", "%program% %word%", "%program% %word% %word%", "%name%=%word% %program% %word%",
        "%program% %redirect% %word%", "echo %word%", ": %word%", "%program% \\\n%word%",
    ]),
    ("program", &[
        "ok", "ok", "ok", "ok", "ok", "fail", "fail", "fail", "say", "say", "o''k", "\\ok", "\"fail\"", "$'o\\x6b'",
        "o\\\nk", "{ok,a}", "ok", "fail", "ok", "fail", "ok", "fail", "$%name% ok",
    ]),
    ("wrapper", &[
        "env", "env %name%=%word%", "env -u x --", "env -C sub", "nice", "nice -n 1", "nice -1", "timeout 9",
        "timeout -k 9 --sig=KILL 9", "command", "command --", "exec", "builtin command", "%wrapper% %wrapper%",
        "xargs", "say | xargs", "say | xargs -n1", "say | xargs -I a", "say | xargs -ia -n1", "nohup", "stdbuf -oL",
    ]),
    ("script", &[
        "eval %simple%", "eval %'list%", "eval %\"list%", "bash -c %'list%", "bash -ec %\"list%", "sh -c %'list%",
        "bash -c %'list% %word% %word%", "trap %'list% EXIT", "%name%=%'list%; eval \"$%name%\"", "echo %'list% | sh",
        "bash <<< %'list%", "export %name%; bash -c %'list%", "%name%=%word% bash -c %'list%", "%name%=%word% eval %'list%",
        "shopt -s expand_aliases; alias g=%'simple%\ng %word%", "find sub -exec %simple% {} \\;",
        "source <(echo %'list%)", "env -S %'simple%", "trap %'set% ERR", "trap %'move% DEBUG",
    ]),
    ("compound", &[
        "{ %list%; }", "( %list% )", "(%list%\n)", "if %list%; then %list%; fi", "if %list%; then %list%; else %list%; fi",
        "if fail; then %list%; elif %list%; then %list%; fi", "for %name% in %word% %word%; do %list%; done",
        "for %name% in %file% %file%; do %list%; %leave%; %list%; done", "for ((i = 0; i < 2; i++)); do %list%; done",
        "for %name%; do %list%; done", "while read -r %name%; do %list%; done < <(say)", "until ok; do %list%; done",
        "say | while read %name%; do %list%; done", "case %word% in %word%) %list%;; *) %list%;; esac",
        "case a in (a|b) %list%;& c) %list%;;& *) %list%; esac", "f() { %list%; }; f %word%",
        "function f { local %name%=%word%; %list%; }; %list%; f %word% %word%", "f() ( %list% ); f",
        "f() { %set%; %leave%; %set%; }; f; %list%", "f() { %list%; } %redirect%; %move%; f", "[[ %test% ]]", "[ %test% ]",
        "(( %sum% ))", "let %'sum%", "coproc { %list%; }", "select %name% in a; do %list%; done <<< 1",
    ]),
    ("flow", &[
        "%change%", "%change%; %flow%", "%flow%; %flow%", "%program% && %flow%", "%change% || %flow%", "! %change% && %flow%",
        "if %program%; then %flow%; else %flow%; fi", "for %name% in %file% %file%; do %flow%; %leave%; %flow%; done",
        "for %name% in %file% %file%; do %leave%; done", "say | while read -r y; do %flow%; done", "( %flow% )",
        "while read -r y; do %flow%; %leave%; done < <(say)", "case a in a) %flow%;& b) %flow%;; esac", "%flow% | ok",
        "f() { %flow%; %leave%; %flow%; }; %flow%; f %file%", "{ %flow%; } %redirect%", "eval %'flow%", "%use%; %flow%",
    ]),
    ("change", &["%name%=%file%", "%name%=%file%", "%move%", "%set%"]),
    ("use", &["ok \"$%name%\" > \"$%name%\"", "ok $%name% > %file%"]),
    ("leave", &["break", "continue", "return", "ok && break", "fail || continue", "break 2", "ok && return", "exit"]),
    ("test", &["-n %word%", "%word% == %word%", "%word% -eq 1", "-v %word%", "a =~ %word%", "! -f %word% && %word%"]),
    ("sum", &["1", "1 + 2", "%name%", "$%name%", "%name% = 2", "%name%++", "%sum%, %sum%", "(%sum%) * 2", "$(%list%)",
        "r[%sum%]", "0 && (%name% = 1)"]),
    ("set", &[
        "%name%=%file%", "%name%=%file%", "%name%=%file%", "%name%=%word%", "%name%=%word%", "%name%+=%word%",
        "%name%=%word% %name%=%word%", "export %name%=%word%", "declare %name%=%word%", "local %name%=%word%",
        "readonly %name%=%file%", "declare -n %name%=%name%", "declare -i %name%", "declare -u %name%", "unset %name%",
        "%name%=(%word% %word%)", "%name%[%sum%]=%word%", "declare -a %name%=%word%", "read %name% <<< %word%",
        "read -r %word% <<< a", "printf -v %name% %%s %word%", "printf a%%n %name%", "mapfile -t %name% < <(say)",
        "getopts a: %name% -a %word%", "set -- %word% %word%", "shift", "IFS=%word%", ": ${%name%:=%file%}",
        "%name%='r[$(ok)]'", "PS4=%word%; set -x", "set -a", "HOME=sub", "CDPATH=sub", "unset -f f", "exec 3> %file%",
    ]),
    ("move", &[
        "cd sub", "cd sub", "cd ./sub/", "cd missing", "cd", "cd -", "cd ~", "cd -P link", "cd link", "cd link/..",
        "cd -- \"$%name%\"", "pushd sub", "popd", "command cd sub", "builtin cd sub", "eval cd sub", "cd sub/deep",
    ]),
    ("redirect", &[
        "> %target%", "> %target%", ">%target%", ">> %target%", "2> %target%", "&> %target%", "&>> %target%",
        ">| %target%", "<> %target%", ">& %target%", "3>%target%", "{fd}> %target%", "2>&1", ">&2", ">&-", "> /dev/null ",
        "< %target%", "<<< %word%", "> >(%list%)", "< <(%list%)",
    ]),
    ("target", &["%file%", "%file%", "%file%", "$%name%", "\"$%name%\"", "\"${%name%}.x\"", "\"$1\"", "%word%", "se*"]),
    ("file", &["a", "b", "c", "sub/a", "./b", "~/a", "\"$HOME/b\"", "\"$PWD/c\"", "'a b'", "link/a", "~+/a", "\\~a"]),
    ("heredoc", &[
        "ok <<E\n%word% %word%\nE", "ok <<'E'\n%list%\nE", "ok <<-E\n\t%word%\n\tE", "ok <<\\E %redirect%\n%word%\nE",
        "ok <<E <<\"F\" | %simple%\n%word%\nE\n%word%\nF", "ok <<E\n%word%\\\nE\n%simple%\nE", "bash <<E\n%list%\nE",
        "ok \"$(cat <<'E'\n%list%\nE\n)\"", "ok <<E\nE \n%simple%\n E\nE",
    ]),
    ("word", &[
        "a", "b", "-c", "ok", "1", "''", "'a b'", "a\\ b", "a#b", "%word%%word%", "\"%inside%\"", "\"%inside% %inside%\"",
        "%inside%", "%inside%", "%'word%", "%\"word%", "{a,%word%}", "{1..2}", "s*", "[a-c]", "$'a\\tb\\''", "$\"%inside%\"",
        "<(%list%)", "a=~", "%'simple%", "\\$a", "é",
    ]),
    ("inside", &[
        "a", "$%name%", "$%name%", "${%name%}", "$1", "$@", "$*", "$#", "$(%list%)", "$(%list%\n)", "%`list%",
        "$( (%list%) )", "$((%sum%))", "$[%sum%]", "${%name%:-%word%}", "${%name%+%word%}", "${%name%#%word%}",
        "${%name%%%%word%}", "${%name%/a/%word%}", "${%name%:%sum%}", "${%name%[%sum%]}", "${%name%[@]}", "${#%name%}",
        "${!%name%}", "${%name%@P}", "${%name%^^}", "$(say)", "$(< seed)", "'a'",
    ]),
    ("name", &["x", "x", "y"]),
];

/// What parsers disagree about, to be put between any two pieces.
const NOISE: &[&str] = &[
    "'", "\"", "`", "\\", "\\\n", "\n", " ", "#", " #", "$", "(", ")", "{", "}", "$(", "${", ";", "\t", "\r", "!", "]",
];

struct Maker {
    rng: Rng,
    /// One piece in this many is followed by noise.
    calm: u32,
    symbols_left: u32,
}

pub fn script(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let calm = if rng.u8(..3) == 0 { 25 } else { u32::MAX };
    let symbols_left = rng.u32(10..60);
    // The second kind is about what is known of variables and the directory after branches and loops.
    let start = if rng.bool() { "%list%; %list%" } else { "x=c; %flow%; %use%" };
    Maker { rng, calm, symbols_left }.expand(start)
}

impl Maker {
    fn expand(&mut self, template: &str) -> String {
        let mut text = String::new();
        for (index, piece) in template.split('%').enumerate() {
            text += &if index % 2 == 0 { piece.to_owned() } else { self.symbol(piece) };
            if self.rng.u32(..self.calm) == 0 {
                text += self.rng.choice(NOISE).unwrap();
            }
        }
        text
    }

    fn symbol(&mut self, name: &str) -> String {
        let escaped = |text: String, special: &str| {
            special.chars().fold(text, |text, character| text.replace(character, &format!("\\{character}")))
        };
        match name.split_at_checked(1) {
            None => "%".into(),
            Some(("'", name)) => format!("'{}'", self.symbol(name).replace('\'', r"'\''")),
            Some(("\"", name)) => format!("\"{}\"", escaped(self.symbol(name), "\\\"$`")),
            Some(("`", name)) => format!("`{}`", escaped(self.symbol(name), "\\`")),
            Some(_) => {
                let (_, choices) = RULES.iter().find(|(symbol, _)| *symbol == name).unwrap();
                self.symbols_left = self.symbols_left.saturating_sub(1);
                let choice = self.rng.choice(*choices).unwrap();
                self.expand(if self.symbols_left == 0 && choice.contains('%') { choices[0] } else { choice })
            }
        }
    }
}
