// A choice has the same letter on the screen and on the phones, so that the room can talk about it.
import { html } from "../../../widgets/shared/static/dom.js";
import { rich } from "../../../widgets/shared/static/maths.js";

// So many need two columns on the screen.
export const areMany = (choices) => choices.length > 6;

export const letter = (place) => String.fromCharCode(65 + place);

// Children for an element: the letter, and the wording.
export function lettered({ choices, maths }, place) {
  return [html("b", { class: "qt-letter" }, letter(place)), html("span", {}, rich(choices[place], maths))];
}
