//! A program's items, and the whole of a program whose threads work alone.

use super::calls::{Form, Function, Passing};
use super::scope::{Access, Return, Scope};
use super::types::{Struct, Ty, int};
use super::{Generator, list};
use std::rc::Rc;

impl Generator {
    pub fn plain_program(&mut self) -> String {
        self.panic_percent = self.pick(&[0, 5, 10, 20]);
        let (mut text, state) = self.declarations();
        for _ in 0..=self.below(2) {
            text += &self.helper();
        }
        self.enter_function(Return::Unit, true);
        self.declare("common", &state, Access::Read);
        self.declare_reference("input", &state, Access::Read);
        self.declare_reference("state", &state, Access::Write);
        let first = self.scope.variables.len();
        let mut body = self.binding_statement(1) + "\n";
        for function in self.functions.clone() {
            body += &(self.statement(2) + "\n");
            body += &(self.call_statement(function, 1).unwrap_or_default() + "\n");
        }
        body += &(self.statement(2) + "\n" + &self.notes(first));
        text + &format!(
            "#[device]
fn body(input: &State, state: &mut State, trace: &mut Trace, common: State) {{\n{body}}}
#[kernel]
fn run(thread: Thread, inputs: &[State], states: &mut [State], traces: &mut [Trace], common: State) {{
let i = thread.index();
body(&inputs[i], &mut states[i], &mut traces[i], common);
}}
plain_program!(State);"
        )
    }

    /// The types and constants, and `State`, which is what the buffers hold.
    pub fn declarations(&mut self) -> (String, Ty) {
        self.choose_palette();
        let mut text = String::new();
        if self.percent(50) {
            let fields = (0..2 + self.below(2)).map(|_| self.element_type(1)).collect();
            let (declaration, record) = self.structure("Record", fields);
            let bits = record.fields().into_iter().map(|(field, _)| format!("self.{field}.bits()"));
            let bits = bits.reduce(|all, next| format!("mix({all}, {next})")).unwrap_or_default();
            text += &format!("{declaration}#[device] impl Bits for Record {{ fn bits(self) -> u64 {{ {bits} }} }}\n");
            self.record = Some(record);
        }
        for _ in 0..self.below(3) {
            let (keyword, stem) = self.pick(&[("const", "CONSTANT"), ("const", "CONSTANT"), ("static", "STATIC")]);
            let (name, ty) = (self.unique(stem), self.value_type());
            text += &format!("{keyword} {name}: {ty} = {};\n", self.literal(&ty));
            self.constants.push((name, ty));
        }
        let mut fields = self.palette.clone();
        fields.extend([Ty::Array(self.number_type().into(), 3 + self.below(3)), self.element_type(2)]);
        self.random.borrow_mut().shuffle(&mut fields);
        let (declaration, state) = self.structure("State", fields);
        (text + &declaration, state)
    }

    fn structure(&self, name: &'static str, types: Vec<Ty>) -> (String, Ty) {
        let is_tuple = self.percent(25);
        let names = if is_tuple { ["0", "1", "2", "3", "4"] } else { ["x", "long", "y", "signed", "z"] };
        let fields: Vec<_> = names.into_iter().map(String::from).zip(types).collect();
        let body = match is_tuple {
            true => format!("({});", list(fields.iter().map(|(_, ty)| ty.to_string()))),
            false => format!(" {{ {} }}", list(fields.iter().map(|(field, ty)| format!("{field}: {ty}")))),
        };
        let alignment = if self.percent(25) { ", align(16)" } else { "" };
        let text = format!(
            "#[derive(Clone, Copy, Element)] #[repr(C{alignment})] struct {name}{body}\nsampled!({name}: {});\n",
            names[..fields.len()].join(" ")
        );
        (text, Ty::Struct(Rc::new(Struct { name, argument: None, fields })))
    }

    pub fn enter_function(&mut self, returns: Return, has_trace: bool) {
        self.scope = Scope { returns, has_trace, ..Scope::default() };
        for (name, ty) in self.constants.clone() {
            self.declare(&name, &ty, Access::Read);
        }
    }

