// A Plotly chart that is updated in place. A live one also relays a dragged slider's value to Python,
// one at a time: the next goes when the last is answered, so that values never queue up behind the hand.

const TRACES_ONLY = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };

function loadPlotly() {
  window.epiPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js", onload: resolve });
    script.onerror = (error) => (delete window.epiPlotly, reject(error));
    document.head.append(script);
  });
  return window.epiPlotly;
}

function mount(parent) {
  const plot = parent.appendChild(Object.assign(document.createElement("div"), { className: "epi-chart" }));
  const state = { plot, drawing: Promise.resolve(), sent: 0, sentAt: -Infinity, waiting: null };
  state.relay = () => {
    if (!state.waiting || performance.now() - state.sentAt < 3000) return;
    state.report({ ...state.waiting, turn: ++state.sent });
    Object.assign(state, { waiting: null, sentAt: performance.now() });
  };
  state.listen = ({ detail }) => {
    if (!state.data.live) return;
    state.waiting = detail;
    if (!detail) state.sentAt = -Infinity; // the drag has ended
    state.relay();
  };
  state.resizes = new ResizeObserver(() => plot.data && plot.offsetWidth && Plotly.Plots.resize(plot));
  return state;
}

async function draw(state) {
  await loadPlotly();
  if (state.drawn === state.data) return;
  const { figure } = (state.drawn = state.data);
  const { color, fontFamily } = getComputedStyle(state.plot);
  Object.assign(figure.layout.font, { color, family: fontFamily });
  figure.layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#999", activecolor: color };
  // Where only the points have moved, redrawing just the traces is much quicker.
  const styles = figure.data.map(({ x, y, text, name, ...style }) => [style, style.showlegend && name]);
  const outline = JSON.stringify([figure.layout, state.data.height, styles]);
  if (outline === state.outline) await Plotly.animate(state.plot, { data: figure.data }, TRACES_ONLY);
  else await Plotly.react(state.plot, figure);
  state.outline = outline;
  window.dispatchEvent(new Event("epi:painted"));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const state = (parentElement.epi ??= mount(parentElement));
  Object.assign(state, { data, report: (event) => setTriggerValue("report", event) });
  state.plot.style.height = data.height;
  window.addEventListener("epi:preview", state.listen);
  state.resizes.observe(state.plot);
  if (data.turn === state.sent) {
    state.sentAt = -Infinity;
    state.relay();
  }
  // Streamlit sends a report a moment later. If it goes first, Python works on the next value during this drawing.
  const queue = () => (state.drawing = state.drawing.catch(() => {}).then(() => draw(state)));
  if (state.sentAt > 0) setTimeout(queue, 12);
  else queue();
  return () => {
    window.removeEventListener("epi:preview", state.listen);
    state.resizes.disconnect();
    setTimeout(() => state.plot.isConnected || window.Plotly?.purge(state.plot));
  };
}
