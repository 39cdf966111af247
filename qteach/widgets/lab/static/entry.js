// The front end of a lab's widget.
import { showLab } from "./lab.js";

export default { render: ({ model, el }) => showLab(model, el) };
