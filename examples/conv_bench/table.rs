//! Reads the table of shapes.

use ambidex::ops::Conv2d;
use anyhow::{Context, Result, ensure};

#[rustfmt::skip]
const COLUMNS: [&str; 22] = [
    "W", "H", "C", "N", "K", "S", "R", "pad_w", "pad_h", "stride_w", "stride_h", "out_w", "out_h",
    "input_stride_w", "input_stride_h", "filter_stride_w", "filter_stride_h",
    "groups", "group", "dilation", "dilation_w", "dilation_h",
];
const REQUIRED: usize = 13;
/// The rest need a header. They are known only so that a value other than 1 is refused, and not passed over.
const POSITIONAL: usize = 17;

/// The shapes are in `Conv2d`'s order, with the height before the width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    pub input: [usize; 4],
    pub filter: [usize; 4],
    pub output: [usize; 4],
    pub padding: [usize; 2],
    pub stride: [usize; 2],
}

impl Row {
    pub fn conv(&self) -> Conv2d {
        let [k, _, r, s] = self.filter;
        Conv2d::new(self.input, [k, r, s]).padding(self.padding).stride(self.stride)
    }

    /// The number of products in each output.
    pub fn depth(&self) -> f64 {
        self.filter[1..].iter().map(|&side| side as f64).product()
    }
}

/// For each field of a row, which of [`COLUMNS`] it is, if any.
type Header = Vec<Option<usize>>;

pub fn parse(text: &str) -> Result<Vec<Row>> {
    let lines: Vec<_> =
        (1..).zip(text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'))).collect();
    let is_a_row = |text: &str| numbers_in(&split(content(text))) >= REQUIRED;
    let first_row = lines.iter().position(|(_, text)| is_a_row(text)).unwrap_or(lines.len());
    // What is above the header is a title or a note.
    let start = lines[..first_row].iter().rposition(|(_, text)| names_in(text).is_some()).unwrap_or(0);
    let (mut header, mut rows) = (None, Vec::new());
    for &(line, text) in &lines[start..] {
        if let Some(names) = names_in(text) {
            header = Some(parse_header(&names).with_context(|| format!("line {line}"))?);
        } else if !split(content(text)).is_empty() {
            rows.push(parse_row(line, header.as_ref(), &split(content(text)))?);
        }
    }
    ensure!(!rows.is_empty(), "it has no rows: each is a line of `{}`", COLUMNS[..REQUIRED].join(" "));
    Ok(rows)
}

fn content(line: &str) -> &str {
    line.split_once("//").map_or(line, |(content, _)| content)
}

/// A line with commas, semicolons or tabs between most of its fields is cut at those, and any other at its spaces.
fn split(text: &str) -> Vec<&str> {
    let is_filled = |cell: &&str| !cell.trim().is_empty();
    let cells = |separator: char| {
        let mut is_quoted = false;
        let ends_a_cell = move |letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted && (letter == separator || separator == ' ' && letter.is_whitespace())
        };
        text.split(ends_a_cell).collect::<Vec<_>>()
    };
    let delimited = [';', '\t', ',']
        .map(cells)
        .into_iter()
        .find(|cells| cells.iter().copied().filter(is_filled).count() >= REQUIRED / 2);
    let mut fields = delimited.unwrap_or_else(|| cells(' '));
    // Spaces and tabs may line the columns up.
    if !text.contains([',', ';']) || fields.len() == cells(' ').len() {
        fields.retain(is_filled);
    }
    let mut fields: Vec<_> = fields.into_iter().map(|field| field.trim().trim_matches('"').trim()).collect();
    while fields.pop_if(|field| field.chars().all(|letter| ",;".contains(letter))).is_some() {}
    fields
}

fn numbers_in(fields: &[&str]) -> usize {
    fields.iter().filter(|field| field.parse::<f64>().is_ok()).count()
}

/// A name may end with a note, as `S(filter_W)` does, and have a space for its `_`.
fn column_named(field: &str) -> Option<usize> {
    let name = field.split_once('(').map_or(field, |(name, _)| name).trim().replace([' ', '-'], "_");
    COLUMNS.iter().position(|column| column.eq_ignore_ascii_case(&name))
}

/// The fields of a line that is a header, which may be a comment.
fn names_in(line: &str) -> Option<Vec<String>> {
    let names = content(line.trim_start_matches([' ', '"']).trim_start_matches(['/', '#'])).trim_start_matches(' ');
    // A leading quote opens either the first name or the whole line.
    let quote = if line.trim_start().starts_with('"') { "\"" } else { "" };
    [quote, ""].into_iter().find_map(|quote| {
        let text = format!("{quote}{names}");
        let fields = split(&text);
        let known = fields.iter().filter_map(|field| column_named(field)).count();
        (known > REQUIRED / 2 && numbers_in(&fields) == 0).then(|| fields.into_iter().map(str::to_owned).collect())
    })
}

