//! The methods that search a slice. The slice and the arguments are shared.

use super::compare::ordering;
use super::{Lowered, Lowerer};
use crate::base::ScalarKind;
use crate::base::syntax::Binary::{Add, Eq, Gt, Lt, Shr, Sub};
use crate::base::syntax::Unroll;
use crate::frontend::builtin::SliceMethod;
use crate::ir::{Expr, Role, Stmt};

impl Lowerer {
    pub(super) fn contains(&mut self, slice: &Expr, value: &Expr) -> Lowered {
        let (is_found, done, elements) =
            (self.temporary(Expr::bool(false), true), self.ir.label("end_loop"), self.elements(slice));
        self.walk(elements, done, Unroll::Unasked, &mut |this, element, _| {
            let is_equal = this.arithmetic(Eq, element, value.clone())?;
            this.only_if(is_equal, |this| {
                this.assign(is_found.clone(), Expr::bool(true)).map(|()| this.push(Stmt::Break(done)))
            })
        })?;
        Ok(is_found)
    }

    /// It probes where the standard library does, so that both find the same of several equal elements, or in a slice
    /// that is not sorted: it halves the span until one element is left, and then looks at that.
    pub(super) fn binary_search(&mut self, method: SliceMethod, slice: &Expr, argument: &Expr) -> Lowered {
        let (argument, one) = (self.own(argument.clone()), Expr::usize(1));
        let [base, size, order] = [Expr::usize(0), slice.len(), ordering(1)].map(|first| self.temporary(first, true));
        let done = self.ir.label("end_search");
        self.repeat_until_break(done, Unroll::Unasked, true, |this| {
            this.break_unless(size.clone().equals(0).not(), done);
            let half = this.share(size.clone().binary(Shr, one.clone()));
            let middle = this.share(base.clone().binary(Add, half.clone()));
            let element = slice.element(middle.clone()).address();
            let found = match method {
                SliceMethod::BinarySearch => this.partial_order(element, argument)?.field(1),
                SliceMethod::BinarySearchBy => this.invoke(&argument, vec![element])?,
                _ => this.invoke(&argument, vec![element])?.select(ordering(-1), ordering(1)),
            };
            this.assign(order.clone(), found)?;
            this.break_unless(size.clone().binary(Gt, one), done);
            this.assign(base.clone(), order.clone().equals(1).select(base.clone(), middle))?;
            this.assign(size.clone(), size.clone().binary(Sub, half))
        })?;
        let at = self.share(base.binary(Add, order.clone().binary(Lt, ordering(0)).cast(ScalarKind::U64)));
        Ok(match method {
            SliceMethod::PartitionPoint => at,
            _ => Expr::record(Role::Result, [order.equals(0), at.clone(), at]),
        })
    }
}
