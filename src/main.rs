fn main() -> std::process::ExitCode {
    wormtrace::main()
}
