// The API's browsable page. `csrfToken` is lead.js's.
"use strict";

const reference = document.getElementById("reference");
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  validatorUrl: null,
  deepLinking: true,
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
  defaultModelExpandDepth: 3,
  parameterMacro: (_, parameter) => (parameter.name === "Idempotency-Key" ? newKey() : parameter.schema?.default),
  showMutatedRequest: false,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
  // The page has its own heading, and its reader is logged in.
  plugins: [() => ({ components: { InfoContainer: () => null, AuthorizeBtnContainer: () => null, authorizeOperationBtn: () => null } })],
});
