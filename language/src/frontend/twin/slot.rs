//! How rustc's inference reaches the translator.
//!
//! A slot's [`Watch`] is a local variable of the twin whose type parameter is left to inference. The expression that it
//! watches fixes that parameter, and [`describe`] reads it back without the expression ever running.

use super::describe::for_tuples;
use super::{Ambient, Frame, Path, Point};
use crate::base::syntax::{Function, SlotId};
use crate::base::{Describe, Shape, Site, Value, for_scalars};
use std::any::TypeId;
use std::marker::PhantomData;

/// A function with its generics chosen.
pub struct Facts {
    pub(crate) function: &'static Function,
    /// Differs between instances of a generic function, which may call each other without recursing.
    pub(crate) identity: TypeId,
    pub(crate) parameters: Vec<&'static Shape>,
    pub(crate) result: &'static Shape,
    /// What each slot saw.
    pub(crate) slots: Vec<Fact>,
}

/// `None` stands for an operator that the language has built in.
pub type Description = Option<Box<Facts>>;

/// What a twin returns: its result when run, and its description otherwise.
pub type Outcome<R> = Result<R, Description>;

#[derive(Clone, Copy)]
pub enum Fact {
    Site,
    Type(&'static Shape),
    Constant(&'static Shape, fn() -> Value),
    Ambient(&'static Ambient),
    Callee(fn() -> Description),
    /// A type's own `index`, and its `index_mut`.
    Index(fn() -> Description, Option<fn() -> Description>),
    /// One of Rust's own methods or ours, and its result's type.
    Builtin(&'static Shape),
    /// Whether host code can see the trait of ours that would have the method.
    InScope(bool),
    RightSideFirst(bool),
    Refused(&'static str),
    /// One that takes some running to find out.
    Deferred(fn() -> Fact),
    Several(&'static [Fact]),
}

/// A type that stands for a fact. The fact is a constant, so that rustc generates no code for most slots.
///
/// # Safety
///
/// The fact is true of the expression that the type was inferred from.
pub unsafe trait Evidence {
    const FACT: Fact;
}

/// Covariant, so that one that has seen a reference does not keep it borrowed.
pub struct Watch<E>(pub PhantomData<fn() -> E>);

impl<E> Clone for Watch<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Watch<E> {}

impl<E> Watch<E> {
    pub fn fact(self) -> Fact
    where
        E: Evidence,
    {
        E::FACT
    }

    /// Makes this the watch of a tuple of others.
    pub fn stands_for(self, _: E)
    where
        E: Evidence,
    {
    }
}

// SAFETY: it passes on what it saw.
unsafe impl<E: Evidence> Evidence for Watch<E> {
    const FACT: Fact = E::FACT;
}

// SAFETY: it claims nothing.
unsafe impl Evidence for () {
    const FACT: Fact = Fact::Several(&[]);
}

macro_rules! tuple {
    ($($name:ident $index:tt)*) => {
        // SAFETY: it passes on its parts.
        unsafe impl<$($name: Evidence),*> Evidence for ($($name,)*) {
            const FACT: Fact = Fact::Several(&[$($name::FACT),*]);
        }
    };
}
for_tuples!(tuple);

/// The last argument of a call in a twin: where the call is, and the watch that learns whom it reached.
#[derive(Clone, Copy)]
pub struct Slot<E> {
    pub frame: Frame,
    pub id: SlotId,
    pub line: u32,
    pub watch: Watch<E>,
}

impl<E> Slot<E> {
    #[inline(always)]
    pub(crate) fn site(&self) -> Site {
        self.frame.line(self.line)
    }

    #[inline(always)]
    pub(crate) fn point(&self) -> Point {
        Point { site: self.site(), path: self.path() }
    }

    /// The way by which the thread came to this call.
    #[inline(always)]
    pub fn path(&self) -> Path {
        self.frame.call(self.id, self.line)
    }
}

#[inline(always)]
pub fn ran<R>(outcome: Outcome<R>) -> R {
    match outcome {
        Ok(result) => result,
        Err(_) => unreachable!("a twin that is given arguments runs"),
    }
}

/// `W` is the type of a closure inside the twin, which has all the twin's generics.
///
/// # Safety
///
/// The shapes are those of the function's parameters and result, and the facts are in the order of its syntax.
#[inline]
pub unsafe fn describe<W>(
    frame: Frame,
    _witness: W,
    parameters: &[&'static Shape],
    result: &'static Shape,
    all: &[Fact],
) -> Description {
    facts(frame.function(), typeid::of::<W>(), parameters, result, all)
}

fn facts(
    function: &'static Function,
    identity: TypeId,
    parameters: &[&'static Shape],
    result: &'static Shape,
    all: &[Fact],
) -> Description {
    fn flatten(facts: &[Fact], take: &mut impl FnMut(Fact)) {
        for &fact in facts {
            if let Fact::Several(inner) = fact { flatten(inner, take) } else { take(fact) }
        }
    }
    let (mut slots, mut watched) = (vec![Fact::Site; function.slot_lines.len()], function.watched.iter());
    flatten(all, &mut |fact| slots[*watched.next().expect("the syntax lists each watch")] = fact);
    Some(Box::new(Facts { function, identity, parameters: parameters.to_vec(), result, slots }))
}

pub fn described<R>(outcome: Outcome<R>) -> Description {
    outcome.err().flatten()
}

/// What a twin knows of the type of a parameter or its result.
#[derive(Clone, Copy)]
pub struct Held {
    pub shape: &'static Shape,
    pub has_thread: bool,
    pub(super) has_reference: bool,
}

impl Held {
    /// Hides where a reference came from if the function can reach a barrier. Another thread may write its target
    /// meanwhile, and the optimizer would otherwise take a reference parameter's word that nobody does.
    #[inline(always)]
    pub fn laundered<T>(self, argument: T, has_barriers: bool) -> T {
        if has_barriers && self.has_reference { std::hint::black_box(argument) } else { argument }
    }
}

pub struct Typed<T>(PhantomData<T>);

// SAFETY: `Describe` vouches for the shape.
unsafe impl<T: Describe> Evidence for Typed<T> {
    const FACT: Fact = Fact::Type(T::SHAPE);
}

impl<T> Watch<Typed<T>> {
    #[inline(always)]
    pub fn typed(self, value: T) -> T {
        value
    }

    /// For code that never runs.
    pub fn value(self) -> T {
        super::any()
    }
}

/// A type that only the proofs need.
pub struct Unseen<T>(PhantomData<T>);

// SAFETY: it claims nothing.
unsafe impl<T> Evidence for Unseen<T> {
    const FACT: Fact = Fact::Site;
}

impl<T> Watch<Unseen<T>> {
    #[inline(always)]
    pub fn typed(self, value: T) -> T {
        value
    }

    /// For code that never runs.
    pub fn value(self) -> T {
        super::any()
    }
}

/// Which side of a compound assignment goes first: the right for primitives, the left for overloaded operators.
pub struct Order<const RIGHT_FIRST: bool>;

// SAFETY: the twin takes its turns in this order.
unsafe impl<const RIGHT_FIRST: bool> Evidence for Order<RIGHT_FIRST> {
    const FACT: Fact = Fact::RightSideFirst(RIGHT_FIRST);
}

impl<const RIGHT_FIRST: bool> Watch<Order<RIGHT_FIRST>> {
    #[inline(always)]
    pub fn turns(self) -> [bool; 2] {
        [RIGHT_FIRST, !RIGHT_FIRST]
    }

    pub fn follows(self, _: Order<RIGHT_FIRST>) {}
}

/// Method lookup on `&Operands` finds [`PrimitiveOrder`] first, and only where both types are written as primitives.
/// That is rustc's own rule, under which a type parameter counts as overloaded whatever it stands for.
pub struct Operands<'a, L, R>(pub &'a L, pub &'a R);

pub trait PrimitiveOrder {
    /// A primitive is shifted by an `i32` if a literal does not say. Left to itself, rustc would decide that last.
    fn shifts_by(&self, _literal: i32) {}

    fn operand_order(&self) -> Order<true> {
        Order
    }
}

pub trait OverloadedOrder {
    fn shifts_by<T>(&self, _literal: T) {}

    fn operand_order(&self) -> Order<false> {
        Order
    }
}

pub trait RustPrimitive {}

macro_rules! rust_primitives {
    ($($primitive:ty)*) => {$(impl RustPrimitive for $primitive {})*};
}
for_scalars!(integers, rust_primitives bool f32 f64);

impl<L: RustPrimitive, R: RustPrimitive> PrimitiveOrder for Operands<'_, L, R> {}
impl<L, R> OverloadedOrder for &Operands<'_, L, R> {}
