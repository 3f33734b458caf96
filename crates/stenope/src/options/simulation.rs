//! Options for simulations.

use super::{Color, Mode, Palette, View, rules};

options! {
    /// Particles in a room of 800 by 600, with y up and time in seconds. What is not set comes from the preset.
    ParticlesOptions {
        "Particles" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// How many there are.
            count: u32 = "N", rules::within::<1, 20000000>;
            /// How fast they are thrown. The room is 800 by 600.
            speed: f64 = "SPEED", rules::within::<0, 100000>;
            /// How much slower some are thrown, from 0 to 1.
            variation: f64 = "SHARE", rules::share;
            /// The width of the fan that they are thrown in.
            spread: f64 = "DEGREES", rules::within::<0, 360>;
            /// The pull downward.
            gravity: f64 = "ACCELERATION", rules::within::<-100000, 100000>;
            /// The air's speed to the right.
            wind: f64 = "SPEED", rules::within::<-100000, 100000>;
            /// The air's force for each unit of speed through it.
            drag: f64 = "K", rules::strength;
            /// The heavier, the less the air moves them.
            mass: f64 = "MASS", rules::length;
            /// The pull to the middle, as the speed of a wide orbit.
            attraction: f64 = "SPEED", rules::within::<0, 10000>;
            /// How long each one lives.
            lifetime: f64 = "SECONDS", rules::length;
            /// The share of its speed that one keeps at a wall.
            restitution: f64 = "SHARE", rules::share;
            /// Let them leave the room.
            no_walls: bool;
            /// How large they are drawn. Default: smaller when there are more.
            radius: f64 = "RADIUS", rules::within::<0, 50>;
            /// How long a trail takes to fade to half.
            trail: f64 = "SECONDS", rules::within::<0, 60>;
            /// The colours that they choose from.
            palette: Palette = "COLORS";
            /// Picks the random numbers.
            seed: u64 = "N";
        }
    }
}

options! {
    /// A cloth that is two metres wide. What is not set comes from the preset.
    ClothOptions {
        "Cloth" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// How many points it has along a side.
            points: u32 = "N", rules::within::<3, 512>;
            /// The pull downward, in metres a second squared.
            gravity: f64 = "ACCELERATION", rules::within::<-100, 100>;
            /// The wind in metres a second.
            wind: f64 = "SPEED", rules::within::<-50, 50>;
            /// How fast all motion dies away, in each second.
            drag: f64 = "RATE", rules::within::<0, 100>;
            /// How stiff it is against shear, from 0 to 1.
            shear: f64 = "SHARE", rules::share;
            /// How stiff it is against bending, from 0 to 1.
            bend: f64 = "SHARE", rules::share;
            /// Its CSS colour.
            color: Color = "COLOR";
            /// raster, trace, or wire for its links and pins. Default: raster.
            mode: Mode = "MODE";
            /// The camera's azimuth and elevation in degrees.
            view: View = "VIEW", rules::view;
            /// Picks the random numbers.
            seed: u64 = "N";
        }
    }
}

options! {
    /// Rigid bodies in a room of 800 by 600, with y up and time in seconds. What is not set comes from the preset.
    RigidOptions {
        "Bodies" {
            /// What to start from. The other options change it.
            preset: String as impl Into<String> = "NAME";
            /// How many discs, rows of boxes, or balls the preset has.
            count: u32 = "N", rules::within::<1, 100000>;
            /// Adds disc X,Y,R or box X,Y,W,H or polygon X,Y,X,Y,X,Y…, then any of velocity=X,Y spin= angle= mass= restitution= friction= fixed. Without a preset, the room of 800 by 600 starts empty.
            body: Vec<String> = "BODY";
            /// The pull downward.
            gravity: f64 = "ACCELERATION", rules::within::<-10000, 10000>;
            /// The share of their closing speed at which bodies part.
            restitution: f64 = "SHARE", rules::share;
            /// The coefficient of friction.
            friction: f64 = "MU", rules::within::<0, 10>;
            /// Let them leave the room.
            no_walls: bool;
            /// Their colours, from at rest to fast.
            palette: Palette = "COLORS";
            /// Picks the random numbers.
            seed: u64 = "N";
        }
    }
}
