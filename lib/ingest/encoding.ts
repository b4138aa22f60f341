export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** YAML's rule for telling UTF-16 from UTF-8: by a byte-order mark, or by the zero half of each ASCII character. */
export function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  const opening = String.fromCharCode(...bytes.subarray(0, 4));
  if (/^(\xff\xfe|([\s!-~]\0){2})/.test(opening)) return "utf-16le";
  return /^(\xfe\xff|(\0[\s!-~]){2})/.test(opening) ? "utf-16be" : "utf-8";
}
