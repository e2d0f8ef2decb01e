// Numbers and lists, as a sentence has them.

import { shortened } from "firth/core/dom";

/** Write 12345 as 12,345. @param {number} number */
export function formatNumber(number) {
  return number.toLocaleString("en");
}

/** Round a number, with a true minus sign and never as -0. @param {number} number */
export function decimal(number, places = 2) {
  const digits = Math.abs(number).toFixed(places);
  return number < 0 && Number(digits) > 0 ? `−${digits}` : digits;
}

/** Write "1,200 uses" or "1 use". @param {number} number @param {string} things */
export function counted(number, things) {
  return `${formatNumber(number)} ${number === 1 ? things.slice(0, -1) : things}`;
}

/** Write "a, b and c". @param {string[]} items */
export function listed(items) {
  if (items.length < 2) return items.join();
  return `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

/** Put a word in quotation marks. @param {string} word */
export function quoted(word) {
  // Without isolation, right-to-left words would change places with what stands between them.
  const isRightToLeft = /[\u0590-\u08ff\ufb1d-\ufefc]/.test(word);
  return isRightToLeft ? `“\u2068${shortened(word)}\u2069”` : `“${shortened(word)}”`;
}

/** Quote the first few words, and count the rest. @param {string[]} words */
export function quotedList(words, most = 4) {
  if (words.length <= most + 1) return listed(words.map(quoted));
  return listed([...words.slice(0, most).map(quoted), `${words.length - most} more`]);
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
