// Screenshots go to the working folder.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const TYPES = { html: "text/html", css: "text/css", js: "text/javascript", mjs: "text/javascript" };
const server = createServer(async ({ url }, response) => {
  const name = new URL(url, "http://localhost").pathname.slice(1);
  const path = name.endsWith(".glb") ? `${process.env.EXAMPLES}/${name}` : `node_modules/stenope/dist/${name}`;
  const body = name === "blog.html" ? blog() : await readFile(path).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[name.split(".").pop()] ?? "", "access-control-allow-origin": "*" }).end(body);
});
const address = (name, host = "127.0.0.1") => `http://${host}:${server.address().port}/${name}`;
// Its script comes from another origin, as from a CDN.
const blog = () => `<script src="${address("view.js", "localhost")}"></script>
  <stenope-view id=solid src=knot.glb></stenope-view>
  <stenope-view id=wire src=knot.glb mode=wire hidden-lines=remove spin=0></stenope-view>
  <stenope-view id=lost src=lost.glb></stenope-view>`;
let browser;

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim(), args: ["--disable-gpu"] });
});
after(() => Promise.all([browser.close(), server.close()]));

async function visit(name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  page.on("pageerror", assert.ifError);
  await page.goto(address(name));
  return page;
}

const pixels = (canvas) => canvas.evaluate((canvas) => canvas.toDataURL());

/** The canvas's next picture after an action. */
async function changed(canvas, action = () => {}) {
  const old = await pixels(canvas);
  await action();
  await canvas.page().waitForFunction(([canvas, old]) => canvas.ariaBusy !== "true" && canvas.toDataURL() !== old, [await canvas.elementHandle(), old], { polling: 100 });
  return pixels(canvas);
}

test("the element spins, is dragged, and tells what went wrong", async () => {
  const page = await visit("blog.html");
  const [solid, wire] = ["#solid canvas[width]", "#wire canvas[width]"].map((selector) => page.locator(selector));
  await changed(solid);
  await changed(wire, () => wire.dragTo(wire, { targetPosition: { x: 300, y: 250 } }));
  assert.match(await page.locator("#lost p").textContent(), /lost.glb: 404/);
  await page.screenshot({ path: "view.png" });
  assert.equal(await page.evaluate(async () => {
    const { init, draw } = await import("/browser.mjs");
    await init();
    return draw("noise", { size: 7 }).picture().pixels.length;
  }), 196);
  await page.close();
});

test("the lab follows its sliders through every stage", async () => {
  const page = await visit("lab.html");
  const [canvas, seen] = [page.locator("canvas[width]"), new Set()];
  const kinds = () => page.locator("#kinds .yes").allTextContents();
  for (const stage of ["Wire", "Depth", "Normals", "Lighting", "Materials", "Paths"]) {
    seen.add(await changed(canvas, () => page.locator("#stages").getByText(stage).click()));
    await page.screenshot({ path: `lab-${stage}.png` });
  }
  assert.equal(seen.size, 6);
  await changed(canvas, () => page.getByText("4 Lighting").click());
  assert.equal((await kinds()).length, 4);
  await changed(canvas, () => page.check("[name=mirror-x]"));
  assert.deepEqual(await kinds(), ["invertible", "keeps angles", "keeps lengths"]);
  await changed(canvas, () => page.fill("[name=shear-xy]", "0.5"));
  assert.deepEqual(await kinds(), ["invertible"]);
  await changed(canvas, () => page.fill("[name=scale-z]", "0"));
  assert.match(await page.textContent("#inverse"), /None/);
  await changed(canvas, () => page.click("#reset"));
  await changed(canvas, () => page.setInputFiles("#file", `${process.env.EXAMPLES}/knot.glb`));
  await changed(canvas, () => page.getByText("Cube").click());
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  assert.equal((await readFile(await download.path())).toString("latin1", 1, 4), "PNG");
  await canvas.click();
  await page.frameLocator("#story").getByText("The view matrix").waitFor();
  await page.screenshot({ path: "lab-story.png" });
  await page.close();
});

test("the lab fits a phone, in Chinese", async () => {
  const page = await visit("lab.html", { viewport: { width: 390, height: 844 }, locale: "zh-CN", hasTouch: true, isMobile: true });
  await page.locator("canvas[aria-busy=false]").waitFor();
  assert.deepEqual([await page.textContent("h1"), await page.evaluate(() => document.documentElement.scrollWidth)], ["Stenope 实验室", 390]);
  await page.screenshot({ path: "lab-phone.png" });
});
