// The line on a cast's person that leads to their identity.

import { identityOf } from "../directory/api.js";
import { castsOf } from "../directory/views.js";
import { h, redraw } from "../dom.js";
import { identityLink } from "../routes.js";
import { counted } from "../text.js";

/** @import { Person } from "../models" */

/** @param {string} cast */
export function identityNote(cast) {
  const element = h("p.identity-note.muted", { hidden: true });
  /**
   * Resolves to whether their identity is watched.
   * @param {Person} person
   */
  async function refresh(person) {
    const identity = await identityOf(person);
    element.hidden = !identity;
    if (!identity) return false;
    const others = castsOf(identity).filter((name) => name !== cast).length;
    const facts = [
      person.shared_name && "The name is shared from their identity.",
      others > 0 && `Also on ${counted(others, "other channel")}.`,
      identity.watched ? "Watched on every channel." : person.watched && "Their identity is not watched, so they raise no alerts.",
    ].filter(Boolean);
    redraw(element, [identity.id, facts], () => [facts.join(" "), " ", h("a", { href: identityLink(identity.id) }, "Open their identity")]);
    return identity.watched;
  }
  return { element, refresh };
}
