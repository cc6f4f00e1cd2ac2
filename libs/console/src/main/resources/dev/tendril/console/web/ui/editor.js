// A query editor: a native text area over a syntax-coloured copy of its text.
import { div, pre, span, textarea } from "../shared/html.js";

/** @import { Problem } from "../shared/client.js" */

const KEYWORDS = new Set(
  `select distinct except from cross left join on where group by having order asc desc nulls first last limit offset
   every for clear after as and or not in is null between like ilike case when then else end exists over true false
   with union all filter window partition rows range unbounded preceding following current row ignore
   self history reading stops trips visits episodes view`.split(/\s+/),
);

const TOKEN =
  /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|:[\p{L}_][\p{L}\d_]*|\d[\d.]*|[\p{L}_][\p{L}\d_]*|\s+|[\s\S]/gu;

/** @param {string} text */
export const tokens = (text) => text.match(TOKEN) ?? [];

/** @param {string} token */
function kindOf(token) {
  if (/^(--|\/\*)/.test(token)) return "comment";
  if (/^['\d]/.test(token)) return "literal";
  if (/^:./.test(token)) return "parameter";
  return KEYWORDS.has(token.toLowerCase()) ? "keyword" : "";
}

/** The offset of the hub's error in the text, or -1. The hub counts code points. @param {string} text @param {Problem} [problem] */
function offsetOf(text, problem) {
  if (!problem?.line) return -1;
  const lines = text.split("\n");
  const before = lines.slice(0, problem.line - 1).reduce((length, line) => length + line.length + 1, 0);
  return before + [...(lines[problem.line - 1] ?? "")].slice(0, (problem.column ?? 1) - 1).join("").length;
}

/**
 * @param {{name: string, text: string, problem?: Problem, placeholder?: string, onInput: (text: string) => void, onRun: () => void}} props
 */
export function editor({ name, text, problem, placeholder, onInput, onRun }) {
  const fault = offsetOf(text, problem);
  let end = 0;
  // The added space lets an error at the very end be marked, and gives an empty last line its height.
  const coloured = [...tokens(text), " "].map((token) => {
    end += token.length;
    const kind = fault >= end - token.length && fault < end ? "fault" : kindOf(token);
    return kind ? span(kind, token) : token;
  });
  return div(
    "editor",
    pre({ "aria-hidden": true }, coloured),
    textarea({
      "aria-label": name,
      "aria-invalid": fault >= 0,
      spellcheck: false,
      autocapitalize: "off",
      placeholder,
      value: text,
      onInput: (event) => onInput(event.currentTarget.value),
      onKeyDown: (event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        onRun();
      },
    }),
  );
}
