// Every page: the light or dark theme, an address that is safe to show on a projector, and a lab alone.
(() => {
  const address = new URL(location.href);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token"); // a cookie holds it from now on
    history.replaceState(null, "", address);
  }

  // A link may ask for its lab with no lesson round it: see frame.css.
  document.documentElement.classList.toggle("qteach-alone", new URLSearchParams(location.hash.slice(1)).has("alone"));

  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const themeSwitch = document.getElementById("theme-switch");
  let chosen = address.searchParams.get("theme");

  // The choice follows the student from lesson to lesson in this tab.
  function remember() {
    try {
      if (chosen === "dark" || chosen === "light") sessionStorage.setItem("qteach-theme", chosen);
      else chosen = sessionStorage.getItem("qteach-theme");
    } catch {
      // A page inside another site's frame may be denied storage, and manages without.
    }
  }

  const isDark = () => chosen === "dark" || (chosen !== "light" && prefersDark.matches);

  function applyTheme() {
    remember();
    const dark = isDark();
    document.getElementById("dark-theme").media = dark ? "screen" : "not all";
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    // JupyterLab marks its body in this way, and widgets watch for it.
    document.body.dataset.jpThemeLight = String(!dark);
    document.body.dataset.jpThemeName = dark ? "JupyterLab Dark" : "JupyterLab Light";
    themeSwitch.setAttribute("aria-pressed", String(dark));
  }

  themeSwitch.addEventListener("click", () => {
    chosen = isDark() ? "light" : "dark";
    const here = new URL(location.href);
    if (here.searchParams.has("theme")) {
      here.searchParams.set("theme", chosen);
      history.replaceState(null, "", here);
    }
    applyTheme();
  });
  prefersDark.addEventListener("change", applyTheme);
  applyTheme();
})();
