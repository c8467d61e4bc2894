// Reports are freed on another thread than made them, and a quick inference is a tenth allocation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wormtrace::main()
}
