/** What a route answers with: a value, or a sentence on why there is none. */
export type Reply<Value> = { value: Value } | { status: 400 | 404 | 410 | 503; problem: string };
