// Keeps the page current. The gateway does the folding: an update only tells the page to look again.

import { carryAlongLinks, queryOf } from "./address.js";
import { keepAlertsIn } from "./alerts/bar.js";
import { Follower, castApi, inWords, request } from "./api.js";
import { isolated } from "./bidi.js";
import { revealCutText } from "./cut-text.js";
import { orNull, recentCasts } from "./directory/api.js";
import { byId, notice } from "./dom.js";
import { alertsPage } from "./pages/alerts.js";
import { channelsPage } from "./pages/channels.js";
import { directoryTrailPage } from "./pages/directory-trail.js";
import { everyonePage } from "./pages/everyone.js";
import { galleryPage } from "./pages/gallery.js";
import { identityPage } from "./pages/identity.js";
import { peoplePage } from "./pages/people.js";
import { personPage } from "./pages/person.js";
import { reportsPage } from "./pages/reports.js";
import { reviewPage } from "./pages/review.js";
import { searchPage } from "./pages/search.js";
import { signInPage } from "./pages/sign-in.js";
import { trailPage } from "./pages/trail.js";
import { currentRoute, link, siteLink } from "./routes.js";
import { endSession, ensureSession } from "./session.js";
import { currentStep, isSlowPageShown, show } from "./stage.js";
import { showStatusOf, standingAfter, standingOf } from "./status.js";
import { showTabs } from "./tabs.js";
import { setPlaceInTitle } from "./title.js";

/**
 * @import { ApiError } from "./api.js"
 * @import { Cast } from "./models"
 * @import { Route } from "./routes.js"
 * @import { Page } from "./stage.js"
 * @import { Standing } from "./status.js"
 * @import { Tab } from "./tabs.js"
 */

const LEAST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 1000; // New casts, stalled streams and a server that is back send no update.
const SLOW_PAUSE_MS = 5000;
const PAUSE_PER_WORK = 3; // A page that is costly to refresh leaves the gateway and the browser mostly idle.
/** @type {Record<string, [label: string, build: () => Page]>} */
const SITE_TABS = {
  everyone: ["Everyone", everyonePage],
  reports: ["Reports", reportsPage],
  gallery: ["Gallery", galleryPage],
  search: ["Search", searchPage],
  alerts: ["Alerts", alertsPage],
};
/** @type {typeof SITE_TABS} */
const SITE_PAGES = { ...SITE_TABS, corrections: ["Corrections", directoryTrailPage] };
/** @type {Record<string, [label: string, build: (cast: string) => Page]>} */
const CAST_TABS = {
  people: ["People", peoplePage],
  review: ["Review", reviewPage],
  corrections: ["Corrections", trailPage],
};

const sleep = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));

const sitePages = new Map(); // These keep their results and imports while other pages are open.
let hasStarted = false;
let [hear, wake] = [() => {}, () => {}];
const follower = new Follower(() => hear());

/** @type {(title: string, text: string) => Promise<void>} */
function showProblem(title, text) {
  return show(`${title} ${text}`, () => {
    const element = notice();
    element.show(title, text);
    return { element };
  });
}

/** A lone cast opens at once. Until there is one, or with several, the channels do. */
async function start() {
  const { casts, simulated } = await request("GET", "/v1/casts");
  byId("simulated").hidden = !simulated;
  hasStarted = true;
  if (!location.hash && casts.length) history.replaceState(null, "", casts.length === 1 ? link(casts[0].name) : "#/");
}

/** Resolves to the page's standing, for its status. */
async function refresh() {
  await ensureSession();
  if (!hasStarted || !location.hash) await start();
  if (currentRoute().tab === "watchlist") history.replaceState(null, "", siteLink("gallery")); // The released address.
  const route = currentRoute();
  if (route.cast) return showCastPage(route.cast, route);
  follower.stop();
  if (route.page && Object.hasOwn(SITE_PAGES, route.page)) return showSitePage(route.page, route);
  drawTabs({});
  setPlaceInTitle("");
  return standingOf(await show("channels", channelsPage));
}

