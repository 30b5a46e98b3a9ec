// A report's chart: bars by rank, or columns over time. Every part of it is a button that opens its appearances.

import { isolated, named } from "../bidi.js";
import { h, redraw, setText } from "../dom.js";
import { MOST_COLUMNS, inOrderOfTime, stacked } from "./stacks.js";
import { headingOf, spelled } from "./wording.js";

/**
 * @import { AirtimeReport } from "../models"
 * @import { Column, Figure, Series, Stack } from "./stacks.js"
 */

const HINT = "Click a figure to see the appearances behind it. The arrow keys move between figures.";
const ROUND_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];
const ROUND_HOURS = [1, 2, 3, 6, 12];
const GRID_LINES = 5;
const [TICK_REM, LEAST_COLUMN_REM] = [4, 0.15];

/** @param {(figure: Figure) => void} open */
export function chart(open) {
  const [title, legend, plot, readout] = [h("h2"), h("ul.series", { "aria-label": "Legend" }), h("div.plot", { role: "group" }), h("p.readout.muted", HINT)];
  /** @type {AirtimeReport | null} */
  let shown = null;

  /** @type {(figure: Figure, kind: string, ...content: unknown[]) => HTMLButtonElement} */
  function figureButton(figure, kind, ...content) {
    const words = `${isolated(figure.title)}: ${spelled(figure.seconds)}`;
    const tell = () => setText(readout, words);
    return h(`button.${kind}`, { type: "button", tabIndex: -1, "aria-label": words, onclick: () => open(figure), onpointerenter: tell, onfocus: tell }, ...content);
  }

  /** @type {(stack: Stack, most: number) => HTMLElement} */
  function partsOf(stack, most) {
    const parts = stack.parts.map((part) => sized(figureButton(part, `part.${part.colour}`), part.seconds / stack.seconds));
    return sized(h("div.parts", parts), stack.seconds / most);
  }

  /** @param {Stack[]} stacks */
  function bars(stacks) {
    /** @param {Stack} stack */
    const bar = (stack) => {
      const track = h("div.track", partsOf(stack, stacks[0].seconds), figureButton(stack, "figure", spelled(stack.seconds)));
      return h("li", { "data-stack": "" }, named(stack.title, "span.label"), track);
    };
    return h("ol.bars", stacks.map(bar));
  }

  /** @param {Column[]} all */
  function columns(all) {
    const lines = gridUpTo(Math.max(...all.map(({ stack }) => stack?.seconds ?? 0)));
    const top = lines[lines.length - 1];
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    const wanted = Math.ceil(TICK_REM / Math.max((plot.clientWidth / rem - TICK_REM) / all.length, LEAST_COLUMN_REM));
    const midnight = all.findIndex((column) => column.isMidnight);
    const every = midnight < 0 ? wanted : (ROUND_HOURS.find((hours) => hours >= wanted) ?? 24 * Math.ceil(wanted / 24));
    let sinceMidnight = -Math.max(midnight, 0) - 1;
    const drawn = all.map(({ stack, tick, isMidnight, isUnwatched }) => {
      sinceMidnight = isMidnight ? 24 * Math.round((sinceMidnight + 1) / 24) : sinceMidnight + 1; // A clock change must not shift the ticks.
      const hasTick = sinceMidnight % every === 0 && (every < 24 || midnight < 0 || isMidnight);
      return h(isUnwatched ? "li.unwatched" : "li", stack ? { "data-stack": "" } : {}, stack && partsOf(stack, top), hasTick && h("span.tick", tick));
    });
    const scale = h("div.levels", { "aria-hidden": "true" }, lines.toReversed().map((seconds) => h("span", h("span", levelLabel(seconds)))));
    return h("div.over-time", scale, h("ol.columns", drawn));
  }

  function draw() {
    if (!shown) return;
    const report = shown;
    const { axis, others, series, stacks, leftOut } = stacked(report);
    plot.ariaLabel = `Airtime by ${[axis, ...others].map((grouping) => isolated(headingOf(grouping).toLowerCase())).join(" and ")}`;
    setText(title, plot.ariaLabel);
    const scrolled = plot.querySelector(".columns")?.scrollLeft;
    redraw(plot, [report.rows, report.start, report.end, plot.clientWidth], () => {
      if (axis !== "hour" && axis !== "day") return [bars(stacks), leftOut > 0 && h("p.muted.left-out", `The table has ${leftOut.toLocaleString("en")} more.`)];
      const all = inOrderOfTime(stacks, axis, report);
      return all ? columns(all) : h("p.muted", `The chart has room for ${MOST_COLUMNS} ${axis}s. Choose a shorter range${axis === "hour" ? ", or group by day" : ""}. The table has every row.`);
    });
    const firstStack = /** @type {HTMLElement | null} */ (plot.querySelector("[data-stack]"));
    plot.querySelector(".columns")?.scrollTo(scrolled || (firstStack?.offsetLeft ?? 0), 0);
    const keys = [...(others.length ? series : []), ...(plot.querySelector(".unwatched") ? [{ label: "Not watched", colour: "unwatched" }] : [])];
    redraw(legend, keys, () => keys.map(key));
    if (!plot.querySelector('[tabindex="0"]')) plot.querySelector("button")?.setAttribute("tabindex", "0");
  }

  moveByArrows(plot);
  plot.onpointerleave = () => setText(readout, HINT);
  let width = 0;
  new ResizeObserver(() => width !== (width = plot.clientWidth) && width > 0 && requestAnimationFrame(draw)).observe(plot);
  return {
    element: h("section.panel.chart", h("header", title, legend), plot, readout),
    /** @param {AirtimeReport} report One with rows. */
    show(report) {
      shown = report;
      setText(readout, HINT);
      draw();
    },
  };
}

