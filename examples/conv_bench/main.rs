//! Times and checks each convolution of a table, in cuDNN's nine data types.
//!
//! Usage: `conv_bench FILE [--type T,...] [--layout L,...] [--device D] [--output FILE]`

mod measure;
mod options;
mod reference;
mod report;
mod table;

use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use clap::Parser;
use indicatif::ProgressBar;
use options::Options;
use report::Report;
use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    if let Err(error) = run(&Options::parse(), io::stdout(), ProgressBar::new) {
        _ = writeln!(io::stderr(), "error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(options: &Options, screen: impl Write, progress_bar: impl FnOnce(u64) -> ProgressBar) -> Result<()> {
    let path = options.file.display();
    let text = fs::read_to_string(&options.file).with_context(|| format!("cannot read `{path}`"))?;
    let rows = table::parse(&text).with_context(|| format!("cannot use the table `{path}`"))?;
    let device = match &options.device {
        Some(name) => Device::open(name).with_context(|| format!("cannot use the device `{name}`"))?,
        None => Device::open_default()?,
    };
    let mut report = Report::start(options, device.info(), screen)?;

    let formats = options.formats();
    let (total, mut failures) = (rows.len() * formats.len(), 0);
    let progress = progress_bar(total as u64);
    progress.tick();
    for row in &rows {
        for &format in &formats {
            let outcome = measure::measure(&device, row, format);
            failures += usize::from(outcome.is_err());
            progress.suspend(|| report.add(row, format, &outcome))?;
            progress.inc(1);
        }
    }
    progress.finish_and_clear();
    report.finish()?;
    ensure!(failures == 0, "{failures} of {total} convolutions failed");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Path;

    const TINY: &str = "7 5 3 2 9 3 2 1 0 2 1 4 4\n";
    const TOO_LARGE: &str = "60000 60000 60000 60000 1 1 1 0 0 1 1 60000 60000\n";

    /// Gives the outcome and what was printed.
    fn bench(folder: &Path, table: &str, output: &str, flags: &[&str]) -> (Result<()>, String) {
        let [file, output] = ["table", output].map(|name| folder.join(name).display().to_string());
        fs::write(&file, table).unwrap();
        let options =
            Options::parse_from([&["conv_bench", &file, "--device=host", "--output", &output], flags].concat());
        let mut screen = Vec::new();
        (run(&options, &mut screen, |_| ProgressBar::hidden()), String::from_utf8(screen).unwrap())
    }

    #[test]
    fn a_row_runs_in_all_nine_types() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("out"), "old\n".repeat(1000)).unwrap();
        let (outcome, screen) = bench(folder.path(), TINY, "out", &[]);
        assert!(outcome.is_ok(), "{screen}");
        assert_eq!(screen.lines().filter(|line| line.ends_with(" ok")).count(), 9);
        assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), screen);
    }

    #[test]
    fn a_failure_does_not_stop_later_rows() {
        let folder = tempfile::tempdir().unwrap();
        let (outcome, screen) = bench(folder.path(), &[TOO_LARGE, TINY].concat(), "out", &["--type=fp32"]);
        assert_eq!(outcome.unwrap_err().to_string(), "1 of 2 convolutions failed");
        assert!(screen.contains("FAILED") && screen.ends_with(" ok\n"), "{screen}");
        assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), screen);
    }

    #[test]
    fn a_run_with_no_result_keeps_the_old_output() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("out"), "old").unwrap();
        for table in ["", TOO_LARGE] {
            assert!(bench(folder.path(), table, "out", &[]).0.is_err());
            assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "old");
        }
    }

    #[test]
    fn a_bad_output_is_refused_before_any_work() {
        let folder = tempfile::tempdir().unwrap();
        for (output, reason) in [("missing/out", "cannot write"), ("table", "would overwrite the table")] {
            let (outcome, screen) = bench(folder.path(), TINY, output, &[]);
            assert!(outcome.unwrap_err().to_string().contains(reason));
            assert_eq!(screen, "");
        }
    }
}
