//! Blocks, statements, branches and loops.

use super::expr::bare;
use super::scope::Label;
use super::{Both, Rewriter, chain, check_type, line, slots};
use crate::signature::{as_slice, coerced, plain, with_views};
use crate::tokens::{generated, optional, refuse};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, BinOp, Block, Expr, Pat, Stmt, Type, parse_quote_spanned};

fn unroll(attributes: &[Attribute]) -> syn::Result<TokenStream> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("unroll")) {
        None => Ok(quote!(Unroll::Unasked)),
        Some(Attribute { meta: syn::Meta::Path(_), .. }) => Ok(quote!(Unroll::Fully)),
        Some(attribute) => {
            let rounds = attribute.parse_args::<syn::LitInt>()?.base10_parse::<std::num::NonZeroUsize>()?.get();
            Ok(quote!(Unroll::By(#rounds)))
        }
    }
}

fn has_bindings(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) => {
            has_bindings(right) || has_bindings(left)
        }
        _ => matches!(condition, Expr::Let(_)),
    }
}

/// Whether a `for` loop over it ends by itself. One over an open range may be waiting for another thread.
fn plainly_ends(items: &Expr) -> bool {
    const OF_SLICES: [&str; 7] =
        ["iter", "iter_mut", "chunks", "chunks_mut", "chunks_exact", "chunks_exact_mut", "windows"];
    match bare(items) {
        Expr::Range(range) => range.end.is_some(),
        Expr::MethodCall(call) => OF_SLICES.iter().any(|name| call.method == name) || plainly_ends(&call.receiver),
        Expr::Reference(reference) => matches!(bare(&reference.expr), Expr::Index(_) | Expr::Array(_)),
        other => matches!(other, Expr::Array(_)),
    }
}

/// A loop whose frame tells its rounds apart.
fn in_rounds(head: &TokenStream, body: &TokenStream) -> TokenStream {
    let frame = slots::frame(Span::call_site());
    quote!({
        let mut #frame = #frame.before_loop();
        #head { #frame.next_round(); #body }
    })
}

