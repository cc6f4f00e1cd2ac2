import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { errorNotice, notice, toggle, useAction } from "../shared/controls.js";
import { clock, zone } from "../shared/format.js";
import {
  button,
  dd,
  div,
  dl,
  dt,
  footer,
  h1,
  h2,
  header,
  li,
  main,
  p,
  section,
  span,
  strong,
  ul,
} from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { canSound, chime, siren } from "./alarm.js";
import { headlineOf } from "./headline.js";
import { readinessOf } from "./readiness.js";
import { stayAwake, staysAwake } from "./wake-lock.js";
import { session, WorkerSession } from "./worker-session.js";

/** @import { Key, Service } from "../shared/api-types.js" */

/** @param {{me: Key}} props */
export function WorkerScreen({ me }) {
  const [, setBeat] = useState(0);
  const redraw = () => setBeat((beat) => beat + 1);
  const worker = useMemo(() => new WorkerSession(me, redraw), []);
  const action = useAction();
  useEffect(() => {
    worker.run();
    // Redraw on a timer, since the last alert state expires with time and no event signals that.
    setInterval(redraw, 500);
    document.addEventListener("visibilitychange", redraw);
  }, []);

  const { faults, couldAlarm } = readinessOf(worker);
  const { tone, word, lines } = headlineOf(worker, couldAlarm);
  const active = worker.on.length > 0;
  const sounding = worker.on.some((poller) => poller.sounding);
  const unseen = sounding || worker.ended.length > 0 || worker.on.some((poller) => poller.unseen.length);
  const lastTone = useRef(tone);
  useEffect(() => (sounding ? siren() : undefined), [sounding]);
  useEffect(() => (active ? stayAwake() : undefined), [active]);
  useEffect(() => {
    document.title = `${word} · Tendril`;
    if (tone === "unknown" && ["good", "warning"].includes(lastTone.current)) chime();
    lastTone.current = tone;
  }, [word]);

  function acknowledge() {
    for (const poller of [...worker.on, ...worker.ended]) poller.acknowledge();
    redraw();
  }
  function signOut() {
    if (!confirm("Sign out? This phone will warn you no more, and you will need a key or a new link.")) return;
    session.clear();
    location.reload();
  }
  /** @param {Service} service */
  function serviceRow({ name, description }) {
    const { subscription } = worker.pollerOf(name);
    const locked = Boolean(subscription?.locked);
    return toggle(
      [strong("", name), div("muted", description, locked && " (kept on by your site)")],
      Boolean(subscription),
      (on) => action.run(() => worker.switch(name, on)),
      locked || action.busy,
    );
  }

  const { offered, subject, name } = worker.me;
  const { accuracy, fault } = worker.position;
  const lost = worker.problem || worker.on.some((poller) => !poller.inContact);
  const node = `${worker.nodes.atHub ? "Hub" : "Site agent"} at ${new URL(worker.nodes.client.origin).host}`;
  const facts = {
    Contact: lost ? "None" : offered ? node : "Not yet",
    Position: !worker.source
      ? "From your tracker"
      : !active || fault
        ? "Not being sent"
        : `Sent, within ${Math.ceil(accuracy ?? 0)} m`,
    Sound: canSound() ? "On" : "Off until you tap the page",
    Screen: staysAwake() ? "Kept on" : "May sleep",
    // A running clock lets the worker see that the page has not frozen.
    Time: `${clock(Date.now())} ${zone}`,
  };
  return main(
    "worker",
    faults.length > 0 &&
      section(
        { class: "faults", role: "alert" },
        h2("", "Not ready"),
        ul(
          "",
          faults.map((fault) => li("", fault)),
        ),
      ),
    section(
      `verdict ${tone}${sounding ? " sounding" : ""}`,
      header("", div("brand", icon("logo"), "Tendril"), span("", subject ?? name)),
      div({ class: "word", role: "alert" }, icon(tone), h1("", word)),
      div(
        "lines",
        lines.map((line) => p("", line)),
      ),
      unseen && button({ onClick: acknowledge }, "I have seen it"),
    ),
    div(
      "stack rest",
      worker.problem?.status === 401 && notice("warning", worker.problem.message),
      section(
        "card stack",
        h2("", "Your services"),
        offered?.map(serviceRow) ?? p("muted", worker.problem ? "They could not be loaded." : "Loading…"),
        offered?.length === 0 && p("muted", "Your key is granted none. Ask your site's admin."),
        errorNotice(action.problem),
      ),
      dl(
        "card",
        Object.entries(facts).map(([title, value]) => [dt("muted", title), dd("", value)]),
      ),
      footer(
        "row",
        p("grow muted", "Keep this page open and in front. A phone puts hidden pages to sleep."),
        button({ onClick: signOut }, "Sign out"),
      ),
    ),
  );
}
