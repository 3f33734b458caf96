//! The geometry steps of the pixel lesson: vertex transforms, edge functions, the depth test and interpolation.

use stenope_core::glam::{DVec2, DVec3};
use stenope_raster::record::{Fragment, ScreenTriangle, TestResult};
use stenope_shade::Quantity;

use super::PixelReport;
use crate::lesson::{Step, format_tuple, quoted};
use crate::recorded::value_of;

impl PixelReport<'_> {
    /// The steps from a primitive's vertices to the samples that it covers.
    pub(super) fn geometry_steps(&self, fragment: &Fragment) -> Vec<Step> {
        let mut which = self.step("triangle", ["Which triangle", "是哪个三角形"], [
            "Everything starts from corners in the mesh's own space: they are the columns here, with a w of 1 so that a matrix can move them.",
            "一切从网格自身空间里的顶点开始：下面每一列是一个顶点，补上 w = 1，矩阵才能平移它们。",
        ]);
        let material =
            &self.scene.materials[self.scene.part(self.scene.instances()[fragment.primitive.instance]).material].name;
        let name = self.name(fragment.primitive);
        which.remarks.push(self.lang.pick(format!("It shows {name}."), format!("它显示的是{name}。")));
        which.remarks.extend(
            (!material.is_empty())
                .then(|| quoted(material))
                .map(|name| self.lang.pick(format!("Its material is {name}."), format!("材质是 {name}。"))),
        );
        let (local, clip): (Vec<_>, Vec<_>) =
            fragment.corners.iter().map(|&(local, clip)| (local.extend(1.0), clip)).unzip();
        let model = self.step("model", ["The model matrix", "模型变换"], [
            "It places the mesh in the scene, and is the product of the transforms of its node and of all the nodes above that.",
            "它把网格摆进场景，等于该节点及其所有上级节点的变换连乘。",
        ]);
        // The pipeline reaches clip space by one matrix product, so these two stages are computed only for the lesson.
        let world_corners = Vec::from_iter(local.iter().map(|&corner| fragment.model * corner));
        let view_corners = Vec::from_iter(world_corners.iter().map(|&corner| self.record.view * corner));
        let mut divide = self.step("divide", ["The divide by w", "透视除法"], [
            "This is what makes far things small: x and y now run from −1 to 1 across the picture, and z is the depth.",
            "近大远小就来自这一步：x 和 y 此后在画面上从 −1 到 1，z 是深度。",
        ]);
        divide.add(
            "corners",
            "(c_x, c_y, c_z)/c_w",
            Vec::from_iter(clip.iter().map(|corner| corner.truncate() / corner.w)),
        );
        let mut steps = vec![
            which.with("corners", "v", local),
            model.with("matrix", "M", fragment.model).with("corners", "M·v", world_corners),
            self.view().with("corners", "V·M·v", view_corners),
            self.projection().with("corners", "c = P·V·M·v", clip),
            divide,
        ];
        steps.extend(
            fragment.outline.iter().flat_map(|outline| [self.viewport(outline), self.edges(fragment, outline)]),
        );
        steps
    }

    pub(super) fn view(&self) -> Step {
        let step = self.step(
            "view",
            ["The view matrix", "视图变换"],
            [
                "It moves the scene so that the eye is at the origin and looks down −Z.",
                "它挪动整个场景，让眼睛位于原点并看向 −Z。",
            ],
        );
        step.with("matrix", "V", self.record.view)
    }

    pub(super) fn projection(&self) -> Step {
        let step = self.step("projection", ["The projection", "投影变换"], [
            "It scales the view to the picture and, in perspective, copies the distance into w; depth is reversed, so nearer is larger.",
            "它把视野缩放到画面大小，透视时还把距离写进 w；深度是反向的，越近越大。",
        ]);
        step.with("matrix", "P", self.record.projection)
    }

    fn viewport(&self, outline: &ScreenTriangle) -> Step {
        let mut step = self.step(
            "viewport",
            ["The viewport", "视口变换"],
            [
                "Corners go to pixels, with y down, and are rounded to 1/256 so that coverage can be decided exactly.",
                "顶点换算成像素坐标（y 向下），并取整到 1/256 像素，这样覆盖判断就没有误差。",
            ],
        );
        step.remarks.extend(outline.is_clipped.then(|| {
            self.lang
                .pick(
                    "The triangle was clipped, and these are the corners of the piece that holds the pixel.",
                    "这个三角形经过了裁剪，下面是包含该像素的那一块的顶点。",
                )
                .into()
        }));
        step.with(
            "corners",
            format!("p = ((1 + x)·{}/2, (1 − y)·{}/2)", self.size[0], self.size[1]),
            outline.corners.to_vec(),
        )
    }

    fn edges(&self, fragment: &Fragment, outline: &ScreenTriangle) -> Step {
        let mut step = self.step("edges", ["Edge functions", "边函数"], [
            "Each is twice the area between a point and an edge: a sample is inside if none is negative, and their shares are the barycentric weights.",
            "每个边函数是一点与一条边所围面积的两倍：三个都不为负，采样点就在三角形内；它们各自的占比就是重心坐标。",
        ]);
        step.table = self.headings(["Sample", "At", "E", "Inside"], ["采样点", "位置", "E", "在内部"]);
        for (index, (sample, edges)) in self.record.samples.iter().zip(&outline.edges).enumerate() {
            let inside =
                if edges.min_element() >= 0.0 { self.lang.pick("yes", "是") } else { self.lang.pick("no", "否") };
            step.table.push(vec![
                index.to_string(),
                format_tuple(&sample.to_array()),
                format_tuple(&edges.to_array()),
                inside.into(),
            ]);
        }
        let edges = outline.edges[self.record.samples.len()];
        step.remarks.push(
            self.lang
                .pick(
                    "It is shaded once, at s, amid the samples that it holds.",
                    "它只着色一次，位置 s 取它所占采样点的中心。",
                )
                .into(),
        );
        step.remarks.push(self.say(
            "The corners p are numbered 0, 1 and 2. For corner i, j and k are the other two, in the order that makes the inside positive.",
            "顶点 p 的编号是 0、1、2。对顶点 i 来说，j 和 k 是另外两个顶点，其先后次序使三角形内部为正。",
        ));
        step.with("place", "s", value_of(&fragment.notes, Quantity::ScreenPosition).map(DVec2::from_slice))
            .with("edges", "E_i = (p_k − p_j) × (s − p_j)", edges)
            .with("weights", "λ_i = E_i/(E_0 + E_1 + E_2)", edges / edges.element_sum())
    }

    pub(super) fn depth(&self) -> Step {
        const MAX_ROWS: usize = 24;
        let mut step = self.step(
            "depth",
            ["The depth test", "深度测试"],
            [
                "Depth is linear across the picture, and at each sample the largest, which is the nearest, wins.",
                "深度在画面上是线性变化的；每个采样点上深度最大（也就是最近）的获胜。",
            ],
        );
        step.add("depth", "z = λ_0·z_0 + λ_1·z_1 + λ_2·z_2", ());
        let covering = &self.record.covering;
        if !covering.is_empty() {
            step.table =
                self.headings(["Primitive", "Samples", "Depth", "Outcome"], ["图元", "采样点", "深度", "结果"]);
        }
        for covering_primitive in covering.iter().take(MAX_ROWS) {
            let (english, chinese) = match covering_primitive.result {
                TestResult::Shown => ("shown", "显示"),
                TestResult::Merged => ("merged with its neighbour", "已并入相邻的三角形"),
                TestResult::Hidden => ("lost: something is nearer", "落败：被更近的表面挡住"),
                TestResult::Culled => ("culled: its back is turned", "被剔除：背对相机"),
                TestResult::CutOut => ("cut out: its alpha is too low", "被镂空：alpha 太低"),
                TestResult::TooFar => ("beyond the far plane", "在远平面之外"),
            };
            let samples =
                Vec::from_iter(covering_primitive.depths.iter().map(|(sample, _)| sample.to_string())).join(" ");
            step.table.push(vec![
                self.name(covering_primitive.primitive),
                samples,
                covering_primitive.depths[0].1.to_string(),
                self.lang.pick(english, chinese).into(),
            ]);
        }
        let more = covering.len().saturating_sub(MAX_ROWS);
        step.remarks.extend(
            (more > 0)
                .then(|| self.lang.pick(format!("{more} more lie behind these."), format!("后面还有 {more} 个。"))),
        );
        step
    }

    pub(super) fn interpolation(&self, fragment: &Fragment) -> Step {
        let mut step = self.step("perspective", ["Perspective correction", "透视校正插值"], [
            "Equal steps on the picture are not equal steps on the surface, so each weight is divided by its corner's w; directions from here on are in the camera's axes.",
            "画面上等距的几步，在表面上并不等距，所以每个权重都要除以对应顶点的 w；此后的方向都在相机坐标系中。",
        ]);
        step.remarks.push(self.say(
            "Each corner i has the weight λ from the edge functions, and its w from clip space. β is its corrected weight.",
            "每个顶点 i 都有来自边函数的权重 λ 和来自裁剪空间的 w，β 是校正后的权重。",
        ));
        let weights =
            value_of(&fragment.notes, Quantity::Barycentrics).map(|it| DVec3::new(1.0 - it[0] - it[1], it[0], it[1]));
        match fragment.outline.as_ref().filter(|outline| !outline.is_clipped) {
            Some(_) => step.add("weights", "β_i = (λ_i/w_i)/(λ_0/w_0 + λ_1/w_1 + λ_2/w_2)", weights),
            None => step.add("weights", "β", weights),
        }
        let normal = value_of(&fragment.notes, Quantity::Normal);
        step.add("position", "q = Σ β_i·V·M·v_i", value_of(&fragment.notes, Quantity::Position));
        step.add("normal_matrix", "N ∝ ((V·M)⁻¹)ᵀ", normal.map(|_| fragment.normal_matrix));
        step.with("normal", "n", normal).with("to_eye", "e", normal.and(value_of(&fragment.notes, Quantity::ToEye)))
    }
}
