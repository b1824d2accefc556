// Sliding tiles. The record gives the first board, the goal, and the blank's cell after each move.

const { columns, tiles, goal, blanks, moves } = record;

function boardAfter(step) {
  const board = [...tiles];
  for (let move = 1; move <= step; move++) {
    board[blanks[move - 1]] = board[blanks[move]];
    board[blanks[move]] = 0;
  }
  return board;
}

const frame = add(stage, "div", { id: "board" });
frame.style.setProperty("--columns", columns);
frame.style.setProperty("--rows", tiles.length / columns);
const pieces = tiles.map((_, tile) => tile && add(frame, "div", { className: "tile", textContent: tile }));
const line = add(stage, "p", { id: "moves" });
const letters = [...moves].map((move) => add(line, "span", { textContent: move }));
const inPlace = addKey("#a5e3c8", "tiles in their place");

play(moves.length, 3, (step) => {
  let home = 0;
  boardAfter(step).forEach((tile, cell) => {
    if (!tile) return;
    pieces[tile].style.translate = `${cell % columns * 100}% ${Math.floor(cell / columns) * 100}%`;
    home += pieces[tile].classList.toggle("home", goal[cell] === tile);
  });
  inPlace.textContent = home;
  letters.forEach((letter, at) => {
    letter.classList.toggle("done", at < step);
    letter.classList.toggle("latest", at === step - 1);
  });
});
