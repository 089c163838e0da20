//! One element type for the result of any operation, so that one kernel can run them all.

use ambidex::prelude::*;
use std::fmt;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Outcome {
    bits: u64,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Element)]
#[repr(u64)]
enum Form {
    Missing,
    Integer,
    Overflowed,
    Nothing,
    Half,
    Brain,
    Single,
    Double,
}

impl Outcome {
    fn float(self) -> Option<f64> {
        match self.form {
            Form::Half => Some(f16::from_bits(self.bits as u16).into()),
            Form::Brain => Some(bf16::from_bits(self.bits as u16).into()),
            Form::Single => Some(f32::from_bits(self.bits as u32).into()),
            Form::Double => Some(f64::from_bits(self.bits)),
            _ => None,
        }
    }
}

/// Bit for bit, except that any NaN equals any other.
impl PartialEq for Outcome {
    fn eq(&self, other: &Self) -> bool {
        let is_nan = |outcome: &Self| outcome.float().is_some_and(f64::is_nan);
        self.form == other.form && (self.bits == other.bits || (is_nan(self) && is_nan(other)))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.form, self.float()) {
            (_, Some(float)) => write!(formatter, "{float:?} ({:#x})", self.bits),
            (Form::Missing, _) => write!(formatter, "never written"),
            (Form::Nothing, _) => write!(formatter, "None"),
            (Form::Overflowed, _) => write!(formatter, "({:#x}, true)", self.bits),
            _ => write!(formatter, "{:#x}", self.bits),
        }
    }
}

#[device]
pub trait Record: Copy {
    fn record(self) -> Outcome;
}

macro_rules! record {
    ($($form:ident $(.$bits:ident())?: $type:ty),*) => {$(
        #[device]
        impl Record for $type {
            fn record(self) -> Outcome {
                Outcome { bits: self $(.$bits())? as _, form: Form::$form }
            }
        }
    )*};
}
record!(Integer: bool, Integer: u8, Integer: u16, Integer: u32, Integer: u64, Integer: usize);
record!(Integer: i8, Integer: i16, Integer: i32, Integer: i64, Integer: isize);
record!(Half.to_bits(): f16, Brain.to_bits(): bf16, Single.to_bits(): f32, Double.to_bits(): f64);

#[device]
impl<T: Record> Record for Option<T> {
    fn record(self) -> Outcome {
        match self {
            Some(value) => value.record(),
            None => Outcome { bits: 0, form: Form::Nothing },
        }
    }
}

#[device]
impl<T: Record> Record for (T, bool) {
    fn record(self) -> Outcome {
        let outcome = self.0.record();
        if self.1 { Outcome { form: Form::Overflowed, ..outcome } } else { outcome }
    }
}
