//! Options for procedural pictures.

use super::values::Parse;
use super::{Color, Palette, rules};

options! {
    /// A flat tree. What is not set comes from the preset.
    TreeOptions {
        "Tree" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// How many levels of wood it has.
            depth: u32 = "N", rules::within::<1, 24>;
            /// How many branches a fork has, on average.
            branches: f64 = "N", rules::within::<1, 12>;
            /// How far a branch leans from its parent.
            angle: f64 = "DEGREES", rules::within::<0, 180>;
            /// A branch's length over its parent's.
            ratio: f64 = "RATIO", rules::share;
            /// How far angles and lengths vary, from 0 to 1.
            jitter: f64 = "SHARE", rules::share;
            /// The trunk's width over its length.
            thickness: f64 = "SHARE", rules::share;
            /// How many leaves a twig has, on average.
            leaves: f64 = "N", rules::within::<0, 100>;
            /// A leaf's length over the trunk's.
            leaf_size: f64 = "SHARE", rules::share;
            /// The wood's colours, from the trunk to the twigs.
            palette: Palette = "COLORS";
            /// The colours that leaves choose from.
            leaf_palette: Palette = "COLORS";
            /// Picks the random numbers.
            seed: u64 = "N";
        }
    }
}

options! {
    /// A Lindenmayer system. What is not set comes from the preset.
    LsystemOptions {
        "L-system" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// The string to start from. Without a preset, it starts a system of your own.
            axiom: String as impl Into<String> = "SYMBOLS";
            /// A rule, as in F=F+F. Several for one symbol are chosen among at random, by weights as in F(0.3)=FF.
            rule: Vec<String> = "RULE";
            /// How often the rules are applied.
            iterations: u32 = "N", rules::within::<0, 1000>;
            /// How far + and - turn, & and ^ pitch, and / and \ roll.
            angle: f64 = "DEGREES", rules::within::<-360, 360>;
            /// Where the turtle faces at first: 0 is right, and 90 is up.
            heading: f64 = "DEGREES", rules::within::<-360, 360>;
            /// The symbols that draw a step. Default: FG.
            draws: String as impl Into<String> = "SYMBOLS";
            /// The CSS colour of lines, or of a plant's leaves.
            color: Color = "COLOR";
            /// The width of lines in pixels. Default: what suits their length.
            line_width: f64 = "PIXELS", rules::width;
            /// For a plant in space: its stem's width over its height.
            thickness: f64 = "SHARE", rules::share;
            /// Picks the random numbers.
            seed: u64 = "N";
        }
    }
}

options! {
    /// A view of the Mandelbrot set, or of a Julia set. What is not set comes from the preset.
    MandelbrotOptions {
        "Fractal" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// The middle of the picture.
            center: [f64; 2] = "RE,IM", rules::place;
            /// At 1, the picture is 3.5 wide.
            zoom: f64 = "FACTOR", rules::zoom;
            /// Make an animation that ends at this zoom.
            zoom_to: f64 = "FACTOR", rules::zoom;
            /// A point that stays for this many is in the set. Default: the preset's, and more as the zoom grows.
            iterations: u32 = "N", rules::within::<1, 10000000>;
            /// ocean, fire, hsv, violet, grey, or CSS colours from far to near.
            palette: Palette = "COLORS";
            /// Draw the Julia set of this constant.
            julia: [f64; 2] = "RE,IM", rules::place;
            /// Samples in each pixel: 1, 4 or 16. Default: 4.
            samples: u32 = "N", rules::coverage;
        }
    }
}

options! {
    /// A field of noise. What is not set comes from the preset.
    NoiseOptions {
        "Noise" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// perlin, simplex or worley.
            basis: Basis = "BASIS";
            /// fbm, turbulence, marble, wood, clouds or terrain.
            pattern: Pattern = "PATTERN";
            /// How many cells the first octave has across the picture.
            scale: f64 = "CELLS", rules::within::<1, 4096>;
            /// How many octaves are summed.
            octaves: u32 = "N", rules::within::<1, 16>;
            /// Each octave's strength over the last's.
            gain: f64 = "RATIO", rules::share;
            /// Each octave's frequency over the last's.
            lacunarity: f64 = "RATIO", rules::within::<1, 8>;
            /// Slice noise in space at this height, in cells. Default: noise in the plane.
            z: f64 = "CELLS", rules::within::<-4096, 4096>;
            /// Make opposite sides match.
            tile: bool;
            /// grey, marble, wood, clouds, terrain, or CSS colours from low to high.
            palette: Palette = "COLORS";
            /// 16 writes the values as a grey PNG, for a height map. Default: 8.
            bits: u32 = "8|16", rules::bits;
            /// Picks the random numbers.
            seed: u64 = "N";
        }
    }
}

choices! {
    /// The kind of one octave of noise.
    Basis => stenope_generate::noise::Basis {
        /// Gradients on a square lattice.
        Perlin,
        /// Gradients on a lattice of triangles.
        Simplex,
        /// The distance to the nearest of scattered points.
        Worley,
    }
}

choices! {
    /// What is made of the octaves of noise.
    Pattern => stenope_generate::noise::Pattern {
        /// Their sum.
        Fbm,
        /// The sum of their magnitudes.
        Turbulence,
        /// Veins.
        Marble,
        /// A plank's grain.
        Wood,
        /// Clouds in a clear sky.
        Clouds,
        /// Hills, with the sea at 0.4.
        Terrain,
    }
}
