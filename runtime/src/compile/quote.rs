//! Shows the line that an error is on. Compilers differ in whether they do, and in whether they heed `#line`.

use super::{Unit, log::Diagnostic};

/// The most characters shown on either side of the caret.
const REACH: usize = 70;

struct Line<'a> {
    file: &'a str,
    number: usize,
    text: &'a str,
}

/// The error's place and message, then its source line with a caret.
pub(super) fn quote(error: &Diagnostic<'_>, log: &str, unit: &Unit) -> Vec<String> {
    let found = error.column.and_then(|column| Some((find(error, unit)?, column)));
    let (file, number) = found.as_ref().map_or((error.file, error.line), |(line, _)| (line.file, line.number));
    let shown = match found {
        Some((line, column)) => {
            Some((line.text, line.text.char_indices().take_while(|(at, _)| at + 1 < column).count()))
        }
        None => snippet(error, log),
    };
    let mut lines = vec![format!("{file}:{number}: error: {}", error.message)];
    if let Some((text, caret)) = shown {
        let letters: Vec<_> = text.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect();
        let indent = letters.iter().take_while(|&&letter| letter == ' ').count();
        let start = indent.min(caret).max(caret.saturating_sub(REACH));
        let excerpt: String = letters.iter().take(caret + REACH).skip(start).collect();
        let margin = number.to_string().len();
        lines.push(format!("  {number} | {}", excerpt.trim_end()));
        lines.push(format!("  {:margin$} | {:indent$}^", "", "", indent = caret - start));
    }
    lines
}

/// The compiler's own copy of the line, and how many characters come before its caret.
fn snippet<'a>(error: &Diagnostic<'_>, log: &'a str) -> Option<(&'a str, usize)> {
    // A message can run over a few lines.
    let after: Vec<_> =
        log.lines().skip(error.row + 1).take_while(|line| line.starts_with(char::is_whitespace)).collect();
    after.array_windows().find_map(|[text, caret]| Some((*text, caret.find('^').filter(|_| caret.trim() == "^")?)))
}

fn find<'a>(error: &Diagnostic<'_>, unit: &'a Unit) -> Option<Line<'a>> {
    let texts = unit.headers.iter().map(|(_, text)| text).chain([&unit.text]);
    let mut marked = texts.flat_map(|text| numbered(text)).filter(|line| line.file == error.file).peekable();
    if marked.peek().is_some() {
        return marked.find(|line| line.number == error.line && !line.text.starts_with("#line "));
    }
    // Unless it is in a header that the compiler found, the name is the compiler's own for a text as it is.
    let header = unit.headers.iter().find(|(name, _)| name == error.file).map(|(_, text)| text);
    let text = header.or((!error.file.ends_with(".h")).then_some(&unit.text))?;
    numbered(text).into_iter().nth(error.line.checked_sub(1)?)
}

/// Each line, where the `#line` directives say that it is.
fn numbered(text: &str) -> Vec<Line<'_>> {
    let (mut file, mut number) = ("<generated>", 1_usize);
    let lines = text.lines().map(|text| {
        let line = Line { file, number, text };
        number = number.saturating_add(1);
        if let Some(mark) = text.strip_prefix("#line ") {
            let (next, name) = mark.split_once(' ').map_or((mark, file), |(next, name)| (next, name.trim_matches('"')));
            (file, number) = next.parse().map_or((file, number), |next| (name, next));
        }
        line
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::{super::log, Unit, quote};

    #[test]
    fn every_compiler_gives_the_same_quotation() {
        let text = "#define A 1\n#line 1 \"a.c\"\nint a;\n\tint é = oops;\n";
        let logs = [
            "a.c(2): error: bad\n  \tint é = oops;\n  \t        ^\n",
            "error: a.c:2:11: bad",
            "input.cl:4:11: error: bad\n        int é = oops;\n                ^~~~",
        ];
        for log in logs {
            let lines = quote(&log::errors(log).next().unwrap(), log, &Unit { text: text.into(), ..Unit::default() });
            assert_eq!(lines, ["a.c:2: error: bad", "  2 | int é = oops;", "    |         ^"]);
        }
    }
}
