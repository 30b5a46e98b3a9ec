// Addresses: #/ for the channels, then #/CAST, #/CAST/TAB and #/CAST/people/PERSON. The pages about all casts have no
// slash after the #, so that no cast's name can clash with them: #PAGE and #everyone/IDENTITY. Any may end in ?QUERY.

/** @typedef {{ page?: string, identity?: string, cast?: string, tab?: string, person?: string }} Route */

/** @param {string[]} parts */
export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

/** @type {(cast: string, id: string) => string} */
export const personLink = (cast, id) => link(cast, "people", id);

/** @param {string} page */
export const siteLink = (page) => `#${page}`;

/** @param {string} id */
export const identityLink = (id) => `#everyone/${encodeURIComponent(id)}`;

/** @param {string} address */
export const placeOf = (address) => address.split("?")[0];

/**
 * An address that cannot be read is that of the channels.
 * @param {string} address
 * @returns {Route}
 */
export function routeOf(address) {
  try {
    const [page, ...rest] = placeOf(address).slice(1).split("/").map(decodeURIComponent);
    if (page) return { page, identity: page === "everyone" ? rest[0] : undefined };
    const [cast, tab = "people", person] = rest;
    return { cast, tab, person };
  } catch {
    return {};
  }
}

export const currentRoute = () => routeOf(location.hash);
