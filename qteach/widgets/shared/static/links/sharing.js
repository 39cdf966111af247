// An address of this page that somebody else can open. `hosting` is the record of shared/hosting.py.
import { basePath, hasCells } from "../host.js";

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|\[::1?\]|0\.0\.0\.0)$/;
const TOKEN = "Students are asked for the token, which the link leaves out.";

// The link, and what there is to say about who can open it. `alone` is true if nobody else can.
export function linkFor(query, { kind, address, token }) {
  const here = location.origin + location.pathname + query;
  const inServer = location.pathname.slice(basePath().length) + query;
  const asked = token ? ` ${TOKEN}` : "";
  const alone = (words) => ({ link: here, words, alone: true });
  if (kind === "binder") {
    if (!address) return alone("Only you can open this link: it names your own Binder session, and this Binder does not say how to launch another.");
    return { link: `${address}?urlpath=${encodeURIComponent(inServer)}`, words: "It launches a new Binder session for whoever opens it." };
  }
  if (kind === "hub") {
    const link = `${location.origin}${address}hub/user-redirect/${inServer}`;
    return { link, words: "It opens on each student’s own server, which needs this notebook in the same place." };
  }
  if (kind === "site") {
    if (LOOPBACK.test(location.hostname)) return alone("Only this computer can open this link. For one that students can open, publish the site and copy it there.");
    return { link: here, words: "Anyone who can reach this site can open it." };
  }
  if (!LOOPBACK.test(location.hostname)) {
    if (hasCells()) return alone("It opens your own Jupyter server, which students should not be let into. Serve the course for them.");
    return { link: here, words: `Anyone who can reach this server can open it.${asked}` };
  }
  if (kind === "serve" && address) {
    const words = `It names this computer. If students cannot reach it by name, open this page by its IP address and copy again.${asked}`;
    return { link: address + location.pathname + query, words };
  }
  const remedy = kind === "serve" ? "start the server with --ip 0.0.0.0" : "serve the course with --ip 0.0.0.0";
  return alone(`Only this computer can open this link. For one that students can open, ${remedy}.`);
}
