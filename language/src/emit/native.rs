//! NVIDIA's instructions in place of plain code, where they apply.

use super::Emitter;
use crate::base::syntax::Binary;
use crate::base::{Features, ScalarKind, copy_alignment};
use crate::ir::{Expr, Instruction, Native, PointerOperand, Space, Stmt, Type};

const WIDEST: usize = 16;

/// Sets the last operand of a `cp.async`. Before NVRTC 11.5 that can only be the number of bytes to read.
const SKIP_UNLESS_WANTED: &str = indoc::indoc! {r#"
    #if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1105
    #define SKIP_UNLESS_WANTED(bytes) ".reg .u32 p; mul.lo.u32 p, %2, " #bytes "; "
    #else
    #define SKIP_UNLESS_WANTED(bytes) ".reg .pred p; setp.eq.u32 p, %2, 0; "
    #endif
"#};
/// Lines of C, and what must hold when they run.
pub(super) struct Replacement {
    pub condition: Option<Expr>,
    pub lines: Vec<String>,
}

impl From<String> for Replacement {
    fn from(line: String) -> Self {
        Self { condition: None, lines: vec![line] }
    }
}

/// How an array of numbers is cut into vectors of words.
struct Vectors {
    element: ScalarKind,
    word: ScalarKind,
    words: usize,
    count: usize,
}

impl Vectors {
    fn of(array: &Expr) -> Option<Self> {
        let Type::Array(element, len) = &array.ty else { return None };
        let element = element.kind().filter(|&kind| kind != ScalarKind::Bool)?;
        let (word, bytes) = (if element.size() == 8 { ScalarKind::U64 } else { ScalarKind::U32 }, len * element.size());
        let width = WIDEST.min(1 << bytes.trailing_zeros().min(8));
        (width >= 4 && width > element.size()).then(|| Self {
            element,
            word,
            words: width / word.size(),
            count: bytes / width,
        })
    }

    fn bytes(&self) -> usize {
        self.words * self.word.size()
    }

    fn per_word(&self) -> usize {
        self.word.size() / self.element.size()
    }

    fn member(&self, word: usize) -> &'static str {
        if self.words == 1 { "" } else { [".x", ".y", ".z", ".w"][word % self.words] }
    }
}

/// A word made of the elements from `first` on.
fn packed(array: &Expr, first: usize, word: ScalarKind) -> Expr {
    let element = |at| array.element(Expr::usize(first + at));
    let kind = element(0).kind();
    let shifted = |at: usize| {
        let bits = element(at).bitcast(kind.unsigned()).cast(word);
        if at == 0 { bits } else { bits.binary(Binary::Shl, Expr::usize(at * kind.bits() as usize)) }
    };
    (1..word.size() / kind.size()).fold(shifted(0), |low, at| low.binary(Binary::BitOr, shifted(at)))
}

pub(super) fn ptx_type(kind: ScalarKind) -> String {
    kind.name().replace('i', "s")
}

fn required(instruction: &Instruction) -> Features {
    match instruction {
        Instruction::Load { .. } | Instruction::Store { .. } => Features::INLINE_PTX,
        Instruction::Dot4 { .. } => Features::DOT4,
        Instruction::CopyAsync { .. } | Instruction::AwaitCopies { .. } => Features::ASYNC_COPY,
        Instruction::Matmul { .. } => Features::TENSOR_CORES,
        Instruction::GroupMatmul { .. } | Instruction::AwaitMatmuls { .. } => Features::WGMMA,
    }
}