fn parse_header(names: &[String]) -> Result<Header> {
    let header: Header = names.iter().map(|name| column_named(name)).collect();
    for (column, name) in COLUMNS.iter().enumerate() {
        let count = header.iter().filter(|&&named| named == Some(column)).count();
        ensure!(count <= 1, "the header has `{name}` {count} times");
        ensure!(count == 1 || column >= REQUIRED, "the header has no `{name}`");
    }
    Ok(header)
}

fn parse_field(column: usize, field: &str) -> Result<usize> {
    ensure!(!field.is_empty(), "the value is missing");
    let may_be_thousands = field.split_once('.').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3 && rest.parse::<u32>().is_ok()
    });
    ensure!(!may_be_thousands, "{field:?} may have a decimal point or a thousands separator: write it with neither");
    let least = u32::from(!COLUMNS[column].starts_with("pad"));
    let value = field
        .parse::<f64>()
        .ok()
        .filter(|value| value.fract() == 0.0 && (least.into()..=u32::MAX.into()).contains(value));
    let value = value.with_context(|| format!("{field:?} is not a whole number from {least} to {}", u32::MAX))?;
    ensure!(column < REQUIRED || value == 1.0, "it is {value}, but must be 1");
    Ok(value as usize)
}

/// With no header, the fields are in the order of [`COLUMNS`].
fn parse_row(line: usize, header: Option<&Header>, fields: &[&str]) -> Result<Row> {
    let in_order = (0..POSITIONAL).map(Some).collect();
    let header = header.unwrap_or(&in_order);
    let position = |column| header.iter().position(|&named| named == Some(column));
    let place =
        |column: usize| format!("line {line}, column {} ({})", position(column).unwrap_or(column) + 1, COLUMNS[column]);
    ensure!(
        fields.len() <= header.len(),
        "line {line}, column {}: a row has at most {} columns",
        header.len() + 1,
        header.len()
    );
    let mut values = [1; COLUMNS.len()];
    for (column, value) in values.iter_mut().enumerate() {
        let field = position(column).and_then(|at| fields.get(at)).unwrap_or(&"");
        if column < REQUIRED || !field.is_empty() {
            *value = parse_field(column, field).with_context(|| place(column))?;
        }
    }
    let [w, h, c, n, k, s, r, pad_w, pad_h, stride_w, stride_h, out_w, out_h] = values[..REQUIRED].try_into()?;
    let place_of = |name| place(column_named(name).expect("it is listed"));
    for (taps_name, out_name, side, taps, padding, stride, out) in
        [("S", "out_w", w, s, pad_w, stride_w, out_w), ("R", "out_h", h, r, pad_h, stride_h, out_h)]
    {
        let padded = side + 2 * padding;
        ensure!(taps <= padded, "{}: it is {taps}, but the padded input is only {padded}", place_of(taps_name));
        let expected = (padded - taps) / stride + 1;
        ensure!(out == expected, "{}: it is {out}, but the other columns give {expected}", place_of(out_name));
    }
    let (input, filter, output) = ([n, c, h, w], [k, c, r, s], [n, k, out_h, out_w]);
    Ok(Row { line, input, filter, output, padding: [pad_h, pad_w], stride: [stride_h, stride_w] })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: &str = "7 5 3 2 9 3 2 1 0 2 1 4 4";

    #[test]
    fn every_spelling_reads_alike() {
        let (input, filter, output) = ([2, 3, 5, 7], [9, 3, 2, 3], [2, 9, 4, 4]);
        let header = COLUMNS.join(" ").replace("S R", "S(filter_W) R(filter_H)");
        let shuffled =
            "name out_h out_w stride_h stride_w pad_h pad_w R S K N C H W ms\nfirst 4 4 1 2 0 1 2 3 9 2 3 5 7 0.25";
        for separator in [" ", "   ", "\t", "\t\t", ",", ", ", ";"] {
            for (line, text) in [
                (1, ROW.to_owned()),
                (1, format!("\u{feff}{ROW} 1 1 1 1 // note\n")),
                (1, format!("{ROW},,,,\n;;;\n").replace(',', if separator == "," { "," } else { "" })),
                (1, ROW.replace('7', "7.0").replace('9', "0.9E+01")),
                (3, format!("\u{feff}//{header}\r\n\r\n{ROW}\r\n")),
                (3, format!("{header}\r// note\r{ROW}\r")),
                (3, format!("// H is the height\n{header}\n{ROW}\n\n")),
                (4, format!("Layers of 2024\nW is the width\n{shuffled}")),
            ] {
                let expected = Row { line, input, filter, output, padding: [0, 1], stride: [1, 2] };
                assert_eq!(parse(&text.replace(' ', separator)).unwrap(), [expected], "{text:?} with {separator:?}");
            }
        }
    }

    #[test]
    fn a_bad_row_names_its_line_and_column() {
        for (row, reason) in [
            ("7,5,,3,2,9,3,2,1,0,2,1,4,4", "3 (C): the value is missing"),
            ("7 5 3 2 9 3 2 1 0 2 1 4", "13 (out_h): the value is missing"),
            ("W 5 3 2 9 3 2 1 0 2 1 4 4", "1 (W): \"W\" is not"),
            ("7 5 3 2 9 3 2 -1 0 2 1 4 4", "8 (pad_w): \"-1\" is not a whole number from 0"),
            ("7 5 3 2 9 3 2 1 0 0 1 4 4", "10 (stride_w): \"0\" is not a whole number from 1"),
            ("7 5 3 2 9 3 6 1 0 2 1 4 4", "7 (R): it is 6, but the padded input is only 5"),
            ("7 5 3 2 9 3 2 1 0 2 1 7 4", "12 (out_w): it is 7, but the other columns give 4"),
            ("7 5 3 2 9 3 2 1 0 2 1 4 5", "13 (out_h): it is 5"),
            ("7 5 3 2 9 3 2 1 0 2 1 4 4 1 2", "15 (input_stride_h): it is 2, but must be 1"),
            ("7 5 3 2 9 3 2 1 0 2 1 4 4 1 1 1 1 1", "18: a row has at most 17"),
            ("7 5 1.000 2 9 3 2 1 0 2 1 4 4", "3 (C): \"1.000\" may have a decimal point or a thousands separator"),
            ("7.5 5 3 2 9 3 2 1 0 2 1 4 4", "1 (W): \"7.5\" is not a whole number"),
        ] {
            let error = format!("{:#}", parse(&format!("{ROW}\n{row}")).unwrap_err());
            assert!(error.starts_with(&format!("line 2, column {reason}")), "{error}");
        }
    }

    #[test]
    fn cells_may_have_spaces_and_quoted_commas() {
        let header = format!("layer name,{}", COLUMNS[..REQUIRED].join(",").replace('_', " "));
        let rows = parse(&format!("{header}\n\"conv 1, left\",{}", ROW.replace(' ', ","))).unwrap();
        assert_eq!((rows[0].input, rows[0].padding), ([2, 3, 5, 7], [0, 1]));
    }

    #[test]
    fn every_cell_may_be_quoted() {
        let quoted = |line: &str| format!("\"{}\"", line.replace(' ', "\",\""));
        let header = COLUMNS[..REQUIRED].join(" ").replace("C N", "N C");
        for header in [quoted(&header), quoted(&format!("//{header}")), format!("\"// {header}\"")] {
            assert_eq!(parse(&format!("{header}\n{}", quoted(ROW))).unwrap()[0].input, [3, 2, 5, 7], "{header}");
        }
    }

    #[test]
    fn groups_and_dilation_are_not_passed_over() {
        for name in &COLUMNS[POSITIONAL..] {
            let table = |value| format!("{} {name}\n{ROW} {value}", COLUMNS[..REQUIRED].join(" "));
            assert_eq!(parse(&table(1)).unwrap().len(), 1);
            let error = format!("{:#}", parse(&table(3)).unwrap_err());
            assert_eq!(error, format!("line 2, column 14 ({name}): it is 3, but must be 1"));
        }
    }

    #[test]
    fn a_header_has_each_name_once() {
        for (name, wrong, reason) in [("K", "filters", "has no `K`"), ("N", "N n", "has `N` 2 times")] {
            let error = parse(&format!("{}\n{ROW}", COLUMNS.join(" ").replace(name, wrong))).unwrap_err();
            assert_eq!(format!("{error:#}"), format!("line 1: the header {reason}"));
        }
    }

    #[test]
    fn a_table_needs_a_row() {
        for text in ["", "// note\n\n", &COLUMNS.join(" ")] {
            assert!(parse(text).unwrap_err().to_string().contains("no rows"));
        }
    }

    #[test]
    fn the_sample_table_reads() {
        let rows = parse(include_str!("conv_shapes.txt")).unwrap();
        assert_eq!((rows.len(), rows[5].input, rows[5].output), (6, [64, 256, 56, 56], [64, 128, 56, 56]));
    }
}
