//! The placement log: a `tracing` event for everything that a device is asked to do.
//!
//! `AMBIDEX_LOG` prints the same lines directly, which leaves the global subscriber to the application.

use super::{Work, WorkSize};
use crate::{
    engine::{Space, StreamId},
    plural::counted,
};
use ambidex_backends::{DeviceInfo, DeviceKind};
use std::{fmt, io::Write, sync::Once, time::Duration};
use tracing::{Level, level_filters::LevelFilter};

const TARGET: &str = "ambidex::placement";

#[derive(Clone)]
pub(crate) struct Log {
    /// The id as well as the name, which two cards can share.
    device: String,
    prints: bool,
}

/// What an event has besides its device and message.
#[derive(Default)]
struct Fields<'a> {
    operation: &'static str,
    stream: Option<StreamId>,
    kernel: Option<&'a str>,
    bytes: Option<usize>,
}

impl Log {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        Self { device: info.to_string(), prints: is_asked_for() }
    }

    #[inline]
    fn is_on(&self) -> bool {
        self.prints | (LevelFilter::current() >= Level::DEBUG)
    }

    pub(crate) fn opened(&self, kind: DeviceKind) {
        let what = match kind {
            DeviceKind::DiscreteGpu => "a discrete GPU",
            DeviceKind::IntegratedGpu => "an integrated GPU",
            DeviceKind::Cpu => "a CPU",
            _ => "an accelerator",
        };
        tracing::info!(target: TARGET, device = self.device, operation = "open", "open {what}");
        self.print(None, format_args!("open {what}"));
    }

    pub(crate) fn passed_over(&self, reason: &dyn fmt::Display) {
        tracing::warn!(target: TARGET, device = self.device, operation = "pass over", "pass over it, as no kernel compiles: {reason}");
        self.print(None, format_args!("pass over it, as no kernel compiles: {reason}"));
    }

    #[inline]
    pub(crate) fn allocated(&self, space: Space, bytes: usize) {
        if self.is_on() {
            let fields = Fields { operation: "allocate", bytes: Some(bytes), ..Fields::default() };
            let memory = if space == Space::Pinned { "pinned" } else { "device" };
            self.emit(fields, format_args!("allocate {} of {memory} memory", counted(bytes, "byte")));
        }
    }

    #[inline]
    pub(crate) fn enqueued(&self, stream: StreamId, work: Work<'_>) {
        if self.is_on() {
            self.emit_work(stream, work);
        }
    }

    /// `cause` says who wanted the wait.
    pub(crate) fn stream_waits(&self, stream: StreamId, other: StreamId, cause: &str) {
        if self.is_on() {
            let fields = Fields { operation: "wait", stream: Some(stream), ..Fields::default() };
            self.emit(fields, format_args!("wait for stream {other}, {cause}"));
        }
    }

    pub(crate) fn host_waits(&self, stream: StreamId) {
        if self.is_on() {
            let fields = Fields { operation: "block", stream: Some(stream), ..Fields::default() };
            self.emit(fields, format_args!("block the host until earlier work has finished"));
        }
    }

    pub(crate) fn compiled(&self, name: &str, from_cache: bool, took: Duration) {
        let fields = Fields { operation: "compile", kernel: Some(name), ..Fields::default() };
        let how = if from_cache { ", from the cache" } else { "" };
        self.emit(fields, format_args!("compile `{name}` in {took:.1?}{how}"));
    }

    #[cold]
    fn emit_work(&self, stream: StreamId, work: Work<'_>) {
        let (operation, kernel) = (work.operation(), work.kernel());
        let fields = Fields { operation, stream: Some(stream), kernel, bytes: None };
        match work.size() {
            WorkSize::Bytes(bytes) => {
                self.emit(
                    Fields { bytes: Some(bytes), ..fields },
                    format_args!("{operation} {}", counted(bytes, "byte")),
                );
            }
            WorkSize::Threads([1, 1, 1]) => {
                self.emit(fields, format_args!("launch `{}` on 1 thread", kernel.unwrap_or_default()))
            }
            WorkSize::Threads([x, y, z]) => {
                self.emit(fields, format_args!("launch `{}` on {x}x{y}x{z} threads", kernel.unwrap_or_default()));
            }
        }
    }

    #[cold]
    fn emit(&self, Fields { operation, stream, kernel, bytes }: Fields<'_>, message: fmt::Arguments<'_>) {
        tracing::debug!(target: TARGET, device = self.device, stream, operation, kernel, bytes, "{message}");
        self.print(stream, message);
    }

    fn print(&self, stream: Option<StreamId>, message: fmt::Arguments<'_>) {
        match stream {
            _ if !self.prints => {}
            Some(stream) => print_line(format_args!("{} stream {stream}: {message}", self.device)),
            None => print_line(format_args!("{}: {message}", self.device)),
        }
    }
}

fn is_asked_for() -> bool {
    static COMPLAINT: Once = Once::new();
    let value = std::env::var_os("AMBIDEX_LOG").unwrap_or_default();
    let value = value.to_string_lossy();
    let asked = value.trim().eq_ignore_ascii_case("placement");
    if !asked && !value.trim().is_empty() {
        COMPLAINT
            .call_once(|| print_line(format_args!("AMBIDEX_LOG={value} is unknown; the one value is `placement`")));
    }
    asked
}

/// One line in one write, whatever the names in it contain. Unlike `eprintln!`, it cannot panic.
pub(crate) fn print_line(message: fmt::Arguments<'_>) {
    let mut line = String::from("ambidex: ");
    for c in message.to_string().chars() {
        if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line.push('\n');
    _ = std::io::stderr().write_all(line.as_bytes());
}
