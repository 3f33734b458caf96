//! The command line's grammar. The library's tables of options supply most of it.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use stenope::{DatasetOptions, DiceOptions, Error, Lang, LoadOptions, OptionInfo, RenderOptions, TextOptions};

pub(crate) fn command() -> Command {
    let path =
        |id: &'static str, form: &'static str| Arg::new(id).value_name(form).value_parser(value_parser!(PathBuf));
    let input = path("input", "INPUT").required(true);
    let model =
        input.clone().help("A model file (glTF, GLB, 3MF, STL, OBJ, PLY or OFF) or a scene file. - is standard input");
    let models = input.clone().num_args(1..).help("Model or scene files, or folders of models. - is standard input");
    let output = path("output", "PATH").short('o').long("output");
    let skip = switch("skip-existing", "Leave out the models whose output is there already");
    let loading = || LoadOptions::ALL.iter().map(argument);
    let drawing_without = |unwanted: &'static [&str]| {
        RenderOptions::ALL.iter().filter(|option| !unwanted.contains(&option.name)).map(argument).chain(loading())
    };

    let destination =
        "A file, in which {name} and {frame} are filled in; a folder; or - for standard output. Default: the terminal";
    let render = Command::new("render")
        .about("Draw models as pictures or animations")
        .args([models.clone(), output.clone().help(destination), skip.clone()])
        .args(drawing_without(&[]));
    let info = Command::new("info").about("Tell what models hold, and what is wrong with them");
    let dataset = Command::new("dataset")
        .about("Draw many views with depth, normals, masks and camera poses")
        .args([
            models,
            output.clone().required(true).value_name("DIR").help("Each model gets a folder in this one"),
            skip,
        ])
        .args(DatasetOptions::ALL.iter().map(argument))
        .args(drawing_without(&["format", "sheet", "turntable", "fps"]));
    let view = Command::new("view")
        .about("Turn a model around in the terminal")
        .after_help(crate::view::KEYS)
        .arg(input.clone().help("A model file. It is read again when it changes"))
        .args(drawing_without(&["size", "format", "sheet", "eye", "target", "camera", "turntable", "time"]));
    let form = Arg::new("form").long("form").value_name("FORM").value_parser(["text", "markdown", "html"]);
    let telling = [
        form.help("How the explanation is printed. Default: text"),
        Arg::new("lang").long("lang").value_name("LANG").value_parser(["en", "zh"]).help("The language. Default: en"),
    ];
    let explain = Command::new("explain")
        .about("Tell how one pixel got its colour")
        .args([
            model.clone(),
            Arg::new("pixel")
                .long("pixel")
                .value_name("X,Y")
                .required(true)
                .help("Its column and row, from 0 at the top left"),
            output.clone().help("Save the explanation as .html, .md, .json or .txt"),
        ])
        .args(telling.clone())
        .args(drawing_without(&[
            "format",
            "sheet",
            "turntable",
            "fps",
            "hidden",
            "bounces",
            "seed",
            "denoise",
            "aperture",
            "focus",
        ]));
    let steps = Arg::new("steps")
        .long("steps")
        .value_name("LIST")
        .help("Derive the picture in these steps, from 0 to 9, or all");
    let dice = Command::new("dice")
        .about("Roll and draw dice")
        .args([
            Arg::new("what")
                .value_name("ANGLES|DICE")
                .num_args(1..)
                .allow_negative_numbers(true)
                .conflicts_with_all(["yaw", "pitch", "roll"])
                .help("Up to three angles in degrees (yaw, pitch and roll), or dice as in 4d6kh3+2"),
            output.clone().help(
                "A picture's file, or - for standard output; or .html or .md for the steps. Default: the terminal",
            ),
            steps.clone(),
            steps.id("md-steps").long("md-steps").conflicts_with("steps").help("The same, as Markdown"),
        ])
        .args(telling)
        .args(DiceOptions::ALL.iter().filter(|option| option.name != "notation").map(argument))
        .mut_args(|argument| match argument.get_id().as_str() {
            "axes" => argument.short('a').alias("axis"),
            "shininess" => argument.short('p'),
            "ka" => argument.visible_alias("ambient"),
            "kd" => argument.visible_alias("diffuse"),
            "ks" => argument.visible_alias("specular"),
            _ => argument,
        });
    let ascii = Command::new("ascii")
        .about("Write a picture as text")
        .arg(input.value_name("IMAGE").help("A PNG, JPEG, WebP, GIF, TGA, BMP or TIFF file. - is standard input"))
        .args(TextOptions::ALL.iter().map(argument));
    let [draw, sim] = crate::draw::commands(&output);
    let frames =
        Arg::new("frames").long("frames").value_name("N").value_parser(value_parser!(usize)).default_value("20");
    let bench = Command::new("bench")
        .about("Measure how long a frame takes")
        .args([model.clone(), output.help("Save the last frame here"), frames.help("How many frames to time")])
        .args(drawing_without(&["format", "sheet", "turntable", "fps"]));
    let shell = Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(clap_complete::Shell));
    let completions = Command::new("completions").about("Print a shell's completions").arg(shell);
    let man = Command::new("man").about("Write the man pages into a folder").arg(path("folder", "DIR").required(true));

    let threads = Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(usize));
    Command::new("stenope")
        .version(env!("CARGO_PKG_VERSION"))
        .about("3D pictures without a GPU")
        .after_help("Example: stenope render part.stl -o part.png")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .arg(switch("json", "Print one JSON object for each input").global(true))
        .arg(threads.global(true).help("How many threads to use. Default: one for each core"))
        .subcommands([
            render,
            info.arg(model.num_args(1..)).args(loading()),
            dataset,
            view,
            explain,
            dice,
            draw,
            sim,
            ascii,
            bench,
            completions,
            man,
        ])
}