impl Emitter<'_> {
    pub(super) fn native(&mut self, Native { instruction, plain }: &Native) {
        let replacement = self.target.has(required(instruction)).then(|| self.replacement(instruction)).flatten();
        let Some(Replacement { condition, lines }) = replacement else { return self.braced(plain) };
        let head = condition.map(|condition| format!("if (__builtin_expect({}, 1)) ", self.bare(&condition)));
        self.body.open(head.as_deref().unwrap_or_default());
        lines.iter().for_each(|line| self.body.line(line));
        if head.is_some() {
            self.body.otherwise();
            self.statements(plain, None);
        }
        self.body.close("");
    }

    fn braced(&mut self, body: &[Stmt]) {
        self.body.open("");
        self.statements(body, None);
        self.body.close("");
    }

    fn replacement(&mut self, instruction: &Instruction) -> Option<Replacement> {
        match instruction {
            Instruction::Load { array, from } => self.load(array, from),
            Instruction::Store { to, array } => self.store(to, array),
            Instruction::Dot4 { sum, left, right } => {
                let [a, b] =
                    [left, right].map(|bytes| ptx_type(bytes.element(Expr::usize(0)).kind()).replace('8', "32"));
                let [left, right] = [left, right].map(|bytes| self.bare(&packed(bytes, 0, ScalarKind::U32)));
                let sum = self.bare(sum);
                let line = format!(r#"asm("dp4a.{a}.{b} %0, %1, %2, %0;" : "+r"({sum}) : "r"({left}), "r"({right}));"#);
                Some(line.into())
            }

            Instruction::CopyAsync { to, from, len, is_wanted } => self.copy_async(to, from, *len, is_wanted),
            Instruction::AwaitCopies { pending } => {
                // To wait for more is always right, and the hardware counts only so far.
                let pending = pending.constant.unwrap_or(0).min(8);
                let line =
                    format!(r#"asm volatile("cp.async.commit_group; cp.async.wait_group {pending};" ::: "memory");"#);
                Some(line.into())
            }
            Instruction::Matmul { sums, depth, left, right } => self.matmul(sums, depth.constant?, left, right),
            Instruction::GroupMatmul { sums, left, right } => self.group_matmul(sums, [left, right]),
            Instruction::AwaitMatmuls { pending } => self.await_matmuls(pending.constant),
        }
    }

    pub(super) fn space_of(&self, address: &PointerOperand) -> Space {
        self.program.spaces.resolve(address.pointer.deref().space())
    }

    /// The number by which PTX knows a place in shared memory.
    pub(super) fn shared_address(&mut self, address: &PointerOperand) -> String {
        format!("(u32){}({})", self.c.shared_address, self.bare(&address.pointer))
    }

    /// The vectors' type, and a replacement that starts by pointing `wide` at them.
    fn wide_pointer(&mut self, address: &PointerOperand, vectors: &Vectors) -> Option<(String, Replacement)> {
        let space = Some(self.space_of(address)).filter(|space| matches!(space, Space::Global | Space::Shared))?;
        let ty = match (vectors.word, vectors.words) {
            (ScalarKind::U64, _) => self.c.long_vector.to_owned(),
            (_, 1) => "u32".to_owned(),
            (_, words) => format!("uint{words}"),
        };
        let pointer = format!("{}{ty}*", (self.c.qualifier)(space));
        let lines = vec![format!("{pointer} const wide = ({pointer}){};", self.operand(&address.pointer))];
        let condition = (address.alignment < vectors.bytes()).then(|| address.pointer.is_aligned(vectors.bytes()));
        Some((ty, Replacement { condition, lines }))
    }

    fn load(&mut self, array: &Expr, from: &PointerOperand) -> Option<Replacement> {
        let vectors = Vectors::of(array)?;
        let (ty, mut replacement) = self.wide_pointer(from, &vectors)?;
        replacement.lines.extend((0..vectors.count).map(|at| format!("const {ty} vector{at} = wide[{at}];")));
        let (element, from_bits) = (vectors.element, self.from_bits(vectors.element));
        for at in 0..vectors.count * vectors.words * vectors.per_word() {
            let (word, shift) = (at / vectors.per_word(), at % vectors.per_word() * element.bits() as usize);
            let (vector, member) = (word / vectors.words, vectors.member(word));
            let bits = format!("({})(vector{vector}{member} >> {shift})", element.unsigned().name());
            replacement.lines.push(format!("{} = {from_bits}({bits});", self.bare(&array.element(Expr::usize(at)))));
        }
        Some(replacement)
    }

    fn store(&mut self, to: &PointerOperand, array: &Expr) -> Option<Replacement> {
        let vectors = Vectors::of(array)?;
        let (ty, mut replacement) = self.wide_pointer(to, &vectors)?;
        replacement.lines.push(format!("{ty} vector;"));
        for word in 0..vectors.count * vectors.words {
            let value = self.bare(&packed(array, word * vectors.per_word(), vectors.word));
            replacement.lines.push(format!("vector{} = {value};", vectors.member(word)));
            if (word + 1) % vectors.words == 0 {
                replacement.lines.push(format!("wide[{}] = vector;", word / vectors.words));
            }
        }
        Some(replacement)
    }

    fn copy_async(
        &mut self,
        to: &PointerOperand,
        from: &PointerOperand,
        len: usize,
        is_wanted: &Expr,
    ) -> Option<Replacement> {
        let bytes = len * to.pointer.deref().ty.size();
        if copy_alignment(bytes) == 1 || !from.is_read_only {
            return None;
        }
        // Only the widest copy can pass by the first-level cache.
        let cache = if bytes == WIDEST { "cg" } else { "ca" };
        let (to, from, is_wanted) = (self.shared_address(to), self.bare(&from.pointer), self.operand(is_wanted));
        if self.functions.insert("SKIP_UNLESS_WANTED".to_owned()) {
            self.declarations += SKIP_UNLESS_WANTED;
        }
        let code =
            format!(r#"{{ " SKIP_UNLESS_WANTED({bytes}) "cp.async.{cache}.shared.global [%0], [%1], {bytes}, p; }}"#);
        Some(format!(r#"asm volatile("{code}" :: "r"({to}), "l"({from}), "r"((u32){is_wanted}) : "memory");"#).into())
    }
}
