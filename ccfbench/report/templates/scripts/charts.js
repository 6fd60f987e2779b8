// Twins of the Matplotlib figures. Each takes the arguments of the Python function of its
// name, and the width that the window leaves it.
const LINE = 22;

function intervalPanel(estimates, box, rowMiddle, { zero, best, edge, axis_label: title }) {
  const reference = zero ? 0 : best;
  const band = Number.isFinite(edge) ? [edge, best] : [];
  const ends = estimates.flatMap((estimate) => estimate.slice(1, 4));
  const x = linearScale(...extent([...ends, reference, ...band]), box.left, box.right);
  const [from, to] = band.map(x).sort((a, b) => a - b);
  const shade = { x: from, y: box.top, width: to - from, height: box.bottom - box.top };
  const points = estimates.map(([row, value, low, high, filled, worse]) => {
    const [y, colour] = [rowMiddle(row), worse ? GREY : COLOURS[0]];
    const ranged = Number.isFinite(low) && Number.isFinite(high) && low < high;
    const range = ranged ? ` (${decimals(low, 3)} to ${decimals(high, 3)})` : "";
    return svg("g", {},
      svg("title", {}, decimals(value, 3) + range),
      ranged && segment(x(low), y, x(high), y, colour, worse ? 1 : 2),
      worse
        ? [-4, 4].map((side) => segment(x(value) - side, y - 4, x(value) + side, y + 4, colour, 1.8))
        : dot(x(value), y, 4, colour, filled ? colour : "#fff"));
  });
  return [
    band.length > 0 && svg("rect", { ...shade, fill: COLOURS[0], opacity: 0.13 }),
    xAxis(x, box),
    Number.isFinite(reference) && segment(x(reference), box.top, x(reference), box.bottom, INK),
    points,
    label((box.left + box.right) / 2, box.bottom + 33, title, { anchor: "middle", room: box.right - box.left + 16, size: 12 }),
  ];
}

// Panels wrap in a narrow window, and long names move above their rows.
function drawIntervals({ rows, panels, bests = [], bands = [], chosen, ...options }, width) {
  const longest = Math.max(...rows.map((name, row) => textWidth(name, row === chosen))) + 14;
  const above = width < 600 && longest > width * 0.5;
  const [left, line] = above ? [8, LINE + 16] : [Math.min(longest, width * 0.5) + 8, rows.length > 5 ? LINE : LINE + 10];
  const most = above ? 1 : Math.max(1, Math.floor((width - left) / 150));
  const across = Math.ceil(panels.length / Math.ceil(panels.length / most));
  const each = Math.min(560, (width - left) / across);
  const heading = panels.length > 1 ? 26 : 4;
  const tall = heading + rows.length * line + 52;
  const drawn = panels.map(([title, estimates], index) => {
    const [column, top] = [index % across, Math.floor(index / across) * tall + heading];
    const box = { left: left + column * each, right: left + (column + 1) * each - 24, top, bottom: top + rows.length * line + 4 };
    const rowMiddle = (row) => top + (row + 1) * line - (above ? LINE : line) / 2;
    const name = (text, row) => above
      ? label(left, rowMiddle(row) - 15, text, { room: width - left, bold: row === chosen })
      : label(left - 14, rowMiddle(row), text, { anchor: "end", room: left - 16, bold: row === chosen });
    return [
      panels.length > 1 && label(box.left, top - 14, title, { bold: true, room: each - 12 }),
      rows.map((_, row) => segment(box.left, rowMiddle(row), box.right, rowMiddle(row), FAINT, 0.5)),
      intervalPanel(estimates, box, rowMiddle, { ...options, best: bests[index], edge: bands[index] }),
      column === 0 && rows.map(name),
    ];
  });
  return canvas(left + across * each, Math.ceil(panels.length / across) * tall - 8, drawn);
}

