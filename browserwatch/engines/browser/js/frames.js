// Numbers the frames whose text is part of a page's, so that page/frames.py can find them again.

const MIN_FRAME_SIZE = 10;
// The library is evaluated again when it gains a file, so what must last is kept on the world's global object.
const numberedFrames = (globalThis.browserwatchFrames ??= []);

// Returns false for a frame that is too small to show text, or that has nothing in it.
function showsContent(frame) {
  if (Math.min(frame.clientWidth, frame.clientHeight) < MIN_FRAME_SIZE) return false;
  const hasSource = /^(?!about:|javascript:)./.test(frame.src) || frame.srcdoc;
  return Boolean(hasSource || !frame.contentDocument || frame.contentDocument.body?.firstChild);
}

function frameNumber(frame) {
  if (!numberedFrames.includes(frame)) numberedFrames.push(frame);
  return numberedFrames.indexOf(frame);
}
