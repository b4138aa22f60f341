// What the server tells the layout about a request. It sets both on every one, so no client can.
export const NONCE_HEADER = "x-mirrorpath-nonce";
export const ADMITTED_BY_HEADER = "x-mirrorpath-admitted-by";
