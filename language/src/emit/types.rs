//! C types and constant tables, each declared when it is first needed.

use super::Emitter;
use super::names::Names;
use crate::base::ScalarKind;
use crate::ir::{Role, Space, TableId, Type};

pub(super) fn scalar(kind: ScalarKind) -> &'static str {
    if kind == ScalarKind::Bool { "boolean" } else { kind.name() }
}

pub(super) fn field_names(role: Role, count: usize) -> Vec<String> {
    let fixed: &[&str] = match role {
        Role::Struct(layout) => {
            let mut names = Names::default();
            return layout.fields.iter().map(|field| names.fresh(field.name)).collect();
        }
        Role::Tuple | Role::Union | Role::Closure(_) | Role::Iterator(_) => {
            return (0..count).map(|index| format!("n{index}")).collect();
        }
        Role::Option => &["is_some", "value"],
        Role::Result => &["is_ok", "value", "error"],
        Role::Slice => &["start", "len"],
        Role::Enum(_) => &["tag", "payloads"],
        Role::Range(_) => &["start", "end", "is_spent"],
    };
    fixed.iter().map(|&name| name.to_owned()).collect()
}

impl Emitter<'_> {
    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Unit => "u8".to_owned(),
            Type::Scalar(kind) => scalar(*kind).to_owned(),
            Type::Pointer(target, space) => {
                format!("{} {}*", self.type_name(target), (self.c.qualifier)(self.program.spaces.resolve(*space)))
                    .replace(" *", "*")
            }
            // In a struct, an array can be assigned as a whole.
            Type::Array(element, len) => {
                let element = self.type_name(element);
                let members = format!("{element} at[{}];", len.max(&1));
                self.declare_type(&format!("Array_{element}_{len}"), format!("struct {{ {members} }}")).0
            }
            Type::Record(role, fields) => {
                let names = field_names(*role, fields.len());
                let members = fields.iter().zip(&names).map(|(ty, name)| format!("{} {name};", self.type_name(ty)));
                let members = members.collect::<Vec<_>>().join(" ");
                let over_aligned = fields.iter().all(|field| field.align() < ty.align());
                let attribute = if over_aligned { (self.c.aligned)(ty.align()) + " " } else { String::new() };
                let keyword = if *role == Role::Union { "union" } else { "struct" };
                let (name, is_new) = self.declare_type(role.name(), format!("{keyword} {attribute}{{ {members} }}"));
                if let (Role::Enum(layout), true) = (role, is_new && role.is_element()) {
                    self.declarations += &(self.c.assertion)(&name, &format!("sizeof({name}) == {}", layout.size));
                }
                if let (Role::Struct(layout), true) = (role, is_new && role.is_element()) {
                    let offsets = layout.fields.iter().zip(&names);
                    let offsets = offsets.map(|(field, member)| {
                        format!(" && {} == {}", (self.c.offset_of)(&name, member), field.offset)
                    });
                    let holds = format!("sizeof({name}) == {}{}", layout.size, offsets.collect::<String>());
                    self.declarations += &(self.c.assertion)(&name, &holds);
                }
                name
            }
        }
    }

    /// The type's name, and whether this is its first mention.
    fn declare_type(&mut self, stem: &str, definition: String) -> (String, bool) {
        let key = format!("{stem} {definition}");
        if let Some(name) = self.type_names.get(&key) {
            return (name.clone(), false);
        }
        let name = self.names.fresh(stem);
        self.declarations += &format!("typedef {definition} {name};\n");
        self.type_names.insert(key, name.clone());
        (name, true)
    }

    /// A table is written as words, because C has no constant expression for every float.
    pub(super) fn table(&mut self, id: TableId) -> String {
        let table = &self.program.tables[id];
        let name = format!("table{id}");
        if self.functions.insert(name.clone()) {
            let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            let words: Vec<_> = table.bytes.chunks(4).map(|bytes| format!("{:#x}", word(bytes))).collect();
            let rows: Vec<_> = words.chunks(8).map(|row| row.join(", ")).collect();
            let storage = self.c.table;
            let aligned = (self.c.aligned)(table.ty.align().max(4));
            self.declarations += &format!("{storage} {aligned} u32 {name}[] = {{\n    {}\n}};\n", rows.join(",\n    "));
        }
        format!("(*({}){name})", self.type_name(&Type::Pointer(table.ty.clone().into(), Space::Constant.id())))
    }
}
