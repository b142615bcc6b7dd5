// The pictures. Each is a canvas that paints itself anew when its width or the colour scheme changes.

const MARGIN = {left: 70, right: 8, top: 8, bottom: 22};
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function showTip(event, lines) {
  const tip = document.getElementById("tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.textContent = lines.map(visible).join("\n");
  tip.style.left = "0";
  tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24), 0)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

// paint(pen) draws with x and y from 0 to 1. describe(x, y) gives the lines of a tip, or nothing.
function chart(label, height, paint, describe) {
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", visible(label));
  canvas.style.height = `${height + MARGIN.top + MARGIN.bottom}px`;
  const width = () => canvas.clientWidth - MARGIN.left - MARGIN.right;
  canvas.across = (event) => (event.offsetX - MARGIN.left) / width();
  canvas.repaint = () => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    if (width() > 0) paint(penFor(canvas.getContext("2d"), width(), height));
  };
  canvas.addEventListener("mousemove", (event) => {
    const [x, y] = [canvas.across(event), (event.offsetY - MARGIN.top) / height];
    showTip(event, x >= 0 && x < 1 && y >= 0 && y < 1 && describe(x, y, width()));
  });
  canvas.addEventListener("mouseleave", (event) => showTip(event));
  return canvas;
}

const repaintAll = () => document.querySelectorAll("canvas").forEach((canvas) => canvas.repaint());

function penFor(context, width, height) {
  const colours = {};
  const use = (name, opacity) => {
    context.fillStyle = colours[name] ??= colour(name);
    context.globalAlpha = opacity;
  };
  const snap = (pixels) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.translate(MARGIN.left, MARGIN.top);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  const write = (text, x, y, alignment) => {
    use("soft", 1);
    context.textAlign = alignment;
    context.fillText(text, x, y);
  };
  return {
    width,
    height,
    // At least a pixel each way, so that nothing is too brief to see.
    box(name, opacity, x0, y0, x1, y1) {
      if (x1 <= 0 || x0 >= 1) return;
      const [left, top] = [snap(Math.max(x0, 0) * width), snap(y0 * height)];
      use(name, opacity);
      context.fillRect(left, top, Math.max(snap(Math.min(x1, 1) * width) - left, 1),
        Math.max(snap(y1 * height) - top, 1));
    },
    below: (text, x, alignment = "center") => write(text, x * width, height + 13, alignment),
    beside: (text, y) => write(text, -6, y * height, "right"),
  };
}

// Calls label(index, middle) for as many of `count` rows or columns as fit, `spacing` pixels apart.
function labelSome(count, pixels, spacing, label) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(count * spacing / pixels)), 0);
  for (let index = 0; index < count; index += step) label(index, (index + 0.5) / count);
}

// Round steps: of ten for time, of two for bytes.
function labelRange(pen, from, to, isBinary, format) {
  const least = (to - from) * 110 / pen.width;
  const power = isBinary ? 2 ** Math.ceil(Math.log2(least)) : 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((candidate) => candidate >= least);
  for (let index = Math.ceil(from / step); index * step <= to; index++) {
    const x = (index * step - from) / (to - from);
    pen.below(format(index * step, step), x, x > 0.96 ? "right" : "center");
  }
}

function ranksOf(index, perRow, ranks) {
  const [first, last] = [index * perRow, Math.min((index + 1) * perRow, ranks) - 1];
  return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
}

function heatMap({name, size, group_size: group, traffic, calls, bytes_sent: bytes, first_group: firstGroup}) {
  const side = traffic.length;
  const most = largest(traffic.flat());
  const gap = side <= 16 ? 0.004 : 0;
  const canvas = chart(`Traffic on ${name}`, 270, (pen) => {
    traffic.forEach((row, from) => row.forEach((cell, to) => {
      const corners = [to / side, from / side, (to + 1) / side - gap, (from + 1) / side - gap];
      pen.box("empty", 1, ...corners);
      if (cell) pen.box("second", 0.12 + 0.88 * cell / most, ...corners);
    }));
    labelSome(side, pen.height, 18, (index, y) => pen.beside(`from ${index * group}`, y));
    labelSome(side, pen.width, 48, (index, x) => pen.below(`to ${index * group}`, x));
  }, (x, y) => {
    const [from, to] = [Math.floor(y * side), Math.floor(x * side)];
    return [`${ranksOf(from, group, size)} to ${ranksOf(to, group, size)}`, inBytes(traffic[from][to])];
  });
  return element("div.card", element("h3", name),
    element("p.soft", `${counted(size, "rank")}, ${counted(calls, "call")}, ${inBytes(bytes)}`,
      group > 1 && `; ${group} ranks to a row`, firstGroup && `; the second group starts at ${firstGroup}`),
    canvas, element("p.soft", "0", element("span.ramp"), `${inBytes(most)} a cell`));
}

