//! Rolling and drawing dice.

use serde::Serialize;
use stenope_core::glam::{DVec2, DVec3, Vec3Swizzles};
use stenope_core::{Random, color};
use stenope_dice::classic::{self, FACES, Pose};
use stenope_dice::{Formula, Refusal, Throw, table};
use stenope_draw2d::overlay::Label;

use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::jobs::Explanation;
use crate::model::Model;
use crate::options::{
    Background, Color, DiceOptions, DiceValues, Format, Gamma, Lang, RenderOptions, Resolved, Shading,
};
use crate::picture::Picture;
use crate::runtime::{self, in_pool};
use crate::shader::Shader;

const CLASSIC_BACKGROUND: Background = Background::Color(Color::rgb(38, 38, 46));

/// Each label, after the largest tilt in degrees that it is for. No face can be turned away by more than 54.74.
const LABELS: [(f64, &str, &str); 6] = [
    (10.0, "dead on!", "非常正对！"),
    (20.0, "fairly square", "还挺正的"),
    (30.0, "a little askew", "有点歪，不过还行"),
    (40.0, "well askew", "歪的有点多了"),
    (45.0, "way off", "歪到姥姥家了"),
    (55.0, "all but corner first", "快拿角对着你了"),
];

/// One roll, of the classic die or of table dice. It serializes as `stenope dice --json` prints it, but for `label` and `steps`.
///
/// ```
/// use stenope::{DiceOptions, Lang, Roll};
///
/// let roll = Roll::new(&DiceOptions::new().notation("2d6+1").result(vec![3, 5]))?;
/// assert_eq!(roll.summary(Lang::En), "2d6 [3, 5] + 1 = 9");
/// let picture = roll.picture()?;
/// # Ok::<(), stenope::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Roll {
    #[serde(flatten)]
    outcome: Outcome,
    seed: Option<u64>,
    #[serde(skip)]
    state: State,
    #[serde(skip)]
    options: DiceOptions,
    #[serde(skip)]
    values: DiceValues,
}

#[derive(Clone, Debug)]
enum State {
    Classic(Box<Pose>),
    Table(Throw),
}

/// What a roll came to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Outcome {
    /// How the classic die lies. The angles are in degrees, and give the same picture again.
    #[non_exhaustive]
    Classic {
        /// The rotation about Y.
        yaw: f64,
        /// The rotation about X.
        pitch: f64,
        /// The rotation about Z.
        roll: f64,
        /// The pips on the face that is most nearly on top.
        top: u32,
        /// The pips on the face that is most nearly toward the camera.
        front: u32,
        /// How far that face is turned away.
        tilt: f64,
    },
    /// What table dice show.
    #[non_exhaustive]
    Table {
        /// The sum of all that counts, over all repeats.
        total: i64,
        /// What each repeat comes to. A roll that is not repeated has one total.
        totals: Vec<i64>,
        /// The dice, in the order of the notation. One that is rolled again or that explodes is followed by the new one.
        dice: Vec<Die>,
    },
}

/// One table die.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Die {
    /// The number of sides. A Fate die has three.
    pub sides: u32,
    /// The side that it shows, from 1 to its sides.
    pub value: u32,
    /// Whether the die was neither dropped nor rolled again.
    pub kept: bool,
    /// The number on that side, which JSON has as `value`. It differs only on a Fate die, where it is −1, 0 or 1.
    pub score: i64,
}

impl Serialize for Die {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({ "sides": self.sides, "value": self.score, "kept": self.kept }).serialize(serializer)
    }
}

