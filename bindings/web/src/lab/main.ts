// The lab: a model, the matrices that move it, and each stage of its picture.
import type { Options } from "../api.js";
import { onDrag, Painter, show } from "../page/painter.js";
import { Controls, element, word } from "./controls.js";
import { examine, identity, product, rotation, scaling, translation, type Matrix } from "./matrix.js";
import { SHAPES } from "./shapes.js";
import { WORDS } from "./words.js";

const STAGES: Record<string, Options> = {
  wire: { mode: "wire", color: "#7fd4ff", samples: 4 },
  depth: {},
  normals: { shading: "normals" },
  phong: { shading: "phong" },
  pbr: {},
  trace: { mode: "trace", denoise: true, ground: true, bounces: 8, samples: 12 },
};

const part = <T = HTMLElement>(id: string) => document.getElementById(id) as T;
const [painter, controls, canvas] = [new Painter(), new Controls(part("controls")), part<HTMLCanvasElement>("picture")];
let lang = (new URLSearchParams(location.search).get("lang") ?? navigator.language).startsWith("zh") ? "zh" : "en";
let stage = "phong";
/** Brings the file into the unit ball, with Y up. */
let fit = identity();
let fileWarnings: string[] = [];
let [changes, isDrawing] = [0, false];

function complain(error: unknown): void {
  part("note").textContent = (error as Error).message;
}

function shot(options: Options, share = 1) {
  const { model, camera } = controls.read();
  const size = Math.round(Math.min(canvas.clientWidth * devicePixelRatio, 720) * share);
  return { matrix: product(model, fit), options: { size, mode: "raster", background: "#161b26", ...camera, ...options } };
}

/** A quick picture follows the sliders, and a finer one comes when they rest. */
async function draw(): Promise<void> {
  changes++;
  if (isDrawing) return;
  canvas.ariaBusy = String((isDrawing = true));
  for (let drawn = -1; drawn !== changes; ) {
    drawn = changes;
    const quick = stage === "pbr" || stage === "trace" ? [shot({ noShadows: true, noAo: true }, 0.6)] : [];
    try {
      for (const each of [...quick, shot(STAGES[stage], stage === "trace" ? 0.7 : 1)]) {
        if (quick.length && each !== quick[0]) await new Promise((resolve) => setTimeout(resolve, 80));
        if (drawn !== changes && each !== quick[0] && quick.length) break;
        const picture = await painter.ask(stage === "depth" ? "depth" : "render", each);
        show(canvas, picture);
        part("note").textContent = [...fileWarnings, ...picture.warnings].join(" · ");
      }
    } catch (error) {
      complain(error);
    }
  }
  canvas.ariaBusy = String((isDrawing = false));
}

function figure(name: string, matrix: Matrix | undefined): HTMLElement {
  const cell = (value: number) => element("span", { className: Math.abs(value) < 5e-3 ? "zero" : "" }, String(Number(value.toFixed(2))).replace("-", "−"));
  return element("figure", { id: name }, word("figcaption", name), matrix ? element("div", {}, ...matrix.flat().map(cell)) : word("p", "flat"));
}

function update(): void {
  const { model, view, projection } = controls.read();
  const { determinant, inverse, kinds } = examine(model);
  const badges = Object.entries(kinds).map(([kind, holds]) => Object.assign(word("li", kind), { id: kind, className: holds ? "yes" : "no" }));
  part("kinds").replaceChildren(...badges, element("li", {}, `det M = ${Number(determinant.toFixed(3))}`));
  part("matrices").replaceChildren(...Object.entries({ model, inverse, view, projection }).map(([name, matrix]) => figure(name, matrix)));
  part("why").dataset.word = `${stage}Why`;
  for (const button of part("stages").querySelectorAll("button")) button.ariaPressed = String(button.dataset.word === stage);
  document.documentElement.lang = lang;
  for (const each of document.querySelectorAll<HTMLElement>("[data-word]")) {
    each.textContent = WORDS[each.dataset.word ?? ""]?.[Number(lang === "zh")] ?? each.textContent;
  }
}

function change(): void {
  update();
  draw();
}

async function open(content: string | File): Promise<void> {
  const { bounds, size, up, warnings } = await painter.ask("load", typeof content === "string" ? content : await content.arrayBuffer());
  const [x, y, z] = bounds?.min.map((low, axis) => -(low + bounds.max[axis]) / 2) ?? [0, 0, 0];
  fit = product(rotation(0, up === "z" ? -90 : 0), scaling(2 / (Math.hypot(...(size ?? [])) || 1)), translation(x, y, z));
  fileWarnings = warnings;
  change();
}

/** Only the rasterizer's shaded pictures have a story, so the other stages tell that of the nearest one. */
async function explain({ offsetX, offsetY }: PointerEvent): Promise<void> {
  const asked = shot({ ...STAGES[{ wire: "phong", depth: "phong", trace: "pbr" }[stage] ?? stage], lang, size: 320 });
  const [x, y] = [offsetX, offsetY].map((at) => Math.max(0, Math.floor(Math.min(at / canvas.clientWidth, 0.999) * asked.options.size)));
  part<HTMLIFrameElement>("story").srcdoc = (await painter.ask("explain", { ...asked, pixel: [x, y] })).html;
  part<HTMLDialogElement>("explanation").showModal();
}

function save(blob: Blob | null): void {
  if (!blob) return;
  const href = URL.createObjectURL(blob);
  element("a", { href, download: "stenope.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function turn(right: number, down: number): void {
  for (const [name, share] of [["turn-y", right], ["turn-x", down]] as const) {
    const slider = controls.input(name);
    slider.valueAsNumber = ((slider.valueAsNumber + 300 * share + 900) % 360) - 180;
  }
  change();
}

const button = (name: string, onclick: () => unknown) => Object.assign(word("button", name), { onclick });
const changing = (step: () => unknown) => () => [step(), change()];
const openFirst = (files?: FileList | null) => files?.[0] && open(files[0]).catch(complain);

part("shapes").prepend(...Object.keys(SHAPES).map((name) => button(name, () => open(SHAPES[name]).catch(complain))));
part("stages").append(...Object.keys(STAGES).map((name) => button(name, changing(() => (stage = name)))));
part("lang").onclick = changing(() => (lang = lang === "zh" ? "en" : "zh"));
part("reset").onclick = changing(() => controls.form.reset());
part("save").onclick = () => canvas.toBlob(save);
part("open").onclick = () => part("file").click();
part("file").onchange = () => openFirst(part<HTMLInputElement>("file").files);
controls.form.oninput = change;
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => [event.preventDefault(), openFirst(event.dataTransfer?.files)];
onDrag(canvas, turn, (event) => explain(event).catch(complain));
update();
open(SHAPES.die).catch(complain);
