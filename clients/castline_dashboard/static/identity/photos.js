// An identity's photos in the gallery.

import { attempt } from "../analyst.js";
import { isolated } from "../bidi.js";
import { askAgain } from "../corrections/carry-out.js";
import { correctDirectory } from "../corrections/directory.js";
import { confirmed } from "../dialogs.js";
import { getIdentity } from "../directory/api.js";
import { labelOf } from "../directory/views.js";
import { button, h, redraw, section, setText } from "../dom.js";
import { face } from "../faces.js";
import { addPhotos } from "../gallery/enrol.js";
import { announce, faultList } from "../gallery/outcome.js";
import { photoInput } from "../photos.js";

/** @import { GalleryPhoto, Identity } from "../models" */

export function photosPart() {
  const [grid, none, faults] = [h("ul.appearance-grid.photos"), h("p.muted"), h("div", { "aria-live": "polite" })];
  const input = photoInput({ multiple: true });
  const adding = h("label.field.write.all-casts", "Add photos of them alone", input);
  const element = section("Gallery photos", h("div.stack", grid, none, adding, faults));
  /** @type {Identity | null} */
  let whenChoosingBegan = null;

  /** @param {Identity} identity */
  async function add(identity) {
    const files = Array.from(input.files ?? []);
    if (!files.length) return;
    faults.replaceChildren(h("p.muted", "Adding…"));
    const outcome = await attempt(asMeant(identity).then((meant) => meant && addPhotos(meant, files)));
    faults.replaceChildren(faultList(outcome?.faults ?? []));
    if (outcome) announce(outcome, "Photos added.");
    input.value = "";
  }

  /** @param {Identity} identity */
  const fill = (identity) => {
    redraw(grid, [identity.version, identity.photos], () => identity.photos.map((photo, at) => tile(identity, photo, at + 1)));
    setText(none, identity.name ? "They have no photo in the gallery." : "Someone with a name is in the gallery, and can have photos.");
    none.hidden = !(grid.hidden = !identity.photos.length);
    adding.hidden = !identity.name;
    input.onclick = () => void (whenChoosingBegan = identity);
    input.onchange = () => add(whenChoosingBegan ?? identity).finally(() => (whenChoosingBegan = null));
  };
  return { element, fill };
}

/**
 * The gallery takes no `expect`, so the page itself asks again if they have changed. Resolves to null for no.
 * @param {Identity} seen
 */
async function asMeant(seen) {
  const now = await getIdentity(seen.id);
  if (now.id === seen.id && now.name === seen.name) return now;
  const action = { question: `Add the photos to ${isolated(labelOf(now))}?`, verb: "Add photos" };
  return (await askAgain(`They have been ${now.id === seen.id ? "renamed" : "linked to someone else"}.`, [seen], [now], action)) ? now : null;
}

/**
 * @param {Identity} identity
 * @param {GalleryPhoto} photo
 * @param {number} number
 */
function tile(identity, photo, number) {
  if (photo.from_video) return h("li.appearance", face(photo.url), h("span.seen", "From video"));
  const remove = async () => {
    if (await confirmed("Remove this photo?", "It is deleted for good. This cannot be undone.", "Remove")) {
      await correctDirectory([identity], (now) => ({
        correction: { action: "remove_photo", identity: now.id, photo: photo.id },
        question: `Remove this photo of ${isolated(labelOf(now))} for good?`,
        verb: "Remove",
        done: "Photo removed.",
      }));
    }
  };
  const remover = Object.assign(button("Remove…", remove, ".write.all-casts"), { ariaLabel: `Remove photo ${number}` });
  return h("li.appearance", face(photo.url), h("span.seen", photo.url ? "Enrolled" : "Embedding only"), remover);
}
