// Uploads that show their progress, and options that appear only when they matter.
"use strict";

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress[data-upload]");
  if (bar && detail.total) bar.value = Math.max(bar.value, detail.loaded / detail.total);
});

function showWhatMatters() {
  for (const input of document.querySelectorAll("[data-when]")) {
    const matters = input.dataset.is.split(" ").includes(input.form.elements[input.dataset.when].value);
    input.disabled = input.closest(".field").hidden = !matters;
  }
}
addEventListener("pageshow", showWhatMatters);
showWhatMatters();

document.addEventListener("change", ({ target }) => {
  if (target.dataset.most) target.setCustomValidity(target.files.length > target.dataset.most ? target.dataset.tooMany : "");
  document.getElementById(target.form?.dataset.outdates)?.replaceChildren();
  showWhatMatters();
});
