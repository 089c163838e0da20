//! Tells where and when work ran: the placement log, counters, and timelines.

mod clock;
mod file;
mod log;
mod output;
mod recorder;
mod stats;
mod timings;
mod trace;
mod tracer;

pub(crate) use log::Log;
pub(crate) use log::print_line;
pub(crate) use recorder::Recorder;
pub use stats::Stats;
pub(crate) use timings::TimedEvent;
pub use trace::Trace;
pub(crate) use tracer::Tracer;

/// A command, as logs, counters and timelines see it. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Work<'a> {
    Upload(usize),
    Download(usize),
    Copy(usize),
    Fill(usize),
    /// The fill that the runtime puts before the first use of zeroed memory.
    Zero(usize),
    Launch {
        kernel: &'a str,
        threads: [usize; 3],
    },
}

impl<'a> Work<'a> {
    fn operation(self) -> &'static str {
        match self {
            Self::Upload(_) => "upload",
            Self::Download(_) => "download",
            Self::Copy(_) => "copy",
            Self::Fill(_) => "fill",
            Self::Zero(_) => "zero",
            Self::Launch { .. } => "launch",
        }
    }

    fn kernel(self) -> Option<&'a str> {
        match self {
            Self::Launch { kernel, .. } => Some(kernel),
            _ => None,
        }
    }

    fn size(self) -> WorkSize {
        match self {
            Self::Upload(bytes) | Self::Download(bytes) | Self::Copy(bytes) | Self::Fill(bytes) | Self::Zero(bytes) => {
                WorkSize::Bytes(bytes)
            }
            Self::Launch { threads, .. } => WorkSize::Threads(threads),
        }
    }
}

/// [`Work`] with its own copy of a kernel's name.
#[derive(Clone)]
pub(crate) struct OwnedWork(Work<'static>, Box<str>);

impl From<Work<'_>> for OwnedWork {
    fn from(work: Work<'_>) -> Self {
        let nameless = match work {
            Work::Upload(bytes) => Work::Upload(bytes),
            Work::Download(bytes) => Work::Download(bytes),
            Work::Copy(bytes) => Work::Copy(bytes),
            Work::Fill(bytes) => Work::Fill(bytes),
            Work::Zero(bytes) => Work::Zero(bytes),
            Work::Launch { threads, .. } => Work::Launch { kernel: "", threads },
        };
        Self(nameless, work.kernel().unwrap_or_default().into())
    }
}

impl OwnedWork {
    #[inline]
    pub(crate) fn get(&self) -> Work<'_> {
        match self.0 {
            Work::Launch { threads, .. } => Work::Launch { kernel: &self.1, threads },
            work => work,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum WorkSize {
    Bytes(usize),
    Threads([usize; 3]),
}
