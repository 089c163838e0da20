//! An element's type, for kernels written in C.

use crate::base::{Element, Shape, Struct};
use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Where the dialects differ. `long` has 32 bits in CUDA on Windows, and `long long` has 128 in OpenCL.
const SPELLINGS: &str = "\
#ifndef AMBIDEX_LONG
#ifdef __CUDACC__
#define AMBIDEX_LONG long long
#define AMBIDEX_ALIGNED(bytes) __align__(bytes)
#define AMBIDEX_OFFSET(type, field) __INTADDR__(&((type*)0)->field)
#define AMBIDEX_ASSERT(name, holds) static_assert(holds, #name)
#else
#define AMBIDEX_LONG long
#define AMBIDEX_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define AMBIDEX_OFFSET(type, field) __builtin_offsetof(type, field)
#define AMBIDEX_ASSERT(name, holds) typedef char name[(holds) ? 1 : -1]
#endif
#endif
";

/// The keywords of C, C++ and OpenCL C that can be names in Rust.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t \
    class compl const const_cast constant constexpr continue decltype default delete do double dynamic_cast else enum \
    explicit export extern false float for friend generic global goto half if inline int kernel local long mutable \
    namespace new noexcept not not_eq nullptr operator or or_eq pipe private protected public read_only read_write \
    register reinterpret_cast restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unsigned using vec_step virtual void \
    volatile wchar_t while write_only xor xor_eq";

/// A header that declares `T`, and every struct inside it, in both CUDA C and OpenCL C. It fails to compile if the
/// device would lay them out otherwise than Rust does.
///
/// Types and fields keep their names, except that a C keyword gains an underscore (`class_`) and a tuple's fields are
/// `_0`, `_1` and so on. A `bool` is an `unsigned char`, an `f16` is its bits in an `unsigned short`, and an enum is its
/// integer. Of several types with one name, such as `Pair<f32>` and `Pair<u8>`, the second is `Pair_2`.
pub fn c_declaration<T: Element>() -> String {
    let mut header = CHeader { text: SPELLINGS.to_owned(), declared: Vec::new() };
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    match T::ELEMENT_SHAPE {
        Shape::Scalar(kind) if TypeId::of::<T>() != TypeId::of::<bool>() => {
            header.guarded(&format!("typedef {} {};\n", kind.c_type(), identifier(name)));
        }
        shape => drop(header.variable(shape, String::new())),
    }
    header.text
}

struct CHeader {
    text: String,
    /// Each struct's name in Rust, its body and its name in C.
    declared: Vec<(&'static str, String, String)>,
}

impl CHeader {
    fn variable(&mut self, shape: &Shape, name: String) -> String {
        match shape {
            Shape::Scalar(kind) => format!("{} {name}", kind.c_type()),
            Shape::Array(element, len) => self.variable(element, format!("{name}[{len}]")),
            Shape::Struct(layout) => format!("{} {name}", self.structure(layout)),
            _ => unreachable!("an element is made of numbers, arrays and structs"),
        }
    }

    fn structure(&mut self, layout: &Struct) -> String {
        let (mut members, mut names) = (String::new(), Vec::new());
        for field in layout.fields {
            let mut name = identifier(field.name);
            while name != field.name && layout.fields.iter().any(|other| other.name == name) {
                name.push('_');
            }
            members += &format!("    {};\n", self.variable(field.shape, name.clone()));
            names.push(name);
        }
        let body = format!("{} {members}", layout.align);
        let namesakes: Vec<_> = self.declared.iter().filter(|(name, ..)| *name == layout.name).collect();
        if let Some((.., name)) = namesakes.iter().find(|(_, known, _)| *known == body) {
            return name.clone();
        }
        let name = match namesakes.len() {
            0 => identifier(layout.name),
            count => format!("{}_{}", layout.name, count + 1),
        };
        let offsets = layout.fields.iter().zip(names);
        let offsets: String = offsets
            .map(|(field, member)| format!("\n    && AMBIDEX_OFFSET({name}, {member}) == {}", field.offset))
            .collect();
        let Struct { size, align, .. } = layout;
        self.guarded(&format!(
            "typedef struct AMBIDEX_ALIGNED({align}) {name} {{\n{members}}} {name};\n\
             AMBIDEX_ASSERT({name}_has_rusts_layout, sizeof({name}) == {size}{offsets});\n"
        ));
        self.declared.push((layout.name, body, name.clone()));
        name
    }

    /// Two headers can then share a type, while two different types with one name still clash.
    fn guarded(&mut self, declaration: &str) {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(declaration);
        self.text += &format!("\n#ifndef AMBIDEX_{hash:016X}\n#define AMBIDEX_{hash:016X}\n{declaration}#endif\n");
    }
}

fn identifier(name: &str) -> String {
    if name.starts_with(|letter: char| letter.is_ascii_digit()) {
        format!("_{name}")
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        format!("{name}_")
    } else {
        name.to_owned()
    }
}
