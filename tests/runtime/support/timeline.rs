//! Reads a trace back, and holds it to the rules of its format.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;

/// One command. Times are in microseconds.
#[derive(Debug)]
pub struct Bar {
    pub device: String,
    /// Tells apart two openings of one device.
    pub opening: u64,
    pub row: String,
    pub name: String,
    pub arguments: Value,
    pub start: f64,
    pub end: f64,
}

pub fn read(path: &Path) -> Result<Vec<Bar>> {
    let trace: Value = serde_json::from_slice(&std::fs::read(path)?).context("the trace is not JSON")?;
    let (mut names, mut free_from, mut bars) = (HashMap::new(), HashMap::new(), Vec::new());
    for event in trace["traceEvents"].as_array().context("the trace has no list of events")? {
        let text = |value: &Value| value.as_str().map(str::to_owned).with_context(|| format!("no name: {event}"));
        let (opening, row) = (event["pid"].as_u64().context("no pid")?, event["tid"].as_u64());
        if event["ph"] == "X" {
            let (start, length) = event["ts"].as_f64().zip(event["dur"].as_f64()).context("no time")?;
            let earliest = free_from.insert(row, start + length).unwrap_or(0.0);
            ensure!(start >= earliest && length >= 0.0, "it overlaps the one before, to {earliest}: {event}");
            let name_of = |row| names.get(&(opening, row)).cloned().with_context(|| format!("no row: {event}"));
            let (device, row, name) = (name_of(None)?, name_of(row)?, text(&event["name"])?);
            bars.push(Bar { device, opening, row, name, arguments: event["args"].clone(), start, end: start + length });
        } else if event["name"] == "process_name" || event["name"] == "thread_name" {
            ensure!(names.insert((opening, row), text(&event["args"]["name"])?).is_none(), "named twice: {event}");
        }
    }
    Ok(bars)
}

/// The names on each row, with the rows in sorted order.
pub fn rows(bars: &[Bar]) -> Vec<Vec<&str>> {
    let mut rows = HashMap::<_, Vec<_>>::new();
    bars.iter().for_each(|bar| rows.entry((bar.opening, &bar.row)).or_default().push(&*bar.name));
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort();
    rows
}
