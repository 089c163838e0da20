//! What would have been a panic.

use super::message::{self, Message, Shown};
use super::syntax::{Binary, Function};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A kernel did what would panic in ordinary Rust, its threads disagreed about a barrier, or the host's checker
/// found a race.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault(Arc<Details>);

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Details { kernel, file, line, message, thread, callers, .. } = &*self.0;
        write!(formatter, "kernel `{kernel}` faulted at {file}:{line}: {message}")?;
        callers
            .iter()
            .try_for_each(|(function, file, line)| write!(formatter, "\n  called by `{function}` at {file}:{line}"))?;
        thread.map_or(Ok(()), |thread| write!(formatter, "\n  in thread {thread}"))
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Details {
    kernel: &'static str,
    file: &'static str,
    line: u32,
    message: String,
    index_and_length: Option<(usize, usize)>,
    thread: Option<usize>,
    callers: Vec<(&'static str, &'static str, u32)>,
}

impl Fault {
    pub(crate) fn new(origin: &Origin, site: Site, cause: Cause, values: &[Shown]) -> Self {
        let number = |at: usize| if let Some(&Shown::Number(_, bits)) = values.get(at) { bits as usize } else { 0 };
        // No one thread is to blame for these.
        let is_of_a_thread = !matches!(cause, Cause::Divergence | Cause::OutOfStacks | Cause::HostPanic);
        Self(Arc::new(Details {
            index_and_length: matches!(cause, Cause::Index | Cause::RangeStart | Cause::RangeEnd)
                .then(|| (number(0), number(1))),
            thread: is_of_a_thread.then_some(site.thread),
            ..origin.details(site, cause.message(values, number(0), number(1)))
        }))
    }

    /// What the host's checker found.
    pub(crate) fn finding(origin: &Origin, site: Site, message: String) -> Self {
        Self(Arc::new(origin.details(site, message)))
    }

    /// The `index()` of the thread that faulted, or of one of them. `None` if the threads disagreed or raced.
    pub fn thread(&self) -> Option<usize> {
        self.0.thread
    }

    /// The calls that led to it, innermost first: each as the calling function's name, its file and the line.
    pub fn callers(&self) -> &[(&'static str, &'static str, u32)] {
        &self.0.callers
    }

    /// The kernel that was launched, also when a function that it called faulted.
    pub fn kernel(&self) -> &str {
        self.0.kernel
    }

    /// The Rust file that the fault is in.
    pub fn file(&self) -> &str {
        self.0.file
    }

    /// The line in [`file`](Self::file), counted from 1.
    pub fn line(&self) -> u32 {
        self.0.line
    }

    /// What happened, in the words of the matching panic.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For an index or the end of a range that was out of bounds, that index and the length it was held against.
    pub fn index_and_length(&self) -> Option<(usize, usize)> {
        self.0.index_and_length
    }
}

/// Where a device's kernels leave their first fault. They stop early while it holds one.
#[derive(Debug, Default)]
pub struct FaultCell {
    raised: AtomicBool,
    fault: Mutex<Option<Fault>>,
}

impl FaultCell {
    /// The first fault since the last [`clear`](Self::clear).
    pub fn get(&self) -> Option<Fault> {
        self.fault.lock().clone()
    }

    /// Lets kernels run again.
    pub fn clear(&self) {
        let mut fault = self.fault.lock();
        *fault = None;
        self.raised.store(false, Relaxed);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised.load(Relaxed)
    }

    pub(crate) fn set(&self, fault: Fault) {
        let mut first = self.fault.lock();
        first.get_or_insert(fault);
        self.raised.store(true, Relaxed);
    }
}

/// What a fault's report needs of its kernel.
#[derive(Clone, Debug)]
pub struct Origin {
    pub kernel: &'static str,
    /// The line of each call, by the [`Site::calls`] of the code inside it.
    pub calls: HashMap<u64, Site>,
}

impl Origin {
    fn details(&self, site: Site, message: String) -> Details {
        let callers = std::iter::successors(Some(&site), |site| self.calls.get(&site.calls)).skip(1);
        let callers = callers.map(|site| (site.function.name, site.function.file, site.line)).collect();
        let (kernel, file, line) = (self.kernel, site.function.file, site.line);
        Details { kernel, file, line, message, index_and_length: None, thread: None, callers }
    }
}

