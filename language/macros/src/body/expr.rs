//! Expressions: the way in for every kind, and the simple ones.

use super::operator::is_compound;
use super::place::{anatomy, plainly_writes};
use super::{Both, Rewriter, Slot, chain, check_path, check_type, scope};
use crate::shape::member_name;
use crate::signature::{coerced, with_views};
use crate::tokens::{dead, generated, is_capitalized, optional, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Member, Path, UnOp};

/// The expression without parentheses, or the invisible group that a `macro_rules!` puts around it.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// A literal's syntax. A minus sign belongs to it, since `128_i8` alone does not fit.
pub fn literal(expr: &Expr) -> Option<syn::Result<TokenStream>> {
    let (sign, lit) = match bare(expr) {
        Expr::Lit(literal) => ("", &literal.lit),
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) if let Expr::Lit(literal) = bare(expr) => {
            ("-", &literal.lit)
        }
        _ => return None,
    };
    let signed = |digits: &str| format!("{sign}{digits}").replace("--", "");
    let float = |digits| {
        let text = signed(digits);
        Ok(quote!(Literal::Float(#text)))
    };
    let integer = |value: i128| Ok(quote!(Literal::Integer(#value)));
    Some(match lit {
        Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
        Lit::Int(int) => signed(int.base10_digits())
            .parse()
            .map_or_else(|_| refuse(int, "kernels have integers of up to 64 bits"), integer),
        Lit::Float(number) => float(number.base10_digits()),
        Lit::Byte(byte) => integer(byte.value().into()),
        Lit::Bool(value) => Ok(quote!(Literal::Bool(#value))),
        _ => refuse(lit, "kernels have no text: use a number, or a byte such as `b'a'`"),
    })
}

/// Whether it is a literal, or an array or a tuple of them, which Rust keeps for ever once it is borrowed.
pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            !elems.is_empty() && elems.iter().all(is_literal)
        }
        _ => literal(expr).is_some(),
    }
}

/// The name of one of `Option`'s or `Result`'s variants, if the path is to one.
pub fn variant(path: &Path) -> Option<&proc_macro2::Ident> {
    let mut segments = path.segments.iter().rev().map(|segment| &segment.ident);
    let name = segments.next().filter(|name| ["Some", "None", "Ok", "Err"].iter().any(|variant| name == variant))?;
    segments.next().is_none_or(|owner| owner == "Option" || owner == "Result").then_some(name)
}

/// The `Constructor` for the path of a struct or a variant.
pub fn constructor(path: &Path) -> TokenStream {
    let mut segments = path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, is_qualified) =
        (segments.next().map(|name| name.unraw().to_string()), segments.next().is_some_and(is_capitalized));
    quote!(Constructor { name: #name, is_qualified: #is_qualified })
}

/// Whether the expression is a literal that a cast around it would give its type to.
fn takes_type_from_cast(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && takes_type_from_cast(&unary.expr),
        Expr::Block(block) => {
            matches!(&block.block.stmts[..], [syn::Stmt::Expr(tail, None)] if takes_type_from_cast(tail))
        }
        _ => false,
    }
}

impl Rewriter<'_> {
    /// The twin's form can be any operator's operand.
    pub(super) fn expr(&mut self, expr: &Expr) -> syn::Result<Both> {
        if let Some(literal) = literal(expr) {
            let literal = literal?;
            return Ok(self.typed(expr.span(), expr.to_token_stream(), |slot| quote!(Expr::Literal(#slot, #literal))));
        }
        let expr = bare(expr);
        let Both { twin, syntax } = match expr {
            Expr::Path(path) if self.is_of_a_generic(path) => return Ok(self.generic_constant(path)),
            Expr::Path(path) if self.is_an_item(path) => {
                // Its twin is a place, which a constant that is not `Copy` could not be moved out of.
                let Both { twin, syntax } = self.path(path)?;
                return Ok(Both {
                    twin: quote_spanned!(generated(path.span())=> ::ambidex::__private::peek(&#twin)),
                    syntax,
                });
            }
            Expr::Path(path) => return self.path(path),
            Expr::Field(_) | Expr::Index(_) if anatomy(expr).1.into_iter().any(|index| plainly_writes(index, expr)) => {
                let Both { twin, syntax } = self.borrowed(&quote!(&), expr)?;
                Both { twin: quote!(*#twin), syntax }
            }
            Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                return self.place(expr, None, None);
            }
            Expr::Reference(reference) => self.borrow(reference)?,
            Expr::Unary(unary) => self.unary(unary)?,
            Expr::Binary(binary)
                if !is_compound(binary.op)
                    && let Some(flat) = chain::operators(binary) =>
            {
                return self.expr(&flat?);
            }
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Assign(assignment) => self.assignment(assignment)?,
            Expr::Cast(cast) if takes_type_from_cast(&cast.expr) => return Ok(self.constant(cast)),
            Expr::Cast(cast) => self.cast(cast)?,
            Expr::Const(constant) => return Ok(self.constant(constant)),
            Expr::Tuple(tuple) => {
                let (twins, syntax) = self.list(&tuple.elems)?;
                return Ok(Both {
                    twin: quote_spanned!(tuple.span()=> (#(#twins,)*)),
                    syntax: quote!(Expr::Tuple(#syntax)),
                });
            }
            Expr::Array(array) if array.elems.is_empty() => return Ok(self.constant(array)),
            Expr::Array(array) => {
                let (twins, syntax) = self.list(&array.elems)?;
                return Ok(Both {
                    twin: quote_spanned!(array.span()=> [#(#twins),*]),
                    syntax: quote!(Expr::Array(#syntax)),
                });
            }
            Expr::Repeat(repeat) => {
                let (Both { twin, syntax }, len) = (self.expr(&repeat.expr)?, &repeat.len);
                self.typed(
                    repeat.span(),
                    quote_spanned!(repeat.span()=> [#twin; #len]),
                    |slot| quote!(Expr::Repeat(#slot, &#syntax)),
                )
            }
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.struct_literal(&literal.path, fields, literal.rest.as_deref())?
            }
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) if let Some(plain) = super::sugar::method(call) => return self.expr(&plain),
            Expr::MethodCall(call) => self.method_call(call)?,
            Expr::Macro(call) => return self.macro_call(&call.mac),
            Expr::Try(attempt) => return self.question_mark(attempt),
            Expr::Closure(closure) => self.closure(closure)?,
            Expr::Range(range) => return self.range(range),
            _ => self.control(expr)?,
        };
        Ok(Both { twin: quote_spanned!(generated(expr.span())=> (#twin)), syntax })
    }

    /// The twins, and the syntax as a slice.
    pub(super) fn list<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> syn::Result<(Vec<TokenStream>, TokenStream)> {
        let parts = exprs.into_iter().map(|expr| self.expr(expr).map(|both| (both.twin, both.syntax)));
        let (twins, syntax): (Vec<_>, Vec<_>) = parts.collect::<syn::Result<_>>()?;
        Ok((twins, quote!(&[#(#syntax),*])))
    }

    /// Passes a value through a slot that learns its type.
    pub(super) fn typed(&mut self, span: Span, twin: TokenStream, syntax: impl FnOnce(usize) -> TokenStream) -> Both {
        let Slot { name, id } = self.slots.watch(span, quote!(Typed<_>));
        Both { twin: quote_spanned!(generated(span)=> #name.typed(#twin)), syntax: syntax(id) }
    }

    pub(super) fn is_an_item(&self, path: &syn::ExprPath) -> bool {
        variant(&path.path).is_none() && path.path.get_ident().is_none_or(|name| self.scopes.alike(name).is_empty())
    }

    pub(super) fn path(&mut self, path: &syn::ExprPath) -> syn::Result<Both> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none());
        if let Some((name, id)) = name.and_then(|name| Some((name, self.scopes.resolve(name)?))) {
            return Ok(self.variable(name, &id, quote!(MaybeItem<_>)));
        }
        check_path(&path.path)?;
        if let Some(name) = variant(&path.path) {
            self.prove_variant(&path.path, name);
            return Ok(self.typed(
                path.span(),
                quote!(#path),
                |slot| quote!(Expr::Variant(#slot, Variant::#name, None)),
            ));
        }
        let is_new = |name: &&Ident| !is_capitalized(name) && !self.free_variables.contains(name);
        self.free_variables.extend(name.filter(is_new).cloned());
        let may_change = self.is_unsafe && path.qself.is_none() && !self.names_a_generic(&path.path.segments[0].ident);
        let (twin, id) =
            self.constant_slot(path, if may_change { quote!(MaybeStatic<_>) } else { quote!(Constant<_>) });
        Ok(Both { twin, syntax: quote!(Expr::Constant(#id)) })
    }

    /// `evidence` tells whether an item hides it.
    pub(super) fn variable(&mut self, name: &Ident, id: &TokenStream, evidence: TokenStream) -> Both {
        let twin = scope::twin_name(name);

        if !self.scopes.may_be_hidden(name) {
            return Both { twin: twin.into_token_stream(), syntax: quote!(Expr::Local(#id)) };
        }
        let Slot { name: watch, id: slot } = self.slots.watch(name.span(), evidence);
        self.preamble.push(dead(quote!(#watch.names(|| ::core::ptr::read(&#twin));)));
        Both { twin: twin.into_token_stream(), syntax: quote!(Expr::LocalOrItem(#slot, #id)) }
    }

    fn range(&mut self, range: &syn::ExprRange) -> syn::Result<Both> {
        let mut end = |end: &Option<Box<Expr>>| -> syn::Result<_> {
            let (twin, syntax) =
                end.as_ref().map(|end| self.expr(end)).transpose()?.map(|both| (both.twin, both.syntax)).unzip();
            Ok((twin, optional(syntax.map(|syntax| quote!(&#syntax)))))
        };
        let ((from, start), (to, end), limits) = (end(&range.start)?, end(&range.end)?, range.limits);
        let inclusive = matches!(limits, syn::RangeLimits::Closed(_));
        Ok(Both {
            twin: quote_spanned!(generated(range.span())=> (#from #limits #to)),
            syntax: quote!(Expr::Range(Range { start: #start, end: #end, inclusive: #inclusive })),
        })
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> syn::Result<Both> {
        check_type(&cast.ty)?;
        let Both { twin, syntax } = self.expr(&cast.expr)?;
        let (twin, word, ty) = (coerced(twin, &cast.ty), cast.as_token, with_views(&cast.ty));
        Ok(self.typed(word.span, quote!(#twin #word #ty), |slot| quote!(Expr::Cast(#slot, &#syntax))))
    }

    pub(super) fn struct_literal<'a>(
        &mut self,
        path: &Path,
        fields: impl Iterator<Item = (Member, &'a Expr)>,
        base: Option<&Expr>,
    ) -> syn::Result<Both> {
        let (mut twins, mut syntaxes) = (Vec::new(), Vec::new());
        for (member, value) in fields {
            let (Both { twin, syntax }, name) = (self.expr(value)?, member_name(&member));
            twins.push(quote!(#member: #twin,));
            syntaxes.push(quote!((#name, #syntax)));
        }
        let base = base.map(|base| self.expr(base)).transpose()?;
        twins.extend(base.as_ref().map(|Both { twin, .. }| quote!(..#twin)));
        let base = optional(base.map(|Both { syntax, .. }| quote!(&#syntax)));
        let (twin, constructor) = (quote_spanned!(path.span()=> #path { #(#twins)* }), constructor(path));
        Ok(self.typed(path.span(), twin, |slot| quote!(Expr::Struct(#slot, #constructor, &[#(#syntaxes),*], #base))))
    }
}