// In a narrow window every name goes to the left of the axis.
function drawRanks({ mean_ranks: ranks, bars, gap }, width) {
  const texts = ranks.map(([name, rank]) => `${name} (${rank.toFixed(2)})`);
  const longest = Math.min(Math.max(...texts.map((text) => textWidth(text))) + 20, width * 0.62);
  const onLeft = width - 2 * longest < 260 ? ranks.length : Math.ceil(ranks.length / 2);
  const after = onLeft < ranks.length ? longest : 12;
  const [left, right, axis] = [longest, Math.min(longest + 520, width - after), 58];
  const last = Math.ceil(Math.max(ranks.at(-1)[1], 1 + gap));
  const x = linearScale(1, last, left, right, 50);
  const ticks = [1, ...x.ticks.map(([rank]) => rank).filter((rank) => Number.isInteger(rank) && x(rank) > left + 20)];
  const below = axis + 8 * bars.length + 20;
  const leaders = ranks.map(([, rank], index) => {
    const leftwards = index < onLeft;
    const y = below + LINE * (leftwards ? index : ranks.length - 1 - index);
    const [edge, side] = leftwards ? [left, -1] : [right, 1];
    return [
      polyline([[x(rank), axis], [x(rank), y], [edge + 8 * side, y]], GREY),
      label(edge + 13 * side, y, texts[index], { anchor: leftwards ? "end" : "start", room: longest - 14 }),
    ];
  });
  return canvas(right + after, below + LINE * (onLeft - 0.3),
    label(left, 8, `Critical difference ${gap.toFixed(2)}`, { room: right + after - left, size: 12 }),
    polyline([[left, 18], [left, 23], [x(1 + gap), 23], [x(1 + gap), 18]], INK),
    segment(left, axis, right, axis, INK),
    ticks.map((rank) => [
      segment(x(rank), axis, x(rank), axis - 5, INK),
      label(x(rank), axis - 14, String(rank), { anchor: "middle", size: 12 }),
    ]),
    leaders,
    bars.map(([low, high], row) => segment(x(low) - 3, axis + 8 * (row + 1), x(high) + 3, axis + 8 * (row + 1), COLOURS[0], 3.5)));
}

function drawCost({ names, seconds, scores, sign, score_label: title, control }, room) {
  const order = names.map((_, index) => index);
  order.sort((a, b) => seconds[a] - seconds[b] || sign * (scores[b] - scores[a]));
  const front = [];
  for (const index of order) {
    if (!front.length || sign * (scores[index] - scores[front.at(-1)]) > 0) front.push(index);
  }
  const controls = Number.isInteger(control) ? [control] : [];
  const named = [...new Set([...controls, ...[...front].reverse()])].slice(0, COLOURS.length);
  const width = Math.min(room, 600);
  const box = { left: 64, right: width - 16, top: 10, bottom: 270 };
  const x = logScale(Math.min(...seconds) / 1.6, Math.max(...seconds) * 1.6, box.left, box.right);
  const y = linearScale(...extent(scores), box.bottom, box.top, 50);
  const point = (index, radius, colour) => filled(dot(x(seconds[index]), y(scores[index]), radius, colour), {},
    [svg("title", {}, `${names[index]}: ${decimals(scores[index], 3)} in ${Number(seconds[index].toPrecision(2))} s`)]);
  const steps = front.flatMap((index, at) => [front[Math.max(at - 1, 0)], index].map((level) => [x(seconds[index]), y(scores[level])]));
  const legendAt = (place) => box.bottom + 60 + place * 20;
  return canvas(width, legendAt(named.length) - 6,
    axes(x, y, box, "Seconds per split", title),
    polyline(steps, GREY),
    svg("g", { opacity: 0.55 }, order.map((index) => point(index, 2.5, GREY))),
    named.map((index, place) => [
      point(index, 4.5, COLOURS[place]),
      dot(box.left + 5, legendAt(place), 4.5, COLOURS[place]),
      label(box.left + 18, legendAt(place), names[index], { room: width - box.left - 20 }),
    ]));
}

const CHARTS = { intervals: drawIntervals, ranks: drawRanks, cost: drawCost };

function addSvgButton(figure) {
  const saving = html("span", { class: "saving" }, button("SVG", () => saveDrawing(figure), "Save as SVG"));
  figure.querySelector(".drawing").before(html("div", { class: "tools" }, saving));
}

// Add a figure's button, and return the function that draws it at the window's width.
function mountFigure(figure) {
  addSvgButton(figure);
  const source = figure.querySelector("script.chart");
  if (!source) return () => {};
  const chart = JSON.parse(source.textContent);
  const box = figure.querySelector(".drawing");
  let drawnAt;
  return () => {
    const width = printing ? PRINTED_WIDTH : figure.clientWidth;
    if (width === drawnAt || !width) return;
    drawnAt = width;
    box.replaceChildren(CHARTS[chart.kind](chart.arguments, width));
  };
}