impl Roll {
    /// Rolls what the options leave to chance. Nothing is drawn yet.
    pub fn new(options: &DiceOptions) -> Result<Self, Error> {
        let values = options.resolve()?;
        let given = [values.yaw, values.pitch, values.roll];
        let seed = values.leaves_to_chance().then(|| values.seed.map_or_else(runtime::fresh_seed, Ok)).transpose()?;
        let mut random = Random::new(seed.unwrap_or(0));
        let (outcome, state) = if let Some(notation) = &values.notation {
            let throw = Formula::parse(notation).and_then(|formula| match &values.result {
                Some(result) => formula.with_values(result),
                None => formula.roll(&mut random),
            });
            let lang = options.lang.unwrap_or(Lang::En).internal();
            let throw =
                throw.map_err(|Refusal { english, chinese }| Error::invalid_option(lang.pick(english, chinese)))?;
            let dice = throw.dice.iter().map(|die| Die {
                sides: die.sides,
                value: die.value,
                kept: die.kept,
                score: die.score(),
            });
            let totals = throw.totals();
            (Outcome::Table { total: totals.iter().sum(), totals, dice: dice.collect() }, State::Table(throw))
        } else {
            let chance = Pose::fair_angles(&mut random);
            let [yaw, pitch, roll] = [0, 1, 2].map(|i| given[i].unwrap_or(chance[i]));
            let pose = Pose::new([yaw, pitch, roll]);
            let [top, front] = [DVec3::Y, DVec3::Z].map(|direction| FACES[pose.facing(direction)].0);
            (
                Outcome::Classic { yaw, pitch, roll, top, front, tilt: (pose.tilt() * 100.0).round() / 100.0 },
                State::Classic(pose.into()),
            )
        };
        Ok(Self { outcome, seed, state, options: options.clone(), values })
    }

    /// What the roll came to.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The seed that gives this roll again. `None` if nothing was left to chance.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// Words for how squarely the classic die faces the camera, or the label that follows table dice, if there is one.
    pub fn label(&self, lang: Lang) -> Option<String> {
        if let State::Table(throw) = &self.state {
            return throw.formula.label.clone();
        }
        let Outcome::Classic { tilt, .. } = self.outcome else { return None };
        let defaults =
            || LABELS.map(|(limit, english, chinese)| (limit, lang.internal().pick(english, chinese).into())).into();
        let labels: Vec<(f64, String)> =
            self.options.labels.clone().filter(|labels| !labels.is_empty()).unwrap_or_else(defaults);
        labels.iter().find(|(limit, _)| tilt <= *limit).or(labels.last()).map(|(_, label)| label.clone())
    }

    /// What the roll came to, as lines for a chat.
    pub fn summary(&self, lang: Lang) -> String {
        match (&self.outcome, &self.state, self.label(lang)) {
            (Outcome::Classic { yaw, pitch, roll, top, front, tilt }, _, Some(label)) => lang.internal().pick(
                format!("🎯 Yaw / pitch / roll: {yaw}° / {pitch}° / {roll}°\n🎲 Toward the camera: {front}\n🔝 On top: {top}\n📐 Tilt: {label} ({tilt:.0}°)"),
                format!("🎯 偏航Yaw / 俯仰Pitch / 翻滚Roll: {yaw}° / {pitch}° / {roll}°\n🎲 最面向镜头面: {front}点\n🔝 朝上的面: {top}点\n📐 正对程度: {label}（偏转 {tilt:.0}°）"),
            ),
            (_, State::Table(throw), _) => throw.to_string(),
            _ => String::new(),
        }
    }

