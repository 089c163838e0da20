//! C expressions that mean what Rust's do. Signed arithmetic goes through unsigned, where overflow is defined.

use super::Emitter;
use super::aggregate::choosing_first;
use super::signed_zero::is_a_nonzero_constant;
use super::types::{field_names, scalar};
use crate::base::syntax::Binary;
use crate::base::{Class, Features, ScalarKind};
use crate::ir::{Expr, Node, Type};

impl Emitter<'_> {
    /// The expression with no parentheses around it.
    pub(super) fn bare(&mut self, expr: &Expr) -> String {
        self.printed(expr).0
    }

    /// The expression, fit to be any operator's operand.
    pub(super) fn operand(&mut self, expr: &Expr) -> String {
        match self.printed(expr) {
            (text, true) => text,
            (text, false) => format!("({text})"),
        }
    }

    pub(super) fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.bare(expr)).collect::<Vec<_>>().join(", ")
    }

    /// The text, and whether it binds as tightly as a call does.
    fn printed(&mut self, expr: &Expr) -> (String, bool) {
        let (text, is_tight) = self.printed_plainly(expr);
        if self.masks.as_ref().is_some_and(|masks| masks.must_hide(expr)) {
            return (format!("{}({text})", self.hidden(expr.kind())), true);
        }
        (text, is_tight)
    }

    fn printed_plainly(&mut self, expr: &Expr) -> (String, bool) {
        let tight = match (expr.node, &*expr.operands) {
            _ if self.target.has(Features::MESA_COMPILER)
                && let Some(choice) = choosing_first(expr) =>
            {
                return self.printed(&choice);
            }
            (Node::Constant(bits), _) => self.constant(expr.kind(), bits),
            (Node::Zero, _) if matches!(expr.ty, Type::Unit) => "0".to_owned(),
            (Node::Zero, _) if matches!(expr.ty, Type::Pointer(..)) => format!("(({})0)", self.type_name(&expr.ty)),
            (Node::Build, [first, rest @ ..]) if self.would_become_a_private_global(expr) => {
                let parts = format!("{{(get_work_dim(), {}), {}}}", self.bare(first), self.list(rest));
                (self.c.compound)(&self.type_name(&expr.ty), &parts)
            }
            (Node::Zero | Node::Build, parts) => {
                let parts = self.list(parts);
                let is_array = matches!(expr.ty, Type::Array(..)) && !parts.is_empty();
                (self.c.compound)(&self.type_name(&expr.ty), &if is_array { format!("{{{parts}}}") } else { parts })
            }
            (Node::Position(quantity, axis), _) => self.position(quantity, axis),
            (Node::Variable(variable), _) => self.variables[variable].clone(),
            (Node::Table(table), _) => self.table(table),
            (Node::Field(index), [record @ Expr { ty: Type::Record(role, fields), .. }]) => {
                format!("{}.{}", self.operand(record), field_names(*role, fields.len())[index])
            }
            (Node::Element, [array, index]) => format!("{}.at[{}]", self.operand(array), self.bare(index)),
            (Node::Deref, [pointer]) => match (pointer.node, &*pointer.operands) {
                (Node::Offset, [start, index]) => format!("{}[{}]", self.operand(start), self.bare(index)),
                _ => format!("{}[0]", self.operand(pointer)),
            },
            (Node::Binary(operator), [left, _]) if let Some(guess) = self.guessed_operator(operator, left.kind()) => {
                format!("{guess}({}, &in_doubt)", self.list(&expr.operands))
            }
            _ if let Some(function) = self.function(expr) => format!("{function}({})", self.list(&expr.operands)),
            _ => return (self.operation(expr), false),
        };
        (tight, true)
    }

    /// Clang makes one of a literal array of constants, and its backend for AMD's GPUs crashes on that. A call among the
    /// elements prevents it. NVIDIA's and Mesa's compilers have other backends.
    fn would_become_a_private_global(&self, built: &Expr) -> bool {
        let is_exempt =
            self.is_cuda() || self.target.features.intersects(Features::NVIDIA_COMPILER | Features::MESA_COMPILER);
        let varies = |part: &Expr| matches!(part.node, Node::Variable(_) | Node::Position(..));
        !is_exempt && matches!(built.ty, Type::Array(..)) && built.ty.size() > 16 && !built.any(&varies)
    }

    /// The function that computes an expression from its operands, unless one of C's operators does.
    fn function(&mut self, expr: &Expr) -> Option<String> {
        let (kind, result) = (expr.operands[0].ty.kind()?, expr.ty.kind()?);
        Some(match expr.node {
            Node::Apply(intrinsic) => self.intrinsic(intrinsic, kind),
            Node::Binary(operator) if let Some(function) = self.emulated_operator(operator, kind) => function,
            Node::Negate if self.emulates_subnormals(kind) => self.emulated_negation(),
            Node::Binary(Binary::Rem) if kind.is_float() => self.float_remainder(kind),
            Node::Binary(operator @ (Binary::Add | Binary::Sub | Binary::Mul)) if kind.size() < 4 => {
                self.wrapping(operator, kind)
            }
            Node::Bitcast if result.is_float() => self.from_bits(result),
            Node::Bitcast if kind == ScalarKind::F32 && self.guards_bits => self.guarded_to_bits(),
            Node::Bitcast => self.to_bits(kind),
            Node::Cast => self.conversion(kind, result)?,
            _ => return None,
        })
    }

    fn operation(&mut self, expr: &Expr) -> String {
        let operands: Vec<_> = expr.operands.iter().map(|operand| self.operand(operand)).collect();
        match (expr.node, &operands[..], expr.ty.kind()) {
            (Node::AddressOf, [place], _) => format!("&{place}"),
            (Node::Offset, [start, by], _) => format!("{start} + {by}"),
            (Node::IsAligned(bytes), [pointer], _) => format!("((u32)(u64){pointer} & {}) == 0", bytes - 1),
            (Node::Negate, [value], _) => format!("-{value}"),
            (Node::Not, [value], Some(ScalarKind::Bool)) => format!("!{value}"),
            (Node::Not, [value], Some(kind)) => format!("({})~{value}", scalar(kind)),
            (Node::And, [left, right], _) => format!("{left} && {right}"),
            (Node::Or, [left, right], _) => format!("{left} || {right}"),
            (Node::Select, [test, then, otherwise], Some(kind)) if kind.size() < 4 => {
                format!("({})({test} ? {then} : {otherwise})", scalar(kind))
            }
            (Node::Select, [test, then, otherwise], _) => format!("{test} ? {then} : {otherwise}"),
            (Node::Cast, [value], Some(kind)) => format!("({}){value}", scalar(kind)),
            (Node::Binary(operator), [left, right], _) => {
                let right = match expr.operands.iter().any(is_a_nonzero_constant) {
                    true => right.clone(),
                    false => self.comparand(operator, right, expr.operands[0].kind()),
                };
                binary(operator, &expr.operands, left, &right)
            }
            _ => unreachable!("the IR's builders give each node its operands"),
        }
    }

    pub(super) fn constant(&mut self, kind: ScalarKind, bits: u64) -> String {
        let long = self.c.long_suffix;
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        let text = match (kind.class(), kind.bits()) {
            (Class::Bool, _) => bits.to_string(),
            (Class::NarrowFloat, _) => format!("({}){bits:#06x}", kind.name()),
            (Class::Float, 32) if single.is_normal() || bits == 0 => format!("{single:?}f"),
            (Class::Float, 64) if double.is_normal() || bits == 0 => format!("{double:?}"),
            (Class::Float, _) => format!("{}({})", self.from_bits(kind), self.constant(kind.unsigned(), bits)),
            (Class::Unsigned | Class::Signed, ..32) => format!("({}){}", scalar(kind), kind.integer(bits)),
            (Class::Unsigned, 32) => format!("{bits}u"),
            (Class::Unsigned, _) => format!("{bits}u{long}"),
            // C has no negative literals, and the lowest value's magnitude does not fit.
            (Class::Signed, _) if kind.integer(bits) == kind.range().0 => {
                format!("-{} - 1", self.constant(kind, bits - 1))
            }
            (Class::Signed, 32) => kind.integer(bits).to_string(),
            (Class::Signed, _) => format!("{}{long}", kind.integer(bits)),
        };
        if text.starts_with(['-', '(']) { format!("({text})") } else { text }
    }
}

fn binary(operator: Binary, operands: &[Expr], left: &str, right: &str) -> String {
    let symbol = operator.symbol();
    let kind = operands[0].kind();
    let (ty, is_narrow) = (scalar(kind), kind.size() < 4);
    let unsigned = if kind.size() == 8 { "u64" } else { "u32" };
    let needs_detour = kind.is_integer() && (kind.is_signed() || is_narrow);
    let amount = || match operands[1].as_integer() {
        Some(amount) => (amount & i128::from(kind.bits() - 1)).to_string(),
        None => format!("((u32){right} & {})", kind.bits() - 1),
    };
    match operator {
        Binary::Add | Binary::Sub | Binary::Mul if needs_detour => {
            format!("({ty})(({unsigned}){left} {symbol} ({unsigned}){right})")
        }
        Binary::Shl if needs_detour => format!("({ty})(({unsigned}){left} << {})", amount()),
        Binary::Shr if is_narrow => format!("({ty})({left} >> {})", amount()),
        Binary::Shl | Binary::Shr => format!("{left} {symbol} {}", amount()),
        _ if is_narrow && !operator.is_comparison() => format!("({ty})({left} {symbol} {right})"),
        _ => format!("{left} {symbol} {right}"),
    }
}
