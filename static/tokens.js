"use strict";

for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copies).select();
    // navigator.clipboard exists only under HTTPS and on localhost.
    if (document.execCommand("copy")) button.textContent = button.dataset.copied;
  });
}