impl Rewriter<'_> {
    /// The body of a function or a closure.
    pub(super) fn returning_block(&mut self, block: &Block) -> syn::Result<Both> {
        let Label { twin: label, id } = self.scopes.enter_label(None, false);
        let Both { twin, syntax } = self.statements(block, self.result)?;
        Ok(Both { twin: quote!(#label: #twin), syntax: quote!(Expr::Block(Some(#id), #syntax)) })
    }

    fn loop_body(&mut self, block: &Block) -> syn::Result<Both> {
        self.repeats += 1;
        self.block(block).inspect(|_| self.repeats -= 1)
    }

    pub(super) fn block(&mut self, block: &Block) -> syn::Result<Both> {
        let Both { twin, syntax } = self.statements(block, None)?;
        Ok(Both { twin, syntax: quote!(Expr::Block(None, #syntax)) })
    }

    /// The syntax is a slice of statements. `result` is the type that the block's value is coerced to.
    fn statements(&mut self, block: &Block, result: Option<&Type>) -> syn::Result<Both> {
        let (mark, outer_preamble, outer_group) =
            (self.scopes.mark(), std::mem::take(&mut self.preamble), self.slots.current);
        let items: Vec<_> =
            block.stmts.iter().filter_map(|it| if let Stmt::Item(item) = it { Some(item) } else { None }).collect();
        let has_items = !items.is_empty();
        if has_items {
            self.scopes.enter_items(&items);
        }
        let (mut twins, mut syntaxes, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for (position, statement) in block.stmts.iter().enumerate() {
            groups.extend(self.slots.make_room().map(|group| (twins.len(), group)));
            let (value, semicolon) = match statement {
                Stmt::Item(item) => {
                    twins.push(item.to_token_stream());
                    continue;
                }
                Stmt::Local(local) => (self.local(local)?, None),
                Stmt::Expr(expr, semicolon) => (self.expr(expr)?, Some(semicolon)),
                Stmt::Macro(call) => (self.macro_call(&call.mac)?, Some(&call.semi_token)),
            };
            let Both { twin, syntax } = value;
            let (twin, action) = match semicolon {
                None => (twin, syntax),
                Some(None) if position + 1 == block.stmts.len() => {
                    (result.map_or(twin.clone(), |ty| coerced(twin, ty)), quote!(Action::Yield(#syntax)))
                }
                Some(_) => (quote!(#twin;), quote!(Action::Run(#syntax))),
            };
            let (line, preamble) = (line(statement.span()), std::mem::take(&mut self.preamble));
            twins.push(quote!(#(#preamble)* #twin));
            syntaxes.push(quote!(Statement { line: #line, action: #action }));
        }
        for (start, group) in groups {
            twins[start] = self.slots.declaration(group).into_iter().chain(std::mem::take(&mut twins[start])).collect();
        }
        if has_items {
            self.scopes.leave_items();
        }
        self.scopes.leave(mark);
        (self.preamble, self.slots.current) = (outer_preamble, outer_group);
        Ok(Both {
            twin: quote_spanned!(block.brace_token.span.join()=> { #(#twins)* }),
            syntax: quote!(&[#(#syntaxes),*]),
        })
    }

    fn local(&mut self, local: &syn::Local) -> syn::Result<Both> {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        ty.map_or(Ok(()), check_type)?;
        let mut value = local.init.as_ref().map(|init| self.expr(&init.expr)).transpose()?;
        let mut held = None;
        if let Some(ty) = ty.filter(|ty| matches!(plain(ty), Type::Reference(_))) {
            (held, value) = value.map(|value| self.coerce(value, ty)).unzip();
        }
        let otherwise =
            local.init.iter().flat_map(|init| &init.diverge).next().map(|(_, block)| self.expr(block)).transpose()?;
        let Both { twin: pattern, syntax: pattern_syntax } = self.pattern(pattern, otherwise.is_some())?;
        let (value, value_syntax) = value.map(|Both { twin, syntax }| (quote!(= #twin), syntax)).unzip();
        let (otherwise, otherwise_syntax) =
            otherwise.map(|Both { twin, syntax }| (quote!(else { #twin }), syntax)).unzip();
        let (word, ty) = (local.let_token, ty.map(with_views).map(|ty| quote!(: #ty)));
        let (value_syntax, otherwise_syntax) = (optional(value_syntax), optional(otherwise_syntax));
        Ok(Both {
            twin: quote!(#held #word #pattern #ty #value #otherwise;),
            syntax: quote!(Action::Let(#pattern_syntax, #value_syntax, #otherwise_syntax)),
        })
    }

    /// A value under a reference type, and a statement that binds it first so that its temporaries live on.
    fn coerce(&mut self, Both { twin, syntax }: Both, ty: &Type) -> (TokenStream, Both) {
        let held = proc_macro2::Ident::new("__held", generated(ty.span()));
        let held_as = match as_slice(ty) {
            Some((syn::TypeReference { mutability, .. }, _)) => quote!(&#mutability _),
            None => with_views(ty).into_token_stream(),
        };
        let value = self.typed(ty.span(), coerced(quote!(#held), ty), |slot| quote!(Expr::Coerce(#slot, &#syntax)));
        (quote!(let #held: #held_as = #twin;), value)
    }

    pub(super) fn control(&mut self, expr: &Expr) -> syn::Result<Both> {
        match expr {
            Expr::Block(block) if block.label.is_some() => {
                let Label { twin: label, id } = self.scopes.enter_label(block.label.as_ref(), false);
                let Both { twin, syntax } = self.statements(&block.block, None)?;
                self.scopes.leave_label();
                Ok(Both { twin: quote!(#label: #twin), syntax: quote!(Expr::Block(Some(#id), #syntax)) })
            }
            Expr::Block(block) => self.block(&block.block),
            Expr::Unsafe(block) => {
                // The whole twin is an `unsafe fn`.
                let was_unsafe = std::mem::replace(&mut self.is_unsafe, true);
                self.block(&block.block).inspect(|_| self.is_unsafe = was_unsafe)
            }
            Expr::If(branch) if let Some(flat) = chain::branches(branch) => self.control(&flat?),
            Expr::If(branch) => self.conditional(branch),
            Expr::Match(choice) => self.match_arms(choice),
            Expr::While(syn::ExprWhile { attrs, label, while_token, cond, body }) => {
                self.control(&parse_quote_spanned! {
                    while_token.span=> #(#attrs)* #label loop { if #cond #body else { break; } }
                })
            }
            Expr::Loop(repeat) => {
                let Label { twin: label, id } = self.scopes.enter_label(repeat.label.as_ref(), true);
                let (unroll, Both { twin, syntax }) = (unroll(&repeat.attrs)?, self.loop_body(&repeat.body)?);
                self.scopes.leave_label();
                let rounds = in_rounds(&quote!(#label: loop), &twin);
                Ok(Both {
                    twin: quote!({ let __open = ::ambidex::__private::OpenLoop::enter(); #rounds }),
                    syntax: quote!(Expr::Loop(#id, #unroll, &#syntax)),
                })
            }
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::Break(exit) => self.leave(self.scopes.target(exit.label.as_ref(), exit)?, exit.expr.as_deref(), None),
            Expr::Return(exit) => self.leave(self.scopes.return_label(), exit.expr.as_deref(), self.result),
            Expr::Continue(next) => {
                let (label, id) = self.scopes.target(next.label.as_ref(), next)?;
                Ok(Both { twin: quote!(continue #label), syntax: quote!(Expr::Continue(#id)) })
            }
            _ => refuse(expr, "kernels do not have this kind of expression"),
        }
    }

    fn leave(
        &mut self,
        (label, id): (syn::Lifetime, TokenStream),
        value: Option<&Expr>,
        ty: Option<&Type>,
    ) -> syn::Result<Both> {
        let value = value.map(|value| self.expr(value)).transpose()?;
        let (twin, syntax) = value
            .map(|Both { twin, syntax }| (ty.map_or(twin.clone(), |ty| coerced(twin, ty)), quote!(&#syntax)))
            .unzip();
        let syntax = optional(syntax);
        Ok(Both { twin: quote!(break #label #twin), syntax: quote!(Expr::Break(#id, #syntax)) })
    }

    /// Its bindings stay in scope.
    fn condition(&mut self, condition: &Expr) -> syn::Result<Both> {
        match condition {
            Expr::Let(test) => {
                let Both { twin: value, syntax: value_syntax } = self.expr(&test.expr)?;
                let Both { twin, syntax } = self.pattern(&test.pat, true)?;
                Ok(Both { twin: quote!(let #twin = #value), syntax: quote!(Expr::Matches(&#syntax, &#value_syntax)) })
            }
            Expr::Binary(syn::ExprBinary { left, op: and @ BinOp::And(_), right, .. }) if has_bindings(condition) => {
                let Both { twin: left, syntax: left_syntax } = self.condition(left)?;
                let Both { twin, syntax } = self.condition(right)?;
                Ok(Both { twin: quote!(#left #and #twin), syntax: quote!(Expr::And(&#left_syntax, &#syntax)) })
            }
            _ => self.expr(condition),
        }
    }

    fn conditional(&mut self, branch: &syn::ExprIf) -> syn::Result<Both> {
        let mark = self.scopes.mark();
        let Both { twin: test, syntax: test_syntax } = self.condition(&branch.cond)?;
        let Both { twin: then, syntax: then_syntax } = self.block(&branch.then_branch)?;
        self.scopes.leave(mark);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| self.control(bare(otherwise))).transpose()?;
        let (otherwise, syntax) = otherwise.map(|Both { twin, syntax }| (quote!(else #twin), quote!(&#syntax))).unzip();
        let (word, syntax) = (branch.if_token, optional(syntax));
        Ok(Both {
            twin: quote!(#word #test #then #otherwise),
            syntax: quote!(Expr::If(&#test_syntax, &#then_syntax, #syntax)),
        })
    }

    fn match_arms(&mut self, choice: &syn::ExprMatch) -> syn::Result<Both> {
        let Both { twin: value, syntax: value_syntax } = self.expr(&choice.expr)?;
        let (mut twins, mut syntaxes) = (Vec::new(), Vec::new());
        for arm in &choice.arms {
            let mark = self.scopes.mark();
            let Both { twin: pattern, syntax: pattern_syntax } = self.pattern(&arm.pat, true)?;
            // A guard runs again for each alternative of its pattern.
            self.repeats += 1;
            let guard = arm.guard.as_ref().map(|(_, guard)| self.condition(guard)).transpose()?;
            self.repeats -= 1;
            let (guard, guard_syntax) = guard.map(|Both { twin, syntax }| (quote!(if #twin), syntax)).unzip();
            let Both { twin, syntax } = self.expr(&arm.body)?;
            self.scopes.leave(mark);
            let (line, guard_syntax) = (line(arm.pat.span()), optional(guard_syntax));
            twins.push(quote!(#pattern #guard => #twin,));
            syntaxes.push(quote!(Arm { line: #line, pattern: #pattern_syntax, guard: #guard_syntax, body: #syntax }));
        }
        let word = choice.match_token;
        Ok(Both {
            twin: quote!(#word #value { #(#twins)* }),
            syntax: quote!(Expr::Match(&#value_syntax, &[#(#syntaxes),*])),
        })
    }

    fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> syn::Result<Both> {
        let (Both { twin: items, syntax: items_syntax }, unroll) = (self.expr(&repeat.expr)?, unroll(&repeat.attrs)?);
        let (mark, Label { twin: label, id }) =
            (self.scopes.mark(), self.scopes.enter_label(repeat.label.as_ref(), true));
        let Both { twin: pattern, syntax: pattern_syntax } = self.pattern(&repeat.pat, false)?;
        let Both { twin, syntax } = self.loop_body(&repeat.body)?;
        self.scopes.leave_label();
        self.scopes.leave(mark);
        // A closure among the items borrows the frame from outside the loop.
        let held = proc_macro2::Ident::new("__items", generated(repeat.expr.span()));
        let mut rounds = in_rounds(&quote!(#label: for #pattern in #held), &twin);
        if !plainly_ends(&repeat.expr) {
            rounds = quote_spanned!(held.span()=> {
                let #held = ::core::iter::IntoIterator::into_iter(#held);
                let __open = ::ambidex::__private::OpenLoop::over(&#held);
                #rounds
            });
        }
        Ok(Both {
            twin: quote!(match (#items,) { (#held,) => #rounds }),
            syntax: quote!(Expr::For(#id, #unroll, &#pattern_syntax, &#items_syntax, &#syntax)),
        })
    }
}
