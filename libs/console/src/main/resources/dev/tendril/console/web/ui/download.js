import { hub } from "../shell/session.js";

/**
 * Downloads an API response as a file. A plain link would not send the key.
 * @param {string} path
 * @param {string} name
 * @param {object} [body] to POST, as JSON
 */
export async function download(path, name, body) {
  const request = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await hub.fetch(path, request)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return `Downloaded ${name}.`;
}
