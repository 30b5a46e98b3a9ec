// Keeps the page current. The gateway does the folding: an update only tells the page to look again.
// @ts-nocheck

import { carryAlongLinks } from "./address.js";
import { keepAlertsIn } from "./alerts/bar.js";
import { Follower, castApi, request } from "./api.js";
import { revealCutText } from "./cut-text.js";
import { forgetCasts, orNull, recentCasts } from "./directory/api.js";
import { h, notice, redraw, setText } from "./dom.js";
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
import { beginSession, endSession, hasSession } from "./session.js";
import { setPlaceInTitle } from "./title.js";

const LEAST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 1000; // New casts, stalled streams and a server that is back send no update.
const SLOW_PAUSE_MS = 5000;
const PAUSE_PER_WORK = 3; // A page that is costly to refresh leaves the gateway and the browser mostly idle.
const STATUS = { live: "Live", idle: "No video", lost: "Offline", away: "Archive away" };
const SITE_TABS = {
  everyone: ["Everyone", everyonePage],
  reports: ["Reports", reportsPage],
  gallery: ["Gallery", galleryPage],
  search: ["Search", searchPage],
  alerts: ["Alerts", alertsPage],
};
const SITE_PAGES = { ...SITE_TABS, corrections: ["Corrections", directoryTrailPage] };
const CAST_TABS = {
  people: ["People", peoplePage],
  review: ["Review", reviewPage],
  corrections: ["Corrections", trailPage],
};

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

let [shown, kept] = [{}, {}]; // The list of people keeps its filters while one of them is open.
const sitePages = new Map(); // These keep their filters, results and imports until the session ends.
let [hear, wake] = [() => {}, () => {}];
const follower = new Follower(() => hear());

/** A new page is filled before it is shown, so that it never flashes empty. */
async function show(key, build, cast) {
  const page = [shown, kept].find((each) => each.key === key) ?? { key, ...build() };
  const result = await page.refresh?.(cast);
  if (page !== shown) {
    const main = document.querySelector("main");
    main.replaceChildren(page.element);
    if (shown.key && !page.element.querySelector("[autofocus]")) main.focus({ preventScroll: true });
    scrollTo(0, 0);
    [shown, kept] = [page, page.kept ? page : kept];
  }
  return result;
}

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
  $("simulated").hidden = !simulated;
  if (!location.hash && casts.length) history.replaceState(null, "", casts.length === 1 ? link(casts[0].name) : "#/");
}

async function refresh() {
  if (!hasSession()) forgetPages();
  if (!hasSession() || !location.hash) await Promise.all([beginSession(), start()]);
  if (currentRoute()?.tab === "watchlist") history.replaceState(null, "", siteLink("gallery")); // The released address.
  const route = currentRoute() ?? {};
  const isSitePage = Object.hasOwn(SITE_PAGES, route.page);
  showTabs(isSitePage ? route : { ...route, page: null });
  const hasOwnTitle = isSitePage && route.identity;
  if (!hasOwnTitle) setPlaceInTitle(isSitePage ? SITE_PAGES[route.page][0] : (route.cast ?? ""));
  if (!route.cast) {
    follower.stop();
    return isSitePage ? showSitePage(route) : show("channels", channelsPage);
  }
  const cast = await castApi(route.cast).get().catch(orNull);
  if (!cast) return showProblem(`No cast named “${route.cast}”`, "It will appear here when its first shot arrives.");
  follower.follow(cast);
  // Ids mean other people after a reset.
  const key = JSON.stringify([route.cast, route.tab, route.person, cast.epoch]);
  const [, build] = route.person ? [null, personPage] : (CAST_TABS[route.tab] ?? CAST_TABS.people);
  await show(key, () => build(cast.name, route.person), cast).catch(showGone);
  return isLive(cast);
}

async function showSitePage({ page, identity }) {
  if (identity) await show(`identity ${identity}`, () => identityPage(identity)).catch(showGone);
  else {
    if (!sitePages.has(page)) sitePages.set(page, SITE_PAGES[page][1]());
    await show(page, () => sitePages.get(page));
  }
  return (await recentCasts()).some(isLive);
}

const isLive = (cast) => cast.streams.some((stream) => stream.live);

function showGone(error) {
  orNull(error);
  setPlaceInTitle("Nobody by that id");
  return showProblem("Nobody by that id", "They were erased, or their record has aged out.");
}

/** The next token may be for other casts. */
function forgetPages() {
  sitePages.clear();
  forgetCasts();
  kept = {};
}

function showTabs({ page, cast, tab }) {
  const site = Object.entries(SITE_TABS).map(([name, [label]]) => [label, siteLink(name), name === (page === "corrections" ? "everyone" : page)]);
  const ofCast = cast ? Object.entries(CAST_TABS).map(([name, [label]]) => [label, link(cast, name), name === tab]) : [];
  const anchors = (tabs) => tabs.map(([label, href, on]) => h("a", { href, "aria-current": on ? "page" : "false" }, label));
  const all = [["Channels", "#/", !cast && !page], ...site];
  redraw($("tabs"), all, () => anchors(all));
  redraw($("cast-tabs"), ofCast, () => [h("span.name", cast), ...anchors(ofCast)]);
  $("cast-tabs").hidden = !cast;
}

async function failed(error) {
  if (error.code === "unauthorized") {
    endSession();
    await show("sign in", signInPage);
  } else if (error.code === "forbidden" || error.code === "invalid") await showProblem("This cannot be shown", error.message);
  else if (error.code === "unavailable") {
    const plain = "The archive's database is away, so nothing here is current. This page will catch up by itself.";
    redraw($("lost"), error.message, () => [plain, " ", h("small", error.message)]);
    return "away";
  } else {
    console.warn(error);
    const text = `${error.code ? error.message : "Connection lost."} This page will catch up by itself.`;
    redraw($("lost"), text, () => text);
    return "lost";
  }
  return "idle";
}

function showStatus(status) {
  document.body.dataset.status = status;
  setText($("status"), STATUS[status]);
  $("lost").hidden = status !== "lost" && status !== "away";
}

for (const event of ["hashchange", "castline:wake", "visibilitychange"]) addEventListener(event, () => wake());

carryAlongLinks();
revealCutText();
keepAlertsIn($("alerts"));

for (;;) {
  const [heard, woken] = [new Promise((done) => (hear = done)), new Promise((done) => (wake = done))];
  const began = performance.now();
  // A browser allows six connections to a server, so a tab that nobody sees gives up its own.
  if (document.hidden) follower.stop();
  else showStatus(await refresh().then((live) => (live ? "live" : "idle"), failed));
  const pause = Math.max(shown.slow ? SLOW_PAUSE_MS : LEAST_PAUSE_MS, PAUSE_PER_WORK * (performance.now() - began));
  const due = Promise.all([sleep(Math.min(pause, SLOW_PAUSE_MS)), Promise.race([heard, sleep(LONGEST_PAUSE_MS)])]);
  await Promise.race([woken, due]);
}
