// Sound and vibration, for a phone in a pocket. A browser allows both only after a first touch.

/** @type {AudioContext | undefined} */
let audio;

for (const gesture of ["click", "keydown"]) {
  addEventListener(gesture, () => {
    audio ??= new AudioContext();
    audio.resume();
  });
}

export const canSound = () => audio?.state === "running";

/** @param {number[]} pitches in hertz, one after the other */
function play(pitches) {
  if (!audio || !canSound()) return;
  const tone = new OscillatorNode(audio, { type: "square" });
  const start = audio.currentTime;
  for (const [index, pitch] of pitches.entries()) tone.frequency.setValueAtTime(pitch, start + index / 5);
  tone.connect(new GainNode(audio, { gain: 0.5 })).connect(audio.destination);
  tone.start(start);
  tone.stop(start + pitches.length / 5);
  navigator.vibrate?.(pitches.flatMap(() => [150, 50]));
}

/** Sounds until the function that it returns is called. */
export function siren() {
  const sound = () => play([1320, 990, 1320, 990]);
  sound();
  const timer = setInterval(sound, 1000);
  return () => clearInterval(timer);
}

/** Says once that the page can no longer vouch for her. */
export const chime = () => play([520, 390]);

/** A page whose screen is off is put to sleep, and warns nobody. @returns {() => void} lets it sleep again */
export function stayAwake() {
  /** @type {Promise<WakeLockSentinel | undefined> | undefined} */
  let lock;
  function hold() {
    if (!document.hidden) lock = navigator.wakeLock?.request("screen").catch(() => undefined);
  }
  hold();
  document.addEventListener("visibilitychange", hold);
  return () => {
    document.removeEventListener("visibilitychange", hold);
    lock?.then((held) => held?.release());
  };
}
