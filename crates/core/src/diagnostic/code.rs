//! The stable codes of errors and warnings.

macro_rules! codes {
    ($($(#[$about:meta])* $variant:ident = $name:literal,)*) => {
        /// What kind of thing a [`Diagnostic`] reports. Programs match on the names, so a name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($(#[$about])* $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The stable name that users see.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    /// A file or folder does not exist.
    NotFound = "not_found",
    /// The system denies access to a file or folder.
    PermissionDenied = "permission_denied",
    /// Reading or writing failed in some other way.
    Io = "io",
    /// A file is in no format that Stenope reads.
    UnknownFormat = "unknown_format",
    /// A file is damaged, or breaks its format's rules.
    InvalidFile = "invalid_file",
    /// A model has no triangles, lines or points.
    NothingToDraw = "nothing_to_draw",
    /// The file has no scene, variant, animation or camera of that name or number.
    NoSuchItem = "no_such_item",
    /// A file uses something that Stenope lacks. As a warning, that part was left out.
    Unsupported = "unsupported",
    /// The job needs a Cargo feature that this build was made without.
    FeatureDisabled = "feature_disabled",
    /// The job is past a limit.
    OverLimit = "over_limit",
    /// The job took longer than its time limit.
    TimedOut = "timed_out",
    /// A model names a file outside the folder that may be read.
    OutsideRoot = "outside_root",
    /// An option does not exist, or has a wrong value.
    InvalidOption = "invalid_option",
    /// Options contradict each other.
    ConflictingOptions = "conflicting_options",
    /// The caller stopped the work.
    Interrupted = "interrupted",
    /// A simulation has blown up.
    Unstable = "unstable",
    /// Stenope itself is at fault.
    Internal = "internal",

    /// The file ends early, and what it holds was read.
    TruncatedFile = "truncated_file",
    /// Something invalid or doubtful was read as what it most likely means.
    Repaired = "repaired",
    /// Data that has no meaning in the format was skipped.
    DataIgnored = "data_ignored",
    /// Some triangles, lines or points are not drawn.
    GeometryLeftOut = "geometry_left_out",
    /// A material or a colour is missing or unusable.
    MaterialLeftOut = "material_left_out",
    /// A texture is missing or unusable.
    TextureLeftOut = "texture_left_out",
    /// A light, a camera or an animation is unusable.
    ItemLeftOut = "item_left_out",
    /// A file was read in place of one that is missing.
    FileSubstituted = "file_substituted",
    /// Further warnings are left out.
    TooManyWarnings = "too_many_warnings",
    /// An option has no effect in this job.
    OptionIgnored = "option_ignored",
    /// Nothing shows in the picture.
    EmptyPicture = "empty_picture",
    /// The model is only a speck in the picture.
    NearlyEmptyPicture = "nearly_empty_picture",
    /// The camera makes no room for strays, or for parts that can hardly be seen.
    FramingLeftOut = "framing_left_out",
    /// The model has the colour of the background.
    MatchesBackground = "matches_background",
    /// No light reaches the model.
    NoLight = "no_light",
    /// A mesh has open edges where a solid is needed.
    NotWatertight = "not_watertight",
    /// The output format cannot hold all that was asked for.
    OutputLimited = "output_limited",
    /// Files of an earlier run lie among the new ones.
    StaleOutput = "stale_output",
}
