//! What a lesson is made of.

use stenope_core::glam::{DMat3, DMat4, DVec2, DVec3, DVec4};

/// A language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lang {
    /// English.
    #[default]
    En,
    /// Simplified Chinese.
    Zh,
}

impl Lang {
    /// The one of the two that is in this language.
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        if self == Self::Zh { chinese } else { english }
    }
}

/// Numbered steps under a title.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub(crate) lang: Lang,
    pub(crate) title: String,
    pub(crate) steps: Vec<Step>,
    /// What to mark on the picture.
    pub(crate) figure: Figure,
}

/// A pixel and the triangle that it shows, in pixels from the top left.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub(crate) pixel: [u32; 2],
    pub(crate) triangle: Option<[DVec2; 3]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub(crate) number: usize,
    /// For programs.
    pub(crate) name: &'static str,
    /// Only for Markdown, which is for chats.
    pub(crate) emoji: &'static str,
    pub(crate) title: &'static str,
    pub(crate) why: &'static str,
    /// Sentences about this case. They may hold names from the file.
    pub(crate) remarks: Vec<String>,
    pub(crate) equations: Vec<Equation>,
    /// A row of headings, and then the others. It may be empty.
    pub(crate) table: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Equation {
    /// For programs.
    pub(crate) name: &'static str,
    /// In the notation of [`crate::formula`].
    pub(crate) formula: String,
    /// Between the formula and the value, if it is a matrix of symbols.
    pub(crate) symbols: Vec<Vec<&'static str>>,
    /// Row by row: one number, a column or a matrix. It may be empty.
    pub(crate) value: Vec<Vec<f64>>,
}

impl Step {
    pub(crate) fn new(name: &'static str, lang: Lang, titles: [&'static str; 2], reasons: [&'static str; 2]) -> Self {
        Self { name, title: lang.pick(titles[0], titles[1]), why: lang.pick(reasons[0], reasons[1]), ..Self::default() }
    }

    pub(crate) fn with(mut self, name: &'static str, formula: impl Into<String>, value: impl Value) -> Self {
        self.add(name, formula, value);
        self
    }

    pub(crate) fn add(&mut self, name: &'static str, formula: impl Into<String>, value: impl Value) {
        if let Some(value) = value.rows() {
            self.equations.push(Equation { name, formula: formula.into(), symbols: Vec::new(), value });
        }
    }
}

/// What can stand on the right of an equation.
pub(crate) trait Value {
    /// `None` leaves the equation out.
    fn rows(self) -> Option<Vec<Vec<f64>>>;
}

impl Value for () {
    fn rows(self) -> Option<Vec<Vec<f64>>> {
        Some(Vec::new())
    }
}

impl<T: Value> Value for Option<T> {
    fn rows(self) -> Option<Vec<Vec<f64>>> {
        self?.rows()
    }
}

impl Value for f64 {
    fn rows(self) -> Option<Vec<Vec<f64>>> {
        Some(vec![vec![self]])
    }
}

impl Value for &[f64] {
    fn rows(self) -> Option<Vec<Vec<f64>>> {
        Some(self.iter().map(|&number| vec![number]).collect())
    }
}

/// Side by side, as columns.
impl<T: Value> Value for Vec<T> {
    fn rows(self) -> Option<Vec<Vec<f64>>> {
        let columns: Vec<_> = self.into_iter().map(T::rows).collect::<Option<_>>()?;
        Some((0..columns.first()?.len()).map(|row| columns.iter().map(|column| column[row][0]).collect()).collect())
    }
}

macro_rules! values {
    ($($type:ty: $value:ident => $as:expr),*) => {$(
        impl Value for $type {
            fn rows(self) -> Option<Vec<Vec<f64>>> {
                let $value = self;
                $as.rows()
            }
        }
    )*};
}
values!(
    DVec2: it => it.to_array()[..], DVec3: it => it.to_array()[..], DVec4: it => it.to_array()[..],
    DMat3: it => vec![it.x_axis, it.y_axis, it.z_axis], DMat4: it => vec![it.x_axis, it.y_axis, it.z_axis, it.w_axis]
);

impl Equation {
    /// Its value as it is printed. What is only rounding, beside the others in its column, is zero.
    pub(crate) fn cells(&self) -> Vec<Vec<String>> {
        let size = |column: usize| self.value.iter().map(|row| row[column].abs()).sum::<f64>();
        let cell =
            |(column, &value): (usize, &f64)| figure(if value.abs() < size(column) * 1e-12 { 0.0 } else { value });
        self.value.iter().map(|row| row.iter().enumerate().map(cell).collect()).collect()
    }
}

/// To five significant digits, or to three decimals if that is more and it is no longer than a pixel's place.
pub(crate) fn figure(value: f64) -> String {
    let digits = if (100.0..1e5).contains(&value.abs()) { format!("{value:.3}") } else { format!("{value:.4e}") };
    let rounded = digits.parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-5..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub(crate) fn tuple(values: &[f64]) -> String {
    format!("({})", Vec::from_iter(values.iter().map(|&value| figure((value * 1e9).round() / 1e9))).join(", "))
}

/// A name from a file, in quotes, with nothing in it that a terminal would obey.
pub(crate) fn quoted(name: &str) -> String {
    format!("{:?}", name.chars().take(80).collect::<String>())
}
