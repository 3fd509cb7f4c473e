// Times on the member's own clock, which need not be the phone's.

const LOCALE = /^en(-[A-Z]{2})?$/.test(navigator.language) ? navigator.language : "en-GB";
const CLOCK = { timeStyle: "short" };

let timeZone = "UTC";

export function setZone(name) {
  timeZone = name;
}

const format = (at, options) => new Date(at).toLocaleString(LOCALE, { timeZone, ...options });

export const clock = (at) => format(at, CLOCK);
export const moment = (at) => `${format(at, { day: "numeric", month: "short" })}, ${clock(at)}`;
export const span = (part) => `${clock(part.starts_at)} – ${clock(part.ends_at)}`;

/** Empty if the phone's clock agrees with the member's. */
export function zoneNote(at) {
  if (clock(at) === format(at, { ...CLOCK, timeZone: undefined })) return "";
  return `Times are for ${timeZone.split("/").at(-1).replaceAll("_", " ")}, where it is ${clock(at)}.`;
}

/** A date such as "2027-03-01" is in no time zone. */
export function day(date, options = { weekday: "long", day: "numeric", month: "long" }) {
  return format(date, { ...options, timeZone: "UTC" });
}

export function addDays(date, days) {
  return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
}
