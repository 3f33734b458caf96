// The bot's side of the worker. It answers in order, and is replaced if it fails.
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Answer, Job } from "./worker.js";

const MOST_WAITING = 32;

export class Roller {
  #worker?: Worker;
  readonly #waiting: { resolve(answer: Answer): void; reject(error: unknown): void }[] = [];

  get isBusy(): boolean {
    return this.#waiting.length >= MOST_WAITING;
  }

  roll(job: Job): Promise<Answer> {
    const worker = (this.#worker ??= this.#start());
    worker.postMessage(job);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #start(): Worker {
    let cause: unknown = new Error("the worker was stopped");
    return new Worker(join(__dirname, "worker.js"))
      .on("message", (answer: Answer) => this.#waiting.shift()?.resolve(answer))
      .on("error", (error) => (cause = error))
      .on("exit", () => {
        this.#worker = undefined;
        this.#waiting.splice(0).forEach(({ reject }) => reject(cause));
      });
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }
}