/** @param {Series} series */
const key = ({ label, colour }) => h("li", h(`span.swatch.${colour}`), named(label));

/** @type {<E extends HTMLElement>(element: E, share: number) => E} */
function sized(element, share) {
  element.style.setProperty("--share", String(share || 0));
  return element;
}

/**
 * Round numbers of seconds, from 0 to the first that is at least `most`.
 * @param {number} most
 */
function gridUpTo(most) {
  const hours = 10 ** Math.floor(Math.log10(Math.max(most / GRID_LINES / 3600, 1)));
  const step = [...ROUND_SECONDS, ...[1, 2, 5, 10].map((times) => 3600 * hours * times)].find((each) => each * GRID_LINES >= most) ?? most;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, at) => at * step);
}

/** @param {number} seconds */
function levelLabel(seconds) {
  if (seconds % 60) return `${seconds} s`;
  return seconds % 3600 ? `${seconds / 60} min` : seconds ? `${seconds / 3600} h` : "0";
}

/**
 * The chart is one stop for the Tab key, however many figures it has.
 * @param {HTMLElement} plot
 */
function moveByArrows(plot) {
  plot.addEventListener("focusin", ({ target }) => {
    plot.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    if (target instanceof HTMLButtonElement) target.tabIndex = 0;
  });
  plot.onkeydown = (event) => {
    const stacks = Array.from(plot.querySelectorAll("[data-stack]"), (stack) => Array.from(stack.querySelectorAll("button")));
    const focused = /** @type {HTMLButtonElement} */ (event.target);
    const stack = stacks.findIndex((parts) => parts.includes(focused));
    /** @type {Record<string, number[]>} Steps from stack to stack, and from part to part. */
    const steps = plot.querySelector(".columns")
      ? { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }
      : { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    if (stack < 0 || !steps[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [across, along] = steps[event.key];
    const parts = stacks[stack + across] ?? stacks[stack];
    parts[Math.min(stacks[stack].indexOf(focused) + along, parts.length - 1)]?.focus();
  };
}