/// A line of kernel code.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub(crate) function: &'static Function,
    pub(crate) line: u32,
    /// A hash of the calls that lead to it, or zero in the kernel itself. A twin and the translator work out the same.
    pub(crate) calls: u64,
    /// The index of the thread that is there, where one is.
    pub(crate) thread: usize,
}

impl Site {
    pub(crate) fn entry(function: &'static Function) -> Self {
        Self { function, line: function.line, calls: 0, thread: 0 }
    }

    /// The `calls` of a function that is called here.
    #[inline(always)]
    pub(crate) fn calls_within(&self) -> u64 {
        let here = u64::from(self.function.line) << 32 | u64::from(self.line);
        (self.calls.rotate_left(29) ^ here).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        // A constant can have several addresses, so equal addresses only spare the comparison of names.
        self.line == other.line
            && (std::ptr::eq(self.function, other.function)
                || (self.function.file, self.function.name) == (other.function.file, other.function.name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The index and the length.
    Index,
    /// The start and the length.
    RangeStart,
    /// The end and the length.
    RangeEnd,
    /// The start and the end.
    RangeOrder,
    /// The source's length and the destination's.
    UnequalLengths,
    Misaligned,
    Overflow(Binary),
    NegationOverflow,
    PowerOverflow,
    DivisionByZero,
    RemainderByZero,
    Logarithm,
    ClampBounds,
    ZeroStep,
    ZeroChunk,
    UnwrapNone,
    UnwrapErr,
    Divergence,
    Stalled,
    OutOfStacks,
    HostPanic,
    Panic(Message),
}

impl Cause {
    fn message(self, values: &[Shown], first: usize, second: usize) -> String {
        let fixed = match self {
            Self::Index => return format!("index out of bounds: the len is {second} but the index is {first}"),
            Self::RangeStart => return format!("range start index {first} out of range for slice of length {second}"),
            Self::RangeEnd => return format!("range end index {first} out of range for slice of length {second}"),
            Self::RangeOrder => return format!("slice index starts at {first} but ends at {second}"),
            Self::UnequalLengths => {
                return format!("source slice length ({first}) does not match destination slice length ({second})");
            }
            Self::Panic(message) => return message::format(message, values),
            Self::Overflow(Binary::Add) => "attempt to add with overflow",
            Self::Overflow(Binary::Sub) => "attempt to subtract with overflow",
            Self::Overflow(Binary::Mul) => "attempt to multiply with overflow",
            Self::Overflow(Binary::Div) => "attempt to divide with overflow",
            Self::Overflow(Binary::Rem) => "attempt to calculate the remainder with overflow",
            Self::Overflow(Binary::Shl) => "attempt to shift left with overflow",
            Self::Overflow(_) => "attempt to shift right with overflow",
            Self::Misaligned => "an address is not a multiple of the size that is moved at once",
            Self::NegationOverflow => "attempt to negate with overflow",
            Self::PowerOverflow => "attempt to exponentiate with overflow",
            Self::DivisionByZero => "attempt to divide by zero",
            Self::RemainderByZero => "attempt to calculate the remainder with a divisor of zero",
            Self::Logarithm => "argument of integer logarithm must be positive",
            Self::ClampBounds => "the bounds of `clamp` are out of order, or one is NaN",
            Self::ZeroStep => "the step of `step_by` is zero",
            Self::ZeroChunk => "the size of a chunk or a window is zero",
            Self::UnwrapNone => "called `Option::unwrap()` on a `None` value",
            Self::UnwrapErr => "called `Result::unwrap()` on an `Err` value",
            Self::Divergence => {
                "only some threads of a group reach a barrier or another group operation, or only some of a subgroup one of its own"
            }
            Self::Stalled => {
                "this loop waits for a thread that cannot run meanwhile, as the device has no `forward_progress`"
            }
            Self::OutOfStacks => "the host has no memory for the stacks of a group's threads",
            Self::HostPanic => "code that runs on the host for the kernel panicked",
        };
        fixed.to_owned()
    }
}
