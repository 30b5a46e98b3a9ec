// Find someone by photo, enrol them, and see when those who are watched came on air.
// @ts-nocheck

import { attempt, correct } from "../analyst.js";
import { castApi } from "../api.js";
import { h, section } from "../dom.js";
import { chip } from "../faces.js";
import { LiveList } from "../list.js";
import { personLink } from "../routes.js";
import { moment, percent } from "../text.js";

export function watchlistPage(cast) {
  const api = castApi(cast);
  const [watchedChips, sightingChips] = [h("div.chips.wrap"), h("div.chips.wrap")];
  const watched = new LiveList(watchedChips, (person) => chip(cast, person));
  const sightings = new LiveList(sightingChips, (sighting) => sightingChip(cast, sighting), ({ seq }) => seq);
  const nobody = h("p.muted", "Nobody is watched. Enrol someone from photos, or press Watch on their page.");
  const seen = section("Came on air", sightingChips);
  const forms = h("div.panels", searchPanel(cast), enrolPanel(cast));
  return {
    element: h("div", h("div.heading", h("h1", "Find and watch")), forms, section("Watchlist", watchedChips, nobody), seen),
    async refresh() {
      const [page, latest] = await Promise.all([api.get("people", { watched: true }), api.get("sightings", { limit: 40 })]);
      watched.show(page.people);
      sightings.show(latest.sightings);
      [nobody.hidden, seen.hidden] = [page.total > 0, !latest.total];
    },
  };
}

function sightingChip(cast, { person }) {
  const element = h("span", chip(cast, person));
  element.fill = ({ person: now, thumbnail, start, stream, still }) => {
    const seen = { ...now, thumbnail, on_air: false, on_air_as_still: still };
    element.firstChild.fill(seen, `${still ? "As a still · " : ""}${moment(start)} · ${stream}`);
  };
  return element;
}

const photoInput = (options) => h("input", { type: "file", accept: "image/jpeg,image/png,image/webp", ...options });

function asFace(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: reject });
    reader.onload = () => resolve({ photo: reader.result.slice(reader.result.indexOf(",") + 1) });
    reader.readAsDataURL(file);
  });
}

function searchPanel(cast) {
  const [input, found] = [photoInput(), h("div.chips.wrap", { "aria-live": "polite" })];
  input.onchange = async () => {
    found.replaceChildren(input.files.length ? h("p.muted", "Searching…") : "");
    if (!input.files.length) return;
    const answer = await attempt(asFace(input.files[0]).then((photo) => castApi(cast).post("search", { ...photo, limit: 6 })));
    const chips = answer?.matches.map(({ person, similarity }) => chip(cast, person, `${percent(similarity)} alike`));
    found.replaceChildren(...(chips?.length === 0 ? [h("p.muted", "The cast has no faces yet.")] : (chips ?? [])));
  };
  return h("section.panel", h("h2", "Search by photo"), h("label.field", "Photo to search for", input), found);
}

function enrolPanel(cast) {
  const name = h("input", { required: true, maxLength: 200 });
  const [photos, submit] = [photoInput({ multiple: true, required: true }), h("button.primary", "Enrol")];
  const fields = [h("label.field", "Name", name), h("label.field", "Photos of them alone", photos)];
  const form = h("form.panel.write", h("h2", "Enrol someone"), fields, submit);
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    const faces = await attempt(Promise.all(Array.from(photos.files, asFace)));
    const entry = faces && (await correct(cast, { name: name.value, faces }, `Watching ${name.value}.`, "watchlist"));
    if (entry?.person) location.hash = personLink(cast, entry.person); // It shows whom the photos matched.
    submit.disabled = false;
  };
  return form;
}
