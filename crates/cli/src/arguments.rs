//! The command line's grammar. The library's tables of options supply most of it.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use stenope::{LoadOptions, OptionInfo, RenderOptions};

pub(crate) fn command() -> Command {
    let input = Arg::new("input")
        .value_name("INPUT")
        .required(true)
        .value_parser(value_parser!(PathBuf))
        .help("A model file: glTF, GLB, 3MF, STL, OBJ, PLY or OFF. - is standard input");
    let inputs = input.clone().num_args(1..);
    let output = Arg::new("output").short('o').long("output").value_name("PATH").value_parser(value_parser!(PathBuf));
    let loading = || LoadOptions::ALL.iter().map(argument);
    let drawing = || RenderOptions::ALL.iter().map(argument).chain(loading());

    let render = Command::new("render")
        .about("Draw models as pictures")
        .arg(inputs.clone())
        .arg(
            output
                .clone()
                .required(true)
                .help("The PNG to write. {name} stands for the model's name; - is standard output"),
        )
        .args(drawing());
    let info =
        Command::new("info").about("Tell what models hold, and what is wrong with them").arg(inputs).args(loading());
    let frames =
        Arg::new("frames").long("frames").value_name("N").value_parser(value_parser!(usize)).default_value("20");
    let bench = Command::new("bench")
        .about("Measure how long a frame takes")
        .arg(input)
        .arg(output.help("Save the last frame as this PNG"))
        .arg(frames.help("How many frames to time"))
        .args(drawing());

    let json = Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print one JSON object for each input");
    let threads = Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(usize));
    Command::new("stenope")
        .version(env!("CARGO_PKG_VERSION"))
        .about("3D pictures without a GPU")
        .after_help("Example: stenope render part.stl -o part.png")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .arg(json.global(true))
        .arg(threads.global(true).help("How many threads to use. Default: one for each core"))
        .subcommands([render, info, bench])
}

fn argument(option: &OptionInfo) -> Arg {
    let argument = Arg::new(option.name)
        .long(option.name.replace('_', "-"))
        .short((option.name == "size").then_some('s'))
        .help(option.help.trim_end_matches('.'))
        .help_heading(option.group);
    match option.value {
        Some(form) => argument.value_name(form).allow_hyphen_values(true),
        None => argument.action(ArgAction::Set).num_args(0).default_missing_value("true"),
    }
}

/// The name and text of each of these options that was given.
fn given<'a>(matches: &'a ArgMatches, options: &'a [OptionInfo]) -> impl Iterator<Item = (&'a str, &'a String)> {
    options.iter().filter_map(|option| Some((option.name, matches.get_one(option.name)?)))
}

pub(crate) fn load_options(matches: &ArgMatches) -> Result<LoadOptions, stenope::Error> {
    let mut options = LoadOptions::new();
    given(matches, LoadOptions::ALL).try_for_each(|(name, text)| options.set(name, text))?;
    Ok(options)
}

pub(crate) fn render_options(matches: &ArgMatches) -> Result<RenderOptions, stenope::Error> {
    let mut options = RenderOptions::new();
    given(matches, RenderOptions::ALL).try_for_each(|(name, text)| options.set(name, text))?;
    options.check()?;
    Ok(options)
}

#[test]
fn the_grammar_is_consistent() {
    command().debug_assert();
}
