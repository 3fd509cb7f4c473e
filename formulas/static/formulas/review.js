// One button ticks every case that is still to be agreed.

const boxes = [...document.querySelectorAll("#review [name=agree]")];
const button = document.querySelector("#agree-all");

button.hidden = !boxes.length;
button.addEventListener("click", () => boxes.forEach((box) => (box.checked = true)));
