// The API's browsable page. `csrfToken` is lead.js's.
"use strict";

const reference = document.getElementById("reference");
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  validatorUrl: null,
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
  defaultModelExpandDepth: 3,
  parameterMacro: (_, parameter) => (parameter.name === "Idempotency-Key" ? newKey() : parameter.schema?.default),
  showMutatedRequest: false,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
  // The page has its own heading, and its reader is logged in.
  plugins: [() => ({ components: { InfoContainer: () => null, AuthorizeBtnContainer: () => null, authorizeOperationBtn: () => null } })],
});

// Swagger UI leaves these out of reach of a keyboard or a screen reader.
new MutationObserver(() => {
  for (const block of reference.querySelectorAll("pre:not([tabindex])")) block.tabIndex = 0;
  for (const input of reference.querySelectorAll(":is(input, select, textarea):not([aria-label])")) {
    input.ariaLabel = input.closest("[data-param-name]")?.dataset.paramName ?? "Request body";
  }
}).observe(reference, { childList: true, subtree: true });
