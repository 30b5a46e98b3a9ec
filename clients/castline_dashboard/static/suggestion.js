// A name that is suggested for a person, and what bears it out.

import { correct } from "./analyst.js";
import { button, h } from "./dom.js";
import { face } from "./faces.js";
import { counted, moment, percent } from "./text.js";

/** @import { Suggestion } from "./models" */

/**
 * @param {string} cast
 * @param {Suggestion} suggestion
 */
export function suggestedName(cast, { person, name, role, source, confidence, mentions, captions }) {
  const accept = () => correct(cast, { action: "name", person: person.id, name }, `Named ${name}.`);
  const why = source === "screen" ? "read from the picture" : `named in ${mentions} of ${counted(captions, "captioned shot")}`;
  const words = [h("strong", { dir: "auto" }, name), " ", role && h("span.role", { dir: "auto" }, role), " "];
  const replacing = person.name ? ", in place of the name that was accepted automatically" : "";
  const sureness = h("span.seen", `${percent(Math.min(confidence, 0.99))} sure: ${why}${replacing}`);
  return h("p.suggestion", h("span.words", words, sureness), button("Accept", accept, ".primary.write"));
}

/**
 * The frame in which the name was printed. For a name from subtitles, or once the frame is gone, the faces.
 * @param {Suggestion} suggestion
 */
export function evidenceFor({ source, evidence, name }) {
  const faces = h("span.proofs", evidence.map(({ thumbnail, start }) => h("span.proof", face(thumbnail), moment(start))));
  const printed = source === "screen" ? evidence.findLast((each) => each.frame) : undefined;
  if (!printed) return faces;
  const image = h("img", { src: printed.frame, alt: `The frame that names ${name}`, loading: "lazy", onerror: () => figure.replaceWith(faces) });
  const enlarger = h("a", { href: printed.frame, target: "_blank", title: "Open the frame at its full size" }, image);
  const figure = h("figure.printed", enlarger, h("figcaption", `On screen at ${moment(printed.frame_time ?? printed.start)}`));
  return figure;
}
