//! A function's body as the macros write it down: untyped, with names resolved and sugar removed.
//!
//! What only rustc knows (a literal's type, a constant's value, which method a call reaches) is left to a numbered
//! slot, and arrives as a `Fact`.

use super::message::Message;

pub type SlotId = usize;
pub type LocalId = usize;
pub type LabelId = usize;

type Child = &'static Expr;

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub module: &'static str,
    /// Whether its crate is built with `overflow-checks`, which make overflow a fault.
    pub checks_overflow: bool,
    /// Each slot's line.
    pub slot_lines: &'static [u32],
    /// The slots that have a watch, in the order in which the twin lists them.
    pub watched: &'static [SlotId],
    pub parameters: &'static [Pattern],
    /// A block labelled [`RETURN`].
    pub body: Expr,
}

/// The label that `return` breaks to.
pub const RETURN: LabelId = 0;

#[derive(Debug)]
pub enum Expr {
    Literal(SlotId, Literal),
    Constant(SlotId),
    Local(LocalId),
    /// A variable, unless the slot saw an item that hides it.
    LocalOrItem(SlotId, LocalId),
    Tuple(&'static [Expr]),
    Array(&'static [Expr]),
    Repeat(SlotId, Child),
    /// The fields in the order written, and the `..base`.
    Struct(SlotId, &'static [(&'static str, Expr)], Option<Child>),
    Variant(SlotId, Variant, Option<Child>),
    Field(Child, &'static str),
    Index(SlotId, Child, Child),
    SubSlice(SlotId, Child, Range<Child>),
    Deref(Child),
    /// The flag is set for `&mut`.
    Borrow(Child, bool),
    Unary(SlotId, Unary, Child),
    Binary(SlotId, Binary, Child, Child),
    And(Child, Child),
    Or(Child, Child),
    Cast(SlotId, Child),
    /// A value under a `let` type that has references in it.
    Coerce(SlotId, Child),
    Assign(Child, Child),
    /// `place op= value`. The second slot is there when it could matter which side goes first.
    Compound(SlotId, Option<SlotId>, Binary, Child, Child),
    Call(&'static Call),
    /// The last statement gives the value.
    Block(Option<LabelId>, &'static [Statement]),
    If(Child, Child, Option<Child>),
    /// The `let` of a condition.
    Matches(&'static Pattern, Child),
    Match(Child, &'static [Arm]),
    Loop(LabelId, Unroll, Child),
    For(LabelId, Unroll, &'static Pattern, &'static Iteration, Child),
    Break(LabelId, Option<Child>),
    Continue(LabelId),
    Panic(SlotId, Message, &'static [Expr]),
    Print(Message, &'static [Expr]),
}

#[derive(Debug)]
pub struct Call {
    pub slot: SlotId,
    pub name: &'static str,
    /// A method's receiver is the first.
    pub arguments: &'static [Expr],
    pub receiver: Receiver,
    /// The slots that saw what rustc resolves the name to.
    pub proofs: &'static [SlotId],
}

/// When a call's twin reads its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Absent,
    First,
    /// After the arguments, which is the same unless they change it.
    Last,
}

#[derive(Debug)]
pub struct Statement {
    pub line: u32,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    /// The value, and the `else` block.
    Let(Pattern, Option<Expr>, Option<Expr>),
    Run(Expr),
    Yield(Expr),
}

#[derive(Debug)]
pub struct Arm {
    pub line: u32,
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Integer(i128),
    /// Kept as text, since rounding to `f64` and then to `f32` is not rounding to `f32`.
    Float(&'static str),
    Bool(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    None,
    Some,
    Ok,
    Err,
}

#[derive(Debug)]
pub struct Range<T> {
    pub start: Option<T>,
    pub end: Option<T>,
    pub inclusive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Binary {
    /// It is the same in Rust and in C.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Unasked,
    Fully,
    By(usize),
}

/// What a `for` loop walks.
#[derive(Debug)]
pub enum Iteration {
    Range(Range<Expr>),
    /// An array by value, or a reference to an array or a slice.
    Into(Expr),
    /// `iter()` or `iter_mut()`.
    Borrowed(&'static Call),
    Rev(&'static Iteration),
    Enumerate(&'static Iteration),
    Copied(&'static Iteration),
    Cloned(SlotId, &'static Iteration),
    StepBy(SlotId, &'static Iteration, Expr),
    Skip(&'static Iteration, Expr),
    Take(&'static Iteration, Expr),
    Zip(&'static Iteration, &'static Iteration),
}

#[derive(Debug)]
pub enum Pattern {
    Wild,
    Bind(Binding, Option<&'static Pattern>),
    Equal(Comparand),
    Range(Range<Comparand>),
    /// The elements before a `..` and those after it, for tuples and tuple structs.
    Tuple(&'static [Pattern], &'static [Pattern]),
    /// The same for arrays.
    Array(&'static [Pattern], &'static [Pattern]),
    Struct(&'static [(&'static str, Pattern)]),
    Variant(Variant, Option<&'static Pattern>),
    Reference(&'static Pattern),
    Or(&'static [Pattern]),
}

#[derive(Debug)]
pub struct Binding {
    pub id: LocalId,
    pub name: &'static str,
    pub mutable: bool,
    pub by_reference: bool,
}

#[derive(Debug)]
pub enum Comparand {
    Literal(Literal),
    Constant(SlotId),
}
