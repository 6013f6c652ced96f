// Moves through a trace without loading the page again. The server renders each step.
const scrubber = document.getElementById("scrubber");
const range = scrubber.elements.step;
let shown = range.value;
let busy = false;

function centre() {
  const list = document.getElementById("steps");
  const current = list.querySelector("[aria-current]");
  list.scrollTop = current.offsetTop - (list.clientHeight - current.clientHeight) / 2;
  return current;
}

function show(answer) {
  const inList = document.getElementById("steps").contains(document.activeElement);
  const replay = answer.getElementById("replay");
  document.getElementById("replay").replaceWith(replay);
  scrubber.querySelector("output").value = answer.title;
  range.setAttribute("aria-valuetext", answer.title);
  for (const cursor of document.querySelectorAll(".cursor")) {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, replay.dataset.x + "%");
  }
  const current = centre();
  if (inList) current.focus({ preventScroll: true });
}

// One request is under way at a time, and the next asks for wherever the scrubber is by then.
function load() {
  if (busy || range.value === shown) return;
  busy = true;
  const step = range.value;
  const query = "?" + new URLSearchParams(new FormData(scrubber));
  // Unlike fetch, this parses the answer itself, so no script here turns text into markup.
  const request = new XMLHttpRequest();
  request.open("GET", scrubber.action + "/step" + query);
  request.responseType = "document";
  request.onloadend = () => {
    if (request.status !== 200 || !request.response.getElementById("replay")) {
      location.assign(scrubber.action + query); // The whole page says what is wrong.
      return;
    }
    show(request.response);
    document.querySelector("#reveal [name=step]")?.setAttribute("value", step);
    shown = step;
    busy = false;
    if (range.value === shown) history.replaceState(null, "", scrubber.action + query);
    load();
  };
  request.send();
}

function go(step) {
  range.value = step;
  load();
}

range.addEventListener("input", load);

document.addEventListener("click", event => {
  const target = event.target.closest("[data-step], [data-move]");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(target.dataset.step ?? range.valueAsNumber + Number(target.dataset.move));
});

document.addEventListener("keydown", event => {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!move || !event.target.closest("#steps")) return;
  event.preventDefault();
  go(range.valueAsNumber + move);
});

centre();
