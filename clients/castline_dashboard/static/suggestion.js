// A name that is suggested for a person, and what bears it out.

import { isolated, named } from "./bidi.js";
import { correct } from "./corrections/cast.js";
import { button, h, redraw, setText } from "./dom.js";
import { face } from "./faces.js";
import { namingPerson } from "./name-form.js";
import { who } from "./person/actions.js";
import { counted, moment, percent } from "./text.js";

/** @import { Action } from "./corrections/cast.js" */
/** @import { Person, Suggestion } from "./models" */

/** @type {(name: string) => (person: Person) => Action} */
const rejecting = (name) => (person) => ({
  correction: { action: "reject_name", person: person.id, name },
  question: `Reject the name ${isolated(name)} for ${who(person)}?`,
  verb: "Reject",
  done: () => ["Rejected. ", named(name), " will not be suggested for them again."],
});

/**
 * @param {string} cast
 * @param {() => void} [onAnswer]
 */
export function suggestedName(cast, onAnswer) {
  const [name, role, sureness] = [named("", "strong"), named("", "span.role"), h("span.seen")];
  /** @type {Suggestion} */
  let shown;
  /** @param {typeof rejecting} plan */
  const answer = (plan) => correct(cast, [shown.person], plan(shown.name)).then(onAnswer);
  const actions = h("span.actions.write", button("Reject", () => answer(rejecting)), button("Accept", () => answer(namingPerson), ".primary"));
  /** @param {Suggestion} suggestion */
  const fill = (suggestion) => {
    const { person, source, confidence, mentions, captions } = (shown = suggestion);
    const why = source === "screen" ? "read from the picture" : `named in ${mentions} of ${counted(captions, "captioned shot")}`;
    const replacing = person.name ? ", in place of the name that was accepted automatically" : "";
    name.show(shown.name);
    role.show(shown.role ?? "");
    setText(sureness, `${percent(Math.min(confidence, 0.99))} sure: ${why}${replacing}`);
  };
  return Object.assign(h("p.suggestion", h("span.words", name, " ", role, " ", sureness), actions), { fill });
}

export function evidenceFor() {
  const element = h("div.evidence");
  /** @param {Suggestion} suggestion */
  const fill = (suggestion) => redraw(element, suggestion.evidence.map(({ start, frame }) => [start, frame]), () => frameOrFaces(suggestion));
  return Object.assign(element, { fill });
}

/**
 * The frame in which the name was printed. For a name from subtitles, or once the frame is gone, the faces.
 * @param {Suggestion} suggestion
 */
function frameOrFaces({ source, evidence, name }) {
  const faces = h("span.proofs", evidence.map(({ thumbnail, start }) => h("span.proof", face(thumbnail), moment(start))));
  const printed = source === "screen" ? evidence.findLast((each) => each.frame) : undefined;
  if (!printed) return faces;
  const image = h("img", { src: printed.frame, alt: `The frame that names ${name}`, loading: "lazy", onerror: () => figure.replaceWith(faces) });
  const enlarger = h("a", { href: printed.frame, target: "_blank", title: "Open the frame at its full size" }, image);
  const figure = h("figure.printed", enlarger, h("figcaption", `On screen at ${moment(printed.frame_time ?? printed.start)}`));
  return figure;
}
