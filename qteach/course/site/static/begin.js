// Starts site.js, or says why it cannot. A module could not: a page that is opened as a file loads none.
(function () {
  var script = document.currentScript.src.replace(/begin\.js$/, "site.js");

  function fail(words, mayReload) {
    var notice = document.getElementById("kernel-notice");
    var reload = notice.querySelector("button");
    notice.firstElementChild.textContent = words;
    notice.hidden = false;
    reload.hidden = !mayReload;
    reload.onclick = function () {
      location.reload();
    };
    document.body.dataset.python = "failed";
  }

  // No question will ever come here, so the text need not wait for one.
  function showAllText() {
    var waiting = document.querySelectorAll(".qteach-pending");
    for (var i = 0; i < waiting.length; i++) waiting[i].remove();
  }

  if (document.documentElement.classList.contains("qteach-too-old")) return showAllText();
  if (location.protocol === "file:") {
    showAllText();
    fail("The questions and labs cannot start from a file. Publish the site, or run “python -m http.server” in its folder and open the address that it gives.");
    return;
  }
  import(script).then(
    function (site) {
      site.begin(fail);
    },
    function () {
      fail("The lesson’s scripts did not arrive. Check your connection, and reload the page.", true);
    },
  );
})();
