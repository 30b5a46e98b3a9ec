// Asks for a token, on a gateway that needs one.

import { inWords, request } from "../api.js";
import { h, setText } from "../dom.js";
import { wakeUp } from "../wake.js";

export function signInPage() {
  const token = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const fault = h("p.fault", { role: "alert" });
  const form = h("form.panel.sign-in", h("h1", "Sign in"), h("label.field", "Token", token), fault, h("button.primary", "Sign in"));
  form.onsubmit = (event) => {
    event.preventDefault();
    request("POST", "/v1/session", { token: token.value }).then(wakeUp, (error) => setText(fault, inWords(error)));
  };
  return { element: form };
}
