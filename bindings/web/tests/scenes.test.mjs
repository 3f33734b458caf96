import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { AsyncModel, Camera, Environment, Model, Picture, render, renderAsync, Scene, StenopeError } from "stenope";

const KNOT = `${process.env.EXAMPLES}/knot.glb`;
const SQUARE = { vertices: [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], faces: [[0, 1, 2, 3]] };
const RED = new Picture(1, 1, new Uint8ClampedArray([255, 0, 0, 255]));
const SKY = Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), Buffer.alloc(32, 128)]);
const at = (x, y, z) => [[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z], [0, 0, 0, 1]];
const middle = (model) => [...model.render({ size: 3, view: "front", shading: "unlit" }).pixels.slice(16, 20)];

test("a posed square is where a calibrated camera projects it", () => {
  const [scene, camera] = [new Scene(), Camera.fromOpenCV([150, 0, 50.25, 0, 190, 61.5, 0, 0, 1], [128, 104])];
  const node = scene.add(Model.fromMesh(SQUARE), { name: "square", pose: at(0, 0, 10) });
  const before = scene.labels({ camera });
  assert.deepEqual(before.objects.map(({ name, bounds }) => [name, bounds]), [["square", [36, 43, 65, 80]]]);
  assert.deepEqual([before.objectId[61 * 128 + 50], before.visibleFractions()], [1, [1]]);
  node.pose = at(1, 0, 10);
  assert.equal(Math.round(before.flowTo(scene.labels({ camera }))[2 * (61 * 128 + 50)]), 15);
  assert.deepEqual(scene.render({ camera }).camera.size, [128, 104]);
  node.setBody();
  scene.step(1);
  assert.ok(Math.abs(node.pose[1][3] + 9.81 / 2) < 0.05);
  assert.throws(() => new Scene().remove(node), /another scene/);
  assert.throws(() => Model.fromMesh({ ...SQUARE, faces: [0, 1, -2] }), /whole numbers/);
});

test("side files come from beside a model, or as bytes, and never from outside its root", () => {
  const textured = Model.fromMesh({ ...SQUARE, uvs: new Float32Array(8), texture: RED });
  const [own, ...others] = textured.convert("square.obj").files;
  const files = Object.fromEntries(others.map(({ name, bytes }) => [name, bytes]));
  assert.deepEqual(middle(Model.load(own.bytes, { files })), [255, 0, 0, 255]);
  assert.match(Model.load(own.bytes).warnings[0], /among the files/);

  const root = mkdtempSync(join(tmpdir(), "stenope-"));
  mkdirSync(join(root, "inner"));
  for (const { name, bytes } of [own, ...others]) writeFileSync(join(root, name), bytes);
  assert.deepEqual(middle(Model.open(join(root, own.name))), [255, 0, 0, 255]);
  assert.deepEqual(middle(Model.load(own.bytes, { root })), [255, 0, 0, 255]);
  writeFileSync(join(root, "inner", own.name), own.bytes);
  symlinkSync(join(root, "square.mtl"), join(root, "inner/square.mtl"));
  assert.match(Model.open(join(root, "inner", own.name)).warnings[0], /outside/);
  assert.throws(() => Model.open(join(root, "absent.stl")), { code: "not_found" });
});

test("a panorama and a background may be bytes", () => {
  const knot = Model.open(KNOT);
  const [plain, lit, again] = [undefined, SKY, Environment.load(SKY)].map((env) => knot.render({ size: 16, env }).pixels);
  assert.deepEqual(lit, again);
  assert.notDeepEqual(lit, plain);
  for (const backgroundImage of [RED, RED.encode()]) {
    assert.deepEqual([...knot.render({ size: 16, backgroundImage }).pixels.slice(0, 4)], [255, 0, 0, 255]);
  }
});

test("a quick call does not wait for a slow one", { skip: availableParallelism() < 2 }, async () => {
  const finished = [];
  const calls = { slow: { size: 160, mode: "trace", samples: 16 }, quick: { size: 8 } };
  await Promise.all(Object.entries(calls).map(([name, options]) => renderAsync(readFileSync(KNOT), options).then(() => finished.push(name))));
  assert.deepEqual(finished, ["quick", "slow"]);
});

test("async calls give the same bytes while this thread goes on", async () => {
  const options = { camera: Camera.lookAt([0, 2, 12], [0, 0, 0], [0, 1, 0], 40, [64, 48]), env: Environment.load(SKY) };
  let ticks = 0;
  const timer = setInterval(() => ticks++, 1);
  const model = await AsyncModel.open(KNOT);
  const pictures = await Promise.all([model.render(options), renderAsync(readFileSync(KNOT), options)]).finally(() => clearInterval(timer));
  assert.ok(ticks > 5);
  for (const picture of pictures) assert.deepEqual(picture.encode(), render(readFileSync(KNOT), options).encode());
  await assert.rejects(renderAsync("nonsense"), (error) => error instanceof StenopeError && error.code === "unknown_format");
  const script = 'import { renderAsync } from "stenope"; console.log((await renderAsync("v 0 0 0", { size: 5 })).width)';
  assert.equal(String(execFileSync(process.execPath, ["--input-type=module", "-e", script], { timeout: 60_000 })), "5\n");
});
