// The sound of a new alert.

const NOTES_HZ = [880, 1175];
const NOTE_SECONDS = 0.25;
const VOLUME = 0.2;

/** @type {AudioContext | undefined} */
let audio;

export const isMuted = () => localStorage.muted === "true";

/** @param {boolean} muted */
export function setMuted(muted) {
  localStorage.muted = muted;
}

export function chime() {
  // A browser holds sound back until the page has been used, and would then play it long after the alert.
  if (isMuted() || navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  for (const [at, frequency] of NOTES_HZ.entries()) {
    const start = audio.currentTime + at * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(VOLUME, start).exponentialRampToValueAtTime(0.001, start + 2 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_SECONDS);
  }
}
