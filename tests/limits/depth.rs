//! Long chains of helpers, branches, terms and statements.

use crate::support::checks::ensure_same;
use ambidex::prelude::*;
use anyhow::{Result, anyhow};
use seq_macro::seq;

cases![nested_helpers, else_ifs, terms, alternatives, statements];

const INPUTS: [u32; 6] = [0, 1, 700, 1999, 2000, 123_456];

/// Declares a case that holds `$function` in a kernel against plain Rust.
macro_rules! case {
    ($name:ident, $function:path) => {
        fn $name(device: &Device) -> Result<()> {
            #[kernel]
            fn call(thread: Thread, x: &mut [u32]) {
                x[thread.index()] = $function(x[thread.index()]);
            }
            let device = device.clone();
            let run = move || -> Result<_> {
                let stream = device.stream()?;
                let mut x = stream.upload(&INPUTS)?;
                stream.launch(x.len(), call(&mut x))?;
                Ok(stream.download(&x)?)
            };
            let results = std::thread::spawn(run).join().map_err(|_| anyhow!("the launch panicked"))??;
            ensure_same(&results, &INPUTS.map($function))
        }
    };
}

struct Level<const N: usize>;

#[device]
impl Level<0> {
    fn descend(x: u32) -> u32 {
        x
    }
}

// Each is a branch, a block and a loop deeper in C, where the last two need a label.
seq!(N in 1..=800 {
    #[device]
    impl Level<N> {
        fn descend(mut x: u32) -> u32 {
            if x == N {
                return 7;
            }
            if N % 100 == 0 {
                for step in 0..x % 2 {
                    x += step + 2;
                }
            }
            if x > 0 { Level::<{ N - 1 }>::descend(x) ^ N } else { 1 }
        }
    }
});
case!(nested_helpers, Level::<800>::descend);

seq!(N in 1..2000 {
    #[device]
    fn choose(x: u32) -> u32 {
        if x == 0 { 5 } #(else if x == N { N * 3 })* else { 9 }
    }

    #[device]
    fn is_listed(x: u32) -> u32 {
        matches!(x, 0 #(| N)*).into()
    }
});
case!(else_ifs, choose);
case!(alternatives, is_listed);

seq!(N in 1..3000 {
    #[device]
    fn total(x: u32) -> u32 {
        x #(+ (x ^ N))*
    }
});
case!(terms, total);

seq!(N in 0..500 {
    #[device]
    fn stir(mut x: u32) -> u32 {
        #(
            let half = x >> 1;
            x = half.wrapping_mul(N) ^ x;
        )*
        x
    }
});
case!(statements, stir);