function histogram({call, place, sizes}) {
  const classOf = (size) => (size.min_bytes ? Math.log2(size.min_bytes) + 1 : 0);
  const first = Math.max(classOf(sizes[0]) - 2, 0);
  const count = Math.max(classOf(sizes.at(-1)) + 3 - first, 6);
  const most = largest(sizes.map((size) => size.rank_calls));
  const canvas = chart(`Sizes of ${call} at ${place.text}`, 70, (pen) => {
    pen.box("line", 1, 0, 1, 1, 1);
    for (const size of sizes) {
      const at = classOf(size) - first;
      pen.box("second", 1, (at + 0.06) / count, 0.99 * (1 - size.rank_calls / most), (at + 0.94) / count, 1);
    }
    pen.beside(most < 1e6 ? grouped(most) : most.toExponential(1), 0);
    pen.beside("0", 1);
    labelSome(count, pen.width, 52, (index) =>
      pen.below(inBytes(index + first ? 2 ** (index + first - 1) : 0), index / count));
  }, (x) => {
    const size = sizes.find((each) => classOf(each) - first === Math.floor(x * count));
    return size && [`${inBytes(size.min_bytes)} to ${inBytes(size.max_bytes)}`,
      counted(size.rank_calls, "rank call")];
  });
  return element("div.card", element("h3", call), element("p.soft", place.text), canvas);
}

// A grid is described in src/cli/report/grid.h.
const shareAt = (grid, layer, row, column) => (grid.layers[layer][row].charCodeAt(column) - 97) / 25 || 0;
const rowsOf = (grid) => grid.layers[0].length;
const heightOf = (grid) => rowsOf(grid) * Math.max(Math.min(Math.floor(400 / rowsOf(grid)), 26), 3);

// Paints the empty rows and their labels. Returns the top and the bottom of a row.
function paintRows(pen, grid) {
  const rows = rowsOf(grid);
  const edges = (row) => [row / rows, (row + (rows <= 32 ? 0.86 : 1)) / rows];
  for (let row = 0; row < rows; row++) pen.box("empty", 1, 0, edges(row)[0], 1, edges(row)[1]);
  labelSome(rows, pen.height, 16, (row, y) => pen.beside(`rank ${row * grid.ranks_per_row}`, y));
  return edges;
}

// Visits the columns that hold anything. `joins` makes one of equal neighbours: in a colour that is not opaque,
// two columns on one pixel would show as a stripe.
function forEachStretch(grid, layer, joins, visit) {
  grid.layers[layer].forEach((letters, row) => {
    for (const {0: stretch, index} of letters.matchAll(joins ? /([b-z])\1*/g : /[b-z]/g)) {
      visit(row, index * grid.column_width, (index + stretch.length) * grid.column_width,
        shareAt(grid, layer, row, index));
    }
  });
}

const tracedRanks = (grid, run) => grid.ranks < run.ranks &&
  `The first ${grouped(grid.ranks)} of ${grouped(run.ranks)} ranks have a trace. `;

// Full colour is for bytes that a row touches throughout, or most often where it does so more than once.
function fileLayer(name, grid, layer, paint) {
  const density = Math.min(grid.full * grid.ranks_per_row / grid.column_width, 1);
  return chart(name, heightOf(grid), (pen) => {
    const edges = paintRows(pen, grid);
    forEachStretch(grid, layer, true, (row, start, end, share) => pen.box(paint, 0.2 + 0.8 * share * density,
      start / grid.end, edges(row)[0], end / grid.end, edges(row)[1]));
    labelRange(pen, 0, grid.end, true, inBytes);
  }, (x, y) => {
    const [row, column] = [Math.floor(y * rowsOf(grid)), Math.floor(x * grid.end / grid.column_width)];
    const bytes = shareAt(grid, layer, row, column) * grid.full;
    return [`${ranksOf(row, grid.ranks_per_row, grid.ranks)}, from byte ${grouped(column * grid.column_width)}`,
      `about ${inBytes(bytes)} a rank in these ${inBytes(grid.column_width)}`];
  });
}

function fileMap({name, written, read, pieces, spans, grid}, run) {
  const layers = [["Written", written, "first"], ["Read", read, "second"]].map(([title, bytes, paint], layer) =>
    bytes > 0 && element("figure", element("figcaption", key(paint, `${title}: ${inBytes(bytes)}`)),
      fileLayer(`${title} parts of ${name}`, grid, layer, paint)));
  const bytes = written + read;
  return element("div.card", element("h3", name), layers, element("p.soft",
    pieces > 0 && `${counted(pieces, "piece")} of ${inBytes(bytes / pieces)} on average. `,
    bytes < 0.995 * spans && "Paler: the rank touches only some of the bytes between its first and its last. ",
    tracedRanks(grid, run)));
}

