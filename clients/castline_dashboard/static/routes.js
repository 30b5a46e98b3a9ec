// Addresses: #/ for the channels, then #/CAST, #/CAST/TAB and #/CAST/people/PERSON. The pages about all casts have no
// slash after the #, so that no cast's name can clash with them: #PAGE, #PAGE?QUERY and #everyone/IDENTITY.
// @ts-nocheck

export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

export const personLink = (cast, id) => link(cast, "people", id);

export const siteLink = (page) => `#${page}`;

export const identityLink = (id) => `#everyone/${encodeURIComponent(id)}`;

/** With no address at all, the page chooses where to start. */
export function currentRoute() {
  if (!location.hash) return null;
  try {
    const [page, ...rest] = location.hash.slice(1).replace(/^(\w+)\?.*/, "$1").split("/").map(decodeURIComponent);
    if (page) return { page, identity: rest[0] };
    const [cast, tab = "people", person] = rest;
    return { cast, tab, person };
  } catch {
    return { cast: "" };
  }
}
