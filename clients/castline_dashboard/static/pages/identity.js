// One human across channels: who they are, where and when they were on, and the ways to correct that.

import { carried } from "../address.js";
import { isolated, named } from "../bidi.js";
import { correctDirectory } from "../corrections/directory.js";
import { getIdentity } from "../directory/api.js";
import { castsOf, isOnInPerson, labelOf, pictureOf, presenceOf, whenSeen } from "../directory/views.js";
import { button, h, redraw, setText } from "../dom.js";
import { eraseIdentity } from "../erase.js";
import { face } from "../faces.js";
import { airtimePart } from "../identity/airtime.js";
import { attributeList, editAttributes } from "../identity/attributes.js";
import { linkSomeone } from "../identity/link-dialog.js";
import { doubtsPart, membersPart } from "../identity/links.js";
import { photosPart } from "../identity/photos.js";
import { nameForm, namingIdentity } from "../name-form.js";
import { identityLink, siteLink } from "../routes.js";
import { counted, duration } from "../text.js";
import { setPlaceInTitle } from "../title.js";

/** @import { Action } from "../corrections/directory.js" */
/** @import { Identity } from "../models" */

/** @param {string} id */
export function identityPage(id) {
  const [portrait, title, state, facts] = [face(), named("", "h1"), h("span.tally"), h("p.muted")];
  const [attributes, actions] = [h("dl.attributes"), h("div.actions.write.all-casts")];
  const name = nameForm((/** @type {Identity} */ seen, given) => correctDirectory([seen], namingIdentity(given)));
  name.classList.add("all-casts");
  const [airtime, members, doubts, photos] = [airtimePart(id), membersPart(), doubtsPart(id), photosPart()];
  const about = h("div.about", h("div.title", title, state), facts, attributes, name, actions);
  const parts = [airtime.timeline, doubts.element, members.element, photos.element, airtime.appearances];
  return {
    element: h("div", h("section.profile", portrait, about), parts),
    async refresh() {
      const identity = await getIdentity(id);
      if (identity.id !== id) return location.replace(carried(identityLink(identity.id)));
      await Promise.all([airtime.refresh(identity), doubts.refresh(identity)]);
      portrait.show(pictureOf(identity));
      title.show(labelOf(identity));
      setPlaceInTitle(labelOf(identity));
      title.classList.toggle("watched", identity.watched);
      setText(state, presenceOf(identity) || (identity.watched ? "Watched" : ""));
      state.classList.toggle("off", !isOnInPerson(identity));
      setText(facts, [...totalsOf(identity), whenSeen(identity)].join(" · "));
      redraw(attributes, identity.attributes, () => attributeList(identity));
      name.fill(identity);
      redraw(actions, [identity.version, identity.name, identity.watched, identity.attributes], () => actionsFor(identity));
      members.fill(identity);
      photos.fill(identity);
    },
  };
}

/** @param {Identity} identity */
function totalsOf(identity) {
  if (!identity.appearances) return [];
  const channels = counted(castsOf(identity).length, "channel");
  return [`${duration(identity.screen_time)} on screen`, `${counted(identity.appearances, "appearance")} on ${channels}`];
}

/** @param {Identity} identity */
function actionsFor(identity) {
  const watched = !identity.watched;
  const [verb, done] = watched ? ["Watch", "Watched on every channel."] : ["Stop watching", "No longer watched."];
  /** @param {Identity} now */
  const watching = (now) => ({ correction: { action: "watch", identity: now.id, watched }, question: `${verb} ${isolated(labelOf(now))}?`, verb, done });
  const erase = async () => {
    if (await eraseIdentity(identity)) location.replace(siteLink("everyone"));
  };
  return [
    button(verb, () => correctDirectory([identity], watching)),
    button("Attributes…", () => editAttributes(identity)),
    button("Link someone…", () => linkSomeone(identity)),
    button("Erase…", erase, ".danger"),
  ];
}
