// What the widget libraries need of a browser. It runs first, and its syntax is old enough for any browser.
(function () {
  var MODEL_START = 2000; // milliseconds
  var LONGER_START = 600000;

  // Safari 16.4, Firefox 115 and Chrome 112 pass this. Voilà needs the look-behind, and our style sheets the colours
  // and containers. Pyodide needs Chrome 112, and animation-composition came with that.
  function isRecent() {
    try {
      new RegExp("(?<=a)b");
      if (!CSS.supports("animation-composition", "add")) return false;
      return CSS.supports("color", "color-mix(in srgb, red, blue)") && CSS.supports("container-type", "inline-size");
    } catch (error) {
      return false;
    }
  }

  if (!isRecent()) {
    document.documentElement.className += " qteach-too-old";
    return;
  }

  // anywidget needs this, which came with Safari 17.4 and Firefox 124.
  if (!AbortSignal.any) {
    AbortSignal.any = function (signals) {
      var joint = new AbortController();
      Array.from(signals).forEach(function (signal) {
        var follow = function () {
          joint.abort(signal.reason);
        };
        if (signal.aborted) follow();
        else signal.addEventListener("abort", follow, { signal: joint.signal });
      });
      return joint.signal;
    };
  }

  // anywidget gives a model two seconds to start, and one that is late never hears the kernel again.
  // It has no setting for this, and nothing else on the page asks for that very timeout.
  var timeout = AbortSignal.timeout;
  AbortSignal.timeout = function (milliseconds) {
    return timeout.call(AbortSignal, milliseconds === MODEL_START ? LONGER_START : milliseconds);
  };
})();
