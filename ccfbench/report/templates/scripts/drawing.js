// What the charts share. They use the figures' colours, which the dark theme inverts.
const { ink: INK, grey: GREY, faint: FAINT, colours: COLOURS } = {{ palette | tojson }};
const DASHES = ["", "7 3", "8 3 2 3", "2 2", "11 3", "6 2 2 2 2 2", "2 5"];
const FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif";
const FONT_SIZE = 13;
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, bold = false) {
  ruler.font = `${bold ? 600 : 400} ${FONT_SIZE}px ${FONT}`;
  return ruler.measureText(text).width;
}

function canvas(width, height, ...children) {
  const size = { width, height, viewBox: `0 0 ${width} ${height}`, class: "drawn" };
  return svg("svg", { ...size, "font-family": FONT, "font-size": FONT_SIZE, fill: INK }, children);
}

// Text that is longer than its `room` is set smaller, never cut.
function label(x, y, text, { anchor = "start", room = Infinity, bold = false, size } = {}) {
  const scale = Math.min(1, room / textWidth(text, bold));
  return svg("text", {
    x, y, dy: "0.35em", "text-anchor": anchor, "font-weight": bold ? 600 : null,
    "font-size": scale < 1 ? FONT_SIZE * scale : size,
  }, text);
}

function segment(x1, y1, x2, y2, stroke, width = 1) {
  return svg("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
}

function polyline(points, stroke, width = 1, dashes = null) {
  const path = points.map((point) => point.map((value) => value.toFixed(1)).join(",")).join(" ");
  return svg("polyline", { points: path, fill: "none", stroke, "stroke-width": width, "stroke-dasharray": dashes });
}

function dot(cx, cy, r, stroke, fill = stroke) {
  return svg("circle", { cx, cy, r, stroke, fill, "stroke-width": 1.5 });
}

// A map from values between `low` and `high` to pixels, with round values for its ticks.
function linearScale(low, high, from, to, spacing = 70) {
  const rough = (high - low) / Math.max(2, Math.abs(to - from) / spacing);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough * 0.8);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const scale = (value) => from + ((value - low) / (high - low)) * (to - from);
  scale.ticks = [];
  for (let n = Math.ceil(low / step - 1e-9); n * step <= high + step * 1e-9; n++) {
    scale.ticks.push([n * step, decimals(n * step, digits)]);
  }
  return scale;
}

function logScale(low, high, from, to) {
  const scale = (value) => from + (Math.log(value / low) / Math.log(high / low)) * (to - from);
  scale.ticks = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
    for (const multiple of high / low < 50 ? [1, 2, 5] : [1]) {
      const value = Number(`${multiple}e${power}`);
      if (value >= low && value <= high) scale.ticks.push([value, String(value)]);
    }
  }
  return scale;
}

// The range of some values, with a margin.
function extent(values) {
  const known = values.filter(Number.isFinite);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  const margin = (high - low) * 0.06 || Math.abs(high) * 0.05 || 0.05;
  return [low - margin, high + margin];
}

// Grid lines and numbers along the bottom of a panel.
function xAxis(x, { left, right, top, bottom }) {
  return [
    x.ticks.map(([value, text]) => [
      segment(x(value), top, x(value), bottom, FAINT, 0.7),
      label(x(value), bottom + 13, text, { anchor: "middle", size: 12 }),
    ]),
    segment(left, bottom, right, bottom, GREY),
  ];
}

// Both axes of a panel, with their titles.
function axes(x, y, box, xTitle, yTitle) {
  const { left, right, top, bottom } = box;
  const upright = label(0, 0, yTitle, { anchor: "middle", room: bottom - top });
  upright.setAttribute("transform", `translate(8 ${(top + bottom) / 2}) rotate(-90)`);
  return [
    y.ticks.map(([value, text]) => [
      segment(left, y(value), right, y(value), FAINT, 0.7),
      label(left - 7, y(value), text, { anchor: "end", size: 12 }),
    ]),
    xAxis(x, box),
    label((left + right) / 2, bottom + 34, xTitle, { anchor: "middle", room: right - left }),
    upright,
  ];
}
