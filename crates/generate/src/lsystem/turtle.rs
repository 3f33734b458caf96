//! From symbols to lines, by the conventions of "The Algorithmic Beauty of Plants".

use stenope_core::glam::{DMat3, DVec3};

/// How symbols are read. A step is one long, and a turtle that never pitches or rolls stays where z is 0.
#[derive(Clone, Debug)]
pub struct Turtle {
    /// Of each turn, in radians.
    pub angle: f64,
    /// Where it faces at first, in radians from +X toward +Y.
    pub heading: f64,
    /// The symbols that step and draw.
    pub draws: String,
}

/// A line, or a leaf.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Mark {
    pub from: DVec3,
    pub to: DVec3,
    pub left: DVec3,
    /// One at first, and less within each bracket and after each `!`.
    pub width: f64,
    pub is_leaf: bool,
}

impl Turtle {
    /// The brackets must be balanced.
    pub fn walk(&self, symbols: impl Iterator<Item = char>) -> impl Iterator<Item = Mark> {
        // The columns of its axes are ahead, left and up.
        let (mut state, mut saved) = ((DVec3::ZERO, DMat3::from_rotation_z(self.heading), 1.0), Vec::new());
        let turns = [DMat3::from_rotation_z, DMat3::from_rotation_y, DMat3::from_rotation_x]
            .map(|turn| [turn(self.angle), turn(-self.angle)]);
        symbols.filter_map(move |symbol| {
            let (from, axes, width) = state;
            let mark = |is_leaf| Mark { from, to: from + axes.x_axis, left: axes.y_axis, width, is_leaf };
            match symbol {
                '+' | '-' => state.1 *= turns[0][usize::from(symbol == '-')],
                '&' | '^' => state.1 *= turns[1][usize::from(symbol == '^')],
                '/' | '\\' => state.1 *= turns[2][usize::from(symbol == '\\')],
                '|' => state.1 = DMat3::from_cols(-axes.x_axis, -axes.y_axis, axes.z_axis),
                '!' => state.2 *= 0.8,
                '~' => return Some(mark(true)),
                '[' => {
                    saved.push(state);
                    state.2 *= 0.8;
                }
                ']' => state = saved.pop().unwrap_or(state),
                _ if self.draws.chars().any(|drawing| drawing == symbol) => {
                    state.0 += axes.x_axis;
                    return Some(mark(false));
                }
                'f' => state.0 += axes.x_axis,
                _ => {}
            }
            None
        })
    }
}
