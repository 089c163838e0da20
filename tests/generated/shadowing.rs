//! Each way in which a name could mean one thing to the macros and another to rustc.
//!
//! A case is some items and a function's body, which gives 1 if it reaches what a kernel has, and otherwise 2. Plain Rust
//! says which it does. A kernel must then give 1, or for a 2 either give that or be refused.

use crate::rustc::Build;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;

const RECEIVERS: [&str; 3] = ["self", "&self", "&mut self"];
const BORROWS: [&str; 3] = ["", "&", "&mut "];
const STRUCT: &str = "#[derive(Clone, Copy, Element)] #[repr(C)] struct S(u32);";

/// A marked method, and an unmarked one of its name, at each pair of steps in the lookup.
fn marked_methods() -> Vec<(String, String)> {
    let define = |mark, owner: &str, this, value| match owner {
        "inherent" => format!("{mark} impl S {{ fn m({this}) -> u32 {{ {value} }} }}"),
        _ => format!(
            "{mark} trait T{value} {{ fn m({this}) -> u32; }} {mark} impl T{value} for {owner} {{ fn m({this}) -> u32 {{ {value} }} }}"
        ),
    };
    let mut cases = Vec::new();
    for (ours, theirs) in [("inherent", "S"), ("inherent", "&S"), ("S", "inherent"), ("S", "S")] {
        for (first, second) in RECEIVERS.iter().flat_map(|first| RECEIVERS.map(|second| (first, second))) {
            let items = [STRUCT, &define("#[device]", ours, *first, 1), &define("", theirs, second, 2)].concat();
            cases.extend(
                BORROWS.map(|borrow| (items.clone(), format!("let mut s = S(0); let mut r = {borrow}s; r.m()"))),
            );
        }
    }
    cases
}

/// An unmarked trait's method with the name of a built-in one.
fn built_in_methods() -> Vec<(String, String)> {
    let methods = [
        ("[u8; 1]", "[0_u8]", "len", "usize", "2"),
        ("[u8]", "[0_u8]", "len", "usize", "2"),
        ("Option<u8>", "Some(0_u8)", "is_none", "bool", "true"),
        ("&u32", "4_u32", "count_ones", "u32", "2"),
    ];
    let mut cases = Vec::new();
    for (owner, value, name, result, other) in methods {
        for this in RECEIVERS.into_iter().filter(|this| (owner, *this) != ("[u8]", "self")) {
            let items = format!(
                "trait T {{ fn {name}({this}) -> {result}; }} impl T for {owner} {{ fn {name}({this}) -> {result} {{ {other} }} }}"
            );
            let offset = u32::from(result == "bool");
            let body = |borrow| format!("let mut v = {value}; let mut r = {borrow}v; r.{name}() as u32 + {offset}");
            cases.extend(BORROWS.map(|borrow| (items.clone(), body(borrow))));
        }
    }
    cases
}

