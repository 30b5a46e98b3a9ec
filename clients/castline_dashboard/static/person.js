// Writes a person into a card, or into a chip of the on-air strip.

import { counted, duration, moment, nameOf, setText } from "./text.js";

export function fillChip(item, person) {
  showFace(item.querySelector("img"), person.thumbnail);
  setText(item.querySelector(".name"), nameOf(person));
  const seen = person.on_air ? `Since ${moment(person.on_air_since)}` : `Last seen ${moment(person.last_seen)}`;
  setText(item.querySelector(".seen"), seen);
}

export function fillCard(item, person, [leader]) {
  fillChip(item, person);
  item.classList.toggle("on-air", person.on_air);
  item.querySelector(".tally").hidden = !person.on_air;
  item.querySelector(".bar > span").style.width = `${(100 * person.screen_time) / (leader.screen_time || 1)}%`;
  setText(item.querySelector(".time"), duration(person.screen_time));
  setText(item.querySelector(".appearances"), counted(person.appearances, "appearance"));
}

/** The browser keeps the old face until the new one has loaded. One that fails is asked for again next time. */
function showFace(image, url) {
  if (image.getAttribute("src") === url) return;
  const showPlaceholder = () => {
    image.hidden = true;
    image.removeAttribute("src");
  };
  if (!url) return showPlaceholder();
  image.onload = () => (image.hidden = false);
  image.onerror = showPlaceholder;
  image.src = url;
}
