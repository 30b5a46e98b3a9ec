// A person's appearances, each with a box to tick if it is wrong.

import { MAX_PAGE, castApi } from "../api.js";
import { appearanceTile } from "../appearance-tile.js";
import { named } from "../bidi.js";
import { button, h, section, setText } from "../dom.js";
import { LiveList } from "../list.js";
import { personReel } from "../player/reel.js";
import { SURE, moment, percent } from "../text.js";
import { wakeUp } from "../wake.js";
import { Ticks } from "./ticks.js";

/** @import { CastAppearance, CastAppearances, Person } from "../models" */
/** @import { Reel } from "../player/reel.js" */
/** @import { Range } from "../range/picker.js" */
/** @typedef {CastAppearance & { owner: Person, manyStreams: boolean }} Tile */

const PAGE = 48;

/**
 * @param {string} cast
 * @param {string} id
 */
export function appearancesPart(cast, id) {
  let [filters, limit] = [{}, PAGE];
  const [grid, doubtful, none] = [h("ul.appearance-grid"), h("input", { type: "checkbox" }), h("p.muted")];
  const ticks = new Ticks(cast, () => {
    list.letGo();
    wakeUp();
  });
  const list = new LiveList(grid, (/** @type {Tile} */ first) => tickableTile(first, () => personReel(cast, id, filters), ticks));
  const more = button("Show more", () => {
    limit = Math.min(2 * limit, MAX_PAGE);
    wakeUp();
  });
  doubtful.onchange = () => {
    limit = PAGE;
    wakeUp();
  };
  const meaning = h("span.muted", `Those in amber: Castline is under ${percent(SURE)} sure that they show this person.`);
  const filter = h("div.toolbar.doubt", h("label.check", doubtful, "Only doubtful"), meaning);
  const element = section("Appearances", filter, ticks.element, grid, none, h("p.more", more));

  /**
   * @param {Person} owner
   * @param {Range & { stream: string | null }} range
   * @param {boolean} manyStreams
   */
  async function refresh(owner, range, manyStreams) {
    const onlyDoubtful = doubtful.checked && !owner.former;
    const isFiltered = onlyDoubtful || Object.values(range).some((each) => each !== null);
    filters = { ...range, confidence_below: onlyDoubtful ? SURE : null };
    /** @type {CastAppearances} */
    const { total, appearances } = await castApi(cast).get(`people/${encodeURIComponent(id)}/appearances`, { ...filters, limit });
    const reachesBackTo = total > appearances.length ? appearances[appearances.length - 1].end : -Infinity;
    const shown = [...appearances, ...ticks.missingFrom(appearances, ({ end }) => !isFiltered && end > reachesBackTo)];
    list.show(shown.map((appearance) => ({ ...appearance, cast, person: id, owner, manyStreams })));
    [filter.hidden, ticks.element.hidden, none.hidden] = [owner.former, owner.former || !shown.length, total > 0];
    more.hidden = total === appearances.length || limit === MAX_PAGE;
    setText(none, onlyDoubtful ? "None of their appearances is doubtful." : "They were not on in this range.");
    element.hidden = !total && !isFiltered;
  }

  return { element, doubtful, refresh };
}

/**
 * @param {Tile} first
 * @param {() => Reel} reel
 * @param {Ticks} ticks
 */
function tickableTile(first, reel, ticks) {
  const [box, where] = [h("input", { type: "checkbox", value: first.id }), named("", "span.seen")];
  const choice = h("label.choice.write", { title: "Choose it, to correct it" }, box);
  const tile = appearanceTile(first, reel, where, choice);
  const fillTile = tile.fill;
  /** @param {Tile} appearance */
  const fill = (appearance) => {
    fillTile(appearance);
    choice.hidden = box.disabled = appearance.owner.former;
    box.checked = ticks.has(appearance.id);
    box.onchange = () => ticks.set(appearance, box.checked, appearance.owner);
    box.ariaLabel = `Choose the appearance at ${moment(appearance.start)}`;
    where.show(appearance.manyStreams ? appearance.stream : "");
  };
  return Object.assign(tile, { fill });
}
