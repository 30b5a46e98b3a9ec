// Addresses: #/ for the channels, then #/CAST, #/CAST/TAB and #/CAST/people/PERSON.
// @ts-nocheck

export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

export const personLink = (cast, id) => link(cast, "people", id);

/** With no address at all, the page chooses where to start. */
export function currentRoute() {
  if (!location.hash) return null;
  try {
    const [cast, tab = "people", person] = location.hash.slice(2).split("/").map(decodeURIComponent);
    return { cast, tab, person };
  } catch {
    return { cast: "" };
  }
}
