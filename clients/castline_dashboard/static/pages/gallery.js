// Everyone who has a name, whether or not they have aired or are watched, and the ways to add to them.

import { identityList } from "../directory/identity-list.js";
import { h, setText } from "../dom.js";
import { enrolPanel } from "../gallery/enrol-panel.js";
import { importPanel } from "../gallery/import-panel.js";
import { castsOfToken } from "../session.js";
import { counted } from "../text.js";

export function galleryPage() {
  const tally = h("p.muted");
  const download = h("a.button.all-casts", { href: "/v1/gallery.zip", download: "gallery.zip" }, "Export");
  const list = identityList({ gallery: true, order: "name" }, ["The gallery is empty", "Whoever is enrolled or named is kept here."], download);
  const panels = h("div.panels.write", enrolPanel(castsOfToken()), importPanel());
  return {
    element: h("div.gallery", h("div.heading", h("h1", "Gallery"), tally), panels, list.element),
    async refresh() {
      const total = await list.refresh();
      setText(tally, total ? counted(total, "name") : "");
    },
  };
}
