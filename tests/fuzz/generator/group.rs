//! Programs whose threads work together, each written twice: as a kernel, and as a simulation in plain Rust.
//!
//! Control flow around group operations is the same for all of a group, so the simulation has it too, and runs each
//! phase inside it for one thread after another. Shared memory changes only between two barriers, so nothing races.

use super::loops::UNROLL_HINTS;
use super::scope::{Access, Return};
use super::types::{Ty, int, pair};
use super::{Generator, one_line};

/// Each has a counter to itself, because they commute with themselves but not with each other.
const ATOMICS: [&str; 7] = ["add", "sub", "min", "max", "and", "or", "xor"];

struct Group {
    size: usize,
    tile: Ty,
    counter: Ty,
    state: Ty,
    kernel: String,
    simulation: String,
    /// The variables that have a value per thread and live across phases. The simulation has a `Vec` for each.
    kept: Vec<String>,
    loops: Vec<String>,
    has_helper: bool,
}

impl Group {
    fn write(&mut self, kernel: &str, simulation: &str) {
        self.kernel += &format!("{kernel}\n");
        self.simulation += &format!("{simulation}\n");
    }

    fn uniform(&mut self, code: &str) {
        self.write(code, code);
    }

    fn barrier(&mut self) {
        self.write("thread.barrier();", "");
    }

    fn each_thread(&self, code: &str) -> String {
        let kept: String = self.kept.iter().map(|name| format!("let {name} = {name}[l]; ")).collect();
        // Only the macros know the hints.
        let (size, code) = (self.size, UNROLL_HINTS.iter().fold(one_line(code), |code, hint| code.replace(hint, "")));
        format!("for l in 0..{size}_usize {{ let (state, trace) = (&mut states[l], &mut traces[l]); {kept}{code} }}")
    }

    fn phase(&mut self, kernel: &str, simulation: &str) {
        self.write(kernel, &self.each_thread(simulation));
    }

    fn take(&mut self) -> (String, String) {
        (std::mem::take(&mut self.kernel), std::mem::take(&mut self.simulation))
    }
}

impl Generator {
    pub fn group_program(&mut self) -> String {
        let (mut text, state) = self.declarations();
        text += &self.helper();
        let size = self.pick(&[32, 32, 64, 96, 6, 40]);
        let tile = if self.percent(80) { self.number_type() } else { pair(self.number_type()) };
        let counter = int(self.word("u32 i32 u64 i64"));
        let (kernel, simulation, kept, loops) = Default::default();
        let mut group = Group { size, tile, counter, state, kernel, simulation, kept, loops, has_helper: false };
        let (tile, counter) = (group.tile.clone(), group.counter.clone());

        // Only one line can panic, and in only one thread, so that it is certain which fault is reported.
        let thread = self.below(size);
        text += &format!(
            "#[device] fn check(l: usize, fails: bool) {{ assert!(l != {thread} || !fails, \"stated {{l}}\"); }}\n"
        );
        if self.percent(60) {
            let (kernel, simulation) = self.group_function(&mut group, 2);
            text += &format!(
                "#[device]
fn together(thread: Thread, tile: &mut [{tile}], tallies: &[Atomic<{counter}>], totals: &[Atomic<{counter}>], \
input: &State, state: &mut State, trace: &mut Trace, common: State) {{
let l = thread.local_index();\n{kernel}}}
fn simulate_together(tile: &mut [{tile}], tallies: &mut [{counter}], totals: &mut [{counter}], \
input: &State, states: &mut [State], traces: &mut [Trace], common: State) {{\n{simulation}}}\n"
            );
            group.has_helper = true;
        }
        let (kernel, simulation) = self.group_function(&mut group, 3);
        text + &format!(
            "#[kernel(group = {size})]
fn run(thread: Thread, inputs: &[State], results: &mut [State], traces: &mut [Trace], totals: &[Atomic<{counter}>], \
common: State) {{
let (i, l, mut own) = (thread.index(), thread.local_index(), results[thread.index()]);
let (input, state, trace) = (&inputs[thread.group_index() * {size}], &mut own, &mut traces[i]);
let (mut tile, tallies) = (thread.shared::<{tile}, {size}>(), thread.shared::<Atomic<{counter}>, COUNTERS>());
let totals = &totals[thread.group_index() * COUNTERS..];
{kernel}results[i] = own;
}}
fn simulate(inputs: &[State], results: &mut [State], traces: &mut [Trace], totals: &mut [{counter}], common: State) {{
let (input, mut states) = (&inputs[0], results.to_vec());
let (mut tile, mut tallies) = ([<{tile}>::default(); {size}], [0_{counter}; COUNTERS]);
{simulation}results.copy_from_slice(&states);
}}
group_program!(State, {counter}, {size});"
        )
    }

