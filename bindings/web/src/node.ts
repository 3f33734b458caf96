// The entry for Node.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { provideThreads } from "./async.js";
import { disk } from "./disk.js";
import { provide } from "./engine.js";
import { provideDisk } from "./files.js";

export * from "./api.js";

provide(() => new WebAssembly.Module(readFileSync(join(import.meta.dirname, "stenope.wasm"))));
provideDisk(disk);
provideThreads((code, fail) => {
  // The program's own flags, such as --input-type, would change how the code is read.
  const worker = new Worker(code, { eval: true, execArgv: [] }).on("error", fail);
  // Only a call that awaits its answer keeps the process alive.
  worker.unref();
  return worker;
}, availableParallelism());

/** Node needs no initialization. This function is here so that the same code runs in a browser. */
export async function init(): Promise<void> {}
