//! Programs that once went wrong, reduced and named.

use crate::library::*;
use crate::program::Program;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct State {
    words: [u32; 3],
    index: usize,
}
sampled!(State: words index);

/// Declares `ALL`. Each of the plain cases is the body of a function; each group case is a module of its own.
macro_rules! cases {
    ($($name:ident($state:ident, $trace:ident) $body:tt)* ; groups: $($group:ident),*) => {
        $(mod $name {
            use super::*;

            #[device]
            fn body(_: &State, $state: &mut State, $trace: &mut Trace, _: State) $body

            #[kernel]
            fn run(thread: Thread, inputs: &[State], states: &mut [State], traces: &mut [Trace], common: State) {
                body(&inputs[thread.index()], &mut states[thread.index()], &mut traces[thread.index()], common);
            }

            plain_program!(State);
        })*

        pub const ALL: &[(&str, &dyn Program)] =
            &[$((stringify!($name), $name::PROGRAM),)* $((stringify!($group), $group::PROGRAM),)*];
    };
}

#[device]
trait Toggle {
    fn toggle(&mut self, bits: u32);
}

#[device]
impl Toggle for u32 {
    fn toggle(&mut self, bits: u32) {
        *self ^= bits;
    }
}

cases! {
    generic_impl_holds_its_own_parameter(state, trace) {
        note((Some(state.index), state.words), trace);
    }

    argument_reads_the_array_of_an_indexed_receiver(state, trace) {
        let mut words = state.words;
        words[state.index % 3].toggle(words[0].wrapping_pow(2));
        note(words, trace);
    }

    index_in_a_destructuring_assignment_reads_its_array(state, trace) {
        let mut words = state.words;
        (words[words[1] as usize % 3], words[1]) = (4, 5);
        note(words, trace);
    };

    groups: nested_loops_with_exits_between_barriers_compile_in_time, fault_of_one_thread_in_a_group_loop_is_reported
}

mod nested_loops_with_exits_between_barriers_compile_in_time {
    use super::*;

    #[device]
    fn rounds(thread: Thread, input: &State, trace: &mut Trace, common: State) {
        let mut turn = 0;
        loop {
            turn += 1;
            if turn > input.index % 4 {
                break;
            }
            if input.words[0] > common.words[0] {
                note(thread.subgroup_shuffle_xor(turn, thread.lane()), trace);
                if thread.subgroup_any(common.words[1] > 2) {
                    break;
                }
            }
            if input.words[1] == 3 {
                return;
            }
            thread.barrier();
            note(turn + 1, trace);
            thread.barrier();
            if input.words[2] < 2 {
                break;
            }
        }
    }

    #[kernel(group = 32)]
    fn run(thread: Thread, inputs: &[State], _: &mut [State], traces: &mut [Trace], _: &[Atomic<u32>], common: State) {
        let (input, trace) = (&inputs[thread.group_index() * 32], &mut traces[thread.index()]);
        for _ in 0..input.words[2] % 3 {
            thread.barrier();
        }
        for _ in 0..input.words[1] % 3 {
            rounds(thread, input, trace, common);
        }
        rounds(thread, input, trace, common);
    }

    fn simulate(inputs: &[State], _: &mut [State], traces: &mut [Trace], _: &mut [u32], common: State) {
        let State { words, index } = inputs[0];
        for trace in traces {
            for _ in 0..=words[1] % 3 {
                for turn in 1..=index % 4 {
                    let shuffles = words[0] > common.words[0];
                    if shuffles {
                        note(turn, trace);
                    }
                    if shuffles && common.words[1] > 2 || words[1] == 3 {
                        break;
                    }
                    note(turn + 1, trace);
                    if words[2] < 2 {
                        break;
                    }
                }
            }
        }
    }

    group_program!(State, u32, 32);
}

mod fault_of_one_thread_in_a_group_loop_is_reported {
    use super::*;

    #[device]
    fn check(local: usize, state: &State) {
        assert!(local != 44 || state.words[0] & 3 != 1, "stated {local}");
    }

    #[kernel(group = 96)]
    fn run(thread: Thread, inputs: &[State], states: &mut [State], _: &mut [Trace], _: &[Atomic<u32>], _: State) {
        let (input, state) = (&inputs[thread.group_index() * 96], &states[thread.index()]);
        for _ in 0..input.index % 3 {
            check(thread.local_index(), state);
            thread.barrier();
        }
        for _ in 0..3 {
            check(thread.local_index(), state);
        }
        thread.barrier();
    }

    fn simulate(_: &[State], states: &mut [State], _: &mut [Trace], _: &mut [u32], _: State) {
        states.iter().enumerate().for_each(|(local, state)| check(local, state));
    }

    group_program!(State, u32, 96);
}
