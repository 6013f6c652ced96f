// Numbers the lines of the catalog editor, and leads to the line of a fault.
"use strict";
{
  const text = document.querySelector(".numbered textarea");
  const gutter = document.querySelector(".numbered pre");
  const follow = () => { gutter.scrollTop = text.scrollTop; };
  const number = () => {
    gutter.textContent = text.value.split("\n").map((_, i) => i + 1).join("\n") + "\n\n\n";
    follow();
  };
  const show = (line) => {
    const lines = text.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    text.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    text.scrollTop = (line - 0.5) * parseFloat(getComputedStyle(text).lineHeight) - text.clientHeight / 2;
  };
  text.addEventListener("input", number);
  text.addEventListener("scroll", follow);
  number();

  const fault = document.querySelector("[data-line]");
  if (fault) {
    show(Number(fault.dataset.line));
    fault.addEventListener("click", () => {
      text.focus();
      show(Number(fault.dataset.line));
    });
  }
}