    fn group_function(&mut self, group: &mut Group, steps: usize) -> (String, String) {
        self.enter_function(Return::Forbidden, true);
        self.declare("common", &group.state, Access::Read);
        self.declare_reference("input", &group.state, Access::Read);
        self.declare("tile", &Ty::Slice(group.tile.clone().into()), Access::Read);
        self.declare("l", &int("usize"), Access::Read);
        self.declare_reference("state", &group.state, Access::Write);
        self.exchange(group);
        for _ in 1..steps {
            self.group_step(group, 2);
        }
        if group.has_helper {
            self.call_together(group);
        }
        group.kept.clear();
        group.take()
    }

    fn group_block(&mut self, group: &mut Group, depth: usize) {
        let kept = group.kept.len();
        self.scoped(|this| {
            for _ in 0..=this.below(2) {
                this.group_step(group, depth);
                if this.percent(if group.loops.is_empty() { 10 } else { 45 }) {
                    this.group_jump(group);
                }
            }
        });
        group.kept.truncate(kept);
    }

    fn group_step(&mut self, group: &mut Group, depth: usize) {
        match self.below([10, 14, 24][depth]) {
            0 | 1 => self.exchange(group),
            2..=4 if group.size.is_multiple_of(32) => self.subgroup_operation(group),
            5 | 6 => self.atomic(group),
            7 if group.has_helper => self.call_together(group),
            8 => {
                let call = format!("check(l, {} & 7 == 1);", self.expr(&self.int_type(), 0));
                group.phase(&call, &call);
            }
            0..=9 => {
                let block = self.block(1);
                group.phase(&block, &block);
                if self.percent(50) {
                    group.barrier();
                }
            }
            choice if choice % 2 == 0 => self.group_branch(group, depth - 1),
            _ => self.group_loop(group, depth - 1),
        }
    }

    fn call_together(&mut self, group: &mut Group) {
        group.write(
            "together(thread, &mut tile, &tallies, totals, input, state, trace, common);",
            "simulate_together(&mut tile, &mut tallies, totals, input, &mut states, traces, common);",
        );
    }

