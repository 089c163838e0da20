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
    /// Whether it is the language's own, and so counts as its caller's line.
    pub is_of_the_library: bool,
    /// Each slot's line.
    pub slot_lines: &'static [u32],
    /// The slots that have a watch, in the order in which the twin lists them.
    pub watched: &'static [SlotId],
    pub parameters: &'static [Pattern],
    /// A block with the label that `return` breaks to.
    pub body: Expr,
}

pub const fn is_of_the_library(module: &str) -> bool {
    let (mut module, mut library) = (module.as_bytes(), "ambidex_language::".as_bytes());
    while let ([a, rest @ ..], [b, more @ ..]) = (module, library)
        && *a == *b
    {
        (module, library) = (rest, more);
    }
    library.is_empty()
}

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
    /// `&[]` or `&mut []`. It points nowhere, and so can stand in for a slice of any kind of memory.
    BorrowOfEmpty(SlotId),
    /// A struct or a variant: the fields in the order written, and the `..base`.
    Struct(SlotId, Constructor, &'static [(&'static str, Expr)], Option<Child>),
    Range(Range<Child>),
    Closure(&'static Closure),
    /// A call of a closure.
    Invoke(SlotId, Child, &'static [Expr]),
    Variant(SlotId, Variant, Option<Child>),
    Field(Child, &'static str),
    Index(SlotId, Child, Child),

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
    For(LabelId, Unroll, &'static Pattern, Child, Child),
    Break(LabelId, Option<Child>),
    Continue(LabelId),
    Panic(SlotId, Message, Shown),
    /// The flag is set for the standard error.
    Print(Message, Shown, bool),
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

/// The values of a message.
#[derive(Debug)]
pub struct Shown {
    pub values: &'static [Expr],
    /// Which of them each placeholder shows.
    pub order: &'static [usize],
}

#[derive(Debug)]
pub struct Closure {
    pub is_move: bool,
    /// The variables from outside that it may name.
    pub captures: &'static [LocalId],
    pub parameters: &'static [Pattern],
    /// A block with the label that its `return` breaks to.
    pub body: Expr,
}

/// The last name in the path of a struct or a variant.
#[derive(Clone, Copy, Debug)]
pub struct Constructor {
    pub name: &'static str,
    /// Whether a type comes before it. If not, an import may have given a variant another's name.
    pub is_qualified: bool,
}

#[derive(Debug)]
pub enum Pattern {
    Wild,
    Bind(Binding, Option<&'static Pattern>),
    Equal(Comparand),
    Range(Range<Comparand>),
    /// The elements before a `..` and those after it, for tuples, tuple structs and such variants.
    Tuple(Option<Constructor>, &'static [Pattern], &'static [Pattern]),
    /// The same for arrays.
    Array(&'static [Pattern], &'static [Pattern]),
    Struct(Constructor, &'static [(&'static str, Pattern)]),
    Variant(Variant, Option<&'static Pattern>),
    Reference(&'static Pattern),
    Or(&'static [Pattern]),
}

#[derive(Debug)]
pub struct Binding {
    pub id: LocalId,
    pub name: &'static str,
    pub mutable: bool,
    /// Set for `ref`, and true for `ref mut`.
    pub by_reference: Option<bool>,
}

#[derive(Debug)]
pub enum Comparand {
    Literal(Literal),
    Constant(SlotId),
}
