//! Prints the IR as CUDA C or OpenCL C. The two differ in spelling, which `dialect` holds, and in `library`.
//!
//! The C is a detail of the launch, so it may be ugly where that makes a driver right or fast. Each such detour says which
//! driver it is for. `tests/snapshots` shows the result.

mod aggregate;
mod checks;
mod coarsening;
mod converted_bits;
mod declaration;
mod dialect;
mod doubles;
mod entry;
mod expr;
mod flat;
mod library;
mod lockstep;
mod masks;
mod matrix;
mod names;
mod native;
mod position;
mod print;
mod relay;
mod signed_zero;
mod small;
mod speculation;
mod stmt;
mod text;
mod types;
mod vectorizer;
mod wait;
mod wgmma;

pub use declaration::c_declaration;

use crate::base::abi::SmallGrid;
use crate::base::{Features, Target};
use crate::ir::{self, Label, Program, Quantity, SiteId, Stmt};
use dialect::Spelling;
use names::Names;
use std::collections::{BTreeSet, HashMap, HashSet};
use text::Listing;

/// A kernel's C, and what a launch must know about it.
pub struct Emitted {
    pub text: String,
    pub has_wgmma: bool,
    pub entry: String,
    /// Where `coarsening` is over one, an entry for which it is one. Its grid must be one launch.
    pub small_entry: Option<(String, SmallGrid)>,
    /// A hardware group of size `[x, y, z]` covers `[x * coarsening, y, z]` of the grid.
    pub coarsening: usize,
    /// The most registers that a thread should have.
    pub most_registers: Option<u32>,
    pub shared_bytes: usize,
    /// What a launch must give it of those, as dynamic shared memory.
    pub dynamic_shared_bytes: usize,
    /// For a target with shallow branches, how deep they nest. Otherwise 0.
    pub branch_depth: usize,
}

struct Emitter<'a> {
    program: &'a Program,
    target: &'a Target,
    c: &'static Spelling,
    names: Names,
    variables: Vec<String>,
    /// Variables that are declared at the top of the kernel, and only assigned where they are defined.
    hoisted: HashSet<usize>,
    /// Types, tables and functions, each after what it needs.
    declarations: String,
    type_names: HashMap<String, String>,
    functions: HashSet<String>,
    positions: BTreeSet<(Quantity, Option<usize>)>,
    /// Set while the second entry is printed, whose positions fit 32 bits.
    small_grid: Option<SmallGrid>,
    body: Listing,
    leaving: Leaving,
    reports_in_place: bool,
    watched_waits: Vec<Label>,
    guards_bits: bool,
    masks: Option<masks::Masks>,
    accumulators: wgmma::Accumulators,
    is_speculating: bool,
    /// Whether the body is being printed inside a coarsened thread's loop.
    is_in_turns: bool,
    /// The most numbers that any fault reports.
    fault_values: usize,
    /// Each label's number in the C. It gets a new one whenever its statement is printed.
    label_numbers: HashMap<Label, usize>,
    labels_printed: usize,
    jumped_to: HashSet<Label>,
    /// Those of the runs that are being printed, innermost last.
    relays: Vec<relay::Relay>,
    /// How many branches, blocks and loops are around the statement that is being printed.
    nesting: usize,
    /// Whether every way to this point has made sure that no lane of the subgroup has ended.
    has_all_lanes: bool,
    /// Checks that were made before the body.
    made_already: HashSet<SiteId>,
    /// For a group in lockstep: the labels outside its segments, and how many segments and other destinations it has.
    group_labels: HashSet<Label>,
    segments: usize,
    destinations: usize,
}

/// What a thread does once it has faulted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaving {
    /// It ends, because there are no barriers or because they do not wait for a thread that has ended.
    AtOnce,
    /// It stays in lockstep, and skips all but the group's operations. From the next vote on, so do the others.
    WithTheGroup,
}

pub fn emit(program: &Program, target: &Target) -> Emitted {
    let mut names = Names::default();
    let entry = names.fresh(program.entry.function.name);
    let variables = program.variables.iter().enumerate();
    let variables = variables.map(|(id, variable)| match &variable.name {
        Some(name) => names.fresh(name),
        None => format!("t{id}"),
    });
    let variables = variables.collect();
    let leaving = if program.cooperates && !target.has(Features::INDEPENDENT_THREAD_SCHEDULING) {
        Leaving::WithTheGroup
    } else {
        Leaving::AtOnce
    };
    let mut fault_values = 1;
    ir::visit(&program.body, &mut |statement| {
        if let Stmt::Check(check) = statement {
            fault_values = fault_values.max(check.values.len());
        }
    });
    let emitter = Emitter {
        reports_in_place: wait::must_report_in_place(program, target),
        watched_waits: wait::watched_waits(program, target),
        guards_bits: converted_bits::must_guard_bits(program, target),
        masks: masks::Masks::of(program, target),
        accumulators: wgmma::Accumulators::of(program, target),
        program,
        target,
        c: Spelling::of(target.dialect),
        names,
        variables,
        hoisted: HashSet::new(),
        declarations: String::new(),
        type_names: HashMap::new(),
        functions: HashSet::new(),
        positions: BTreeSet::new(),
        small_grid: None,
        body: Listing::default(),
        leaving,
        label_numbers: HashMap::new(),
        labels_printed: 0,
        jumped_to: HashSet::new(),
        relays: Vec::new(),
        is_speculating: false,
        is_in_turns: false,
        fault_values,
        nesting: 0,
        has_all_lanes: false,
        made_already: HashSet::new(),
        group_labels: HashSet::new(),
        segments: 0,
        destinations: 0,
    };
    emitter.kernel(entry)
}
