use super::*;
use crate::dialect::DIALECTS;
use ambidex_backends::Parameter;

fn text(cuda: &str) -> Text {
    Text::new(&Source::new(), &DIALECTS[0], cuda, Flags::default()).unwrap()
}

/// Each parameter of the kernel `k`, for which the driver tells these sizes.
fn described(cuda: &str, sizes: &[usize]) -> Vec<String> {
    let sized = |&bytes: &usize| {
        let mut parameter = Parameter::default();
        parameter.bytes = Some(bytes);
        parameter
    };
    let mut signature = Signature::default();
    (signature.name, signature.parameters) = ("ns::k<float>".into(), Some(sizes.iter().map(sized).collect()));
    text(cuda).name_parameters(std::slice::from_mut(&mut signature));
    let parameters = signature.parameters.unwrap().into_iter();
    parameters.map(|Parameter { name, type_name, kind, .. }| format!("{name}:{type_name}:{kind:?}")).collect()
}

#[test]
fn parameters_are_named_from_the_text() {
    let cuda = "#define REAL float\n__global__ void k(int);\ntemplate <class T> __global__ void __launch_bounds__(64)
        k(const T* __restrict__ in, float out[], Pair<int, T> p, unsigned int, REAL r, const float f = g(1, 2)) {}";
    let expected = ["in::Memory", "out::Memory", "p::Unknown", ":unsigned int:Value", "r::Unknown", "f:float:Value"];
    assert_eq!(described(cuda, &[8, 8, 8, 4, 4, 4]), expected);
}

#[test]
fn a_name_that_is_in_doubt_is_left_out() {
    let doubtful = [
        "#if A\n__global__ void k(int a) {}\n#else\n__global__ void k(int b) {}\n#endif",
        "__global__ void k(\n#if A\nint a\n#else\nint b\n#endif\n) {}",
        "__global__ void k(int a, int b) {}",
        "template <class... T> __global__ void k(T... a) {}",
    ];
    for cuda in doubtful {
        assert_eq!(described(cuda, &[4]), ["::Unknown"], "{cuda}");
    }
    assert_eq!(described("__global__ void k(float a) {}", &[8]), ["a::Unknown"]);
}

#[test]
fn host_code_goes_and_every_line_stays() {
    let lines = [
        ("int n; float* x;", ""),
        ("struct timeval start;", ""),
        ("typedef std::vector<int> List;", ""),
        ("enum { A = 1 << 2, B };", "enum{A=1<<2,B};"),
        ("const int N = B, M = 2;", "constintN=B,M=2;"),
        ("#define SIZE M", "#defineSIZEM"),
        ("struct ALIGN(8) P { ALIGN(4) int a{0}; P() : a{1} { host(); } };", "structALIGN(8)P{ALIGN(4)inta{0};};"),
        ("struct Q { Q() {} Q(FILE* f) { read(f); } ~Q() { host(); } };", "structQ{};"),
        ("template <> constexpr int V<Q> = 2;", "template<>constexprintV<Q>=2;"),
        ("template <> constexpr int f<Q>() { return 2; }", "template<>constexprintf<Q>(){return2;}"),
        ("bool operator<(P a, P b) { return '}'; }", ""),
        ("extern \"C\" { void run() { k<<<1, 1>>>(0); } }", "extern\"C\"{}"),
        (
            "__global__ void k(P* x, int n) { start(SIZE, V<Q>, f<Q>()); }",
            "__global__voidk(P*x,intn){start(SIZE,V<Q>,f<Q>());}",
        ),
    ];
    let text = text(&lines.map(|(line, _)| line).join("\n"));
    let kept = text.host_code(None).unwrap().blanked(&[]).remove(0).replace(' ', "");
    assert_eq!(kept.split('\n').collect::<Vec<_>>(), lines.map(|(_, kept)| kept));
}

#[test]
fn no_text_makes_the_readers_panic() {
    let pieces = "{|}|(|)|<|>|[|;|,|=|*|:|\n|\"|'|R\"|/*|//|\\|é|#| struct | enum | namespace | extern | template \
        | operator | __global__ | a | M |\n#if 0\n|\n#else\n|\n#endif\n|\n#define M |\n#include |\"h\"|\n#pragma once";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut state = 1_u64;
    let mut piece = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        pieces[(state >> 33) as usize % pieces.len()]
    };
    for round in 0..6000 {
        let [main, header]: [String; 2] = std::array::from_fn(|_| (0..round % 24).map(|_| piece()).collect());
        for dialect in &DIALECTS {
            let text = Text::new(&Source::new().header("h", &header), dialect, &main, Flags::default()).unwrap();
            let job = text.job(None);
            if let Some(code) = text.host_code(None) {
                let lines = |deleted| code.blanked(deleted)[0].matches('\n').count();
                assert_eq!(lines(&code.overloads()), lines(&[]), "{main:?}");
            }
            let lines = |unit: &Unit| unit.text.split("<source>").last().map(|text| text.lines().count());
            assert!(job.fallback.is_none_or(|fallback| lines(&fallback) == lines(&job.unit)), "{main:?}");
        }
    }
}
