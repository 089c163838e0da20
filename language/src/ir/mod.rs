//! The typed IR: one structured function for each kernel, with every helper inlined.
//!
//! Inlining is what the GPUs' compilers do anyway. Here it also gives each pointer one address space, lets a fault
//! leave by a plain jump, and shows which branches decide whether a barrier is reached.

mod arithmetic;
mod expr;
mod intrinsic;
mod native;
mod needs;
pub mod shown;
mod types;
mod validate;

pub use expr::{Expr, Node, Quantity};
pub use intrinsic::{AtomicOp, FloatIntrinsic, IntegerIntrinsic, Intrinsic, Reduction, SubgroupOp};
pub use native::{GroupTile, Instruction, Matrix, Native, PointerOperand, SizeOperand};
pub use needs::{GroupUse, Needs};
pub use types::{Adaptor, Role, Space, SpaceId, Spaces, Type};
pub use validate::validate;

use crate::base::message::Piece;
use crate::base::syntax::{Binary, Unroll};
use crate::base::{Cause, Passing, Scope, Site};
use std::collections::HashMap;

pub type VariableId = usize;
pub type TableId = usize;
pub type SiteId = usize;
pub type Label = usize;

#[derive(Debug)]
pub struct Program {
    pub entry: Site,
    /// For [`Origin`](crate::base::Origin).
    pub calls: HashMap<u64, Site>,
    pub needs: Needs,
    /// Whether it has a barrier, shared memory or a subgroup operation.
    pub cooperates: bool,
    pub has_group_matmul: bool,
    /// The size of all that a thread holds, on the host.
    pub variable_bytes: usize,
    /// Whether whole subgroups may take different ways around their operations. Set by `analysis`.
    pub subgroups_part: bool,
    /// The most slots in one chain of calls. Each takes some of the host's stack in an unoptimized build.
    pub deepest_slots: usize,
    /// How many statements only spell out a built-in method, which is one operation to its user.
    pub library_statements: usize,
    pub parameters: Vec<Parameter>,
    pub variables: Vec<Variable>,
    pub tables: Vec<Table>,
    pub tiles: Vec<Tile>,
    pub sites: Vec<FaultSite>,
    /// Each label's name, for the reader of the C.
    pub labels: Vec<&'static str>,
    pub spaces: Spaces,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Parameter {
    pub passing: Passing,
    /// The value, or a slice's start.
    pub variable: VariableId,
    pub len: Option<VariableId>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Option<String>,
    /// `None` until something is assigned to it, which may be never.
    pub ty: Option<Type>,
    pub mutable: bool,
    /// Whether a reference to it can outlast the block that makes it, as one to a temporary can.
    pub outlives_block: bool,
}

/// A constant that lives in memory.
#[derive(Debug)]
pub struct Table {
    pub ty: Type,
    pub bytes: Vec<u8>,
}

/// An array in shared memory.
#[derive(Debug)]
pub struct Tile {
    /// Points to its first element.
    pub variable: VariableId,
    pub site: Site,
    pub element: Type,
    pub len: usize,
    pub zeroed: bool,
    /// If so it is zeroed in any case, since a thread that faults leaves its part unwritten.
    pub has_invalid_bits: bool,
}

#[derive(Debug)]
pub struct FaultSite {
    pub site: Site,
    pub cause: Cause,
    /// Those of the values that the fault reports.
    pub types: Vec<Type>,
}

#[derive(Debug)]
pub enum Stmt {
    Line(Site),
    Let(VariableId, Option<Expr>),
    Assign(Expr, Expr),
    If(Branch),
    Block(Label, Vec<Stmt>),
    Loop(Loop),
    /// Leaves the block or the loop.
    Break(Label),
    Check(Check),
    Atomic(Operation<AtomicOp>),
    /// The whole subgroup reaches it.
    Subgroup(Operation<SubgroupOp>),
    Native(Box<Native>),
    Barrier,
    /// All those threads reach it, and nothing happens: where shared memory is asked for, and before a matrix product.
    Converge(Scope),
    Fence,
    /// Its values are scalars. The flag is set for the standard error.
    Print(Vec<Piece>, Vec<Expr>, bool),
    /// Begins each round of that loop. Now and then, it leaves if any thread has faulted.
    Poll(Label),
    /// Statements between group operations, which a thread that has faulted skips.
    Segment(Vec<Stmt>),
    /// The group checks that its threads agree on the variable, and leaves together if not.
    Vote(Vote),
}

#[derive(Debug)]
pub struct Branch {
    pub condition: Expr,
    pub site: Site,
    pub then: Vec<Stmt>,
    pub otherwise: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Loop {
    pub label: Label,
    pub unroll: Unroll,
    /// Whether it ends by itself, whatever other threads do.
    pub counted: bool,
    /// Set by `analysis` where it can tell.
    pub most_rounds: Option<usize>,
    /// Whether only another thread can end it. Set by `analysis`.
    pub is_a_wait: bool,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Check {
    pub holds: Expr,
    pub site: SiteId,
    /// The [numbers](shown::numbers) that the fault reports.
    pub values: Vec<Expr>,
}

#[derive(Debug)]
pub struct Operation<Op> {
    pub op: Op,
    pub result: VariableId,
    pub operands: Vec<Expr>,
    pub site: Site,
    pub wait: Wait,
}

/// An atomic operation's part in a loop that only another thread can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Outside,
    /// The loop leaves by what it reads, and faults here if that never changes.
    Decides {
        site: SiteId,
        of_loop: Label,
        /// The threads that go round the loop together, if it has group operations.
        scope: Option<Scope>,
    },
    Beside,
}

#[derive(Debug)]
pub struct Vote {
    pub variable: VariableId,
    /// `None` if the threads provably agree.
    pub site: Option<SiteId>,
}

impl Program {
    pub fn new(entry: Site, needs: Needs) -> Self {
        Self {
            entry,
            calls: HashMap::new(),
            needs,
            cooperates: false,
            has_group_matmul: false,
            variable_bytes: 0,
            subgroups_part: false,
            deepest_slots: 0,
            library_statements: 0,
            parameters: Vec::new(),
            variables: Vec::new(),
            tables: Vec::new(),
            tiles: Vec::new(),
            sites: Vec::new(),
            labels: Vec::new(),
            spaces: Spaces::default(),
            body: Vec::new(),
        }
    }

