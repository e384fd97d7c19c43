const lines = require("fs").readFileSync("/dev/stdin").toString().trim().split("\n");
const n = Number(lines[0]), k = Number(lines[1]);
const apples = new Set(lines.slice(2, 2 + k));
const turns = new Map(lines.slice(3 + k).map((line) => line.split(" ")));
const snake = ["1 1"];
let [row, column, down, right, time] = [1, 1, 0, 1, 0];
while (true) {
  time++;
  row += down;
  column += right;
  const head = `${row} ${column}`;
  if (row < 1 || column < 1 || row > n || column > n || snake.includes(head)) break;
  snake.push(head);
  if (!apples.delete(head)) snake.shift();
  const turn = turns.get(String(time));
  if (turn) [down, right] = turn === "D" ? [right, -down] : [-right, down];
}
console.log(time);
