// Sound and vibration. A browser allows both only after a first tap.

/** @type {AudioContext | undefined} */
let audio;

// Enable audio at every tap, since an iPhone suspends it after a phone call.
for (const gesture of ["click", "keydown"]) {
  addEventListener(gesture, () => {
    // Without this an iPhone in silent mode plays nothing, and Safari cannot vibrate.
    const { audioSession } = /** @type {{audioSession?: {type: string}}} */ (navigator);
    if (audioSession) audioSession.type = "playback";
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

/** A short sound, played once when the page can no longer tell whether the worker is safe. */
export const chime = () => play([520, 390]);
