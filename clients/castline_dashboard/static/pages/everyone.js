// Everyone across channels, by time on screen.

import { identityList } from "../directory/identity-list.js";
import { h, setText } from "../dom.js";
import { siteLink } from "../routes.js";
import { counted } from "../text.js";

export function everyonePage() {
  const tally = h("p.muted");
  const trail = h("a.button.all-casts", { href: siteLink("corrections") }, "Corrections");
  const list = identityList({}, ["Nobody yet", "People appear here seconds after a channel lists them."], trail);
  return {
    element: h("div", h("div.heading", h("h1", "Everyone"), tally), list.element),
    async refresh() {
      const total = await list.refresh();
      setText(tally, total ? counted(total, "identity", "identities") : "");
    },
  };
}
