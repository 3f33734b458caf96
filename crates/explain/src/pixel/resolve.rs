//! The last steps of the pixel lesson: the MSAA resolve, compositing and sRGB encoding.

use stenope_core::glam::DVec3;
use stenope_shade::Quantity;

use super::PixelReport;
use crate::lesson::{Step, format_number, format_tuple};
use crate::recorded::{pixel_weight, value_of};

impl PixelReport<'_> {
    pub(super) fn samples(&self) -> Step {
        let mut step = self.step("samples", ["Samples and blending", "采样与混合"], [
            "Each surface counts by the samples that it holds, times its alpha, less what nearer ones have taken; the background gets the rest.",
            "每个表面的占比等于它所占的采样点比例乘以 alpha，再扣掉更近的表面已占去的部分；剩下的归背景。",
        ]);
        let fragments = &self.record.fragments;
        let count = self.record.samples.len();
        if !fragments.is_empty() {
            step.table = self.headings(["Primitive", "Samples", "Colour", "Share"], ["图元", "采样点", "颜色", "占比"]);
        }
        for fragment in fragments {
            let own = fragment.samples.count_ones() as usize;
            if fragment.is_merged && own < count {
                step.remarks.push(self.say(
                    "The pixel's triangles are all on one smooth surface, so this one stands for them, and reads its textures at the pixel's centre.",
                    "这个像素里的三角形都在同一块光滑表面上，所以由这一个代表全部，并在像素中心读取纹理。",
                ));
            }
            let coverage = format!("{}/{count}", if fragment.is_merged { count } else { own });
            let color = format_tuple(value_of(&fragment.notes, Quantity::Color).unwrap_or_default());
            step.table.push(vec![
                self.name(fragment.primitive),
                coverage,
                color,
                format_number(pixel_weight(fragment)),
            ]);
        }
        let sole_color = || {
            fragments
                .first()
                .and_then(|only| value_of(&only.notes, Quantity::Color))
                .map(|color| DVec3::from_slice(color).extend(1.0))
        };
        let total = self.record.total.map(|total| total.as_dvec4()).or_else(sole_color).unwrap_or_default();
        step = step.with("sum", "T = Σ share·C", total.truncate()).with("alpha", "α = Σ share", total.w);
        match self.background.color(self.settings).map(|color| color.as_dvec4()) {
            _ if total.w >= 1.0 => {}
            Some(color) if color.w == 0.0 => {
                step.remarks.push(self.lang.pick("The background is transparent.", "背景是透明的。").into())
            }
            Some(color) => {
                step = step.with("background", "B", color).with(
                    "over",
                    "(T, α) + (1 − α)·B",
                    total + color * (1.0 - total.w),
                )
            }
            None => step.remarks.push(self.lang.pick("The environment fills the rest.", "其余部分由环境填充。").into()),
        }
        step
    }

    pub(super) fn encoding(&self) -> Step {
        let mut step = self.step("bytes", ["The final bytes", "最终的字节"], [
            "A file holds colour without its alpha multiplied in, and usually on the sRGB curve, which gives more of its 256 levels to the dark.",
            "文件里存的是未预乘 alpha 的颜色，通常还要经过 sRGB 曲线，把 256 级中更多的级别留给暗部。",
        ]);
        let formula =
            if self.settings.encodes_output() { "round(255·(srgb(T/α), α))" } else { "round(255·(T/α, α))" };
        step.add("bytes", formula, &self.record.bytes.map(f64::from)[..]);
        if self.record.bytes != self.color {
            step.remarks.push(
                self.lang
                    .pick(
                        "A later pass, such as the axes or a background picture, then changes it.",
                        "随后的处理（例如坐标轴或背景图）又改变了它。",
                    )
                    .into(),
            );
            step.add("overlaid", "overlaid", &self.color.map(f64::from)[..]);
        }
        step
    }
}