    pub fn variable(&mut self, name: Option<String>, ty: Option<Type>, mutable: bool) -> VariableId {
        self.variables.push(Variable { name, ty, mutable, outlives_block: false });
        self.variables.len() - 1
    }

    /// A variable that has been given a type.
    pub fn read(&self, variable: VariableId) -> Expr {
        Expr::new(self.variables[variable].ty.clone().unwrap_or(Type::Unit), Node::Variable(variable), [])
    }

    pub fn label(&mut self, name: &'static str) -> Label {
        self.labels.push(name);
        self.labels.len() - 1
    }

    pub fn fault_site(&mut self, site: Site, cause: Cause, types: Vec<Type>) -> SiteId {
        self.sites.push(FaultSite { site, cause, types });
        self.sites.len() - 1
    }
}

/// A loop as C's `for` has it.
pub struct Counting<'a> {
    /// Holds at the start of each round.
    pub test: &'a Expr,
    pub body: &'a [Stmt],
    pub counter: &'a Expr,
    pub next: &'a Expr,
}

impl Loop {
    /// Its parts, if it starts with a test that leaves it and ends by adding one to a variable.
    pub fn counting(&self) -> Option<Counting<'_>> {
        let [Stmt::If(Branch { condition, then, otherwise, .. }), body @ .., Stmt::Assign(counter, next)] = &*self.body
        else {
            return None;
        };
        let is_a_step = matches!(&*next.operands, [from, Expr { node: Node::Constant(1), .. }] if from.node == counter.node)
            && next.node == Node::Binary(Binary::Add)
            && matches!(counter.node, Node::Variable(_));
        match (condition.node, &*condition.operands, &**then, &**otherwise) {
            (Node::Not, [test], [Stmt::Break(label)], []) if self.counted && *label == self.label && is_a_step => {
                Some(Counting { test, body, counter, next })
            }
            _ => None,
        }
    }
}

impl Stmt {
    pub fn bodies(&self) -> [&[Stmt]; 2] {
        match self {
            Self::If(branch) => [&branch.then, &branch.otherwise],
            Self::Block(_, body) | Self::Loop(Loop { body, .. }) | Self::Segment(body) => [body, &[]],
            Self::Native(native) => [&native.plain, &[]],
            _ => [&[], &[]],
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::If(branch) => vec![&mut branch.then, &mut branch.otherwise],
            Self::Block(_, body) | Self::Loop(Loop { body, .. }) | Self::Segment(body) => vec![body],
            Self::Native(native) => vec![&mut native.plain],
            _ => Vec::new(),
        }
    }

    /// The expressions of this statement itself.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Let(_, value) => value.iter().collect(),
            Self::Assign(place, value) => vec![place, value],
            Self::If(branch) => vec![&branch.condition],
            Self::Check(check) => check.values.iter().chain([&check.holds]).collect(),
            Self::Atomic(Operation { operands, .. })
            | Self::Subgroup(Operation { operands, .. })
            | Self::Print(_, operands, _) => operands.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn can_fault(&self) -> bool {
        matches!(self, Self::Check(_) | Self::Poll(_) | Self::Vote(Vote { site: Some(_), .. }))
    }

    pub fn is_group_operation(&self) -> bool {
        matches!(self, Self::Barrier | Self::Converge(_) | Self::Subgroup(_))
    }

    /// The widest scope of any group operation in it.
    pub fn scope(&self) -> Option<Scope> {
        if self.any(&|statement| matches!(statement, Self::Barrier | Self::Converge(Scope::Group))) {
            return Some(Scope::Group);
        }
        self.any(&Self::is_group_operation).then_some(Scope::Subgroup)
    }

    pub fn any(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        test(self) || self.bodies().into_iter().any(|body| any(body, test))
    }
}

pub fn any(body: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    body.iter().any(|statement| statement.any(test))
}

pub fn visit<'a>(body: &'a [Stmt], visitor: &mut impl FnMut(&'a Stmt)) {
    for statement in body {
        visitor(statement);
        statement.bodies().into_iter().for_each(|body| visit(body, visitor));
    }
}

/// The labels outside a statement that it can break to.
pub fn exits(statement: &Stmt) -> Vec<Label> {
    let (mut inside, mut exits) = (Vec::new(), Vec::new());
    visit(std::slice::from_ref(statement), &mut |statement| match statement {
        Stmt::Block(label, _) | Stmt::Loop(Loop { label, .. }) => inside.push(*label),
        Stmt::Break(label) if !inside.contains(label) && !exits.contains(label) => exits.push(*label),
        _ => {}
    });
    exits
}