    /// A free function, a generic one, a method, a trait's method or an operator.
    pub fn helper(&mut self) -> String {
        let (name, access) = (self.unique("helper"), self.pick(&[Access::Read, Access::Write, Access::Write]));
        let result = if self.percent(25) { Ty::Option(self.int_type().into()) } else { self.value_type() };
        let (number, by_reference) = ((Passing::Value, self.number_type()), Passing::Reference(access));
        let has_operator = self.functions.iter().any(|function| function.form == Form::Operator);
        match (self.below(8), self.record.clone()) {
            (0 | 1, _) => {
                let float = self.percent(40);
                let (ty, passing) =
                    (Ty::Generic { float }, self.pick(&[Passing::Array, Passing::Slice(access), by_reference]));
                let parameters = vec![(Passing::Value, ty.clone()), (passing, ty.clone()), number];
                self.palette.extend([ty.clone(), ty.clone(), ty.clone()]);
                let (signature, body) = self.function(
                    &name,
                    Function { name: name.clone(), form: Form::Generic { float }, parameters, result: ty },
                );
                self.palette.truncate(3);
                format!("#[device]\n{signature} {body}\n")
            }
            (2, Some(record)) if !has_operator => {
                let operators =
                    [("+", "Add"), ("%", "Rem"), ("^", "BitXor"), ("<<", "Shl"), ("/", "Div"), ("&", "BitAnd")];
                let ((operator, bound), right) = (self.pick(&operators), number.1.clone());
                let parameters = vec![(Passing::Value, record), number];
                let function =
                    Function { name: operator.into(), form: Form::Operator, parameters, result: result.clone() };
                let (signature, body) = self.function(&bound.to_lowercase(), function);
                format!(
                    "#[device]\nimpl std::ops::{bound}<{right}> for Record {{
type Output = {result};\n{signature} {body}\n}}\n"
                )
            }
            (3..=5, record) => {
                let is_inherent = record.is_some() && self.percent(60);
                let owner = record.filter(|_| is_inherent).unwrap_or(self.element_type(1));
                let parameters =
                    vec![(self.pick(&[Passing::Value, by_reference, by_reference]), owner.clone()), number];
                let (signature, body) =
                    self.function(&name, Function { name: name.clone(), form: Form::Method, parameters, result });
                if is_inherent {
                    return format!("#[device]\nimpl Record {{\n{signature} {body}\n}}\n");
                }
                let (bound, declared) =
                    (self.unique("Trait"), signature.replace("(mut self", "(self").replace(", mut ", ", "));
                format!(
                    "#[device] trait {bound} {{ {declared}; }}
#[device]\nimpl {bound} for {owner} {{\n{signature} {body}\n}}\n"
                )
            }
            _ => {
                let borrowed = match self.percent(50) {
                    true => (Passing::Slice(access), self.number_type()),
                    false => (by_reference, self.element_type(1)),
                };
                let mut parameters = vec![number, borrowed, (Passing::Value, self.value_type())];
                self.random.borrow_mut().shuffle(&mut parameters);
                let (signature, body) =
                    self.function(&name, Function { name: name.clone(), form: Form::Free, parameters, result });
                format!("#[device]\n{signature} {body}\n")
            }
        }
    }

    /// Its signature and its body. Later code may call it.
    fn function(&mut self, name: &str, function: Function) -> (String, String) {
        let Function { form, result, .. } = &function;
        self.enter_function(Return::Value(result.clone()), *form != Form::Operator);
        let has_self = matches!(form, Form::Method | Form::Operator);
        let names = [if has_self { "self" } else { "a" }, "b", "c"];
        let mut parameters: Vec<_> = names
            .iter()
            .zip(&function.parameters)
            .map(|(name, (passing, ty))| self.parameter(name, *passing, ty))
            .collect();
        parameters.extend(self.scope.has_trace.then(|| "trace: &mut Trace".into()));
        let length = if function.parameters.iter().any(|(passing, _)| *passing == Passing::Array) {
            ", const N: usize"
        } else {
            ""
        };
        let generics = match form {
            Form::Generic { float } => format!("<T: {} + Bits{length}>", if *float { "Float" } else { "Scalar" }),
            _ => String::new(),
        };
        let signature = format!("fn {name}{generics}({}) -> {result}", list(parameters));
        let statements: String = (0..=self.below(2)).map(|_| self.statement(1) + "\n").collect();
        let body = format!("{{\n{statements}{}{}\n}}", self.notes(self.constants.len()), self.expr(result, 2));
        self.functions.push(function);
        (signature, body)
    }

    fn parameter(&mut self, name: &str, passing: Passing, ty: &Ty) -> String {
        let slice = Ty::Slice(ty.clone().into());
        let (target, access) = match passing {
            Passing::Value => {
                self.declare(name, ty, Access::Write);
                return if name == "self" { "mut self".into() } else { format!("mut {name}: {ty}") };
            }
            Passing::Array => {
                self.declare("N", &int("usize"), Access::Read);
                self.declare(name, &slice, Access::Write);
                return format!("mut {name}: [{ty}; N]");
            }
            Passing::Reference(access) => (ty, access),
            Passing::Slice(access) => (&slice, access),
        };
        self.declare_reference(name, target, access);
        let borrow = if access == Access::Write { "&mut " } else { "&" };
        if name == "self" { format!("{borrow}self") } else { format!("{name}: {borrow}{target}") }
    }
}
