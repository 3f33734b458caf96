//! The `stenope` command.

fn main() -> std::process::ExitCode {
    stenope_cli::run(std::env::args_os()).into()
}
