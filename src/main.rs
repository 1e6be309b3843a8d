//! The `lifeloom` command.

fn main() -> std::process::ExitCode {
    lifeloom::main()
}
