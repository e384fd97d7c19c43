// A Snake game, at the second that a slider chooses.

/** A larger board shows this many cells a side, around the head. */
const MAX_CELLS = 20;
/** A longer game is played faster, so that it ends in about this many steps. */
const MAX_STEPS = 200;
const STEP_MS = 120;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * Where the head is at `second`.
 * @param {Point[]} path
 * @param {number} second
 * @returns {Point}
 */
function headAt(path, second) {
  const next = Math.max(
    1,
    path.findIndex((point) => point[2] >= second),
  );
  const [[row, column, start], to] = [path[next - 1], path[next]];
  const steps = second - start;
  return [row + Math.sign(to[0] - row) * steps, column + Math.sign(to[1] - column) * steps, second];
}

/**
 * @param {Replay} replay
 * @param {number} second
 * @returns {{shapes: Element[], viewBox: string, caption: string}}
 */
function frame({ side, apples, path, ending }, second) {
  const crash = path[path.length - 1];
  const now = Math.min(second, crash[2] - 1);
  const left = apples.filter(([, , eaten]) => eaten === 0 || eaten > now);
  const length = 1 + apples.length - left.length;
  const [head, ahead, tail] = [now, now + 1, now + 1 - length].map((time) => headAt(path, time));
  const body = [tail, ...path.filter(([, , time]) => time > tail[2] && time < now), head];

  const cells = Math.min(side, MAX_CELLS);
  const [top, start] = head.map((at) => Math.max(1, Math.min(at - (cells >> 1), side - cells + 1)));
  let lines = "";
  for (let step = 0.5; step < cells + 1; step++) {
    lines += `M${start - 1 + step} ${top - 1}v${cells + 1}M${start - 1} ${top - 1 + step}h${cells + 1}`;
  }
  /** @type {(point: Point, r: number, kind: string) => Element} */
  const dot = ([cy, cx], r, kind) => shape("circle", { cx, cy, r, class: kind });
  const [down, right] = [ahead[0] - head[0], ahead[1] - head[1]];
  const shapes = [
    shape("rect", { x: 0.5, y: 0.5, width: side, height: side, class: "floor" }),
    shape("path", { d: lines, class: "lines" }),
    ...left.map((apple) => dot(apple, 0.26, "apple")),
    shape("polyline", {
      points: body.map(([row, column]) => `${column},${row}`).join(" "),
      class: "body",
    }),
    dot(head, 0.44, "snout"),
    ...[-0.17, 0.17].map((off) =>
      dot(
        [head[0] + down * 0.14 + right * off, head[1] + right * 0.14 + down * off, 0],
        0.08,
        "eye",
      ),
    ),
  ];
  if (second > now) {
    shapes.push(
      shape("path", {
        d: `M${crash[1] - 0.28} ${crash[0] - 0.28}l.56 .56m0 -.56l-.56 .56`,
        class: "crash",
      }),
    );
  }
  const place = `After second ${second}: the head is at row ${head[0]}, column ${head[1]}; length ${length}.`;
  const viewBox = `${start - 1.5} ${top - 1.5} ${cells + 2} ${cells + 2}`;
  return { shapes, viewBox, caption: second > now ? ending : place };
}

/**
 * @param {Replay} replay
 * @param {?number} claimed The second in which the program says that the game ends.
 */
function showReplay(replay, claimed) {
  const end = replay.path[replay.path.length - 1][2];
  const board = shape("svg", { class: "board", "aria-hidden": "true" });
  const caption = el("p", "caption");
  const slider = el("input", { type: "range", min: "0", max: String(end), ariaLabel: "Second" });
  const play = button("Play", () => (timer ? pause() : start()), "play");
  let timer = 0;

  /** @param {number} second */
  function goTo(second) {
    slider.valueAsNumber = second;
    const drawn = frame(replay, slider.valueAsNumber);
    board.setAttribute("viewBox", drawn.viewBox);
    board.replaceChildren(...drawn.shapes);
    caption.textContent = slider.ariaValueText = drawn.caption;
  }
  function pause() {
    clearInterval(timer);
    [timer, play.textContent] = [0, "Play"];
  }
  function start() {
    if (slider.valueAsNumber === end) goTo(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      goTo(slider.valueAsNumber + Math.ceil(end / MAX_STEPS));
      if (slider.valueAsNumber === end || !slider.isConnected) pause();
    }, STEP_MS);
  }
  /** @param {number} second */
  function stopAt(second) {
    pause();
    goTo(second);
  }

  slider.oninput = () => stopAt(slider.valueAsNumber);
  goTo(Math.min(claimed ?? end, end));
  const jumps = el(
    "div",
    "beside",
    claimed !== null && claimed < end && button(`Output: ${claimed}`, () => stopAt(claimed)),
    button(`End: ${end}`, () => stopAt(end)),
  );
  return el(
    "div",
    "replay",
    board,
    el("div", {}, el("div", "beside", play, slider), jumps, caption),
  );
}
