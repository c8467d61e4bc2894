fn main() -> std::process::ExitCode {
    wormtrace::cli::main()
}