/// Each line has the items, `|-`, and the body. `$S` is a struct. The prelude's traits are not in scope.
const OTHERS: &str = "
trait T { fn pow(self, n: u32) -> Self; } impl T for i32 { fn pow(self, _: u32) -> i32 { 2 } } |- let a = 1; a.pow(3) as u32
trait T { fn rem_euclid(self, n: Self) -> u32; } impl<X> T for X { fn rem_euclid(self, _: X) -> u32 { 2 } } |- let a = 1; a.rem_euclid(3_u32)
trait T { fn sqrt(self) -> Self; } impl T for f64 { fn sqrt(self) -> f64 { 2.0 } } |- let a = 1.0; a.sqrt() as u32
use ambidex::Float; trait T { fn max(self, b: Self) -> Self; } impl T for f64 { fn max(self, _: f64) -> f64 { 2.0 } } |- let a = 1.0; a.max(0.0) as u32
trait T { fn wrapping_add(self, b: Self) -> Self; } impl T for i32 { fn wrapping_add(self, _: i32) -> i32 { 2 } } |- let a = 1; a.wrapping_add(0) as u32
use ambidex::{Float, Scalar}; |- let (a, b) = (1.0, 1); (a.sqrt() * 1.0_f32) as u32 * b.wrapping_add(0_u32)
#[device] trait T { fn m(self) -> u32; } #[device] impl T for f64 { fn m(self) -> u32 { 1 } } |- let a = 1.0; a.m()
const N: f32 = 1.0; |- let mut a = 0.0; a += [N][0]; let b = 1.0 * a; (a.sqrt().max(0.0) * b.min(2.0)) as u32
|- let a = 1; a.max(0)
const N: u32 = 1; |- let mut a = 0; a += N; a.pow(3)
const N: u32 = 1; |- let a = 0; let b = a + N; a.count_ones() + b.pow(3)
const N: u32 = 1; |- let mut s = 1; let a = 0; if a < N { s += a.count_ones(); } s
const N: u32 = 1; |- let mut s = 1; for i in 0..N { s += i.pow(2); } s
const N: u32 = 1; |- let a = 0; let x = [N]; x[a] + a.count_ones()
#[device] trait T { type A: Element; fn one() -> Self::A; } #[device] impl T for u8 { type A = u32; fn one() -> u32 { 1 } } |- <u8 as T>::one()
#[device] trait T: Copy { fn value(self) -> u32; fn m(self) -> u32 { self.value() } } #[device] impl T for u32 { fn value(self) -> u32 { self } } |- 1_u32.m()
#[deny(warnings)] #[device] trait T { fn m(&self) -> &u32; } #[device] impl T for u32 { fn m(&self) -> &u32 { self } } |- *1_u32.m()
#[device] trait T: Copy { fn m(self) -> u32 { 1 } } #[device] impl<X: Element> T for X {} $S impl S { fn m(self) -> u32 { 2 } } |- S(0).m()
#[device] trait T: Copy { fn ilog10(self) -> u32 { 1 } } #[device] impl<X: ambidex::Scalar> T for X {} |- 100_u32.ilog10()
#[device] trait T { fn is_normal(self) -> bool; } #[device] impl T for f16 { fn is_normal(self) -> bool { false } } |- f16::ONE.is_normal() as u32 + 1
$S #[device] trait T { fn m<X: ambidex::Scalar>(&self, x: X) -> u32; } #[device] impl T for S { fn m<X: ambidex::Scalar>(&self, x: X) -> u32 { 1 } } impl S { fn m<X>(&self, x: X) -> u32 { 2 } } |- S(0).m(0_u8)
$S #[device] trait T { fn m<const N: usize>(&self) -> u32; } #[device] impl T for S { fn m<const N: usize>(&self) -> u32 { 1 } } impl S { fn m<const N: usize>(&self) -> u32 { 2 } } |- S(0).m::<3>()
$S #[device] trait T { fn m<const N: usize>(&self) -> u32; } #[device] impl T for S { fn m<const N: usize>(&self) -> u32 { 1 } } |- S(0).m::<3>()
$S #[device] trait T { fn f() -> u32; } #[device] impl T for S { fn f() -> u32 { 1 } } impl S { fn f() -> u32 { 2 } } |- S::f()
$S #[device] trait T { fn f() -> u32; } #[device] impl T for S { fn f() -> u32 { 1 } } impl S { fn f() -> u32 { 2 } } |- <S as T>::f()
$S #[device] impl From<u32> for S { fn from(_: u32) -> S { S(1) } } impl S { fn from(_: u32) -> S { S(2) } } |- S::from(0).0
$S #[device] impl From<S> for u32 { fn from(_: S) -> u32 { 1 } } impl S { fn into(self) -> u32 { 2 } } |- S(0).into()
$S #[device] impl From<S> for u32 { fn from(_: S) -> u32 { 1 } } impl S { fn into(self) -> u32 { 2 } } |- S::into(S(0))
$S #[device] impl From<S> for u32 { fn from(_: S) -> u32 { 1 } } |- S(0).into()
trait T { fn len(&self) -> usize; } impl T for [u8; 1] { fn len(&self) -> usize { 2 } } |- <[u8; 1]>::len(&[0]) as u32
trait T { fn sqrt(self) -> f16; } impl T for f16 { fn sqrt(self) -> f16 { f16::from_f32(2.0) } } |- f16::ONE.sqrt().to_f32() as u32
trait T { fn cast<U>(&self) -> u32; } impl T for u8 { fn cast<U>(&self) -> u32 { 2 } } |- 1_u8.cast::<u32>()
trait T { fn load_wide<const N: usize>(&self, at: usize) -> [u32; N]; } impl T for [u32] { fn load_wide<const N: usize>(&self, _: usize) -> [u32; N] { [2; N] } } |- [1_u32][..].load_wide::<1>(0)[0]
|- f16::ONE.max(f16::ZERO).to_f32().sqrt() as u32
trait T { fn iter(&self) -> [&u32; 1]; } impl T for [u32; 1] { fn iter(&self) -> [&u32; 1] { [&2] } } |- let mut t = 0; for x in [1_u32].iter() { t += *x; } t
trait T { fn rev(self) -> [u32; 1]; } impl T for [u32; 1] { fn rev(self) -> [u32; 1] { [2] } } |- let mut t = 0; for x in [1_u32].rev() { t += x; } t
$S #[device] impl S { fn take(self, n: usize) -> [u32; 1] { [1] } } |- let mut t = 0; for x in S(0).take(0) { t += x; } t
trait T { fn contains(self, x: &u32) -> bool; } impl T for std::ops::Range<u32> { fn contains(self, _: &u32) -> bool { true } } |- (0..1_u32).contains(&5) as u32 + 1
trait T { fn expect(self, _: &str) -> &'static u32; } impl T for &Option<u32> { fn expect(self, _: &str) -> &'static u32 { &2 } } |- let o = &Some(1_u32); o.expect(\"\") + 0
$S #[device] impl S { fn unwrap_or(&self, _: &u32) -> &u32 { &self.0 } fn copied(&self) -> Option<u32> { Some(2) } } |- *S(1).unwrap_or(&0)
$S impl std::ops::Deref for S { type Target = u32; fn deref(&self) -> &u32 { &3 } } |- S(1).count_ones()
mod a { #[derive(Clone, Copy, ambidex::Element)] #[repr(C)] pub struct S(pub u32); } $S impl std::ops::Deref for S { type Target = a::S; fn deref(&self) -> &a::S { &a::S(2) } } #[device] fn f(s: &a::S) -> u32 { s.0 } |- f(&S(1))
$S mod a { #[derive(Clone, Copy, ambidex::Element)] #[repr(C)] pub struct W(u32); pub const ONE: W = W(1); impl std::ops::Deref for W { type Target = (u32,); fn deref(&self) -> &(u32,) { &(2,) } } } |- a::ONE.0
$S mod a { #[derive(Clone, Copy, ambidex::Element)] #[repr(C)] pub struct W(pub(super) u32); pub const ONE: W = W(1); impl std::ops::Deref for W { type Target = (u32,); fn deref(&self) -> &(u32,) { &(2,) } } } |- a::ONE.0
#[derive(Copy, Element)] #[repr(C)] struct S(u32); impl Clone for S { fn clone(&self) -> S { S(2) } } |- let mut a = [S(0); 2]; a.fill(S(1)); a[0].0
#[derive(Copy, Element)] #[repr(C)] struct S(u32); impl Clone for S { fn clone(&self) -> S { S(if self.0 == 1 { 2 } else { self.0 }) } } |- let mut t = 0; for s in [[S(1)]].iter().cloned() { t += s[0].0; } t
$S |- let mut a = [S(0); 2]; a.fill(S(1)); let mut t = 1; for s in a.iter().cloned() { t *= s.0; } t
mod a { pub const g: u32 = 2; } |- let g = 1; { use a::*; g }
mod a { pub static g: u32 = 2; } |- let g = 1; { use a::g; g }
mod a { pub const h: u32 = 2; } |- let g = 1; { use a::*; g }
const n: u32 = 5; #[derive(Clone, Copy, Element)] #[repr(C)] struct S { n: u32 } |- match (S { n: 0 }) { S { n } => 1, _ => 2 }
fn Some(_: u32) -> Option<u32> { Option::Some(2) } |- Some(1).unwrap()
const None: Option<u32> = Some(2); |- None.unwrap_or(1)
use Result::{Err as Ok, Ok as Err}; |- let r: Result<u32, u32> = Ok(1); if r.is_ok() { 1 } else { 2 }
use Result::Err as Ok; |- match Result::<u32, u32>::Ok(0) { Ok(_) => 1, _ => 2 }
use Option::Some as Just; |- if let Just(x) = Some(2_u32) { x as u32 } else { 1 }
mod a { #[derive(Clone, Copy, ambidex::Element)] #[repr(C)] pub struct S(pub u32); } use a::*; fn S(_: u32) -> a::S { a::S(2) } |- S(1).0
fn size_of<T>() -> usize { std::env::args().count() + 1 } |- size_of::<u8>() as u32
|- #[device] fn f() -> u32 { 1 } { fn f() -> u32 { 2 } f() }
mod a { pub trait Add<R = Self> { fn add(self, _: Self) -> Self; } } $S #[device] impl a::Add for S { fn add(self, _: S) -> S { S(1) } } impl std::ops::Add for S { type Output = S; fn add(self, _: S) -> S { S(2) } } |- (S(0) + S(0)).0
#[derive(Clone, Copy, Element, PartialEq, PartialOrd)] #[repr(u8)] enum E { A } impl PartialEq<u8> for E { fn eq(&self, _: &u8) -> bool { false } } impl PartialOrd<u8> for E { fn partial_cmp(&self, _: &u8) -> Option<std::cmp::Ordering> { None } } |- if E::A < 1_u8 { 1 } else { 2 }
macro_rules! matches { ($($t:tt)*) => { false }; } |- if matches!(0, 0) { 1 } else { 2 }
macro_rules! matches { ($($t:tt)*) => { false }; } |- if std::matches!(0, 0) && core::matches!(0, 0) { 1 } else { 2 }
macro_rules! assert { ($($t:tt)*) => { return 2 }; } |- assert!(true); 1
|- assert!(true); macro_rules! assert { ($($t:tt)*) => { return 2 }; } assert!(true); 1
mod a { macro_rules! m { ($($t:tt)*) => { return 2 }; } pub(crate) use m as debug_assert; } |- a::debug_assert!(true); 1
mod a { macro_rules! m { ($($t:tt)*) => { return 2 }; } pub(crate) use m as print; } |- use a::print; print!(\"\"); 1
mod std { macro_rules! m { ($($t:tt)*) => { return 2 }; } pub(crate) use m as assert_eq; } |- std::assert_eq!(0, 0); 1
|- if cfg!(any()) { core::panic!(); } if cfg!(any()) { std::unreachable!(); } 1
";

fn cases() -> Vec<(String, String)> {
    let others = OTHERS.lines().filter_map(|line| line.split_once("|-"));
    let others = others.map(|(items, body)| (items.replace("$S", STRUCT), body.to_owned()));
    marked_methods().into_iter().chain(built_in_methods()).chain(others).collect()
}

/// Runs each case that compiles, and gives those that have a result. `module` makes one line, with a `run` in it.
fn results(
    mut cases: BTreeMap<usize, &(String, String)>,
    module: impl Fn(&str, &str) -> String,
) -> Result<BTreeMap<usize, u32>> {
    // Some errors show only once others are gone.
    loop {
        let numbers: Vec<_> = cases.keys().copied().collect();
        let modules = cases.iter().map(|(number, (items, body))| {
            format!(
                "mod case{number} {{ use ambidex::{{Element, device, half::f16, kernel}}; {} }}\n",
                module(items, body)
            )
        });
        let calls = numbers
            .iter()
            .map(|number| format!("if let Some(value) = case{number}::run() {{ println!(\"{number} {{value}}\"); }}"));
        let build =
            Build::new(&format!("{}fn main() {{ {} }}", modules.collect::<String>(), calls.collect::<String>()), &[])?;
        let refused: Vec<_> = build.lines_with_errors().into_iter().filter_map(|line| numbers.get(line - 1)).collect();
        if refused.is_empty() {
            let pair = |line: &str| {
                line.split_once(' ').and_then(|(number, value)| number.parse().ok().zip(value.parse().ok()))
            };
            return Ok(build.run()?.lines().filter_map(pair).collect());
        }
        cases.retain(|number, _| !refused.contains(&number));
    }
}

pub fn check() -> Result<()> {
    let all = cases();
    let rust = results(all.iter().enumerate().collect(), |items, body| {
        let items = items.replace("#[device]", "");
        format!("{items} pub fn run() -> Option<u32> {{ Option::Some(subject()) }} fn subject() -> u32 {{ {body} }}")
    })?;
    let kernels = results(rust.keys().map(|&number| (number, &all[number])).collect(), |items, body| {
        format!(
            "{items} #[device] fn subject() -> u32 {{ {body} }} #[kernel] fn call(out: &mut [u32]) {{ out[0] = subject(); }} \
             pub fn run() -> Option<u32> {{ \
                 let stream = ambidex::Device::open(\"host\").unwrap().stream().unwrap(); \
                 let mut out = stream.device().zeros(1).unwrap(); \
                 stream.launch(1, call(&mut out)).ok()?; \
                 Option::Some(stream.download(&out).unwrap()[0]) \
             }}"
        )
    })?;

    // Only the generated cases may be ambiguous in Rust itself.
    let written = all.len() - OTHERS.matches("|-").count()..all.len();
    let missing = written.filter(|number| !rust.contains_key(number)).map(|number| (number, "is not Rust".to_owned()));
    let wrong = rust.iter().filter_map(|(&number, &expected)| match kernels.get(&number) {
        Some(&value) if value != expected => Some((number, format!("gives {value}, not {expected}"))),
        None if expected == 1 => Some((number, "is refused".to_owned())),
        _ => None,
    });
    let problems: Vec<_> = missing.chain(wrong).map(|(number, what)| format!("{:?} {what}", all[number])).collect();
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    let hidden = rust.values().filter(|&&value| value == 2).count();
    ensure!(hidden > 60 && rust.len() - hidden > 40, "of {} cases, {hidden} have a name hidden", rust.len());
    Ok(())
}
