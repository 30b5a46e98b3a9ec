/** Has the page refreshed now, and not at its next turn. */
export const wakeUp = () => void dispatchEvent(new Event("castline:wake"));
