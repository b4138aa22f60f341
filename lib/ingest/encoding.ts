export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function encodingOf(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  // With no byte-order mark, UTF-16 shows in the zero half of each ASCII character.
  const opening = String.fromCharCode(...bytes.subarray(0, 4));
  if (/^(\xff\xfe|([\s!-~]\0){2})/.test(opening)) return "utf-16le";
  return /^(\xfe\xff|(\0[\s!-~]){2})/.test(opening) ? "utf-16be" : "utf-8";
}
