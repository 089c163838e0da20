//! Indented C whose lines are marked with the Rust lines that they come from.

use crate::base::Site;

#[derive(Default)]
pub struct Listing {
    pub text: String,
    pub depth: usize,
    /// Where the next statements come from.
    pub site: Option<Site>,
    /// Where a C compiler takes the next line to be.
    marked: Option<(&'static str, u32)>,
}

impl Listing {
    /// A line that makes no code, and so needs no mark.
    pub fn unmarked(&mut self, line: &str) {
        self.text += &format!("{:1$}{line}\n", "", 4 * self.depth);
        if let Some((_, line)) = &mut self.marked {
            *line += 1;
        }
    }

    pub fn line(&mut self, text: &str) {
        if let Some(Site { function, line, .. }) = self.site {
            match self.marked.replace((function.file, line)) {
                Some(marked) if marked == (function.file, line) => {}
                Some((file, _)) if file == function.file => self.text += &format!("#line {line}\n"),
                _ => self.text += &format!("#line {line} {}\n", quoted(function.file)),
            }
        }
        self.unmarked(text);
    }

    /// `head` is empty or ends in a space.
    pub fn open(&mut self, head: &str) {
        if head.is_empty() {
            self.unmarked("{")
        } else {
            self.line(&format!("{head}{{"))
        }
        self.depth += 1;
    }

    /// `tail` is empty or starts with a space.
    pub fn close(&mut self, tail: &str) {
        self.depth -= 1;
        self.unmarked(&format!("}}{tail}"));
    }

    pub fn otherwise(&mut self) {
        self.close(" else {");
        self.depth += 1;
    }
}

/// A C string literal.
pub fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
