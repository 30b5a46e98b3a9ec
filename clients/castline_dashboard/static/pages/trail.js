// Who corrected what, and when.
// @ts-nocheck

import { canUndo, undoButton, wakeUp } from "../analyst.js";
import { MAX_PAGE, castApi } from "../api.js";
import { button, h, notice, redraw } from "../dom.js";
import { LiveList } from "../list.js";
import { personLink } from "../routes.js";
import { isFromBeforeReset, moment } from "../text.js";

const WORDING = {
  name: (who, _, { name }) => (name ? ["named ", who, ` “${name}”`] : ["changed or removed the name of ", who]),
  merge: (who, others) => ["merged ", who, " into ", others],
  distinct: (who, others) => ["told ", who, " apart from ", others],
  split: (who, others) => ["split ", others, " off from ", who],
  not_this_person: (who, others) => ["moved appearances from ", who, " to ", others],
  not_a_face: (who, others) => [others.length ? "marked appearances of " : "marked ", who, " as not a face"],
  hide: (who, _, { on }) => (on ? ["hid ", who] : ["showed ", who, " again"]),
  watch: (who, _, { on }) => [on ? "began watching " : "stopped watching ", who],
  enrol: (who, _, { name }) => ["enrolled ", who, name && ` as “${name}”`],
  erase: () => ["erased a person"],
  undo: (who, _, { undid }) => [undid ? `undid the “${undid.replaceAll("_", " ")}” of ` : "undid a correction of ", who],
};

export function trailPage(cast) {
  const [rows, empty] = [h("ol.rows.trail"), notice()];
  const list = new LiveList(rows, () => row(cast), ({ seq, id, person }) => `${seq} ${person} ${id}`); // A reset restarts seq.
  let limit = 100;
  const more = button("Show more", () => {
    limit = Math.min(2 * limit, MAX_PAGE);
    wakeUp();
  });
  return {
    element: h("div", h("div.heading", h("h1", "Corrections")), rows, h("p.more", more), empty),
    async refresh() {
      const page = await castApi(cast).get("corrections", { limit });
      const actions = new Map(page.corrections.map(({ id, action }) => [id, action]));
      const carriedOut = page.corrections.filter((entry) => !entry.refused);
      list.show(carriedOut.map((entry) => ({ ...entry, undid: actions.get(entry.undoes) })));
      more.hidden = page.next_offset === null || limit === MAX_PAGE;
      empty.show(!page.total && "No corrections yet", "Open a person to name, merge or split them.");
    },
  };
}

function row(cast) {
  const element = h("li");
  element.fill = (entry) =>
    redraw(element, entry, () => {
      const named = (id) => (entry.labels[id] ? h("a", { href: personLink(cast, id) }, entry.labels[id]) : "someone now gone");
      const others = entry.others.flatMap((id, at) => [at > 0 && ", ", named(id)]);
      const words = WORDING[entry.action]?.(named(entry.person), others, entry) ?? [entry.action];
      return [
        h("time.muted", moment(entry.at)),
        h("span.deed", h("strong", entry.by), " ", words.flat()),
        entry.automatic && h("span.automatic", { title: "Castline was sure of this name, and accepted it by itself." }, "Automatic"),
        entry.undone && h("span.muted", "Undone"),
        isFromBeforeReset(entry.person) && h("span.muted", "Before a reset"),
        canUndo(entry) && entry.labels[entry.person] && undoButton(cast, entry),
      ];
    });
  return element;
}
