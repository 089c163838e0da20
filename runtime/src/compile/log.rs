//! Finds the first error in a compiler's log.

/// An error that has a place.
#[derive(Debug, PartialEq)]
pub(crate) struct Diagnostic<'a> {
    pub(super) file: &'a str,
    pub(super) line: usize,
    /// In bytes, from one.
    pub(super) column: Option<usize>,
    pub(crate) message: &'a str,
    /// Which line of the log it is.
    pub(crate) row: usize,
}

pub(crate) fn errors(log: &str) -> impl Iterator<Item = Diagnostic<'_>> {
    log.lines().enumerate().filter_map(|(row, text)| parse(text, row))
}

/// Whether the first error of one log is also somewhere in the other.
pub(super) fn repeats(log: &str, other: &str) -> bool {
    let same = |a: &Diagnostic<'_>, b: &Diagnostic<'_>| (a.line, a.message) == (b.line, b.message);
    errors(log).next().is_some_and(|first| errors(other).any(|error| same(&first, &error)))
}

/// The lines that matter most in a log whose errors have no place, such as a linker's.
pub(super) fn gist(log: &str) -> impl Iterator<Item = &str> {
    let is_failure = |line: &str| {
        let line = line.to_lowercase();
        !line.contains("warning") && ["error", "fatal"].iter().any(|word| line.contains(word))
    };
    let start = log.lines().position(|line| !line.starts_with(char::is_whitespace) && is_failure(line));
    log.lines()
        .skip(start.filter(|_| log.lines().count() > 6).unwrap_or(0))
        .filter(|line| !line.trim().is_empty())
        .take(6)
}

fn parse(text: &str, row: usize) -> Option<Diagnostic<'_>> {
    let (place, message) = match text.strip_prefix("error: ") {
        // PoCL: `error: a.cl:3:5 <Spelling=a.cl:1:9>: message`
        Some(rest) => {
            rest.split_once(": ").map(|(place, message)| (place.split(" <").next().unwrap_or(place), message))?
        }
        // NVRTC: `a.cu(3): error #20-D: message`. Clang: `a.cl:3:5: error: message`
        None => {
            let (place, rest) = text.split_once(": ")?;
            let (severity, message) = rest.split_once(": ")?;
            severity.split(' ').any(|word| word == "error").then_some((place, message))?
        }
    };
    let (file, line, column) = match place.strip_suffix(')') {
        Some(place) => place.rsplit_once('(').map(|(file, line)| (file, line, None))?,
        None => {
            let (rest, column) = place.rsplit_once(':')?;
            rest.rsplit_once(':').map(|(file, line)| (file, line, column.parse().ok()))?
        }
    };
    Some(Diagnostic { file, line: line.parse().ok()?, column, message, row })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_errors_are_found_and_its_warnings_are_not() {
        let logs = [
            ("a.cu(1): warning #177-D: an error: no\n  x\nC:/a (b).cu(3): error: bad: x", "C:/a (b).cu", None),
            ("a.cu(3): catastrophic error: bad: x", "a.cu", None),
            ("<kernel>:2:1: warning: unused\n<kernel>:3:5: fatal error: bad: x", "<kernel>", Some(5)),
            ("warning: a.cl:1:1: no\nerror: a.cl:3:5 <Spelling=a.cl:1:9>: bad: x", "a.cl", Some(5)),
        ];
        for (log, file, column) in logs {
            let row = log.lines().count() - 1;
            assert_eq!(errors(log).next(), Some(Diagnostic { file, line: 3, column, message: "bad: x", row }));
        }
        assert_eq!(errors("nvrtc: error: unrecognized option -x found\nerror: unknown argument: '-x'").next(), None);
    }
}
