// What the reader has done, kept for the life of the tab, so that Back and reload lose nothing.
// A browser that blocks storage throws, and the page then works without a memory.

function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`hingecheck ${key}`));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    sessionStorage.setItem(`hingecheck ${key}`, JSON.stringify(value));
  } catch {}
}
