// What every page shares. It runs before the body is drawn, so that a chosen theme never flashes.
"use strict";

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-theme-switch]")) {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    localStorage.theme = root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  }
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("form[data-submit-on-change] select")) target.form.requestSubmit();
  if (target.dataset.ticks) {
    for (const box of target.form.querySelectorAll(`[name="${target.dataset.ticks}"]`)) box.checked = target.checked;
  }
});

// Within data-arrows, the arrow keys go from box to box.
document.addEventListener("keydown", (event) => {
  const list = event.target.closest("[data-arrows]");
  if (list && event.repeat && event.key === "Enter") event.preventDefault();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!list || !step) return;
  const boxes = [...list.querySelectorAll("label:not([hidden]) > [type=checkbox]")];
  boxes[boxes.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

// Logging in again, even in another tab, changes the token that the page was drawn with.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  detail.formData.delete("csrfmiddlewaretoken");
  // htmx overlooks a button that stands outside its form, or that a script has submitted with.
  const button = detail.triggeringEvent?.submitter;
  if (button?.name) detail.formData.set(button.name, button.value);
});

document.addEventListener("htmx:beforeSwap", (event) => {
  const login = document.body.dataset.login;
  const { xhr, requestConfig } = event.detail;
  if (new URL(xhr.responseURL).pathname !== login && (xhr.status !== 403 || csrfToken())) return;
  event.preventDefault();
  document.dispatchEvent(new CustomEvent("lead:loggedOut", { detail: { elt: requestConfig.elt } }));
  location.assign(`${login}?next=${encodeURIComponent(location.pathname + location.search)}`);
});

document.addEventListener("htmx:beforeRequest", () => (document.getElementById("trouble").hidden = true));
for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  document.addEventListener(failure, () => (document.getElementById("trouble").hidden = false));
}
