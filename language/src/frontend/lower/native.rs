//! Wide and asynchronous moves: each as plain code, beside the instruction that may replace it.

use super::place::Operand;
use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Cause, Shape, copy_alignment};
use crate::frontend::builtin::CopyMethod;
use crate::ir::{Expr, Instruction, IntegerIntrinsic, Native, PointerOperand, Space, Stmt, Type};

pub(super) fn plus(left: &Expr, right: &Expr) -> Expr {
    left.clone().binary(Binary::Add, right.clone())
}

pub(super) fn apply(intrinsic: IntegerIntrinsic, left: &Expr, right: &Expr) -> Expr {
    Expr::apply(intrinsic, &[left.clone(), right.clone()])
}

pub(super) fn array_len(array: &Expr) -> usize {
    let Type::Array(_, len) = array.ty else { unreachable!("rustc has checked that this is an array") };
    len
}

impl Lowerer {
    pub(super) fn native(
        &mut self,
        instruction: Instruction,
        plain: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let (plain, _) = self.body(plain)?;
        self.push(Stmt::Native(Box::new(Native { instruction, plain })));
        Ok(())
    }

    /// Checks that `len` elements from `start` on are in the slice, and points to the first.
    pub(super) fn checked_run(&mut self, slice: &Expr, start: &Expr, len: &Expr) -> Expr {
        let (whole, end) = (slice.len(), plus(start, len));
        self.check(start.clone().binary(Binary::Le, whole.clone()), Cause::RangeStart, &[start, &whole]);
        self.check(end.clone().binary(Binary::Le, whole.clone()), Cause::RangeEnd, &[&end, &whole]);
        slice.field(0).offset(start.clone())
    }

    pub(super) fn slice_argument(&mut self, argument: &Expr) -> Lowered {
        let target = self.through_references(Operand::value(argument.clone()))?;
        Ok(self.as_sequence(target)?.unsize())
    }

    /// Where the elements of a wide load or store are.
    fn wide_run(&mut self, is_checked: bool, slice: &Expr, start: &Expr, array: &Expr) -> PointerOperand {
        if is_checked {
            return self.checked_run(slice, start, &array.len()).into();
        }
        let bytes = array.ty.size();
        let (pointer, alignment) =
            (slice.field(0).offset(start.clone()), copy_alignment(if bytes.is_multiple_of(16) { 16 } else { bytes }));
        if self.checks_everything {
            self.checked_run(slice, start, &array.len());
            if matches!(self.ir.spaces.resolve(pointer.deref().space()), Space::Global | Space::Shared) {
                self.check(pointer.is_aligned(alignment), Cause::Misaligned, &[]);
            }
        }
        PointerOperand { alignment, ..pointer.into() }
    }

    pub(super) fn load_wide(&mut self, is_checked: bool, slice: &Expr, start: &Expr, result: &Shape) -> Lowered {
        let ty = self.type_of(result);
        let array = self.declare(None, Some(ty));
        let array = self.ir.read(array);
        let from = self.wide_run(is_checked, slice, start, &array);
        let first = from.pointer.clone();
        self.native(Instruction::Load { array: array.clone(), from }, |this| {
            this.for_each_element(array_len(&array), |this, at| {
                this.assign(array.element(at.clone()), first.offset(at).deref())
            })
        })?;
        Ok(array)
    }

    pub(super) fn store_wide(&mut self, is_checked: bool, slice: &Expr, start: &Expr, values: &Expr) -> Lowered {
        let array = self.temporary(values.clone(), false);
        let to = self.wide_run(is_checked, slice, start, &array);
        let first = to.pointer.clone();
        self.native(Instruction::Store { to, array: array.clone() }, |this| {
            this.for_each_element(array_len(&array), |this, at| {
                this.assign(first.offset(at.clone()).deref(), array.element(at))
            })
        })?;
        Ok(Expr::unit())
    }

    /// The arguments are shared, and leave out the thread.
    pub(super) fn copy_method(&mut self, method: CopyMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        match method {
            CopyMethod::CopyAsync | CopyMethod::CopyAsyncUnchecked => {
                let ([tile, at, source, start, is_wanted], &Shape::Array(_, len)) = (arguments, result) else {
                    unreachable!("those are its twin's parameters and slot")
                };
                let (tile, source) = (self.slice_argument(tile)?, self.slice_argument(source)?);
                let from = source.field(0).offset(start.clone());
                let to = tile.field(0).offset(at.clone());
                if method == CopyMethod::CopyAsync || self.checks_everything {
                    let alignment = copy_alignment(len * to.deref().ty.size());
                    self.checked_run(&tile, at, &Expr::usize(len));
                    self.check(to.is_aligned(alignment), Cause::Misaligned, &[]);
                    self.check_source(&source, start, len, alignment, is_wanted)?;
                }
                self.copy_async(&to, &from, len, is_wanted)?;
            }
            CopyMethod::AwaitCopies => {
                self.effects += 1;
                self.native(Instruction::AwaitCopies { pending: arguments[0].clone().into() }, |_| Ok(()))?;
            }
        }
        Ok(Expr::unit())
    }

    /// One quick test stands for three checks. Since its branch never comes back, a GPU need not regroup after it.
    fn check_source(
        &mut self,
        source: &Expr,
        start: &Expr,
        len: usize,
        alignment: usize,
        is_wanted: &Expr,
    ) -> Lowered<()> {
        let from = source.field(0).offset(start.clone());
        let starts = apply(IntegerIntrinsic::SaturatingSub, &plus(&source.len(), &Expr::usize(1)), &Expr::usize(len));
        let is_sound = start.clone().binary(Binary::Lt, starts).binary(Binary::BitAnd, from.is_aligned(alignment));
        let (checks, _) = self.body(|this| {
            this.checked_run(source, start, &Expr::usize(len));
            this.check(Expr::bool(false), Cause::Misaligned, &[]);
            Ok(())
        })?;
        self.branch(is_wanted.clone().binary(Binary::BitAnd, is_sound.not()), self.site, checks, Vec::new());
        Ok(())
    }

    fn copy_async(&mut self, to: &Expr, from: &Expr, len: usize, is_wanted: &Expr) -> Lowered<()> {
        if [to, from].map(|run| self.ir.spaces.resolve(run.deref().space())) != [Space::Shared, Space::Global] {
            return self.refuse("`copy_async` copies from a buffer to shared memory: use `copy_from_slice`");
        }
        let (target, source) = (to.clone().into(), from.clone().into());
        self.native(Instruction::CopyAsync { to: target, from: source, len, is_wanted: is_wanted.clone() }, |this| {
            this.for_each_element(len, |this, at| {
                let (place, element) = (to.clone().offset(at.clone()).deref(), from.clone().offset(at).deref());
                this.assign(place, is_wanted.clone().select(element.clone(), Expr::zero(element.ty)))
            })
        })
    }
}
