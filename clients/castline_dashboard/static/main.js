// Keeps the page current. The gateway does the folding: an update only tells the page to take a new snapshot.

import { Follower, MAX_PAGE, getCasts, getPeople } from "./api.js";
import { isLive, showCast, showNoCast } from "./cast-page.js";
import { setText } from "./text.js";

const PAGE = 60;
const MAX_ON_AIR = 12;
const LEAST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 2000; // New casts, stalled streams and a server that is back send no update.
const STATUS = { live: "Live", idle: "No video", lost: "Offline" };

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

let wanted = new URLSearchParams(location.search).get("cast");
let shown = null;
let limit = PAGE;
let wake = () => {};
const follower = new Follower(() => wake());

async function refresh() {
  const { casts, simulated } = await getCasts();
  const named = (name) => casts.find((cast) => cast.name === name);
  const cast = wanted ? named(wanted) : (named(shown) ?? casts[0]);
  shown = cast?.name;
  $("simulated").hidden = !simulated;
  showSwitcher(casts.map((each) => each.name));
  if (!cast) {
    follower.stop();
    showNoCast(wanted);
    return "idle";
  }
  const [page, onAir] = await Promise.all([
    getPeople(cast.name, { limit }),
    getPeople(cast.name, { on_air: true, limit: MAX_ON_AIR }),
  ]);
  showCast(cast, page, onAir);
  follower.follow(page);
  return isLive(cast) ? "live" : "idle";
}

function lost(error) {
  console.warn(error);
  return "lost";
}

function showSwitcher(names) {
  const switcher = $("switcher");
  const choices = wanted && !names.includes(wanted) ? [wanted, ...names] : names;
  const offered = Array.from(switcher.options, (option) => option.value);
  if (JSON.stringify(offered) !== JSON.stringify(choices)) {
    switcher.replaceChildren(...choices.map((name) => new Option(name, name, false, name === (wanted || shown))));
  }
  switcher.hidden = choices.length < 2;
}

function showStatus(status) {
  document.body.dataset.status = status;
  setText($("status"), STATUS[status]);
  $("lost").hidden = status !== "lost";
}

$("switcher").addEventListener("change", ({ target }) => {
  [wanted, limit] = [target.value, PAGE];
  history.replaceState(null, "", `?${new URLSearchParams({ cast: wanted })}`);
  wake();
});
$("more").addEventListener("click", () => {
  limit = Math.min(2 * limit, MAX_PAGE);
  wake();
});
document.addEventListener("visibilitychange", () => wake());

for (;;) {
  const woken = new Promise((done) => (wake = done));
  // A browser allows six connections to a server, so a tab that nobody sees gives up its own.
  if (document.hidden) follower.stop();
  else showStatus(await refresh().catch(lost));
  await Promise.all([sleep(LEAST_PAUSE_MS), Promise.race([woken, sleep(LONGEST_PAUSE_MS)])]);
}
