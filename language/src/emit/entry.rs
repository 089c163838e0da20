//! The kernel function around the body: its arguments, its shared memory and its threads' state.

use super::flat::{hoist_all_variables, hoist_deep_variables};
use super::relay::branch_depth;
use super::text::Listing;
use super::{Emitted, Emitter, Leaving};
use crate::analysis::{lay_out_shared, reads_written_memory, shared_alignment};

use crate::base::{BANK_ROW_BYTES, Dialect, Features, Passing, SWIZZLE_PERIOD_BYTES, ScalarKind};
use crate::ir::{self, Expr, GroupUse, Quantity, Stmt, Tile, Type};
use std::collections::BTreeSet;

/// The largest group of any backend, and so the room that emulated subgroups need.
const LARGEST_GROUP: usize = 1024;
impl Emitter<'_> {
    pub(super) fn kernel(mut self, entry: String) -> Emitted {
        let coarsening = self.coarsening();
        self.hoist(coarsening);
        let (mut functions, shared_bytes) = self.entry_point(&entry, coarsening);
        // No name of the user's ends in a letter.
        let small_entry = (coarsening > 1).then(|| (format!("{entry}small"), self.likely_small_grid()));
        if let Some((entry, grid)) = &small_entry {
            self.small_grid = Some(*grid);
            functions += &self.entry_point(entry, 1).0;
        }
        let (prelude, restraints) = (self.c.prelude(&self.program.needs), self.vectorizer_restraints());
        let text = format!("{prelude}{restraints}{}{functions}", self.declarations);
        let dynamic_shared_bytes = if self.needs_dynamic(shared_bytes) { shared_bytes } else { 0 };
        let branch_depth = if self.target.has(Features::LANES_ON_A_CPU) { branch_depth(&self.program.body) } else { 0 };
        let (has_wgmma, most_registers) = (self.has_wgmma(), self.most_registers(coarsening));
        Emitted {
            text,
            has_wgmma,
            entry,
            small_entry,
            coarsening,
            most_registers,
            shared_bytes,
            dynamic_shared_bytes,
            branch_depth,
        }
    }

    /// Gives its text, and the size of its shared memory.
    fn entry_point(&mut self, name: &str, coarsening: usize) -> (String, usize) {
        self.positions.clear();
        self.body.depth = 1;
        let shared_bytes = self.shared_memory();
        self.local_state();
        self.find_warpgroup();
        if coarsening > 1 {
            self.several_threads();
        } else {
            self.one_thread();
        }
        self.finish_matmuls();
        if self.jumps_to_the_end() {
            let report = self.final_report(coarsening);
            let report = if self.reports_in_place { ";" } else { &report };
            ["return;", "fault:"].into_iter().for_each(|line| self.body.unmarked(line));
            self.body.unmarked(report);
        }

        let body = std::mem::take(&mut self.body);
        self.signature(name);
        for line in self.position_definitions(|quantity| coarsening == 1 || quantity != Quantity::Global) {
            self.body.unmarked(&line);
        }
        (format!("\n{}{}}}\n", std::mem::take(&mut self.body).text, body.text), shared_bytes)
    }

    pub(super) fn has(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        ir::any(&self.program.body, &test)
    }

    fn jumps_to_the_end(&self) -> bool {
        self.leaving == Leaving::AtOnce && self.program.needs.can_fault
    }

    /// Finds the variables to declare at the top, such as those that are used past the C block that defines them.
    fn hoist(&mut self, coarsening: usize) {
        let variables = self.program.variables.iter().enumerate();
        self.hoisted = variables.filter(|(_, variable)| variable.outlives_block).map(|(id, _)| id).collect();
        // NVIDIA's OpenCL compiler takes a jump through a switch for each scope with variables that it leaves, and never
        // undoes that. A coarsened kernel has its checks out of the way.
        if self.target.dialect == Dialect::OpenCl && self.target.has(Features::NVIDIA_COMPILER) && coarsening == 1 {
            hoist_all_variables(&self.program.body, &mut self.hoisted);
        }
        hoist_deep_variables(&self.program.body, 0, &mut self.hoisted);
        ir::visit(&self.program.body, &mut |statement| {
            if let (Stmt::Segment(body), Leaving::WithTheGroup) = (statement, self.leaving) {
                self.hoisted.extend(body.iter().filter_map(|statement| match statement {
                    Stmt::Let(variable, _) => Some(*variable),
                    Stmt::Atomic(operation) => Some(operation.result),
                    _ => None,
                }));
            }
        });
    }

    fn signature(&mut self, entry: &str) {
        let program = self.program;
        let (global, restrict) = ((self.c.qualifier)(ir::Space::Global), self.c.restrict);
        let restrict = if reads_written_memory(program) { "" } else { restrict };
        let (mut members, mut buffers, mut unpacking) = (String::new(), String::new(), Vec::new());
        for parameter in &program.parameters {
            let (value, name) = (program.read(parameter.variable), self.variables[parameter.variable].clone());
            let ty = self.type_name(&value.ty);
            let Some(len) = parameter.len.map(|len| self.variables[len].clone()) else {
                members += &format!("    {ty} {name};\n");
                unpacking.push(format!("{ty} {name} = arguments.{name};"));
                continue;
            };
            let (constant, restrict) = if parameter.passing == Passing::Read { ("const ", restrict) } else { ("", "") };
            members += &format!("    u64 {name}offset, {len};\n");
            buffers += &format!(", {constant}{global}u8* {restrict}{name}buffer");
            unpacking.push(format!("{ty} {name} = ({ty})({name}buffer + arguments.{name}offset);"));
            unpacking.push(format!("const u64 {len} = arguments.{len};"));
        }
        if self.target.has(Features::RECORD_IN_HEADER) {
            unpacking.push(format!("{global}u32* const record = ({global}u32*)arguments.record;"));
            unpacking.push(format!("{global}u32* const claim = record;"));
        } else {
            buffers += &format!(", {global}u32* claim, {global}u32* record");
        }
        if self.small_grid.is_none() {
            let header = "    u64 extent[3], first_group[3], threads, kernel_id, record;\n";
            self.declarations += &format!("typedef struct {{\n{header}{members}}} Arguments;\n");
        }
        let start = (self.c.kernel)(program.needs.declared_group);
        self.body = Listing::default();
        self.body.site = Some(program.entry);
        self.body.open(&format!("{start} {entry}(const Arguments arguments{buffers}) "));
        unpacking.iter().for_each(|line| self.body.unmarked(line));
    }

    /// Declares and zeroes shared memory, and returns its size.
    fn shared_memory(&mut self) -> usize {
        let array = |Tile { variable, element, len, zeroed, has_invalid_bits, .. }: &Tile| {
            (self.variables[*variable].clone(), element.clone(), *len, zeroed | has_invalid_bits)
        };
        let mut arrays: Vec<_> = self.program.tiles.iter().map(array).collect();
        if self.leaving == Leaving::WithTheGroup {
            let tallies = |statement: &Stmt| match statement {
                Stmt::Vote(vote) => vote.site.is_some(),
                _ => matches!(statement, Stmt::Loop(_)) && statement.any(&Stmt::is_group_operation),
            };
            if self.program.needs.can_fault && self.has(tallies) {
                arrays.push(("ballots".to_owned(), Type::Scalar(ScalarKind::U32), 9, true));
                self.body.unmarked("u32 votes = 0, verdict;");
            }
            if self.has(|statement| matches!(statement, Stmt::Subgroup(_))) {
                let threads = self.program.needs.declared_group.map_or(LARGEST_GROUP, |size| size.iter().product());
                arrays.push(("lanes".to_owned(), Type::USIZE, threads, false));
            }
        }
        let (starts, total) = lay_out_shared(self.program, arrays.iter().map(|(_, element, len, _)| (element, *len)));
        if self.needs_dynamic(total) {
            let alignment = if self.program.has_group_matmul { SWIZZLE_PERIOD_BYTES } else { BANK_ROW_BYTES };
            self.body.unmarked(&format!("extern __shared__ __align__({alignment}) u8 all_shared[];"));
        }
        for ((name, element, len, zeroed), start) in arrays.iter().zip(starts) {
            let (storage, ty) = (self.c.shared, self.type_name(element));
            self.body.unmarked(&if self.needs_dynamic(total) {
                format!("{ty}* const {name} = ({ty}*)(all_shared + {start});")
            } else {
                format!(
                    "{storage} {} {ty} {name}[{}];",
                    (self.c.aligned)(shared_alignment(self.program, element, *len)),
                    len.max(&1)
                )
            });
            if *zeroed {
                let [local, size] =
                    [Quantity::Local, Quantity::GroupSize].map(|quantity| self.position(quantity, None));
                let zero = self.initialize(&format!("{name}[i]"), &Expr::zero(element.clone()));
                self.body.unmarked(&format!("for (u32 i = (u32){local}; i < {len}; i += (u32){size}) {{ {zero} }}"));
            }
        }
        if arrays.iter().any(|&(.., zeroed)| zeroed) {
            self.statements(&[Stmt::Barrier], None);
        }
        total
    }

    fn needs_dynamic(&self, shared_bytes: usize) -> bool {
        shared_bytes > self.c.most_static_shared
    }

    fn local_state(&mut self) {
        if self.jumps_to_the_end() && self.reports_in_place {
            self.body.unmarked("volatile u32 is_true = 1;");
        } else if self.jumps_to_the_end() {
            let values: Vec<_> = (0..self.fault_values).map(|index| format!("fault{index} = 0")).collect();
            self.body.unmarked(&format!("u32 fault_site = 0; u64 {};", values.join(", ")));
        }
        if self.leaving == Leaving::WithTheGroup {
            // If the compiler can follow it, it turns the skips back into branches around barriers, on which PoCL crashes.
            self.body.unmarked("volatile u32 skip = 0;");
        }
        if self.has(|statement| matches!(statement, Stmt::Poll(_))) {
            self.body.unmarked("u32 rounds = 0;");
        }
        if self.target.has(Features::LANES_ON_A_CPU) {
            self.body.unmarked("u32 relayed = 0;");
        }
        self.declare_waits();
        let flags = self.flags_of_waits();
        self.hoisted.extend(&flags);
        for variable in self.hoisted.iter().copied().collect::<BTreeSet<_>>() {
            let Some(ty) = &self.program.variables[variable].ty else { continue };
            // A thread that skipped the assignment still passes scalars to its group's operations.
            let start = if ty.kind().is_some() { " = 0" } else { "" };
            let qualifier = if flags.contains(&variable) { "volatile " } else { "" };
            let line = format!("{qualifier}{} {}{start};", self.type_name(ty), self.variables[variable]);
            self.body.unmarked(&line);
        }
    }

    /// Groups may overhang the grid where the kernel cannot tell.
    pub(super) fn leave_if_outside(&mut self) {
        let outside =
            |axis| [Quantity::Global, Quantity::GridSize].map(|it| self.position(it, Some(axis))).join(" >= ");
        let outside = [0, 1, 2].map(outside).join(" || ");
        self.body.unmarked(&format!("if ({outside}) return;"));
    }

    fn one_thread(&mut self) {
        if self.small_grid.is_some() {
            self.thread_that_passes_its_checks();
        }
        if self.program.needs.group_use == GroupUse::Unobserved {
            self.leave_if_outside();
        }
        if self.leaving == Leaving::WithTheGroup {
            return self.in_lockstep(&self.program.body);
        }
        self.body.open("");
        self.statements(&self.program.body, None);
        self.body.close("");
    }
}