pub(crate) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub(crate) fn argument(option: &OptionInfo) -> Arg {
    let argument = Arg::new(option.name)
        .long(option.name.replace('_', "-"))
        .short((option.name == "size").then_some('s'))
        .help(option.help.trim_end_matches('.'))
        .help_heading(option.group);
    match option.value {
        Some(form) => argument.value_name(form).allow_hyphen_values(true),
        None => argument.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true"),
    }
}

/// An option's text, if the command has it and it was given.
pub(crate) fn text<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a str> {
    matches.try_get_one::<String>(name).ok().flatten().map(String::as_str)
}

/// The names and the texts of those options that were given. One that was given many times has a line for each.
pub(crate) fn given<'a>(matches: &ArgMatches, all: impl IntoIterator<Item = &'a OptionInfo>) -> Vec<(String, String)> {
    let lines = |name| Some(Vec::from_iter(matches.try_get_many::<String>(name).ok()??.map(String::as_str)).join("\n"));
    all.into_iter().filter_map(|option| Some((option.name.into(), lines(option.name)?))).collect()
}

pub(crate) fn load_options(matches: &ArgMatches) -> Result<LoadOptions, Error> {
    LoadOptions::from_text(&given(matches, LoadOptions::ALL))
}

pub(crate) fn render_options(matches: &ArgMatches) -> Result<RenderOptions, Error> {
    render_options_without(matches, &[])
}

pub(crate) fn render_options_without(matches: &ArgMatches, unwanted: &[&str]) -> Result<RenderOptions, Error> {
    RenderOptions::from_text(&given(
        matches,
        RenderOptions::ALL.iter().filter(|option| !unwanted.contains(&option.name)),
    ))
}

pub(crate) fn lang(matches: &ArgMatches) -> Result<Lang, Error> {
    text(matches, "lang").unwrap_or("en").parse()
}

#[test]
fn the_grammar_is_consistent() {
    command().debug_assert();
}
