//! Fields, indexing and borrows.
//!
//! The twin indexes through `Index` and `IndexMut`, which borrow sooner than built-in indexing does. So where an index
//! reads what it indexes, as in `x[x.len() - 1] = 2`, the indices are computed first.

use super::expr::{bare, is_literal};
use super::scope::twin_name;
use super::slots::site;
use super::{Both, Rewriter, Slot};
use crate::shape::member_name;
use crate::signature::as_slice;
use crate::tokens::{generated, idents};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, UnOp};

/// Values that are computed, in order, before the expression that names them.
#[derive(Default)]
pub struct Hoisted(Vec<TokenStream>);

impl Hoisted {
    pub fn push(&mut self, value: TokenStream) -> TokenStream {
        self.0.push(value);
        let name = Self::name(self.0.len() - 1);
        quote!(#name)
    }

    fn name(position: usize) -> Ident {
        format_ident!("__hoisted{position}", span = Span::mixed_site())
    }

    pub fn around(self, expr: TokenStream) -> TokenStream {
        let (values, names) = (&self.0, (0..self.0.len()).map(Self::name));
        if values.is_empty() { expr } else { quote!(match (#(#values,)*) { (#(#names,)*) => #expr }) }
    }
}

/// What a place starts from, and its indices.
pub fn anatomy(place: &Expr) -> (&Expr, Vec<&Expr>) {
    match bare(place) {
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => anatomy(base),
        Expr::Index(index) => {
            let (root, mut indices) = anatomy(&index.expr);
            indices.push(&index.index);
            (root, indices)
        }
        root => (root, Vec::new()),
    }
}

/// Whether `expr` names the variable that an indexed place starts from.
pub fn reads_indexed(place: &Expr, expr: &Expr) -> bool {
    match anatomy(place) {
        (Expr::Path(root), indices) if let Some(root) = root.path.get_ident() => {
            !indices.is_empty() && idents(expr).contains(root)
        }
        _ => false,
    }
}

pub fn indexes_by_itself(place: &Expr) -> bool {
    anatomy(place).1.into_iter().any(|index| reads_indexed(place, index))
}

/// Whether the expression might change a variable. Only a call, a block or an assignment can.
pub fn may_write(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::MethodCall(call) => call.method != "len" || !call.args.is_empty(),
                Expr::Binary(binary) => super::operator::is_compound(binary.op),
                _ => matches!(expr, Expr::Call(_) | Expr::Assign(_) | Expr::Macro(_)),
            };
            syn::visit::visit_expr(self, expr);
        }

        fn visit_stmt_macro(&mut self, _: &syn::StmtMacro) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}

/// Whether the expression plainly changes the variable that `place` starts from, or lends it to something that may.
pub fn plainly_writes(expr: &Expr, place: &Expr) -> bool {
    struct Finder<'a>(&'a Expr, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let is_rooted = |target: &Expr| idents(anatomy(target).0) == idents(anatomy(self.0).0);
            let is_lent = |argument: &Expr| matches!(bare(argument), Expr::Path(_)) && is_rooted(argument);
            self.1 |= match expr {
                Expr::Reference(reference) => reference.mutability.is_some() && is_rooted(&reference.expr),
                Expr::Assign(assignment) => is_rooted(&assignment.left),
                Expr::Binary(binary) => super::operator::is_compound(binary.op) && is_rooted(&binary.left),
                Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(syn::ExprMethodCall { args, .. }) => {
                    args.iter().any(is_lent)
                }
                _ => false,
            };
            syn::visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(place, false);
    finder.visit_expr(expr);
    finder.1
}

impl Rewriter<'_> {
    /// If there is a `likeness`, it is set to a place of the same type, for code that never runs.
    pub(super) fn place(
        &mut self,
        expr: &Expr,
        mut hoisted: Option<&mut Hoisted>,
        mut likeness: Option<&mut TokenStream>,
    ) -> syn::Result<Both> {
        Ok(match bare(expr) {
            Expr::Field(field) => {
                let Both { twin, syntax } = self.place(&field.base, hoisted, likeness.as_deref_mut())?;
                let (dot, member, name) = (field.dot_token, &field.member, member_name(&field.member));
                likeness.into_iter().for_each(|place| place.extend(quote!(#dot #member)));
                Both { twin: quote!(#twin #dot #member), syntax: quote!(Expr::Field(&#syntax, #name)) }
            }
            Expr::Unary(syn::ExprUnary { op: star @ UnOp::Deref(_), expr, .. }) => {
                let Both { twin, syntax } = self.place(expr, hoisted, likeness.as_deref_mut())?;
                likeness.into_iter().for_each(|place| *place = quote!((#star #place)));
                Both {
                    twin: quote_spanned!(generated(star.span())=> (#star #twin)),
                    syntax: quote!(Expr::Deref(&#syntax)),
                }
            }
            Expr::Index(index) => {
                let Both { twin: base, syntax: base_syntax } =
                    self.place(&index.expr, hoisted.as_deref_mut(), likeness.as_deref_mut())?;
                let span = index.bracket_token.span.join();
                let Both { twin, syntax } = self.expr(&index.index)?;
                let is_a_slice = self.parameter_type(&index.expr).is_some_and(|ty| as_slice(ty).is_some());
                let is_a_number = matches!(bare(&index.index), Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_));
                // rustc is quicker with no watch.
                let (id, checked, like) = if is_a_slice && (is_a_number || likeness.is_none()) {
                    let Slot { name, id } = self.slots.site(span);
                    let like = quote_spanned!(span=> ::ambidex::__private::any::<::ambidex::__private::At<usize>>());
                    (id, quote_spanned!(generated(span)=> #name.at(#twin)), like)
                } else {
                    let (Slot { name, id }, site) = (self.slots.watch(span, quote!(At<_, _>)), site(span));
                    (id, quote_spanned!(generated(span)=> #name.at(#twin, #site)), quote!(#name.value()))
                };
                likeness.into_iter().for_each(|place| place.extend(quote_spanned!(span=> [#like])));
                let syntax = quote!(Expr::Index(#id, &#base_syntax, &#syntax));
                let checked = if let Some(hoisted) = hoisted { hoisted.push(checked) } else { checked };
                Both { twin: quote_spanned!(span=> #base[#checked]), syntax }
            }
            root => {
                let Both { twin, syntax } =
                    if let Expr::Path(path) = root { self.path(path)? } else { self.expr(expr)? };
                match (likeness, root) {
                    (None, _) => Both { twin, syntax },
                    (Some(place), Expr::Path(path)) => {
                        *place =
                            path.path.get_ident().map_or(quote!((#path)), |name| twin_name(name).into_token_stream());
                        Both { twin, syntax }
                    }
                    (Some(place), _) => {
                        let Slot { name, .. } = self.slots.watch(expr.span(), quote!(Unseen<_>));
                        *place = quote!(#name.value());
                        let name = self.short_lived(&name, expr.span());
                        Both { twin: quote_spanned!(generated(expr.span())=> #name.typed(#twin)), syntax }
                    }
                }
            }
        })
    }

    /// `prefix` and the place, with the indices computed first if they read it.
    pub(super) fn borrowed(&mut self, prefix: &TokenStream, place: &Expr) -> syn::Result<Both> {
        let mut hoisted = Hoisted::default();
        let Both { twin, syntax } = self.place(place, indexes_by_itself(place).then_some(&mut hoisted), None)?;
        Ok(Both { twin: hoisted.around(quote!(#prefix #twin)), syntax })
    }

    pub(super) fn borrow(&mut self, reference: &syn::ExprReference) -> syn::Result<Both> {
        if matches!(bare(&reference.expr), Expr::Array(array) if array.elems.is_empty()) {
            return Ok(self.typed(reference.span(), quote!(#reference), |slot| quote!(Expr::BorrowOfEmpty(#slot))));
        }
        let (and, mutability) = (reference.and_token, reference.mutability);
        let Both { twin, syntax } = self.borrowed(&quote!(#and #mutability), &reference.expr)?;
        let is_mutable = mutability.is_some();
        // Passed through its slots, a literal would be a temporary.
        let twin = match !is_mutable && is_literal(&reference.expr) {
            true => quote_spanned!(generated(reference.span())=> if true { #reference } else { loop {} #twin }),
            false => twin,
        };
        Ok(Both { twin, syntax: quote!(Expr::Borrow(&#syntax, #is_mutable)) })
    }
}
