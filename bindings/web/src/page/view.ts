// <stenope-view src="model.glb">: a model that spins, and can be dragged.
import type { Info } from "../api.js";
import { download } from "../fetch.js";
import { onDrag, Painter, show } from "./painter.js";

const STYLE = `
  :host { display: inline-block; position: relative; width: 400px; max-width: 100%; aspect-ratio: 1; }
  canvas { position: absolute; width: 100%; height: 100%; cursor: grab; touch-action: pan-y; }
  p { position: absolute; inset: auto 0 0; margin: 0.5em; font-size: 0.85em; pointer-events: none; }`;
const DRAWING = ["mode", "color", "background", "shading", "hidden-lines", "line-width"];
const FOV = 30;

class View extends HTMLElement {
  static observedAttributes = ["src", "spin", "alt", ...DRAWING];
  readonly #canvas = document.createElement("canvas");
  readonly #note = document.createElement("p");
  readonly #watchers = [
    new ResizeObserver(() => (this.#isStale = true)),
    new IntersectionObserver((entries) => (this.#isSeen = entries.at(-1)?.isIntersecting ?? false)),
  ];
  #painter?: Painter;
  #angles = [30, 25];
  #isHeld = false;
  #isSeen = false;
  #isStale = true;

  constructor() {
    super();
    const style = Object.assign(document.createElement("style"), { textContent: STYLE });
    this.attachShadow({ mode: "open" }).append(style, this.#canvas, this.#note);
    this.#canvas.role = "img";
    this.#canvas.ongotpointercapture = () => (this.#isHeld = true);
    this.#canvas.onlostpointercapture = () => (this.#isHeld = false);
    onDrag(this.#canvas, (right, down) => {
      this.#angles = [this.#angles[0] - 240 * right, Math.max(-89, Math.min(89, this.#angles[1] + 240 * down))];
      this.#isStale = true;
    });
  }

  connectedCallback(): void {
    this.#watchers.forEach((watcher) => watcher.observe(this));
    this.#open();
  }

  disconnectedCallback(): void {
    this.#watchers.forEach((watcher) => watcher.disconnect());
    this.#painter?.stop();
    this.#painter = undefined;
  }

  attributeChangedCallback(name: string): void {
    this.#canvas.ariaLabel = this.getAttribute("alt");
    this.#isStale = true;
    if (this.#painter && (name === "src" || this.#note.role === "alert")) this.#open();
  }

  async #open(): Promise<void> {
    this.#painter?.stop();
    const [painter, source] = [(this.#painter = new Painter()), this.getAttribute("src")];
    Object.assign(this.#note, { role: null, textContent: "" });
    try {
      if (source) await this.#play(painter, await painter.ask("load", await download(source)));
    } catch (error) {
      if (painter !== this.#painter) return;
      Object.assign(this.#note, { role: "alert", textContent: (error as Error).message });
      this.dispatchEvent(new ErrorEvent("error", { error }));
    }
  }

  async #play(painter: Painter, info: Info): Promise<void> {
    info.warnings.forEach((warning) => console.warn(`${this.getAttribute("src")}: ${warning}`));
    const usualSpin = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 30;
    let before: number | undefined;
    while (painter === this.#painter) {
      const now = await new Promise<number>(requestAnimationFrame);
      const spin = this.#isHeld ? 0 : Number(this.getAttribute("spin") ?? usualSpin) || 0;
      const isFirst = before === undefined;
      if (isFirst || (this.#isSeen && (spin || this.#isStale))) {
        this.#angles[0] -= (spin * Math.min(now - (before ?? now), 200)) / 1000;
        this.#isStale = false;
        const picture = await painter.ask("render", { options: this.#options(info) });
        show(this.#canvas, picture);
        this.#note.textContent = picture.warnings.join(" ");
      }
      if (isFirst) this.dispatchEvent(new Event("load"));
      before = now;
    }
  }

  /** The camera keeps its distance, so that the model does not seem to breathe as it turns. */
  #options({ bounds, size: sides, up }: Info) {
    const scale = Math.min(devicePixelRatio, 900 / Math.max(this.clientWidth, this.clientHeight));
    const size = [this.clientWidth, this.clientHeight].map((side) => Math.max(1, Math.round(side * scale)));
    const [azimuth, elevation, half] = [...this.#angles, FOV / 2].map((degrees) => (degrees * Math.PI) / 180);
    const [x, y, z] = [Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation), Math.cos(azimuth) * Math.cos(elevation)];
    const distance = ((Math.hypot(...(sides ?? [1])) || 1) / 2 / Math.sin(half)) * Math.max(1, size[1] / size[0]);
    const target = bounds?.min.map((low, axis) => (low + bounds.max[axis]) / 2) ?? [0, 0, 0];
    const eye = (up === "z" ? [x, -z, y] : [x, y, z]).map((part, axis) => target[axis] + part * distance);
    // HTML has its own meaning for "hidden".
    const given = DRAWING.map((name) => [name.replace("-lines", "").replace("-", "_"), this.getAttribute(name)]);
    return { size, eye, target, fov: FOV, samples: 4, noShadows: true, noAo: true, ...Object.fromEntries(given) };
  }
}

if (!customElements.get("stenope-view")) customElements.define("stenope-view", View);
