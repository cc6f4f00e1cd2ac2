import { useState } from "preact/hooks";
import { stored } from "../shared/stored.js";

/**
 * Text that outlasts a visit to another page.
 * @param {string} language
 * @param {string | undefined} given by a link, in place of what was kept
 * @returns {[string, (text: string) => void]}
 */
export function useDraft(language, given) {
  const kept = stored(`draft.${language}`, "");
  const [text, setText] = useState(given ?? kept.get());
  return [
    text,
    (next) => {
      kept.set(next);
      setText(next);
    },
  ];
}
