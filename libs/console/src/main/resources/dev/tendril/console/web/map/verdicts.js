// Loads the subscriptions' verdicts (states such as clear or warning), and turns them into marks on the map.
import { reasonsOf } from "../alerts/badges.js";
import { isAdmin, shortTimeoutHub } from "../shell/session.js";
import { useLoad } from "../ui/load.js";

/** @import { SubscriberVerdict } from "../shared/api-types.js" */
/** @typedef {{kind: "enter" | "unknown", subjects: string[], name?: string, why?: string}} Mark */

/** Polls the verdicts. Undefined while the hub is silent: old ones may be wrong. @returns {SubscriberVerdict[] | undefined} */
export function useVerdicts() {
  const { data, problem } = useLoad(async () => (isAdmin() ? shortTimeoutHub.list("/v1/verdicts") : []), [], 1000);
  return problem ? undefined : data;
}

/** A mark for each active warning, and one for each unknown verdict. @param {SubscriberVerdict[]} verdicts */
export const marksOf = (verdicts) =>
  verdicts.flatMap(
    /** @returns {Mark[]} */
    ({ verdict, self, service }) =>
      verdict.state === "unknown"
        ? [
            {
              kind: "unknown",
              subjects: self ? [self] : [],
              name: self ? undefined : (service ?? "A query"),
              why: reasonsOf(verdict),
            },
          ]
        : verdict.rows.map(({ subjects }) => ({ kind: "enter", subjects })),
  );
