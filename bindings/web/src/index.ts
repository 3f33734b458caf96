// The types of both entries.
export * from "./browser.js";