    /// A warning for each option that has no effect on the roll.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.options.ignored(&self.values).into_iter().map(Diagnostic).collect()
    }

    /// Draws the dice.
    pub fn picture(&self) -> Result<Picture, Error> {
        in_pool(|| {
            let (model, options) = self.model_and_options()?;
            let mut picture = model.render(&options)?;
            if let (State::Classic(pose), true) = (&self.state, self.values.axes) {
                label_axes(&mut picture, pose, self.values.legible);
            }
            Ok(picture)
        })
    }

    /// The derivation of the classic die's picture, in those of its ten steps that are wanted. They count from 0.
    pub fn explain(&self, steps: &[usize], lang: Lang) -> Result<Explanation, Error> {
        let State::Classic(pose) = &self.state else {
            return Err(Error::invalid_option("steps apply only to the classic die"));
        };
        if let Some(step) = steps.iter().find(|&&step| step >= stenope_explain::dice::STEPS) {
            return Err(Error::invalid_option(format_args!("there is no step {step}: they are numbered from 0 to 9")));
        }
        in_pool(|| {
            let (model, options) = self.model_and_options()?;
            let (Resolved { plan, .. }, budget) = model.start_job(&options, Format::Png, None)?;
            // The pixel that is explained lies on the front face, clear of every pip and of the diagonal.
            let normal = FACES[pose.facing(DVec3::Z)].1;
            let place = classic::CAMERA.project(pose.model * (normal * 0.5 + normal.yzx() * 0.13), plan.size);
            let pixel = [0, 1].map(|axis| (place[axis] as u32).min(plan.size[axis] - 1));
            let phong = plan.shading.phong;
            let mut renderer = model.renderer(plan, &budget)?;
            let frame = renderer.prepared_frame(0)?;
            let record = renderer.record(&frame, pixel);
            let lesson = stenope_explain::dice::lesson(pose, &phong, &record, pixel, steps, lang.internal());
            Ok(Explanation { lesson, picture: self.picture()?, pixel, sources: Vec::new() })
        })
    }

    fn model_and_options(&self) -> Result<(Model, RenderOptions), Error> {
        let DiceValues { size, samples, axes, ka, kd, ks, shininess, .. } = self.values;
        let unless_given = |given: Option<f64>, legible| given.or(self.values.legible.then_some(legible));
        let (ka, kd) =
            (unless_given(self.options.ka, 0.4).unwrap_or(ka), unless_given(self.options.kd, 0.6).unwrap_or(kd));
        let options = RenderOptions::new().samples(samples).camera(0);
        let (scene, options) = match &self.state {
            State::Table(throw) => {
                let options = options.size(size.unwrap_or(table::default_size(&throw.dice)));
                let [width, height] = options.pixels().map(f64::from);
                (table::scene(&throw.dice, width / height, &mut Random::new(!self.seed.unwrap_or(0))), options)
            }
            State::Classic(pose) => {
                let pips = Shader(stenope_dice::pips::shader(samples > 1));
                let options = options.size(size.unwrap_or([400; 2])).background(CLASSIC_BACKGROUND).gamma(Gamma::None);
                let options = options.shading(Shading::Phong).light([1.0; 3]).ka(ka).kd(kd).ks(ks).shininess(shininess);
                let line_width = axes.then(|| (f64::from(options.pixels()[1]) / 200.0).clamp(1.0, 256.0));
                (pose.scene(axes), RenderOptions { line_width, ..options.shader(pips) })
            }
        };
        Ok((Model::of_scene(scene.map_err(stenope_core::Diagnostic::from)?), options))
    }
}

/// Writes X, Y and Z beside the arrowheads, and within the picture.
fn label_axes(picture: &mut Picture, pose: &Pose, skips_hidden: bool) {
    let size = [picture.width(), picture.height()];
    let height = f64::from(size[1]) / 15.0;
    for (axis, text) in
        ["X", "Y", "Z"].into_iter().enumerate().filter(|&(axis, _)| !(skips_hidden && pose.hides_tip(axis)))
    {
        let [middle, tip] =
            [0.0, classic::AXIS_LENGTH].map(|length| classic::CAMERA.project(pose.model.col(axis) * length, size));
        let outward = (tip - middle).normalize_or(DVec2::X);
        let at = (tip + (outward.perp() * 0.65 - outward * 0.2) * height)
            .min(DVec2::from(size.map(f64::from)) - height / 2.0)
            .max(DVec2::splat(height / 2.0));
        let color = color::opaque(classic::AXIS_COLORS[axis]);
        for shift in [0, 1] {
            let label = Label { text, height: height as f32, color, anchor: 0.5, vertical: false };
            label.draw(&mut picture.image, [at.x as i32 + shift, (at.y + height / 4.0) as i32]);
        }
    }
}
