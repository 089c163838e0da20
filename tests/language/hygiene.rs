//! Kernel code that `macro_rules!` writes, and names that could clash with those of the generated Rust or C.

use ambidex::prelude::*;

cases_like_rust![
    a_macros_variable_is_not_the_callers,
    a_macros_label_is_not_the_callers,
    a_fragment_keeps_its_grouping,
    names_that_generated_code_might_use,
    names_that_c_cannot_spell,
    names_of_rusts_own_items,
    the_name_of_a_crate,
];

macro_rules! with_own_variable {
    ($name:ident, $theirs:ident, $value:expr) => {
        #[device]
        fn $name($theirs: i32) -> [i32; 3] {
            let x = 1000;
            let first = $value;
            let $theirs = first + 1;
            [x, first, $theirs]
        }
    };
}
with_own_variable!(a_macros_variable_is_not_the_callers, x, x * 2);

macro_rules! with_own_label {
    ($name:ident, $theirs:lifetime, $n:ident, $leave:stmt) => {
        #[device]
        fn $name($n: i32) -> [i32; 1] {
            let mut turns = 0;
            $theirs: for _ in 0..3 {
                'outer: for column in 0..3 {
                    turns += 1;
                    if column == 1 {
                        break 'outer;
                    }
                    $leave
                }
            }
            [turns]
        }
    };
}
with_own_label!(a_macros_label_is_not_the_callers, 'outer, n, if n > 3 { break 'outer });

macro_rules! with_fragments {
    (
        $name:ident, $n:ident, $sum:expr, $least:literal, $type:ty, $pattern:pat, $range:expr, $block:block, $path:path
    ) => {
        #[device]
        fn $name($n: i32) -> [i32; 8] {
            let mut walked = 0;
            for i in $range.rev() {
                walked = walked * 2 + i;
            }
            let narrow: $type = $least;
            // The function that plain Rust calls has been through the attribute too, so it checks itself.
            let (sum, tripled, negated) = ($sum, $sum * 3, -$sum);
            assert_eq!([tripled, negated], [sum * 3, -sum]);
            [
                tripled,
                negated,
                $sum as $type as i32,
                $sum.pow(2),
                narrow.into(),
                matches!($n, $pattern).into(),
                walked,
                $path($block),
            ]
        }
    };
}
with_fragments!(
    a_fragment_keeps_its_grouping,
    n,
    n + 100,
    -128,
    i8,
    1 | 5..=7,
    0..n % 8,
    {
        let less = n - 1;
        less * 2
    },
    i32::abs
);

#[device]
fn names_that_generated_code_might_use(slot: i32) -> [i32; 6] {
    let (value, left, right, start, end) = (slot + 1, slot + 2, slot + 2, slot + 3, slot + 4);
    let (x, x_, x_1, _x, x1, t0, fault) = (1, 2, 3, 4, 5, 6, 7);
    let x = x + slot;
    assert_eq!(right, left, "{value}");
    let inside = (value..start).contains(&end) || (start..=end).contains(&start);
    let index = [slot, value];
    [
        inside.into(),
        x + x_ * 10 + x_1 * 100,
        _x + x1 * 10,
        t0 + fault * 10,
        index[1],
        value.checked_add(end).expect("it fits"),
    ]
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Größe {
    r#type: i32,
    höhe: i32,
    hühe: i32,
}

#[device]
fn r#loop(r#in: i32) -> i32 {
    r#in + 1
}

#[device]
fn names_that_c_cannot_spell(n: i32) -> [i32; 3] {
    let (größe, grüße) = (Größe { r#type: r#loop(n), höhe: 2, hühe: 3 }, 4);
    [größe.r#type, größe.höhe * 10 + größe.hühe, grüße]
}

mod lookalikes {
    use ambidex::prelude::*;

    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    pub struct Größe(pub u8);

    #[device]
    pub fn min(left: i32, right: i32) -> i32 {
        left - right
    }

    #[device]
    pub fn swap(left: &mut i32, right: &mut i32) {
        *left += *right;
    }

    #[device]
    pub fn default() -> i32 {
        42
    }
}

#[device]
fn names_of_rusts_own_items(mut n: i32) -> [i32; 4] {
    use lookalikes::{default, min, swap};

    swap(&mut n, &mut 5);
    let sizes = (lookalikes::Größe(3), Größe { r#type: n, höhe: 0, hühe: 0 });
    [n, min(n, 2), default(), i32::from(sizes.0.0) + sizes.1.r#type]
}

#[device]
fn fastrand(n: i32) -> i32 {
    n ^ 5
}

#[device]
fn the_name_of_a_crate(n: i32) -> [i32; 1] {
    [fastrand(n)]
}