function timeline(grid, run) {
  const whole = [grid.calls ? grid.calls.reduce((least, call) => Math.min(least, call[1]), grid.end) : 0,
    Math.max(grid.end, ...run.findings.map((finding) => finding.ts)) * 1.002];
  const rowOf = (rank) => Math.floor(rank / grid.ranks_per_row);
  const isExact = grid.calls && grid.ranks_per_row === 1;
  let [from, to] = whole;
  const at = (time) => (time - from) / (to - from);

  function paintShares(pen, edges) {
    const isTall = rowsOf(grid) <= 32;
    ["first", "second"].forEach((paint, layer) => forEachStretch(grid, layer, !isTall, (row, start, end, share) => {
      const [top, bottom] = edges(row);
      const [left, right] = [at(start), at(end)];
      const base = layer ? bottom : bottom - (bottom - top) * shareAt(grid, 1, row, start / grid.column_width);
      if (isTall) pen.box(paint, 1, left, Math.max(base - (bottom - top) * share, top), right, base);
      else pen.box(paint, 0.1 + 0.9 * share, left, top, right, bottom);
    }));
  }

  function paint(pen) {
    const edges = paintRows(pen, grid);
    const span = (name, opacity, rank, start, end) =>
      pen.box(name, opacity, at(start), edges(rowOf(rank))[0], at(end), edges(rowOf(rank))[1]);
    for (const [rank, time] of grid.stops) span("soft", 0.35 / grid.ranks_per_row, rank, time, whole[1]);
    if (!isExact) paintShares(pen, edges);
    for (const [rank, start, waiting, moving] of isExact ? grid.calls : []) {
      const parts = [["first", start, start + waiting], ["second", start + waiting, start + waiting + moving]];
      // Where both fall on one pixel, the longer shows.
      for (const [name, begin, end] of waiting > moving ? parts.reverse() : parts) {
        if (end > begin) span(name, 1, rank, begin, end);
      }
    }
    for (const {ts, severity} of run.findings) pen.box(severity, 1, at(ts) - 0.001, -0.02, at(ts) + 0.001, 1);
    const [scale, unit] = to >= 1e6 ? [1e6, "s"] : to >= 1e3 ? [1e3, "ms"] : [1, "µs"];
    labelRange(pen, from, to, false, (time, step) =>
      `${(time / scale).toFixed(Math.max(Math.ceil(-Math.log10(step / scale) - 1e-9), 0))} ${unit}`);
  }

  function describe(x, y, width) {
    const [row, time, slack] = [Math.floor(y * rowsOf(grid)), from + x * (to - from), 2 * (to - from) / width];
    const finding = run.findings.find(({ts}) => Math.abs(ts - time) <= slack);
    if (finding) return [finding.text.split("\n")[0]];
    const heading = `${ranksOf(row, grid.ranks_per_row, grid.ranks)} at ${inSeconds(time / 1e6)}`;
    if (!isExact) {
      const share = (layer) => percent(shareAt(grid, layer, row, Math.floor(time / grid.column_width)));
      return [heading, `about ${share(0)} waiting, ${share(1)} moving`];
    }
    const near = (margin) => grid.calls.find(([rank, start, waiting, moving]) =>
      rank === row && time >= start - margin && time <= start + waiting + moving + margin);
    const call = near(0) || near(slack);
    return call && [heading, grid.names[call[4]],
      `${inSeconds(call[2] / 1e6)} waiting, ${inSeconds(call[3] / 1e6)} moving`];
  }

  const canvas = chart("Calls over time, by rank", heightOf(grid), paint, describe);
  const show = (range) => {
    [from, to] = range;
    canvas.repaint();
  };
  let pressed = 0;
  canvas.addEventListener("mousedown", (event) => (pressed = canvas.across(event)));
  canvas.addEventListener("mouseup", (event) => {
    const ends = [pressed, canvas.across(event)].map((x) => Math.min(Math.max(x, 0), 1)).sort((a, b) => a - b);
    const range = ends.map((x) => from + x * (to - from));
    if (ends[1] - ends[0] > 0.005 && range[1] - range[0] > 0.1) show(range);
  });
  canvas.addEventListener("dblclick", () => show(whole));
  return element("div.card",
    element("p.soft", key("first", "waiting"), key("second", "moving data"), ". Drag to zoom, double-click to undo."),
    canvas,
    element("p.soft",
      !isExact && `Each column shows the shares of ${inSeconds(grid.column_width / 1e6)}. `,
      grid.ranks_per_row > 1 && `A row is the mean of ${grid.ranks_per_row} ranks. `,
      tracedRanks(grid, run),
      grid.stops.length > 0 && "Grey: the trace was cut off, or reached trace.max_bytes. ",
      run.findings.length > 0 && "A line across all ranks is a finding. ",
      grid.uncertainty > 0 && `Nodes' clocks were aligned to ${inSeconds(grid.uncertainty / 1e6)} at the start.`));
}
