//! The `stenope` command.

#[cfg(target_os = "linux")]
mod pages;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: pages::HugePages = pages::HugePages;

fn main() -> std::process::ExitCode {
    stenope_cli::run(std::env::args_os()).into()
}
