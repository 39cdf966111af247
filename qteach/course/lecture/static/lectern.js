// What a lectern's page has beyond a student's: "Ask the room" on each prediction, and "Room" at the top.
import { button, html, setText } from "../../../widgets/shared/static/dom.js";
import { Link } from "./link.js";
import { Screen } from "./screen.js";

const { base, lecture } = JSON.parse(document.getElementById("lectern-settings").textContent);
const link = new Link(base);
const screen = new Screen(link);
// widgets/questions/static/card.js looks for this, and shows only the answers that were given under this `lecture`.
const lectern = (window[Symbol.for("qteach-lectern")] = { lecture, adopt });

// The stored answer stays, but no longer passes for this lecture's. So the lab is covered again.
function putAnswerAway(card) {
  if (card.entry) card.store.set(card.prompt.id, { ...card.entry, lecture: "" });
}

function standing(poll) {
  if (!poll || poll.revealed) return "";
  return `Round ${poll.answered.length} is ${poll.open ? "open" : "closed"}: ${poll.answered.at(-1)} answered.`;
}

function adopt(card) {
  async function ask() {
    try {
      const { maths, ...prompt } = card.prompt; // The server typesets it for itself.
      await link.act({ do: "ask", prompt, lesson: document.title });
    } catch (error) {
      setText(problem, error.message);
      return;
    }
    setText(problem, "");
    putAnswerAway(card);
    screen.open(card);
  }

  const asking = button("Ask the room", ask, { class: "qt-primary" });
  const back = button("Show the room’s answers", () => screen.open(card));
  const note = html("span", { class: "qt-aside" });
  const problem = html("span", { class: "qt-error", role: "alert" });
  card.text.after(html("div", { class: "qt-row qt-room-offer" }, asking, back, note, problem));

  function draw() {
    const poll = link.state?.polls[card.prompt.id];
    back.hidden = !poll?.revealed;
    asking.classList.toggle("qt-primary", back.hidden);
    setText(note, standing(poll));
    if (poll) screen.resume(card);
    if (link.state && link.state.lecture !== lectern.lecture) {
      lectern.lecture = link.state.lecture; // The teacher has ended a rehearsal.
      card.store.announce();
    }
  }
  card.onClose(link.watch(draw));
  draw();
}

function addRoomButton() {
  const room = button("Room", () => screen.open(null), { class: "qt-room-button" });
  document.getElementById("theme-switch").before(room);
  link.watch(() => setText(room, link.trouble ? "Room · no connection" : `Room · ${screen.phones}`));
}

addRoomButton();
