// Hands out the changes to bqplot's widgets that came with a frame: see ../parcel.py.

function withBytes(value) {
  if (typeof value?.base64 !== "string") return value;
  const text = atob(value.base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return { ...value, value: new DataView(bytes.buffer) };
}

// Each change takes the road that a message from the kernel would, so it keeps its turn and is not sent back.
export function unpack(parcel, widgets) {
  for (const [id, changes] of Object.entries(parcel)) {
    const state = Object.fromEntries(Object.entries(changes).map(([name, value]) => [name, withBytes(value)]));
    widgets?.get_model(id).then((model) => {
      model.state_change = model.state_change
        .then(() => model.constructor._deserialize_state(state, widgets))
        .then((values) => model.set_state(values))
        .catch(reportError);
    }, () => {}); // Where bqplot has not come up, figure.js draws without it.
  }
}
