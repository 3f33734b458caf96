// What comes out.
import { call } from "./engine.js";

export type Lang = "en" | "zh";

/** A finished picture. */
export class Picture {
  constructor(
    readonly width: number,
    readonly height: number,
    /** sRGB with straight alpha, row by row from the top left, as `ImageData` takes them. */
    readonly pixels: Uint8ClampedArray<ArrayBuffer>,
    /** Reasons to doubt it, such as that it is empty. */
    readonly warnings: readonly string[] = [],
  ) {}

  /** A file's content. */
  encode(format: "png" | "jpeg" | "webp" | "gif" | "exr" = "png"): Uint8Array<ArrayBuffer> {
    if (this.pixels.length !== 4 * this.width * this.height) throw new RangeError("there must be 4 bytes for each pixel");
    return call({ encode: { size: [this.width, this.height], format } }, this.pixels)[1];
  }
}

export function pictureOf(request: object): Picture {
  const [{ width, height, warnings }, bytes] = call<Picture>(request);
  return new Picture(width, height, new Uint8ClampedArray(bytes.buffer), warnings);
}

/** A file in any format, animations too. */
export interface Written {
  bytes: Uint8Array<ArrayBuffer>;
  warnings: string[];
}

export function fileOf(request: object): Written {
  const [warnings, bytes] = call<string[]>(request);
  return { bytes, warnings };
}

/** How a pixel got its colour. `color` and `steps` are as in the command's JSON. */
export interface Explanation {
  pixel: [number, number];
  color: [number, number, number, number];
  steps: { name: string; title: string; why: string; [more: string]: unknown }[];
  text: string;
  markdown: string;
  html: string;
}
