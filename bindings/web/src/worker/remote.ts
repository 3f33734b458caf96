// The owner's side of a worker.
import { StenopeError } from "../engine.js";
import type { Jobs, Message } from "./jobs.js";

/** The worker's code, which the build puts here as text. A page may not start a worker from another site's address. */
declare const WORKER: string;

export interface Thread {
  postMessage(message: Message, transfer: never[]): void;
  terminate(): unknown;
}

/** Starts a thread that runs this code, and that calls `fail` if it ends. */
export type Spawn = (code: string, fail: (error: Error) => void) => Thread;

let address: string | undefined;

export const spawnInBrowser: Spawn = (code, fail) => {
  address ??= URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  return Object.assign(new Worker(address), { onerror: () => fail(new Error("the page allows no worker")) });
};

export class Remote {
  readonly #thread: Thread;
  readonly #waiting = new Set<(error?: Error) => void>();
  /** Why it has ended, if it has. */
  failure?: Error;

  constructor(spawn: Spawn, wasm: WebAssembly.Module) {
    this.#thread = spawn(WORKER, (error) => this.stop(error));
    this.ask("start", wasm).catch((error) => this.stop(error));
  }

  /** How many calls await their answers. */
  get backlog(): number {
    return this.#waiting.size;
  }

  ask<Job extends keyof Jobs>(job: Job, ...given: Parameters<Jobs[Job]>): Promise<Awaited<ReturnType<Jobs[Job]>>> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      const { port1, port2: port } = new MessageChannel();
      this.#thread.postMessage({ job, given, port }, [port as never]);
      const settle = (error?: Error) => {
        this.#waiting.delete(settle);
        port1.close();
        if (error) reject(error);
      };
      this.#waiting.add(settle);
      port1.onmessage = ({ data: { value, error } }) => {
        settle(error && Object.assign(error.kind ? new StenopeError(error.message, error.kind) : new Error(), error));
        resolve(value);
      };
    });
  }

  /** Ends the thread at once. Whatever was asked of it fails with this error. */
  stop(reason: Error = new StenopeError("the worker was stopped", "Interrupted")): void {
    this.failure ??= reason;
    this.#thread.terminate();
    this.#waiting.forEach((settle) => settle(this.failure));
  }
}
