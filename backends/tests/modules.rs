//! Compiling, saving and loading, on every device that takes source.

use ambidex_backends::{
    Address, Argument, Backend, CompileOptions, DRIVERS, Dispatch, ErrorKind, KernelForm, ModuleHandle, Pattern,
};

const CUDA: &str = r#"extern "C" __global__ void add(unsigned n, unsigned* x) { x[threadIdx.x] += n; }"#;
const OPENCL: &str = "__kernel void add(uint n, __global uint* x) { x[get_local_id(0)] += n; }";

fn compilers() -> impl Iterator<Item = (Box<dyn Backend>, &'static str)> {
    let backends =
        DRIVERS.iter().flat_map(|driver| (0..(driver.devices)().map_or(0, |all| all.len())).map(driver.open));
    backends.map(Result::unwrap).filter_map(|backend| match backend.info().form() {
        KernelForm::CudaC => Some((backend, CUDA)),
        KernelForm::OpenClC => Some((backend, OPENCL)),
        _ => None,
    })
}

/// Adds 2 to four fives, several times over, in buffers that may be given the handle of the last.
///
/// # Safety
///
/// The module is loaded, and was made from one of the sources above.
unsafe fn check_and_unload(backend: &dyn Backend, module: ModuleHandle) {
    let (stream, pinned) = (backend.create_stream(false).unwrap(), backend.allocate_pinned(16).unwrap());
    let dispatch = Dispatch { groups: [1; 3], group_size: [4, 1, 1] };
    // SAFETY: the arguments match the kernel, every range is 16 bytes, and each release follows a wait.
    unsafe {
        assert!(backend.function(module, "subtract").is_err());
        let function = backend.function(module, "add").unwrap().handle;
        for _ in 0..4 {
            let memory = backend.allocate(16).unwrap();
            let start = Address { memory, offset: 0 };
            backend.fill(stream, start, 16, Pattern::U32(5)).unwrap();
            for _ in 0..2 {
                let arguments = [Argument::Bytes(&1_u32.to_ne_bytes()), Argument::Memory(memory)];
                backend.launch(stream, function, dispatch, &arguments).unwrap();
            }
            backend.download(stream, start, pinned.pointer.as_ptr(), 16).unwrap();
            backend.synchronize(stream).unwrap();
            assert_eq!(pinned.pointer.cast::<[u32; 4]>().read(), [7; 4], "{}", backend.info());
            backend.free(memory);
        }
        backend.unload(module);
        backend.free_pinned(pinned);
        backend.destroy_stream(stream);
    }
}

#[test]
fn a_module_runs_the_same_when_loaded_from_its_binary() {
    for (backend, source) in compilers() {
        let module = backend.compile(source, &CompileOptions::default()).unwrap();
        // SAFETY: the module is loaded, and the binary is its own.
        unsafe {
            let binary = backend.binary(module).unwrap();
            check_and_unload(&*backend, module);
            check_and_unload(&*backend, backend.load(&binary).unwrap());
        }
    }
}

#[test]
fn a_compile_error_carries_the_log() {
    for (backend, source) in compilers() {
        let error = backend.compile(&source.replace("+= n", "+= misspelt"), &CompileOptions::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Compile);
        assert!(error.to_string().contains("misspelt"), "{error}");
    }
}

#[cfg(feature = "cuda")]
#[test]
fn nvrtc_makes_a_cubin_or_says_that_it_is_missing() {
    use ambidex_backends::cuda::compile_cubin;
    for fast_math in [false, true] {
        match compile_cubin(CUDA, 90, fast_math) {
            Ok(cubin) => {
                assert!(cubin.starts_with(b"\x7fELF"));
                assert!(compile_cubin("misspelt", 90, fast_math).unwrap_err().to_string().contains("misspelt"));
            }
            Err(error) => assert_eq!(error.kind(), ErrorKind::Unavailable, "{error}"),
        }
    }
}