    /// A value that is the same for the whole group, whether or not a compiler can tell.
    fn agreed(&mut self, group: &Group, build: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|this| {
            this.scope.has_trace = false;
            let only_arguments = this.percent(35);
            for variable in &mut this.scope.variables {
                let name = variable.name.as_str();
                let differs = ["l", "state"].contains(&name) || group.kept.contains(&variable.name);
                if differs || only_arguments && ["tile", "input"].contains(&name) {
                    variable.access = Access::None;
                }
            }
            build(this)
        })
    }

    /// For the kernel and for the simulation.
    fn agreed_condition(&mut self, group: &Group) -> (String, String) {
        let condition = self.agreed(group, |this| this.condition(1));
        match self.below(8) {
            0 => (format!("(l < {}) == {condition}", group.size), condition),
            1 if group.size.is_multiple_of(32) => {
                (format!("thread.subgroup_any({condition} && l % 32 == 9)"), condition)
            }
            _ => (condition.clone(), condition),
        }
    }

    fn group_jump(&mut self, group: &mut Group) {
        let jump = match self.pick_any(&group.loops) {
            Some(label) if self.percent(85) => format!("{} {label}", self.word("break continue")),
            _ => "return".into(),
        };
        let (kernel, simulation) = self.agreed_condition(group);
        group.write(&format!("if {kernel} {{ {jump}; }}"), &format!("if {simulation} {{ {jump}; }}"));
    }

    fn group_branch(&mut self, group: &mut Group, depth: usize) {
        if self.percent(25) {
            let value = self.agreed(group, |this| this.expr(&this.int_type(), 1));
            group.uniform(&format!("match {value} & 3 {{\n0 => {{}}\n1 | 2 => {{"));
            self.group_block(group, depth);
            group.uniform("}\n_ => {");
            self.group_block(group, 0);
            return group.uniform("}\n}");
        }
        let (kernel, simulation) = self.agreed_condition(group);
        group.write(&format!("if {kernel} {{"), &format!("if {simulation} {{"));
        self.group_block(group, depth);
        if self.percent(40) {
            group.uniform("} else {");
            self.group_block(group, 0);
        }
        group.uniform("}");
    }

    fn group_loop(&mut self, group: &mut Group, depth: usize) {
        let (label, turn) = (self.unique("'rounds"), self.unique("turn"));
        let limit = format!("({} & 3)", self.agreed(group, |this| this.expr(&int("u8"), 1)));
        match self.below(4) {
            0 => group.uniform(&format!("{label}: for {turn} in 0..3_u8 {{")),
            1 => group.uniform(&format!("{label}: for {turn} in (0..={limit}).rev() {{")),
            2 => group.uniform(&format!(
                "let mut {turn} = 0_u8;\n{label}: loop {{\n{turn} += 1;\nif {turn} > {limit} {{ break; }}"
            )),
            _ => {
                let (kernel, simulation) = self.agreed_condition(group);
                let head =
                    |test| format!("let mut {turn} = 0_u8;\n{label}: while {turn} < 3 && ({test}) {{\n{turn} += 1;");
                group.write(&head(kernel), &head(simulation));
            }
        }
        group.loops.push(label);
        self.scoped(|this| {
            this.declare(&turn, &int("u8"), Access::Read);
            this.group_block(group, depth);
        });
        group.loops.pop();
        group.uniform("}");
    }

    /// Gives each thread a variable, and returns its name.
    fn keep(&mut self, group: &mut Group, ty: &Ty, kernel: &str, simulation: &str) -> String {
        let name = self.unique("kept");
        group.write("", &format!("let mut {name} = Vec::<{ty}>::new();"));
        group.phase(&format!("let {name} = {kernel};"), &format!("{name}.push({simulation});"));
        group.kept.push(name.clone());
        self.declare(&name, ty, Access::Read);
        name
    }

    fn exchange(&mut self, group: &mut Group) {
        let (ty, size) = (group.tile.clone(), group.size);
        let value = self.expr(&ty, 1);
        let value = self.keep(group, &ty, &value, &value);
        // The strides share no factor with any size, so no two threads write one element.
        let store = format!("tile[(l * {} + {}) % {size}] = {value};", self.word("1 7 11"), self.below(size));
        let store = if self.percent(30) { format!("if l % 3 != 1 {{ {store} }}") } else { store };
        let load = format!("note(tile[(l + {}) % {size}], trace);", self.below(size));
        group.barrier();
        group.phase(&store, &store);
        group.barrier();
        group.phase(&load, &load);
    }

    fn subgroup_operation(&mut self, group: &mut Group) {
        let votes = self.percent(25);
        let ty = if votes { Ty::Bool } else { self.number_type() };
        let (operation, result) = match self.word("ballot any all") {
            "ballot" if votes => ("ballot", int("u32")),
            vote if votes => (vote, Ty::Bool),
            _ => (
                self.word("shuffle shuffle_xor shuffle_up shuffle_down sum min max inclusive_sum exclusive_sum"),
                ty.clone(),
            ),
        };
        let value = self.expr(&ty, 1);
        let value = self.keep(group, &ty, &value, &value);
        let lane = match operation.starts_with("shuffle") {
            true => format!(", {} % 40", self.expr(&int("usize"), 0)),
            false => String::new(),
        };
        group.write("", &format!("let all_{value} = &{value};"));
        let kernel = format!("thread.subgroup_{operation}({value}{lane})");
        let simulation = format!("subgroup::{operation}(all_{value}, l{lane})");
        if self.percent(50) {
            let turns = format!("l / 32 + ({} & 3)", self.agreed(group, |this| this.expr(&int("usize"), 0)));
            let head = match self.below(3) {
                0 => format!("if ({turns}) % 2 == 0 {{"),
                1 => format!("for _ in 0..({turns}) % 3 {{"),
                _ => format!("for turn in 0..3 {{ if turn == {turns} {{ break; }}"),
            };
            let ragged = |operation| format!("{head} note({operation}, trace); }}");
            group.phase(&ragged(&kernel), &ragged(&simulation));
        }
        let result = self.keep(group, &result, &kernel, &simulation);
        group.phase(&format!("note({result}, trace);"), &format!("note({result}, trace);"));
    }

    fn atomic(&mut self, group: &mut Group) {
        let (slot, counters) = (self.below(ATOMICS.len()), self.word("tallies totals"));
        let (operation, counter) = (ATOMICS[slot], format!("{counters}[{slot}]"));
        let start = format!("if {} {{ let operand = {};", self.condition(1), self.expr(&group.counter.clone(), 1));
        let simulated = match operation {
            "add" | "sub" => format!("{counter}.wrapping_{operation}(operand)"),
            "min" | "max" => format!("{counter}.{operation}(operand)"),
            _ => format!(
                "std::ops::Bit{}{}::bit{operation}({counter}, operand)",
                operation[..1].to_uppercase(),
                &operation[1..]
            ),
        };
        group.phase(
            &format!("{start} {counter}.fetch_{operation}(operand); }}"),
            &format!("{start} {counter} = {simulated}; }}"),
        );
        if counters == "tallies" {
            group.barrier();
            group.phase(&format!("note({counter}.load(), trace);"), &format!("note({counter}, trace);"));
            group.barrier();
        }
    }
}