/**
 * @param {string} name
 * @param {Route} route
 */
async function showCastPage(name, { tab = "people", person }) {
  if (!Object.hasOwn(CAST_TABS, tab)) return void location.replace(link(name));
  const step = currentStep();
  drawTabs({ cast: name, tab });
  setPlaceInTitle(name);
  /** @type {Cast | null} */
  const cast = await castApi(name).get().catch((error) => (error.code === "invalid" ? null : orNull(error)));
  if (step !== currentStep()) return;
  if (cast?.name !== name) {
    await showProblem(`No cast named “${isolated(name)}”`, "It will appear here when its first shot arrives.");
    return standingOf([]);
  }
  follower.follow(cast);
  const key = JSON.stringify([name, tab, person, cast.epoch]); // Ids mean other people after a reset.
  await show(key, () => (person ? personPage(name, person) : CAST_TABS[tab][1](name)), cast).catch(showGone);
  const chosen = cast.streams.filter((stream) => stream.name === queryOf().get("stream"));
  return standingOf(chosen.length ? chosen : cast.streams);
}

/**
 * @param {string} page
 * @param {Route} route
 */
async function showSitePage(page, { identity }) {
  drawTabs({ page: page === "corrections" ? "everyone" : page });
  if (identity) await show(`identity ${identity}`, () => identityPage(identity)).catch(showGone);
  else {
    const [title, build] = SITE_PAGES[page];
    setPlaceInTitle(title);
    if (!sitePages.has(page)) sitePages.set(page, build());
    await show(page, () => sitePages.get(page));
  }
  return standingOf((await recentCasts()).flatMap((cast) => cast.streams));
}

/** @param {ApiError} error */
function showGone(error) {
  orNull(error);
  setPlaceInTitle("Nobody by that id");
  return showProblem("Nobody by that id", "They were erased, or their record has aged out.");
}

/** @param {Route} route */
function drawTabs({ page, cast, tab }) {
  /** @type {Tab[]} */
  const ofSite = Object.entries(SITE_TABS).map(([name, [label]]) => [label, siteLink(name), name === page]);
  /** @type {Tab[]} */
  const ofCast = cast ? Object.entries(CAST_TABS).map(([name, [label]]) => [label, link(cast, name), name === tab]) : [];
  showTabs([["Channels", "#/", !cast && !page], ...ofSite], ofCast, cast);
}

/** @type {(error: ApiError) => Promise<Standing>} */
async function failed(error) {
  if (error.code === "unauthorized") {
    endSession();
    await show("sign in", signInPage);
    return { status: "out" };
  }
  if (error.code === "forbidden") {
    await showProblem("This cannot be shown", inWords(error));
    return standingOf([]);
  }
  console.warn(error);
  return standingAfter(error);
}

for (const event of ["hashchange", "castline:wake", "visibilitychange", "online", "offline"]) addEventListener(event, () => wake());

byId("skip").onclick = () => document.querySelector("main")?.focus();
carryAlongLinks();
revealCutText();
keepAlertsIn(byId("alert-bar"));

for (;;) {
  const [heard, woken] = [new Promise((done) => (hear = () => done(null))), new Promise((done) => (wake = () => done(null)))];
  const began = performance.now();
  // A browser allows six connections to a server, so a tab that nobody sees gives up its own.
  if (document.hidden) follower.stop();
  else await showStatusOf(refresh().catch(failed));
  const pause = Math.max(isSlowPageShown() ? SLOW_PAUSE_MS : LEAST_PAUSE_MS, PAUSE_PER_WORK * (performance.now() - began));
  const due = Promise.all([sleep(Math.min(pause, SLOW_PAUSE_MS)), Promise.race([heard, sleep(LONGEST_PAUSE_MS)])]);
  await Promise.race([woken, due]);
}
