// An identity's photos in the gallery.

import { attempt } from "../analyst.js";
import { confirmed } from "../dialogs.js";
import { correctDirectory } from "../directory/corrections.js";
import { button, h, redraw, section, setText } from "../dom.js";
import { face } from "../faces.js";
import { enrolAsking } from "../gallery/enrol.js";
import { announce, faultList } from "../gallery/outcome.js";
import { photoInput } from "../photos.js";

/** @import { GalleryPhoto, Identity } from "../models" */

export function photosPart() {
  const [grid, none, faults] = [h("ul.appearance-grid.photos"), h("p.muted"), h("div", { "aria-live": "polite" })];
  const input = photoInput({ multiple: true });
  const adding = h("label.field.write.all-casts", "Add photos of them alone", input);
  const element = section("Gallery photos", h("div.stack", grid, none, adding, faults));

  /** @param {Identity} identity */
  async function add({ id, name }) {
    const files = Array.from(input.files ?? []);
    if (!name || !files.length) return;
    faults.replaceChildren(h("p.muted", "Adding…"));
    const outcome = await attempt(enrolAsking({ name, identity: id }, files));
    faults.replaceChildren(faultList(outcome?.faults ?? []));
    if (outcome) announce(outcome, "Photos added.");
    input.value = "";
  }

  /** @param {Identity} identity */
  const fill = (identity) => {
    redraw(grid, identity.photos, () => identity.photos.map((photo, at) => tile(identity.id, photo, at + 1)));
    setText(none, identity.name ? "They have no photo in the gallery." : "Someone with a name is in the gallery, and can have photos.");
    none.hidden = !(grid.hidden = !identity.photos.length);
    adding.hidden = !identity.name;
    input.onchange = () => add(identity);
  };
  return { element, fill };
}

/**
 * @param {string} identity
 * @param {GalleryPhoto} photo
 * @param {number} number
 */
function tile(identity, photo, number) {
  if (photo.from_video) return h("li.appearance", face(photo.url), h("span.seen", "From video"));
  const remove = async () => {
    if (await confirmed("Remove this photo?", "It is deleted for good. This cannot be undone.", "Remove")) {
      await correctDirectory({ action: "remove_photo", identity, photo: photo.id }, "Photo removed.");
    }
  };
  const remover = Object.assign(button("Remove…", remove, ".write.all-casts"), { ariaLabel: `Remove photo ${number}` });
  return h("li.appearance", face(photo.url), h("span.seen", photo.url ? "Enrolled" : "Embedding only"), remover);
}
