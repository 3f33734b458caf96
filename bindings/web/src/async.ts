// Calls that do not block. Workers start as they are needed, and each does its calls in order.
import { Camera } from "./camera.js";
import type { Diagnostic } from "./diagnostic.js";
import { wasmModule } from "./engine.js";
import { Environment } from "./environment.js";
import type { ObjectPasses } from "./labels.js";
import type { Mesh } from "./mesh.js";
import type { ContentOptions, Info } from "./model.js";
import type { LoadOptions, RenderOptions } from "./options.js";
import { Picture, type Bytes, type Explanation, type Lang, type Written } from "./picture.js";
import { Remote, spawnInBrowser, type Spawn } from "./worker/remote.js";

/** Each worker has a wasm memory of its own, so even a large machine gets no more. */
const MAX_WORKERS = 8;

let [spawn, lastId] = [spawnInBrowser, 0];
let cores = globalThis.navigator?.hardwareConcurrency ?? 1;
let workers: Remote[] = [];

/** @internal */
export function provideThreads(given: Spawn, count: number): void {
  [spawn, cores] = [given, count];
}

/** The least busy worker. Another starts only when all have work, up to one for each core. */
function worker(): Remote {
  workers = workers.filter((remote) => !remote.failure).sort((one, other) => one.backlog - other.backlog);
  if (workers[0]?.backlog !== 0 && workers.length < Math.min(cores, MAX_WORKERS)) workers.unshift(new Remote(spawn, wasmModule()));
  return workers[0];
}

/** An environment lives in this thread's wasm, so the worker gets its file. */
function portable<T extends RenderOptions>(options: T): T {
  return options.env instanceof Environment ? { ...options, env: options.env.content } : options;
}

/** What comes from a worker has lost its class. */
function revived<T extends { camera: Camera | null }>(copy: T, prototype: object): T {
  if (copy.camera) Object.setPrototypeOf(copy.camera, Camera.prototype);
  return Object.setPrototypeOf(copy, prototype);
}

const forgotten = new FinalizationRegistry<() => void>((free) => free());

/** A `Model` that lives in a worker. */
export class AsyncModel {
  readonly #remote: Remote;
  readonly #id: number;
  readonly #info: Info;
  /** What was repaired or left out while reading. */
  readonly warnings: readonly string[];
  /** The same warnings, with their codes and locations. */
  readonly diagnostics: readonly Diagnostic[];

  private constructor(remote: Remote, id: number, info: Info) {
    [this.#remote, this.#id, this.#info] = [remote, id, info];
    ({ warnings: this.warnings, diagnostics: this.diagnostics } = info);
    forgotten.register(this, releaser(remote, id));
  }

  static async #made(make: (remote: Remote, id: number) => Promise<Info>): Promise<AsyncModel> {
    const [remote, id] = [worker(), ++lastId];
    return new AsyncModel(remote, id, await make(remote, id));
  }

  static load(content: Bytes | string, options: ContentOptions = {}): Promise<AsyncModel> {
    return AsyncModel.#made((remote, id) => remote.ask("load", id, content, options));
  }

  static open(path: string | URL, options: LoadOptions = {}): Promise<AsyncModel> {
    return AsyncModel.#made((remote, id) => remote.ask("open", id, String(path), path instanceof URL, options));
  }

  static fromMesh(mesh: Mesh, options: LoadOptions = {}): Promise<AsyncModel> {
    return AsyncModel.#made((remote, id) => remote.ask("fromMesh", id, mesh, options));
  }

  info(): Info {
    return this.#info;
  }

  async render(options: RenderOptions = {}): Promise<Picture> {
    return revived(await this.#remote.ask("render", this.#id, portable(options)), Picture.prototype);
  }

  write(options: RenderOptions = {}): Promise<Written> {
    return this.#remote.ask("write", this.#id, portable(options));
  }

  async passes(options: RenderOptions = {}): Promise<ObjectPasses> {
    return revived(await this.#remote.ask("passes", this.#id, portable(options)), Object.prototype);
  }

  explain(pixel: readonly [number, number], options: RenderOptions & { lang?: Lang } = {}): Promise<Explanation> {
    return this.#remote.ask("explain", this.#id, pixel, portable(options));
  }

  /** Gives the model's memory back once what was asked of it is done, and not when it is collected. */
  free(): void {
    releaser(this.#remote, this.#id)();
  }
}

/** A worker that has ended holds nothing, so its refusal does not matter. */
function releaser(remote: Remote, id: number): () => void {
  return () => void remote.ask("free", id).catch(() => {});
}

/** Like `render`, in a worker. */
export async function renderAsync(content: Bytes | string, options: ContentOptions & RenderOptions = {}): Promise<Picture> {
  return revived(await worker().ask("loadAndRender", content, portable(options)), Picture.prototype);
}
